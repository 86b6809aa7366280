//! Firefox, over WebDriver BiDi.

use super::{Answer, Events, Fault, Launcher, Protocol, Tab, TabOptions, socket::Socket};
use crate::redact::Credentials;
use serde_json::Value;

pub fn capabilities(_: &Launcher) -> Value {
    Value::Null
}

pub struct Firefox;

impl Firefox {
    pub async fn new(_: Socket, _: Option<Credentials>) -> Answer<Self> {
        Err(Fault::Refused("Firefox, which is not built yet".into()))
    }
}

#[async_trait::async_trait]
impl Protocol for Firefox {
    async fn open(&self, _: &TabOptions) -> Answer<(Box<dyn Tab>, Events)> {
        Err(Fault::Lost)
    }

    async fn ping(&self) -> Answer {
        Err(Fault::Lost)
    }
}
