//! How to cut an input into tokens.

use crate::TokenKind;

/// The part of each record to read. Records that lack it are skipped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Field {
    /// The CSV or TSV column of this name.
    Column(String),
    /// A key of the JSON object on each line. Dots reach into nested objects and arrays.
    Json(String),
    /// What this regex captures on each line: its group named `token`, or else its first group
    /// other than the one to group by, or else its whole match.
    Capture(String),
}

/// How to cut an input into tokens and sequences. The default is one sequence of characters.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TokenOptions {
    /// What one token is.
    pub kind: TokenKind,
    /// The encoding of text that is not UTF-8 and has no byte-order mark.
    pub encoding: Option<ppl_input::Encoding>,
    /// Makes each line, or each record's field, a separate sequence.
    pub each_line: bool,
    /// Takes a line of only white space for a token, or with `each_line` for a sequence, where it
    /// would be passed over. Among bytes that is always so.
    pub keep_blank_lines: bool,
    /// Reads only this part of each record.
    pub field: Option<Field>,
    /// Replaces each number, long hexadecimal id and UUID by `#`.
    pub mask_numbers: bool,
    /// Makes a separate sequence for each value of this key: a column or JSON key, like the field,
    /// or else a group of the capture's regex, or else a regex of its own.
    pub group_by: Option<String>,
}
