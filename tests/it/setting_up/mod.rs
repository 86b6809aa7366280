//! From nothing to a nightly job: install, init, the pipeline and the manual.
#![cfg(unix)]

mod install;
mod manual;
