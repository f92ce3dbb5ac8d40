//! Streaming text, by lines or in pieces.

use std::io::{BufRead, BufReader};

use crate::decode::Decoder;
use crate::{Error, Problem};

/// The longest line, or table row, that is read whole: 64 MiB.
pub const MAX_LINE_BYTES: usize = 64 << 20;

/// An input as text. A line ends in `\n`, `\r\n` or `\r`, and loses any byte-order mark at its
/// start, where files were joined. It never waits for more than it returns, so it serves live
/// streams. After a line that is invalid or too long, reading goes on with the next one.
pub struct Text {
    name: String,
    reader: BufReader<Decoder>,
    /// The current line or piece, unchecked, with what is known of it.
    pub(crate) bytes: Vec<u8>,
    pub(crate) line: u64,
    pub(crate) had_mark: bool,
    /// How the line before it ended.
    pub(crate) break_above: &'static [u8],
    ending: Option<u8>,
    is_at_start: bool,
    /// The current line was only looked at, and is to be given again.
    pub(crate) is_put_back: bool,
}

/// A line, or a part of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece<'a> {
    /// The line it lies in, counted from 1.
    pub line: u64,
    /// What it says, without any line end.
    pub text: &'a str,
    /// Whether a line end follows.
    pub ends_line: bool,
}

impl Text {
    pub(crate) fn new(name: String, reader: BufReader<Decoder>) -> Self {
        let (bytes, line, had_mark, break_above, is_put_back) = Default::default();
        let (ending, is_at_start) = (Some(b'\n'), true);
        Self { name, reader, bytes, line, had_mark, break_above, ending, is_at_start, is_put_back }
    }

    /// Takes each line for a record, so that a byte-order mark within one is an error.
    #[must_use]
    pub fn of_records(mut self) -> Self {
        self.reader.get_mut().has_records = true;
        self
    }

    /// The file's path, or "standard input".
    #[must_use]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The next whole line.
    ///
    /// # Errors
    /// If reading fails, or the line is not valid text or is longer than [`MAX_LINE_BYTES`].
    pub fn next_line(&mut self) -> Result<Option<Piece<'_>>, Error> {
        self.next(true)
    }

    /// As much of the current line as has arrived. Lines of any length can be read this way.
    ///
    /// # Errors
    /// If reading fails, or the piece is not valid text.
    pub fn next_piece(&mut self) -> Result<Option<Piece<'_>>, Error> {
        self.next(false)
    }

    fn next(&mut self, whole: bool) -> Result<Option<Piece<'_>>, Error> {
        let text = self.advance(whole)?.then(|| self.check(&self.bytes, self.line)).transpose()?;
        Ok(text.map(|text| Piece { line: self.line, text, ends_line: self.ending.is_some() }))
    }

    /// Some of the bytes that were read, as text.
    pub(crate) fn check<'a>(&self, bytes: &'a [u8], line: u64) -> Result<&'a str, Error> {
        self.reader.get_ref().check(bytes).map_err(|problem| self.error(Some(line), problem))
    }

    pub(crate) fn error(&self, line: Option<u64>, problem: Problem) -> Error {
        Error { input: self.name.clone(), line, problem }
    }

    /// Reads a line, or whatever has arrived of one. At the end it gives `false`.
    pub(crate) fn advance(&mut self, whole: bool) -> Result<bool, Error> {
        if std::mem::take(&mut self.is_put_back) {
            return Ok(true);
        }
        // The remainder of a line that was too long must not pass for a line.
        let mut is_skipping = self.bytes.len() > MAX_LINE_BYTES && self.ending.is_none();
        self.bytes.clear();
        loop {
            let mut block = match self.reader.fill_buf() {
                Ok([]) => return Ok(!self.bytes.is_empty()),
                Ok(block) => block,
                Err(error) => return Err(self.error(None, Problem::Io(error))),
            };
            let arrived = block.len();
            if let Some(ending) = self.ending.take() {
                (self.line, self.had_mark) = (self.line + 1, false);
                self.break_above = if ending == b'\r' { b"\r" } else { b"\n" };
                if let (b'\r', [b'\n', rest @ ..]) = (ending, block) {
                    (self.break_above, block) = (b"\r\n", rest);
                }
                self.is_at_start = true;
            }
            while let Some(rest) = block.strip_prefix(b"\xEF\xBB\xBF").filter(|_| self.is_at_start)
            {
                (self.had_mark, block) = (true, rest);
            }
            self.is_at_start &= block.is_empty();
            let end = memchr::memchr2(b'\n', b'\r', block);
            self.ending = end.map(|end| block[end]);
            if !is_skipping {
                self.bytes.extend_from_slice(&block[..end.unwrap_or(block.len())]);
            }
            let left = end.map_or(0, |end| block.len() - end - 1);
            self.reader.consume(arrived - left);
            if self.bytes.len() > MAX_LINE_BYTES {
                return Err(self.error(Some(self.line), Problem::TooLong));
            }
            if !is_skipping && (end.is_some() || !whole && !self.bytes.is_empty()) {
                return Ok(true);
            }
            is_skipping &= end.is_none();
        }
    }
}
