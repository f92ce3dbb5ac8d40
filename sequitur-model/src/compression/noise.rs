//! Spots blocks that are random or compressed already. They would be the slowest of all to code,
//! and would then be stored as they are.

use rustc_hash::FxHashSet;

/// Shorter blocks are quick to try, and too short to judge.
const SHORTEST: usize = 1 << 16;

/// Whether pairs of bytes are evenly spread, and longer strings repeat hardly more than by chance.
pub(super) fn is_noise(bytes: &[u8]) -> bool {
    bytes.len() >= SHORTEST && has_even_pairs(bytes) && !has_repeats(bytes)
}

/// Two pairs are equal at most 1.1 times as often as in random bytes, which leaves at least 7.93
/// bits of entropy a byte.
fn has_even_pairs(bytes: &[u8]) -> bool {
    let mut counts = vec![0_u32; 1 << 16];
    let mut equal = 0;
    for &pair in bytes.array_windows() {
        let count = &mut counts[usize::from(u16::from_le_bytes(pair))];
        equal += u64::from(*count);
        *count += 1;
    }
    let by_chance = (bytes.len() as u64).pow(2) >> 17;
    equal <= by_chance + by_chance / 10
}

/// Over 1% of four-byte strings have occurred before, where chance gives at most 0.1%. The sample
/// is picked by content, so a string is picked at all its places or at none.
fn has_repeats(bytes: &[u8]) -> bool {
    let strings = bytes.array_windows().copied().map(u32::from_le_bytes);
    let sample: Vec<u32> =
        strings.filter(|string| string.wrapping_mul(0x9E37_79B1) >> 27 == 0).collect();
    let distinct: FxHashSet<u32> = sample.iter().copied().collect();
    100 * (sample.len() - distinct.len()) > sample.len()
}
