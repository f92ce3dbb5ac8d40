//! Yes-or-no answers through a range coder.
//!
//! The questions are written once, against [`Channel`]: each goes in with its odds, and gets its
//! answer. The sender knows the answer and records it; the receiver reads it.

use std::borrow::Borrow;
use std::hint::select_unpredictable;
use std::iter::Chain;
use std::num::NonZeroU32;
use std::slice::Iter;

use constriction::backends::ReadWords;
use constriction::stream::model::{DecoderModel, EncoderModel, EntropyModel};
use constriction::stream::queue::{DefaultRangeDecoder, DefaultRangeEncoder};
use constriction::stream::{Decode, Encode};
use constriction::{Queue, UnwrapInfallible};

const PRECISION: usize = 16;

/// The chance of "yes", in 65,536ths. Never 0.
#[derive(Clone, Copy)]
pub(super) struct Chance(pub u16);

impl Chance {
    pub const EVEN: Self = Self(1 << 15);

    fn interval(self, answer: bool) -> (u32, NonZeroU32) {
        let yes = u32::from(self.0);
        let (start, width) = select_unpredictable(answer, (0, yes), (yes, (1 << PRECISION) - yes));
        (start, NonZeroU32::new(width).unwrap_or(NonZeroU32::MIN))
    }
}

impl EntropyModel<PRECISION> for Chance {
    type Symbol = bool;
    type Probability = u32;
}

impl EncoderModel<PRECISION> for Chance {
    #[inline]
    fn left_cumulative_and_probability(
        &self,
        answer: impl Borrow<bool>,
    ) -> Option<(u32, NonZeroU32)> {
        Some(self.interval(*answer.borrow()))
    }
}

impl DecoderModel<PRECISION> for Chance {
    #[inline]
    fn quantile_function(&self, quantile: u32) -> (bool, u32, NonZeroU32) {
        let answer = quantile < u32::from(self.0);
        let (start, width) = self.interval(answer);
        (answer, start, width)
    }
}

pub(super) trait Channel {
    /// Passes one answer. Only the sender calls `truth`.
    fn pass(&mut self, chance: Chance, truth: impl FnOnce() -> bool) -> bool;
}

#[derive(Default)]
pub(super) struct Sender(DefaultRangeEncoder);

impl Sender {
    pub fn into_bytes(self) -> Vec<u8> {
        let words = self.0.into_compressed().unwrap_infallible();
        words.into_iter().flat_map(u32::to_le_bytes).collect()
    }
}

impl Channel for Sender {
    #[inline]
    fn pass(&mut self, chance: Chance, truth: impl FnOnce() -> bool) -> bool {
        let answer = truth();
        self.0.encode_symbol(answer, chance).expect("both answers have some chance");
        answer
    }
}

pub(super) struct Receiver<'a> {
    decoder: DefaultRangeDecoder<Words<'a>>,
    is_lost: bool,
}

impl<'a> Receiver<'a> {
    /// `None` if `bytes` are not one or more whole words.
    pub fn new(bytes: &'a [u8]) -> Option<Self> {
        let (words, []) = bytes.as_chunks() else { return None };
        // The decoder looks one word ahead of what it needs.
        let decoder = DefaultRangeDecoder::with_backend(Words(words.iter().chain(&[[0; 4]])));
        Some(Self { decoder: decoder.ok()?, is_lost: false })
    }

    /// Whether it has read something that no sender writes, or has run out of words.
    pub fn is_lost(&self) -> bool {
        self.is_lost
    }
}

impl Channel for Receiver<'_> {
    #[inline]
    fn pass(&mut self, chance: Chance, _truth: impl FnOnce() -> bool) -> bool {
        self.decoder.decode_symbol(chance).unwrap_or_else(|_| {
            self.is_lost = true;
            false
        })
    }
}

/// Words whose end is an error. The coder's own backends go on for ever with zeros.
struct Words<'a>(Chain<Iter<'a, [u8; 4]>, Iter<'a, [u8; 4]>>);

impl ReadWords<u32, Queue> for Words<'_> {
    type ReadError = ();

    fn read(&mut self) -> Result<Option<u32>, ()> {
        self.0.next().map(|&word| Some(u32::from_le_bytes(word))).ok_or(())
    }
}
