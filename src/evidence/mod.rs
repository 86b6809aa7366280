//! The pictures and findings behind a verdict, as the report folder keeps them.

mod record;

pub use record::*;
