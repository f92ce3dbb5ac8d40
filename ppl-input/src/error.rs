//! What can go wrong with an input.

use std::io;

use crate::{MAX_LINE_BYTES, visible};

/// A problem, with the input and the line that it was found in.
#[derive(Debug, thiserror::Error)]
#[error("{}{}: {problem}", visible(input), line.map(|line| format!(", line {line}")).unwrap_or_default())]
pub struct Error {
    /// The file's path, or "standard input".
    pub input: String,
    /// The line, counted from 1, if the problem has one.
    pub line: Option<u64>,
    /// What is wrong.
    pub problem: Problem,
}

/// Why an input could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// The system could not open or read it.
    #[error("{0}")]
    Io(io::Error),
    /// The bytes are not text in a supported encoding.
    #[error("not valid text; save the file as UTF-8, or as UTF-16 with a byte-order mark")]
    InvalidText,
    /// A line or a table row is longer than [`MAX_LINE_BYTES`].
    #[error("longer than the limit of {} MiB", MAX_LINE_BYTES >> 20)]
    TooLong,
    /// A table has no header, nor any other row.
    #[error("there is no table: it is empty, or starts with only blank lines")]
    NoTable,
    /// No row near the top names the column.
    #[error("no column is named {name:?}; the likeliest header has {header:?}")]
    NoSuchColumn {
        /// The name asked for.
        name: String,
        /// The cells of the row that looks most like a header.
        header: Vec<String>,
    },
    /// The name fits more than one column.
    #[error("columns {first} and {second} are both named {name:?}; rename one of them")]
    AmbiguousColumn {
        /// The name asked for.
        name: String,
        /// The first column that fits, counted from 1.
        first: usize,
        /// The second.
        second: usize,
    },
    /// The row with the names lies right under one as wide, so it may be data.
    #[error(
        "the name is in this row, which looks like data; if it is the header, put a blank line above it"
    )]
    UnclearHeader,
    /// A row is wider than the header, so its cells cannot be matched to their columns.
    #[error("{cells} cells under a header of {columns}; quote any value that holds {delimiter:?}")]
    TooManyCells {
        /// The width of the row.
        cells: usize,
        /// The width of the header.
        columns: usize,
        /// What separates the cells.
        delimiter: char,
    },
    /// A quoted cell runs to the end of the input.
    #[error("a quote opens in this row and never closes")]
    UnclosedQuote,
}
