//! The pictures and findings behind a verdict, as the report folder keeps them.

mod across_shots;
mod gather;
mod record;

pub use across_shots::{groups, machine_notice};
pub use gather::{changed, failure, new, odd, unstable};
pub use record::*;
