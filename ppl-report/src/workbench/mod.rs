//! Runs one model under many configs.

mod bench;
mod command;
mod session;

pub use bench::Workbench;
pub use session::compare;
