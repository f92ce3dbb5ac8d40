//! Saves files whole or not at all, and ends a program as its signal asks.
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("notes.txt");
//! ppl_output::signals::watch()?; // in a program's `main`: Ctrl-C leaves no unfinished file
//! ppl_output::save(&path, "all of it")?;
//! assert_eq!(std::fs::read_to_string(&path)?, "all of it");
//! # Ok::<(), std::io::Error>(())
//! ```

mod access;
mod file;
pub mod signals;

pub use file::{Existing, Output, save};
