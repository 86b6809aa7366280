//! Runs jobs on a pool of workers that share browsers.
//!
//! `scheduler` holds the rules, as plain state. `dispatcher` owns that state and acts on it when
//! an event wakes it. Each `worker` reports to the dispatcher by message. Nothing here prints.

mod dispatcher;
mod fleet;
mod hooks;
mod job;
mod outages;
mod scheduler;
#[cfg(test)]
mod scheduler_tests;
mod size;
mod statistics;
mod worker;

pub use dispatcher::{Ending, Observer, Options, run};
pub use size::Size;
