//! What kind of browser a project wants, and starting one of that kind.

use super::Browser;
use crate::{
    redact::Credentials,
    setup::{self, Engine, Installation, Wanted},
};
use anyhow::Result;
use std::{path::PathBuf, sync::OnceLock};
use url::Url;

/// Jobs whose launch settings are equal can share a browser.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Launch {
    pub engine: Engine,
    pub path: Option<PathBuf>,
    pub version: Option<String>,
    pub args: Vec<String>,
    pub headed: bool,
    pub proxy: Option<Proxy>,
    pub ignore_https_errors: bool,
    pub webdriver_url: Option<Url>,
    /// Browsers send a host's cookies to all its ports, and ours must stay with our origins.
    pub binds_cookies_to_ports: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Proxy {
    pub server: Url,
    pub credentials: Option<Credentials>,
    pub bypass: Vec<String>,
}

impl Proxy {
    pub(super) fn host_and_port(&self) -> String {
        let port = self.server.port_or_known_default().unwrap_or(1080);
        format!("{}:{port}", self.server.host_str().unwrap_or_default())
    }
}

impl Launch {
    /// A setting that this browser cannot honour, and why.
    pub fn unsupported(&self) -> Option<(&'static str, &'static str)> {
        let proxy = self.proxy.as_ref()?;
        let needs_socks_login = proxy.server.scheme() == "socks5" && proxy.credentials.is_some();
        needs_socks_login.then_some(("proxy", "browsers cannot log in to a SOCKS proxy"))
    }
}

/// Starts browsers of one kind, and remembers what it learns from the first.
pub struct Launcher {
    pub(super) launch: Launch,
    /// None for a remote browser.
    pub installation: Option<Installation>,
    /// Why the sandbox is off, once it is.
    pub(super) unsandboxed: OnceLock<&'static str>,
}

impl Launcher {
    pub fn new(launch: &Launch) -> Result<Self> {
        let wanted = Wanted {
            engine: launch.engine,
            path: launch.path.clone(),
            version: launch.version.clone(),
            headless: !launch.headed,
        };
        let installation =
            launch.webdriver_url.is_none().then(|| setup::locate(&wanted)).transpose()?;
        let launcher = Self { launch: launch.clone(), installation, unsandboxed: OnceLock::new() };
        #[cfg(unix)]
        if launcher.installation.is_some()
            && launch.engine == Engine::Chromium
            && rustix::process::geteuid().is_root()
        {
            launcher.unsandboxed.get_or_init(|| "it cannot run as root");
        }
        Ok(launcher)
    }

    pub async fn start(&self) -> Result<Browser> {
        let sandboxed = self.launch.engine == Engine::Chromium && self.unsandboxed.get().is_none();
        match Browser::start(self, sandboxed).await {
            Err(error) if sandboxed && error.is::<super::driver::DidNotStart>() => {
                let browser = Browser::start(self, false).await?;
                self.unsandboxed.get_or_init(|| "the browser cannot start with it here");
                Ok(browser)
            }
            outcome => outcome,
        }
    }

    pub fn notice(&self) -> Option<String> {
        self.unsandboxed
            .get()
            .map(|reason| format!("The browser's sandbox is off, because {reason}."))
    }
}
