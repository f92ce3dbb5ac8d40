//! Turns saved bytes into UTF-8 with `\n` for every line end.

use std::io::{self, BufRead, BufReader};
use std::mem;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::input::Reader;

const BUFFER_BYTES: usize = 1 << 16;

#[derive(Clone, Copy)]
enum Encoding {
    Utf8,
    Utf16,
    /// UTF-16 without its mark, or UTF-32. Their zero bytes would pass for text.
    Unsupported,
}

/// Decodes a block at a time. UTF-8 passes through unchecked, so that the caller can name the line
/// of a fault.
pub(crate) struct Decoder {
    reader: BufReader<Reader>,
    encoding: Option<Encoding>,
    /// A `\r` ended the last block, and the next byte says what it was.
    after_return: bool,
    /// Whether a lone `\r` ends a line. The first line end decides, so that a stray one in a log
    /// does not shift the line numbers.
    return_ends_lines: Option<bool>,
}

impl Decoder {
    pub fn new(reader: Reader) -> Self {
        Self {
            reader: BufReader::with_capacity(BUFFER_BYTES, reader),
            encoding: None,
            after_return: false,
            return_ends_lines: None,
        }
    }

    /// Whether text that passes for UTF-8 is not what was saved.
    pub fn is_garbled(&self, text: &str) -> bool {
        match self.encoding {
            // The decoder reports damage in no other way.
            Some(Encoding::Utf16) => text.contains(char::REPLACEMENT_CHARACTER),
            Some(Encoding::Unsupported) => true,
            _ => false,
        }
    }

    /// Appends the next block, and returns false at the end of the input.
    pub fn read_block(&mut self, out: &mut Vec<u8>) -> io::Result<bool> {
        if self.encoding.is_none() {
            self.encoding = Some(self.follow_byte_order_mark()?);
        }
        let block = self.reader.fill_buf()?;
        let length = block.len();
        if length == 0 && mem::take(&mut self.after_return) {
            out.push(b'\n');
            return Ok(true);
        }
        if self.after_return || block.contains(&b'\r') {
            for &byte in block {
                if mem::replace(&mut self.after_return, byte == b'\r') && byte != b'\n' {
                    let ends_line = *self.return_ends_lines.get_or_insert(true);
                    out.push(if ends_line { b'\n' } else { b'\r' });
                }
                if byte == b'\n' {
                    self.return_ends_lines.get_or_insert(false);
                }
                if byte != b'\r' {
                    out.push(byte);
                }
            }
        } else {
            if self.return_ends_lines.is_none() && block.contains(&b'\n') {
                self.return_ends_lines = Some(false);
            }
            out.extend_from_slice(block);
        }
        self.reader.consume(length);
        Ok(length > 0)
    }

    /// The library waits for three bytes, which would stall a live stream whose first line is
    /// shorter, so it is only called on when a mark may follow.
    fn follow_byte_order_mark(&mut self) -> io::Result<Encoding> {
        let encoding = match self.reader.fill_buf()? {
            [_, 0, _, 0, ..]
            | [0, _, 0, _, ..]
            | [0xFF, 0xFE, 0, 0, ..]
            | [0, 0, 0xFE, 0xFF, ..] => {
                return Ok(Encoding::Unsupported);
            }
            [0xEF, ..] => Encoding::Utf8,
            [0xFE | 0xFF, ..] => Encoding::Utf16,
            _ => return Ok(Encoding::Utf8),
        };
        let saved = mem::replace(&mut self.reader, BufReader::new(Box::new(io::empty())));
        let decoded =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(saved);
        self.reader = BufReader::with_capacity(BUFFER_BYTES, Box::new(decoded));
        Ok(encoding)
    }
}
