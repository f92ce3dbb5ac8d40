//! Spots blocks whose bytes follow each other by chance, as in compressed data or its base64. They
//! would be the slowest of all to search for rules, and the rules would only cost bits.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

/// Shorter blocks are quick to try, and too short to judge.
pub(super) const SHORTEST: usize = 1 << 16;

/// How far above chance the equal pairs may be. In random bytes that leaves at least 7.93 bits of
/// entropy a byte.
const TOLERANCE: f64 = 1.1;

/// What there is to gain in a block.
pub(super) enum Texture {
    /// Nothing.
    Noise,
    /// Seemingly only that some bytes are more common than others.
    UnevenNoise,
    /// Perhaps rules.
    Patterned,
}

pub(super) fn texture(bytes: &[u8]) -> Texture {
    if bytes.len() < SHORTEST {
        return Texture::Patterned;
    }
    let mut counts = vec![0_u32; 1 << 16];
    for &pair in bytes.array_windows() {
        counts[usize::from(u16::from_le_bytes(pair))] += 1;
    }
    let of_bytes = chance_of_equal(counts.chunks(256).map(|row| row.iter().sum()), bytes.len());
    let of_pairs = chance_of_equal(counts.into_iter(), bytes.len());
    // So long a string equals another at most once in 2³² times.
    let powers = std::iter::successors(Some(1.0), |power| Some(power * of_bytes));
    let rare_length = powers.take(33).position(|power| power * f64::from(u32::MAX) <= 1.0);
    if of_pairs > TOLERANCE * of_bytes * of_bytes
        || rare_length.is_none_or(|length| has_repeats(bytes, length))
    {
        Texture::Patterned
    } else if of_pairs * 65536.0 > TOLERANCE {
        Texture::UnevenNoise
    } else {
        Texture::Noise
    }
}

/// The chance that two of `total` things are of the same kind, given how many each kind has.
fn chance_of_equal(counts: impl Iterator<Item = u32>, total: usize) -> f64 {
    let equal: f64 = counts.map(f64::from).map(|count| count * (count - 1.0)).sum();
    equal / (total as f64 * total as f64)
}

/// Over 1% of the strings of this length have occurred before, where chance gives at most 0.1%. The
/// sample is picked by content, so a string is picked at all its places or at none.
fn has_repeats(bytes: &[u8], length: usize) -> bool {
    let hashes = bytes.windows(length).map(|string| FxBuildHasher.hash_one(string));
    let sample: Vec<u64> = hashes.filter(|hash| hash % 32 == 0).collect();
    let distinct: FxHashSet<u64> = sample.iter().copied().collect();
    100 * (sample.len() - distinct.len()) >= sample.len()
}
