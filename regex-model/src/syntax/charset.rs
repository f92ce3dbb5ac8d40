//! Sets of Unicode characters.

use std::ops::RangeInclusive;
use std::sync::{Arc, LazyLock};

/// A set of Unicode characters. Equal sets compare and hash alike, and an ASCII set never
/// allocates.
///
/// ```
/// use regex_model::CharSet;
///
/// let hex = CharSet::range('0', '9').union(&CharSet::range('a', 'f'));
/// assert!(hex.contains('c') && !hex.complement().contains('c'));
/// assert_eq!((hex.len(), hex.to_string()), (16, "[a-f0-9]".to_owned()));
/// ```
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CharSet {
    /// One bit for each ASCII character, high half first. A `u128` would pad every regex node.
    ascii: [u64; 2],
    /// Beyond ASCII: the ascending [`rank`]s at which membership flips, starting from "out".
    flips: Option<Arc<[u32]>>,
}

const ASCII_END: u32 = 128;
const SURROGATES_START: u32 = 0xD800;
const SURROGATES: u32 = 0x800;
const RANK_END: u32 = char::MAX as u32 + 1 - SURROGATES;

/// A character's place among all characters. Unlike code points, ranks have no gap.
fn rank(c: char) -> u32 {
    let code = u32::from(c);
    if code < SURROGATES_START { code } else { code - SURROGATES }
}

fn unrank(rank: u32) -> char {
    let code = if rank < SURROGATES_START { rank } else { rank + SURROGATES };
    char::from_u32(code).expect("every rank below RANK_END is a character's")
}

impl CharSet {
    /// The set of one character.
    #[must_use]
    pub fn single(c: char) -> Self {
        Self::range(c, c)
    }

    /// The characters from `first` to `last`, both included.
    #[must_use]
    pub fn range(first: char, last: char) -> Self {
        let (start, end) = (rank(first), rank(last) + 1);
        let from = |rank| u128::MAX.checked_shl(rank).unwrap_or(0);
        let wide_start = start.max(ASCII_END);
        let flips = (wide_start < end).then(|| Arc::from([wide_start, end]));
        Self::from_parts(from(start) & !from(end), flips)
    }

    /// Every character.
    #[must_use]
    pub fn all() -> Self {
        static ALL: LazyLock<CharSet> = LazyLock::new(|| CharSet::range('\0', char::MAX));
        ALL.clone()
    }

    /// What `.` matches: every character but the line feed.
    #[must_use]
    pub fn dot() -> Self {
        Self::from_parts(!(1 << b'\n'), Self::all().flips)
    }

    /// The 95 characters from the space to `~`.
    #[must_use]
    pub fn printable_ascii() -> Self {
        Self::range(' ', '~')
    }

    /// Whether `c` is in the set.
    #[inline]
    #[must_use]
    pub fn contains(&self, c: char) -> bool {
        if c.is_ascii() {
            self.ascii_bits() >> u32::from(c) & 1 == 1
        } else {
            self.flips().partition_point(|&flip| flip <= rank(c)) % 2 == 1
        }
    }

    /// The ASCII members: bit `n` stands for the character with code `n`.
    #[inline]
    #[must_use]
    pub fn ascii_bits(&self) -> u128 {
        u128::from(self.ascii[0]) << 64 | u128::from(self.ascii[1])
    }

    /// The number of characters.
    #[must_use]
    pub fn len(&self) -> usize {
        let wide: u32 = self.flips().chunks_exact(2).map(|pair| pair[1] - pair[0]).sum();
        (self.ascii_bits().count_ones() + wide) as usize
    }

    /// Whether there are no characters.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.ascii_bits() == 0 && self.flips.is_none()
    }

    /// The only member, if there is exactly one.
    #[must_use]
    pub fn as_single(&self) -> Option<char> {
        if self.len() == 1 { self.chars().next() } else { None }
    }

    /// The members as ascending runs, each as long as it can be within or beyond ASCII.
    pub fn ranges(&self) -> impl Iterator<Item = RangeInclusive<char>> + Clone {
        let mut bits = self.ascii_bits();
        let ascii = std::iter::from_fn(move || {
            let start = (bits != 0).then(|| bits.trailing_zeros())?;
            let end = start + (bits >> start).trailing_ones();
            bits &= u128::MAX.checked_shl(end).unwrap_or(0);
            Some((start, end))
        });
        let wide = self.flips().chunks_exact(2).map(|pair| (pair[0], pair[1]));
        ascii.chain(wide).map(|(start, end)| unrank(start)..=unrank(end - 1))
    }

    /// The members in ascending order.
    pub fn chars(&self) -> impl Iterator<Item = char> + Clone {
        self.ranges().flatten()
    }

    /// The characters in either set.
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a | b)
    }

    /// The characters in both sets.
    #[must_use]
    pub fn intersection(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a & b)
    }

    /// The characters in this set and not in `other`.
    #[must_use]
    pub fn difference(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a & !b)
    }

    /// Every character that is not in the set.
    #[must_use]
    pub fn complement(&self) -> Self {
        Self::all().difference(self)
    }

    /// Whether every member is also in `other`.
    #[must_use]
    pub fn is_subset(&self, other: &Self) -> bool {
        self.ascii_bits() & !other.ascii_bits() == 0 && self.difference(other).is_empty()
    }

    /// Whether the sets share a character.
    #[must_use]
    pub fn intersects(&self, other: &Self) -> bool {
        self.ascii_bits() & other.ascii_bits() != 0 || !self.intersection(other).is_empty()
    }

    /// Splits `universe` into the fewest blocks such that each of `sets` holds a block wholly or
    /// not at all.
    pub fn partition<'a>(universe: &Self, sets: impl IntoIterator<Item = &'a Self>) -> Vec<Self> {
        let mut blocks = vec![universe.clone()];
        for set in sets {
            for index in 0..blocks.len() {
                let inside = blocks[index].intersection(set);
                if !inside.is_empty() && inside != blocks[index] {
                    blocks[index] = blocks[index].difference(set);
                    blocks.push(inside);
                }
            }
        }
        blocks.retain(|block| !block.is_empty());
        blocks
    }

    fn from_parts(ascii: u128, flips: Option<Arc<[u32]>>) -> Self {
        Self { ascii: [(ascii >> 64) as u64, ascii as u64], flips }
    }

    fn flips(&self) -> &[u32] {
        self.flips.as_deref().unwrap_or_default()
    }

    /// Applies a bitwise operation, which must map two zeros to zero, to every character.
    fn combine(&self, other: &Self, keep: impl Fn(u128, u128) -> u128) -> Self {
        let ascii = keep(self.ascii_bits(), other.ascii_bits());
        let keeps = |a: usize, b: usize| keep(a as u128, b as u128) & 1 == 1;
        let flips = match (&self.flips, &other.flips) {
            (None, theirs) => theirs.as_ref().filter(|_| keeps(0, 1)).cloned(),
            (ours, None) => ours.as_ref().filter(|_| keeps(1, 0)).cloned(),
            (Some(ours), Some(theirs)) if ours == theirs => keeps(1, 1).then(|| ours.clone()),
            (Some(ours), Some(theirs)) => {
                let (mut flips, mut a, mut b) = (Vec::new(), 0, 0);
                while let Some(&at) = ours.get(a).into_iter().chain(theirs.get(b)).min() {
                    a += usize::from(ours.get(a) == Some(&at));
                    b += usize::from(theirs.get(b) == Some(&at));
                    if keeps(a, b) != (flips.len() % 2 == 1) {
                        flips.push(at);
                    }
                }
                debug_assert!(flips.last().is_none_or(|&end| end <= RANK_END));
                (!flips.is_empty()).then(|| flips.into())
            }
        };
        Self::from_parts(ascii, flips)
    }
}

impl FromIterator<RangeInclusive<char>> for CharSet {
    fn from_iter<I: IntoIterator<Item = RangeInclusive<char>>>(ranges: I) -> Self {
        let (mut ascii, mut wide) = (0, Vec::new());
        for range in ranges {
            let set = Self::range(*range.start(), *range.end());
            ascii |= set.ascii_bits();
            wide.extend(set.flips().first_chunk::<2>().copied());
        }
        wide.sort_unstable();
        let mut flips: Vec<u32> = Vec::new();
        for [start, end] in wide {
            match flips.last_mut() {
                Some(last) if start <= *last => *last = end.max(*last),
                _ => flips.extend([start, end]),
            }
        }
        Self::from_parts(ascii, (!flips.is_empty()).then(|| flips.into()))
    }
}

impl FromIterator<char> for CharSet {
    fn from_iter<I: IntoIterator<Item = char>>(chars: I) -> Self {
        chars.into_iter().map(|c| c..=c).collect()
    }
}
