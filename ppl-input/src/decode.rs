//! Turns saved bytes into UTF-8 with `\n` for every line end.

use std::io::{self, BufRead, BufReader};
use std::mem;

use encoding_rs::{DecoderResult, UTF_8};

use crate::input::Reader;

const BUFFER_BYTES: usize = 1 << 16;
/// Stands where the input is not valid. It is no UTF-8, so the caller finds it and names its line.
const DAMAGE: u8 = 0xFF;

/// Decodes a block at a time, as soon as it arrives.
pub(crate) struct Decoder {
    reader: BufReader<Reader>,
    /// Follows a byte-order mark.
    decoder: encoding_rs::Decoder,
    decoded: Vec<u8>,
    /// Whether the text starts with a null beside each character, as unmarked UTF-16 does.
    is_garbled: Option<bool>,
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
            decoder: UTF_8.new_decoder(),
            decoded: vec![0; BUFFER_BYTES],
            is_garbled: None,
            after_return: false,
            return_ends_lines: None,
        }
    }

    /// Whether text that passes for UTF-8 is not what was saved.
    pub fn is_garbled(&self) -> bool {
        self.is_garbled == Some(true)
    }

    /// Appends the next block, and returns false at the end of the input.
    pub fn read_block(&mut self, out: &mut Vec<u8>) -> io::Result<bool> {
        let saved = self.reader.fill_buf()?;
        let is_last = saved.is_empty();
        let room = &mut self.decoded[..BUFFER_BYTES - 1];
        let (result, read, mut length) =
            self.decoder.decode_to_utf8_without_replacement(saved, room, is_last);
        self.reader.consume(read);
        if let DecoderResult::Malformed(..) = result {
            self.decoded[length] = DAMAGE;
            length += 1;
        }
        if length > 0 {
            let start = &self.decoded[..length];
            self.is_garbled.get_or_insert(matches!(start, [_, 0, _, 0, ..] | [0, _, 0, _, ..]));
        }
        self.unify_line_ends(length, out);

        let has_ended = is_last && result == DecoderResult::InputEmpty;
        if has_ended && self.after_return {
            out.push(b'\n');
        }
        Ok(!has_ended)
    }

    fn unify_line_ends(&mut self, length: usize, out: &mut Vec<u8>) {
        let block = &self.decoded[..length];
        if !self.after_return && !block.contains(&b'\r') {
            if self.return_ends_lines.is_none() && block.contains(&b'\n') {
                self.return_ends_lines = Some(false);
            }
            return out.extend_from_slice(block);
        }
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
    }
}
