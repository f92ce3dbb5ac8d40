//! Reads text and tables as people save them.
//!
//! An [`Input`] is a file or standard input, as exact bytes. [`Input::text`] decodes it as it
//! streams, and a [`Table`] picks named columns from that text. [`visible`] makes what was read
//! safe to print.
//!
//! ```
//! use ppl_input::{Input, Table};
//!
//! let saved = "\u{feff}Staff list\r\n\r\nId;Name\r\n1;Ada\r\n";
//! let mut table = Table::open(Input::from_bytes("staff.csv", saved).text(), &["name"])?;
//! let row = table.next_row()?.unwrap();
//! assert_eq!((row.line, row.cell(0)), (4, "Ada"));
//! # Ok::<(), ppl_input::Error>(())
//! ```

mod error;
mod header;
mod input;
mod json;
mod table;
mod text;
mod visible;

pub use error::{Error, Problem};
pub use input::Input;
pub use json::JsonObject;
pub use table::{Row, Table};
pub use text::{Line, MAX_LINE_BYTES, Piece, Text};
pub use visible::visible;
