//! Streaming text, by lines or in pieces.

use std::io::{self, BufRead, BufReader};
use std::ops::Range;

use encoding_rs::{Decoder, DecoderResult, UTF_8};

use crate::input::Reader;
use crate::{Error, Problem};

/// The longest line, or table row, that is read whole: 64 MiB.
pub const MAX_LINE_BYTES: usize = 64 << 20;

const BLOCK_BYTES: usize = 1 << 16;

/// An input as text: UTF-8, or UTF-16 with a byte-order mark. A line ends in `\n`, `\r\n` or `\r`.
/// It never waits for more than it returns, so it serves live streams.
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
    reader: BufReader<Reader>,
    decoder: Decoder,
    /// Where the decoder writes.
    block: String,
    buffer: String,
    /// How much of the buffer has been handed out.
    taken: usize,
    beyond: Beyond,
    line: u64,
    /// The last line ended in `\r`, so a `\n` may belong to it.
    after_return: bool,
    /// The current line was refused, and its remainder must not pass for a line.
    skipping: bool,
}

/// What follows the text in the buffer.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Beyond {
    Unread,
    InvalidBytes,
    End,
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
        Self {
            name,
            reader: BufReader::with_capacity(BLOCK_BYTES, reader),
            decoder: UTF_8.new_decoder(),
            block: "\0".repeat(BLOCK_BYTES),
            buffer: String::new(),
            taken: 0,
            beyond: Beyond::Unread,
            line: 1,
            after_return: false,
            skipping: false,
        }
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
        let problem = if range.len() > MAX_LINE_BYTES {
            Problem::TooLong
        } else if !ends_line && self.beyond == Beyond::InvalidBytes {
            Problem::InvalidText
        } else {
            return Ok(Some(Piece { line, text: &self.buffer[range], ends_line }));
        };
        self.skipping = !ends_line;
        Err(self.error(Some(line), problem))
    }

    /// Finds the next stretch of the buffer, and whether a line end follows it.
    fn advance(&mut self, whole: bool) -> Result<Option<(Range<usize>, bool)>, Error> {
        let mut searched = 0;
        loop {
            if self.after_return && self.taken < self.buffer.len() {
                self.after_return = false;
                self.taken += usize::from(self.buffer[self.taken..].starts_with('\n'));
            }
            let (start, waiting) = (self.taken, &self.buffer.as_bytes()[self.taken..]);
            if let Some(found) = memchr::memchr2(b'\n', b'\r', &waiting[searched..]) {
                let length = searched + found;
                self.after_return = waiting[length] == b'\r';
                self.taken += length + 1;
                self.line += 1;
                return Ok(Some((start..start + length, true)));
            }
            searched = waiting.len();
            let is_ready = match self.beyond {
                Beyond::Unread => searched > if whole { MAX_LINE_BYTES } else { 0 },
                // Once their line is refused, reading goes on behind them.
                Beyond::InvalidBytes => searched > 0 || !self.skipping,
                Beyond::End if searched == 0 => return Ok(None),
                Beyond::End => true,
            };
            if is_ready {
                (self.taken, self.after_return) = (self.buffer.len(), false);
                return Ok(Some((start..self.taken, false)));
            }
            self.buffer.drain(..start);
            self.taken = 0;
            self.decode_block().map_err(|error| self.error(None, Problem::Io(error)))?;
        }
    }

    /// Appends what has arrived to the buffer. The decoder follows a byte-order mark, and drops it.
    fn decode_block(&mut self) -> io::Result<()> {
        // A failed read ends the text too.
        self.beyond = Beyond::End;
        let bytes = self.reader.fill_buf()?;
        let is_last = bytes.is_empty();
        let (result, read, written) =
            self.decoder.decode_to_str_without_replacement(bytes, &mut self.block, is_last);
        self.reader.consume(read);
        self.buffer.push_str(&self.block[..written]);
        self.beyond = match result {
            DecoderResult::Malformed(..) => Beyond::InvalidBytes,
            DecoderResult::InputEmpty if is_last => Beyond::End,
            DecoderResult::InputEmpty | DecoderResult::OutputFull => Beyond::Unread,
        };
        Ok(())
    }
}

impl Iterator for Text {
    type Item = Result<Line, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let piece = self.next_line().transpose()?;
        Some(piece.map(|piece| Line { number: piece.line, text: piece.text.to_owned() }))
    }
}
