//! Getting a machine and a repository ready: finding a browser, fetching one, writing a first suite.

pub mod init;
mod install;
mod locate;
mod places;
mod releases;
mod version;

pub use install::{Installed, install};
pub use locate::{Engine, Installation, Wanted, locate};
