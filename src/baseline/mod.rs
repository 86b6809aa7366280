//! baseline
pub mod file;
