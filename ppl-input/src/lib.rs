//! Reads text and tables as people save them.
//!
//! [`read_csv`] gives a table as your own structs, and [`groups`] numbers a column of labels. Below
//! them, an [`Input`] is a file or standard input, [`Input::text`] decodes it as it streams, and a
//! [`Table`] picks named columns from that text. [`visible`] makes what was read safe to print.

mod decode;
mod error;
mod header;
mod input;
mod record;
mod structs;
mod table;
mod text;
mod visible;

pub use decode::Encoding;
pub use error::{Error, Problem};
pub use input::Input;
pub use structs::{Groups, Labelled, groups, read_csv};
pub use table::{Row, Table};
pub use text::{MAX_LINE_BYTES, Piece, Text};
pub use visible::{is_hidden, visible};
