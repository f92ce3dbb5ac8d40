//! The contexts in which answers are remembered.

/// The number of contexts of a symbol, and the most that any question has.
pub(super) const CONTEXTS: usize = 3;

/// Tells apart contexts whose values may be equal.
#[derive(Clone, Copy)]
pub(super) enum Family {
    OneByte,
    TwoBytes,
    ThreeBytes,
    Word,
    Columns,
    LastClasses,
    BodyEnd,
    BodySoFar,
    BodyJoint,
}

/// A hashed context.
#[derive(Clone, Copy)]
pub(super) struct Context(u32);

impl Context {
    /// Only the low seven bytes of `value` count.
    #[inline]
    pub fn new(family: Family, value: u64) -> Self {
        let key = value << 8 | family as u64;
        Self((key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32)
    }

    /// The contexts of a symbol, from the bytes before it, the nearest lowest: one byte, two bytes,
    /// and one that suits the data. In text that is the word so far, or three bytes between words.
    /// Binary data is often in columns, so there it skips the nearest byte.
    #[inline]
    pub fn of_symbol(before: u64) -> [Self; CONTEXTS] {
        let is_binary = ((before | !at_least(before, b'\t')) & TOP_BITS) as u32 != 0;
        let word = word_ending(before);
        let wide = if is_binary {
            Self::new(Family::Columns, before & 0xFF_FF00)
        } else if word > 0xFF {
            Self::new(Family::Word, word)
        } else {
            Self::new(Family::ThreeBytes, before & 0xFF_FFFF)
        };
        [
            Self::new(Family::OneByte, before & 0xFF),
            Self::new(Family::TwoBytes, before & 0xFFFF),
            wide,
        ]
    }

    /// Where a question belongs in a table. Questions with close numbers share a cache line.
    #[inline]
    pub fn place(self, question: u32) -> usize {
        (self.0 >> 8).wrapping_add(question) as usize
    }

    /// What tells it from most other contexts that come to the same place.
    #[inline]
    pub fn tag(self) -> u8 {
        self.0 as u8
    }
}

const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
const TOP_BITS: u64 = 0x80 * EACH_BYTE;

/// The top bit of each byte whose low seven bits are at least `least`.
fn at_least(bytes: u64, least: u8) -> u64 {
    ((bytes | TOP_BITS) - u64::from(least) * EACH_BYTE) & TOP_BITS
}

/// The lowest byte and up to six letters above it, in lower case. Any byte past ASCII is a letter.
fn word_ending(bytes: u64) -> u64 {
    let lower = bytes | (0x20 * EACH_BYTE);
    let letters = bytes | (at_least(lower, b'a') & !at_least(lower, b'z' + 1));
    let stops = (!letters & TOP_BITS & !0xFF) | 1 << 63;
    lower & ((1 << (stops.trailing_zeros() - 7)) - 1)
}

#[test]
fn a_word_ends_with_any_byte_and_starts_after_a_non_letter() {
    let word = |text: &[u8; 8]| word_ending(u64::from_be_bytes(*text)).to_be_bytes();
    assert_eq!(&word(b"to A Zoo"), b"\0\0\0\0\0zoo");
    assert_eq!(&word(b"the{Cat,"), b"\0\0\0\0cat,");
    assert_eq!(&word(b"alphabet"), b"\0lphabet");
}
