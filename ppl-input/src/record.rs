//! One row of a table, split strictly: a lenient parser lets a stray quote swallow the rows below.

use memchr::memchr;

use crate::{MAX_LINE_BYTES, Problem, Text};

/// The delimiter of a table with one column, whose values may hold any other. No line contains it.
pub const NO_DELIMITER: u8 = b'\n';

/// A row as RFC 4180 has it, except that spaces may pad a quoted cell, and a quote that does not
/// start its cell is a character like any other.
#[derive(Clone, Default)]
pub struct Record {
    pub delimiter: u8,
    /// The line that it starts on, and whether a byte-order mark came first.
    pub line: u64,
    pub had_mark: bool,
    /// A quote is open, so the row goes on in the next line.
    pub is_open: bool,
    pub bytes: Vec<u8>,
    pub ends: Vec<usize>,
}

impl Record {
    /// Splits the current line of `text`, as a new row unless one is open.
    pub fn feed(&mut self, text: &Text) -> Result<(), Problem> {
        if self.is_open {
            self.bytes.extend(text.break_above);
        } else {
            (self.line, self.had_mark) = (text.line, text.had_mark);
            self.bytes.clear();
            self.ends.clear();
        }
        let mut rest = Some(&text.bytes[..]);
        while let Some(cell) = rest {
            let (start, padding) = (self.bytes.len(), cell.iter().take_while(|&&it| it == b' '));
            let opened = cell[padding.count()..].strip_prefix(b"\"");
            let quoted = if self.is_open { Some(cell) } else { opened };
            let (is_continued, mut tail) = (self.is_open, cell);
            if let Some(quoted) = quoted {
                let Some(after) = self.unquote(quoted) else { break };
                tail = after;
            }
            let end = memchr(self.delimiter, tail).unwrap_or(tail.len());
            rest = tail.get(end + 1..);
            if quoted.is_none() || !tail[..end].trim_ascii().is_empty() {
                // Files with tabs are often written with no quoting at all.
                let is_literal = matches!(self.delimiter, b'\t' | NO_DELIMITER) && !is_continued;
                if quoted.is_some() && (!is_literal || self.bytes[start..].contains(&b'\t')) {
                    return Err(Problem::StrayQuote(text.line));
                }
                self.bytes.truncate(start);
                self.bytes.extend(&cell[..cell.len() - tail.len() + end]);
            }
            self.ends.push(self.bytes.len());
        }
        let is_too_long = self.bytes.len() + self.ends.len() > MAX_LINE_BYTES + 1;
        if is_too_long { Err(Problem::TooLong) } else { Ok(()) }
    }

    /// Takes in quoted text, and gives what follows its closing quote, if it has one.
    fn unquote<'a>(&mut self, mut quoted: &'a [u8]) -> Option<&'a [u8]> {
        self.is_open = true;
        while self.is_open {
            let quote = memchr(b'"', quoted).unwrap_or(quoted.len());
            self.is_open = quote == quoted.len() || quoted.get(quote + 1) == Some(&b'"');
            let kept = quoted.len().min(quote + usize::from(self.is_open));
            self.bytes.extend(&quoted[..kept]);
            quoted = quoted.get(kept + 1..)?;
        }
        Some(quoted)
    }

    /// A cell, which is empty past the end of the row.
    pub fn cell(&self, column: usize) -> &[u8] {
        let start = |column: usize| column.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.ends.get(column).map_or(&[], |&end| &self.bytes[start(column)..end])
    }

    /// The cells without their padding.
    pub fn cells(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.ends.len()).map(|column| self.cell(column).trim_ascii())
    }

    pub fn filled(&self) -> usize {
        self.cells().filter(|cell| !cell.is_empty()).count()
    }

    /// The columns that `name` fits: those spelled the same, or else but for case and spacing.
    pub fn columns_named(&self, name: &str) -> Vec<usize> {
        let fitting = |spelling: fn(&str) -> String| -> Vec<usize> {
            let cells = self.cells().map(|cell| spelling(&String::from_utf8_lossy(cell)));
            let name = spelling(name.trim());
            cells.enumerate().filter(|(_, cell)| *cell == name).map(|(column, _)| column).collect()
        };
        let loose =
            |cell: &str| cell.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
        Some(fitting(str::to_owned)).filter(|it| !it.is_empty()).unwrap_or_else(|| fitting(loose))
    }

    /// The first of `names` that fits no column.
    pub fn lacks<'a>(&self, names: &'a [impl AsRef<str>]) -> Option<&'a str> {
        names.iter().map(AsRef::as_ref).find(|name| self.columns_named(name).is_empty())
    }
}
