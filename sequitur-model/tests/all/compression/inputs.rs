//! Inputs of several kinds.

use proptest::collection::vec;
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

pub fn noise(length: usize) -> Vec<u8> {
    Pcg32::seed_from_u64(length as u64).random_iter().take(length).collect()
}

/// Small and large alphabets, runs, and words from a small lexicon.
pub fn any_bytes() -> impl Strategy<Value = Vec<u8>> {
    let runs = vec((0..3_u8, 1..70_usize), 0..20);
    let words = (vec(vec(any::<u8>(), 1..20), 8), vec(0..8_usize, 0..100));
    prop_oneof![
        vec(0..2_u8, 0..400),
        vec(0..3_u8, 0..400),
        vec(any::<u8>(), 0..400),
        runs.prop_map(|runs| runs
            .into_iter()
            .flat_map(|(byte, times)| vec![byte; times])
            .collect()),
        words.prop_map(|(words, picks)| picks
            .into_iter()
            .flat_map(|pick| words[pick].clone())
            .collect()),
    ]
}

/// What `version-1.seq` repeats: prose, then binary columns, then a long run. It must never change.
pub fn sample() -> Vec<u8> {
    const WORDS: [&str; 12] = [
        "The ",
        "the ",
        "rule ",
        "rules",
        ", ",
        ".\n",
        "naïve ",
        "grammar ",
        "of ",
        "a",
        "\t",
        "Sequence ",
    ];
    let mut state = 1_u32;
    let mut next = |limit: u32| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 16) % limit
    };
    let mut bytes = Vec::new();
    for _ in 0..1500 {
        let range = 1 + next(12);
        bytes.extend(WORDS[next(range) as usize].bytes());
    }
    for row in 0..300_u32 {
        bytes.extend((0x0300_0000 + row * 97 + next(4)).to_le_bytes());
    }
    bytes.extend([0; 1000]);
    bytes
}
