//! Draws as CSV and JSON.

mod csv;
mod files;
mod folder;
mod json;
mod load;
mod lossless;
mod rows;

pub use self::csv::write_csv;
pub(crate) use files::save_text;
pub use files::{save, stream};
pub(crate) use folder::Folder;
pub use json::write_json;
pub use load::{load, merge};
