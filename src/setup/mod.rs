//! Getting a machine and a repository ready: finding a browser, fetching one, writing a first suite.

mod locate;
mod places;
mod version;

pub use locate::{Engine, Installation, Wanted, locate};
