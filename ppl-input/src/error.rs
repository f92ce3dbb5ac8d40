//! What can go wrong with an input.

use crate::visible;

/// A problem, with the input and the line that it was found in.
#[derive(thiserror::Error)]
#[error("{}{}: {problem}", visible(input), line.map(|line| format!(", line {line}")).unwrap_or_default())]
pub struct Error {
    /// The file's path, or "standard input".
    pub input: String,
    /// The line, counted from 1, if the problem has one.
    pub line: Option<u64>,
    /// What is wrong.
    pub problem: Problem,
}

/// The message, because this is what `unwrap` and a failing `main` print.
impl std::fmt::Debug for Error {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{self}")
    }
}

/// Why an input could not be read. Columns are counted from 1.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says it")]
pub enum Problem {
    #[error("{0}")]
    Io(std::io::Error),
    #[error("not an encoding that is known; try utf-8, utf-16le, windows-1252 or shift_jis")]
    UnknownEncoding,
    #[error("not valid {0} text; name its encoding, as in `--encoding windows-1252`")]
    InvalidText(&'static str),
    #[error(
        "holds NULs, as UTF-16 without a byte-order mark, UTF-32 and binary files do; \
         name its encoding, as in `--encoding utf-16le`, or save it as UTF-8 text"
    )]
    Nul,
    #[error("a byte-order mark in a value: were files joined with no line end between them?")]
    InnerMark,
    #[error("longer than the limit of {} MiB", crate::MAX_LINE_BYTES >> 20)]
    TooLong,
    #[error("there is no table: it is empty, or starts with only blank lines")]
    NoTable,
    #[error("no column is named {name:?}; the likeliest header has {header:?}")]
    NoSuchColumn { name: String, header: Vec<String> },
    #[error("columns {first} and {second} are both named {name:?}; rename one of them")]
    AmbiguousColumn { name: String, first: usize, second: usize },
    #[error("this row could be the header or data; if it is the header, put a blank line above it")]
    UnclearHeader,
    #[error("several cells under a header of one, in line {0}; if that is a title, remove it")]
    TitleOrHeader(u64),
    #[error("a second header, unlike that in line {0}; keep each table in a file of its own")]
    SecondHeader(u64),
    #[error("{cells} cells under a header of {columns}; quote any value that holds {delimiter:?}")]
    TooManyCells { cells: usize, columns: usize, delimiter: char },
    #[error("a quote opens in this row and never closes")]
    UnclosedQuote,
    #[error("a stray quote in this row, running to line {0}; quote its cell, and double it there")]
    StrayQuote(u64),
    #[error("column {column:?} has {value:?}: {}", visible(reason))]
    BadValue { column: String, value: String, reason: String },
    #[error("{}", visible(.0))]
    BadRow(String),
}
