//! Streaming text, by lines or in pieces.

use std::ops::Range;

use crate::decode::Decoder;
use crate::input::Reader;
use crate::{Error, Problem};

/// The longest line, or table row, that is read whole: 64 MiB.
pub const MAX_LINE_BYTES: usize = 64 << 20;

/// An input as text: UTF-8, or UTF-16 with a byte-order mark. The mark is dropped and each line
/// end becomes `\n`. It never waits for more than it returns, so it serves live streams.
///
/// It is an iterator of [`Line`]s. After a line that is invalid or too long, reading goes on with
/// the next one.
///
/// ```
/// let mut text = ppl_input::Input::from_bytes("notes", *b"one\r\n\xFF\r\nthree").text();
/// assert_eq!(text.next().unwrap()?.text, "one");
/// assert_eq!(text.next().unwrap().unwrap_err().line, Some(2));
/// assert_eq!(text.next().unwrap()?.number, 3);
/// # Ok::<(), ppl_input::Error>(())
/// ```
pub struct Text {
    name: String,
    decoder: Decoder,
    buffer: Vec<u8>,
    /// How much of the buffer has been handed out.
    taken: usize,
    line: u64,
    ended: bool,
    /// The current line was refused, and its remainder must not pass for a line.
    skipping: bool,
}

/// A line without its line end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// Counted from 1.
    pub number: u64,
    /// What it says.
    pub text: String,
}

/// A borrowed line, or a part of one.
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
    pub(crate) fn new(name: String, reader: Reader) -> Self {
        let decoder = Decoder::new(reader);
        Self { name, decoder, buffer: Vec::new(), taken: 0, line: 1, ended: false, skipping: false }
    }

    /// The file's path, or "standard input".
    #[must_use]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The next whole line, without copying it.
    ///
    /// # Errors
    /// If reading fails, or the line is not valid text or is longer than [`MAX_LINE_BYTES`].
    pub fn next_line(&mut self) -> Result<Option<Piece<'_>>, Error> {
        self.take(true)
    }

    /// As much of the current line as has arrived. Lines of any length can be read this way.
    ///
    /// # Errors
    /// If reading fails, or the piece is not valid text.
    pub fn next_piece(&mut self) -> Result<Option<Piece<'_>>, Error> {
        self.take(false)
    }

    pub(crate) fn error(&self, line: Option<u64>, problem: Problem) -> Error {
        Error { input: self.name.clone(), line, problem }
    }

    fn take(&mut self, whole: bool) -> Result<Option<Piece<'_>>, Error> {
        while self.skipping {
            self.skipping = matches!(self.advance(false)?, Some((_, false)));
        }
        let line = self.line;
        let Some((range, ends_line)) = self.advance(whole)? else {
            return Ok(None);
        };
        let bytes = &self.buffer[range];
        let problem = match str::from_utf8(bytes) {
            _ if bytes.len() > MAX_LINE_BYTES => Problem::TooLong,
            Ok(text) if !self.decoder.is_garbled() => {
                return Ok(Some(Piece { line, text, ends_line }));
            }
            _ => Problem::InvalidText,
        };
        self.skipping = !ends_line;
        Err(self.error(Some(line), problem))
    }

    /// Finds the next stretch of the buffer, and whether a line end follows it.
    fn advance(&mut self, whole: bool) -> Result<Option<(Range<usize>, bool)>, Error> {
        let mut searched = 0;
        loop {
            let (start, waiting) = (self.taken, &self.buffer[self.taken..]);
            if let Some(found) = memchr::memchr(b'\n', &waiting[searched..]) {
                let end = start + searched + found;
                self.taken = end + 1;
                self.line += 1;
                return Ok(Some((start..end, true)));
            }
            searched = waiting.len();
            // The decoder gives only whole characters, so a piece may end wherever a block does.
            if searched > 0 && (!whole || self.ended || searched > MAX_LINE_BYTES) {
                self.taken += searched;
                return Ok(Some((start..self.taken, false)));
            }
            if self.ended {
                return Ok(None);
            }
            self.buffer.drain(..start);
            self.taken = 0;
            let more = self.decoder.read_block(&mut self.buffer);
            self.ended = !matches!(more, Ok(true));
            more.map_err(|error| self.error(None, Problem::Io(error)))?;
        }
    }
}

impl Iterator for Text {
    type Item = Result<Line, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let piece = self.next_line().transpose()?;
        Some(piece.map(|piece| Line { number: piece.line, text: piece.text.to_owned() }))
    }
}
