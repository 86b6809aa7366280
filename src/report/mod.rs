//! The terminal, JSON, CSV, JUnit and HTML reports, all made from the same [`Results`].
//!
//! [`Results`]: crate::results::Results

mod commands;
mod folder;
pub mod html;
mod junit;
mod merge;
pub mod paths;
mod remote;
mod source;
mod summary;
mod table;
pub mod words;

pub use folder::Folder;
pub use merge::merge;
pub use source::{Report, approvable, fingerprint, read};
pub use summary::{findings, summary};
pub use words::plain;
