//! The bytes that a block uses, each with a code that is short if the byte often begins a symbol.
//! A shorter code means fewer questions, and so less time.

use super::channel::{Chance, Channel};
use super::counter::Counter;

/// Begins every code, to tell it from the 0 that stands for the end of a phrase.
const PRESENT: u32 = 1 << 31;

pub(super) struct Alphabet {
    /// Left-aligned, and 0 for a byte that is absent.
    codes: [u32; 256],
}

impl Alphabet {
    /// Passes the alphabet. The sender gives the `counts` of first bytes; the receiver gets `None`
    /// if what it reads is no alphabet.
    pub fn pass(channel: &mut impl Channel, counts: &[u32; 256]) -> Option<Self> {
        let mut after = [Counter::NEW; 2];
        let mut is_present = false;
        let bytes: Vec<usize> = (0..256)
            .filter(|&byte| {
                let counter = &mut after[usize::from(is_present)];
                is_present = channel.pass(counter.chance(), || counts[byte] > 0);
                counter.learn(is_present);
                is_present
            })
            .collect();

        // Weight at least halves every second level, so with this floor codes stay under 31 bits.
        let floor = counts.iter().sum::<u32>() / 4096;
        let mut codes = [0; 256];
        let mut pending = vec![(&bytes[..], PRESENT, PRESENT >> 1)];
        while let Some((group, code, next_bit)) = pending.pop() {
            match group {
                [byte] => codes[*byte] = code,
                [] => {}
                _ if next_bit == 0 => return None,
                _ => {
                    let balanced = balance(group.iter().map(|&byte| counts[byte] + floor));
                    let (low, high) = group.split_at(pass_split(channel, group.len(), balanced));
                    pending.push((high, code | next_bit, next_bit >> 1));
                    pending.push((low, code, next_bit >> 1));
                }
            }
        }
        Some(Self { codes })
    }

    pub fn bytes(&self) -> impl Iterator<Item = u8> {
        (0..=u8::MAX).filter(|&byte| self.codes[usize::from(byte)] != 0)
    }

    /// The code of the byte at `offset`, or 0 past the end.
    #[inline]
    pub fn code_at(&self, phrase: &[u8], offset: usize) -> u32 {
        phrase.get(offset).map_or(0, |&byte| self.codes[usize::from(byte)])
    }
}

/// How many of two or more weights to put on the left, for the evenest split.
fn balance(weights: impl ExactSizeIterator<Item = u32> + Clone) -> usize {
    let total: u32 = weights.clone().sum();
    let mut left = 0;
    let splits = (1..weights.len()).zip(weights).map(|(split, weight)| {
        left += weight;
        (total.abs_diff(2 * left), split)
    });
    splits.min().map_or(1, |(_, split)| split)
}

/// Passes a number in `1..length` by halving that range.
fn pass_split(channel: &mut impl Channel, length: usize, split: usize) -> usize {
    let (mut low, mut high) = (1, length);
    while high - low > 1 {
        let middle = low.midpoint(high);
        if channel.pass(Chance::EVEN, || split >= middle) {
            low = middle;
        } else {
            high = middle;
        }
    }
    low
}
