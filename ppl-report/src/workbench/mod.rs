//! Runs models under many configs.

mod arguments;
mod bench;
mod command;
mod session;
mod study;

pub use bench::Workbench;
pub use session::compare;
pub use study::Study;
