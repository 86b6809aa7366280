//! SIGINT and SIGTERM, which end a run early but with a report.

use crate::exit::Exit;
use std::sync::{Arc, OnceLock};
use tokio_util::sync::CancellationToken;

pub struct Signals {
    pub interrupt: CancellationToken,
    received: Arc<OnceLock<Exit>>,
}

impl Signals {
    pub fn listen() -> std::io::Result<Self> {
        let signals = Self { interrupt: CancellationToken::new(), received: Arc::default() };
        #[cfg(unix)]
        let (interrupt, terminate) = {
            use tokio::signal::unix::{SignalKind, signal};
            (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?)
        };
        #[cfg(windows)]
        let (interrupt, terminate) =
            (tokio::signal::windows::ctrl_c()?, tokio::signal::windows::ctrl_close()?);
        let (mut interrupt, mut terminate) = (interrupt, terminate);
        let (token, received) = (signals.interrupt.clone(), signals.received.clone());
        tokio::spawn(async move {
            let exit = tokio::select! { _ = interrupt.recv() => Exit::Interrupted, _ = terminate.recv() => Exit::Terminated };
            received.get_or_init(|| exit);
            token.cancel();
        });
        Ok(signals)
    }

    pub fn received(&self) -> Option<Exit> {
        self.received.get().copied()
    }
}
