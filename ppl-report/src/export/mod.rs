//! Draws as CSV and JSON, and checkpoints.

mod checkpoints;
mod csv;
mod files;
mod folder;
mod journal;
mod json;
mod load;
mod lossless;
mod rows;

pub use self::csv::write_csv;
pub use checkpoints::Checkpoints;
pub(crate) use files::save_text;
pub use files::{save, stream};
pub(crate) use folder::Folder;
pub use json::write_json;
pub use load::{load, merge};
