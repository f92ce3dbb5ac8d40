//! Bytes to UTF-8.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::{DecoderResult, UTF_8};

use crate::Problem;

/// A byte that UTF-8 never has stands in for a fault, which so matters only in a part that is used.
const INVALID: u8 = 0xFF;

/// An encoding, parsed from one of [its names](https://encoding.spec.whatwg.org/#names-and-labels).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(&'static encoding_rs::Encoding);

impl std::str::FromStr for Encoding {
    type Err = Problem;

    fn from_str(name: &str) -> Result<Self, Problem> {
        let known = encoding_rs::Encoding::for_label_no_replacement(name.as_bytes());
        known.map(Self).ok_or(Problem::UnknownEncoding)
    }
}

/// Unpacks gzip, and decodes. Each read gives whole characters, and needs room for a few.
pub(crate) struct Decoder {
    source: Box<dyn BufRead + Send>,
    decoder: encoding_rs::Decoder,
    /// Whoever names the encoding vouches that it is text, NULs and all.
    is_named: bool,
    pub has_records: bool,
    has_begun: bool,
    has_ended: bool,
}

impl Decoder {
    pub fn buffered(
        source: impl Read + Send + 'static,
        named: Option<Encoding>,
    ) -> BufReader<Self> {
        let source = Box::new(BufReader::with_capacity(1 << 16, source));
        let (decoder, is_named) = (named.map_or(UTF_8, |it| it.0).new_decoder(), named.is_some());
        let (has_records, has_begun, has_ended) = Default::default();
        let decoder = Self { source, decoder, is_named, has_records, has_begun, has_ended };
        BufReader::with_capacity(1 << 16, decoder)
    }

    /// Some of what it gave, as text.
    pub fn check<'a>(&self, bytes: &'a [u8]) -> Result<&'a str, Problem> {
        let text = str::from_utf8(bytes);
        // Text may hold a NUL, but in UTF-16 every other byte is one, or is nearly as low.
        let is_wide = || 5 * bytes.iter().filter(|&&byte| byte < b' ').count() >= 2 * bytes.len();
        if !self.is_named && bytes.contains(&0) && (text.is_err() || is_wide()) {
            return Err(Problem::Nul);
        } else if self.has_records && text.is_ok_and(|text| text.contains('\u{feff}')) {
            return Err(Problem::InnerMark);
        }
        text.map_err(|_| Problem::InvalidText(self.decoder.encoding().name()))
    }
}

impl Read for Decoder {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let (mut written, room) = (0, out.len() - 1);
        // A failed read ends the text too.
        while written == 0 && !std::mem::replace(&mut self.has_ended, true) {
            let bytes = self.source.fill_buf()?;
            if !std::mem::replace(&mut self.has_begun, true) && bytes.starts_with(b"\x1F\x8B") {
                let packed = std::mem::replace(&mut self.source, Box::new(io::empty()));
                self.source =
                    Box::new(BufReader::new(flate2::bufread::MultiGzDecoder::new(packed)));
                self.has_ended = false;
                continue;
            }
            let is_last = bytes.is_empty();
            let (result, read);
            (result, read, written) =
                self.decoder.decode_to_utf8_without_replacement(bytes, &mut out[..room], is_last);
            self.source.consume(read);
            self.has_ended = is_last && result == DecoderResult::InputEmpty;
            if let DecoderResult::Malformed(..) = result {
                out[written] = INVALID;
                written += 1;
            }
        }
        Ok(written)
    }
}
