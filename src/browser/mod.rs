//! Driver processes, WebDriver sessions and contexts, behind one small interface.
//!
//! WebDriver starts and owns each browser. The work for each shot goes over a socket of our own:
//! the DevTools protocol for Chromium, and WebDriver BiDi for Firefox.

mod chromium;
mod driver;
mod firefox;
mod instance;
mod keys;
mod launch;
mod rules;
mod socket;
mod tab;

pub use instance::Browser;
pub use keys::Key;
pub use launch::{Launch, Launcher, Proxy};
pub use rules::{Mock, Rules};
pub use tab::*;
