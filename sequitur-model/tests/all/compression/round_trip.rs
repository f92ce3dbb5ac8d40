//! What is compressed comes back, and is small.

use proptest::prelude::*;
use sequitur_model::compression::BLOCK_BYTES;
use sequitur_model::{Encoding, Sequitur};

use super::inputs::{any_bytes, noise, sample};
use super::{compress, decompress};
use crate::seeded;

/// The magic number, the version and the end marker.
const FILE_OVERHEAD: usize = 17;
const BLOCK_OVERHEAD: usize = 12;

/// The compressed size.
#[track_caller]
fn round_trip(bytes: &[u8]) -> usize {
    let file = compress(bytes);
    assert!(decompress(&file).unwrap() == bytes);
    file.len()
}

#[test]
fn version_1_decodes_for_ever() {
    // Two files, joined: the second is long enough for the largest table of contexts.
    assert!(decompress(include_bytes!("version-1.seq")).unwrap() == sample().repeat(1 + 100));
}

#[test]
fn the_shortest_files_are_as_documented() {
    assert_eq!(compress(b""), b"\x89SEQ\x01\0\0\0\0\0\0\0\0\0\0\0\0");
    let checksum = &0xE8B7_BE43_u32.to_le_bytes();
    let file = [b"\x89SEQ\x01\x01\0\0\0\x01\0\0\0", &checksum[..], b"a", &[0; 8], checksum];
    assert_eq!(compress(b"a"), file.concat());
    assert_eq!(round_trip(b""), FILE_OVERHEAD);
    for byte in 0..=u8::MAX {
        round_trip(&[byte]);
    }
}

#[test]
fn constant_input_shrinks_to_almost_nothing() {
    for length in (1..70).chain([1000, 65_535, 300_000]) {
        assert!(round_trip(&vec![0; length]) < 80, "{length}");
        assert!(round_trip(&vec![0xFF; length]) < 80, "{length}");
    }
}

#[test]
fn noise_grows_by_the_headers_alone() {
    for length in [100, 20_000, BLOCK_BYTES, BLOCK_BYTES + 1] {
        let headers = FILE_OVERHEAD + BLOCK_OVERHEAD * length.div_ceil(BLOCK_BYTES);
        assert_eq!(round_trip(&noise(length)), length + headers);
    }
}

#[test]
fn a_repeat_within_noise_is_found() {
    let mut bytes = noise(150_000);
    bytes.extend_from_within(1000..11_000);
    assert!(round_trip(&bytes) < 154_000);
}

#[test]
fn noise_in_few_letters_takes_about_its_entropy() {
    for bits in [2, 4, 6] {
        let letters: Vec<u8> = noise(80_000).iter().map(|byte| b'0' + byte % (1 << bits)).collect();
        assert!(round_trip(&letters) < 10_000 * bits + 600, "{bits}");
    }
}

#[test]
fn serial_numbers_are_not_taken_for_noise() {
    let lines = (0..20_000_u64).flat_map(|it| format!("{}\n", 123_456_789 + 7 * it).into_bytes());
    assert!(round_trip(&lines.collect::<Vec<_>>()) < 30_000);
    let lines = (0..100_000).flat_map(|number| format!("{number:05}\n").into_bytes());
    assert!(round_trip(&lines.collect::<Vec<_>>()) < 150_000);
}

#[test]
fn a_random_walk_is_not_taken_for_noise() {
    let mut position = 0_u8;
    let step = |byte: u8| {
        position = position.wrapping_add(byte % 64);
        position
    };
    let walk: Vec<u8> = noise(100_000).into_iter().map(step).collect();
    assert!(round_trip(&walk) < 90_000);
}

#[test]
fn coded_and_stored_blocks_mix() {
    let bytes = [noise(BLOCK_BYTES), sample()].concat();
    assert!(round_trip(&bytes) < BLOCK_BYTES + 2000);
}

#[test]
fn deep_grammars_and_skewed_alphabets_come_back() {
    let letters = noise(600);
    let shrinking: Vec<u8> =
        (1..letters.len()).rev().flat_map(|end| letters[..end].to_vec()).collect();
    assert!(round_trip(&shrinking) < 4000);
    let halving = noise(60_000)
        .chunks(3)
        .map(|bytes| {
            bytes.iter().fold(0, |all, &byte| all << 8 | u32::from(byte)).trailing_zeros() as u8
        })
        .collect::<Vec<u8>>();
    round_trip(&[halving, (0..=u8::MAX).collect()].concat());
}

#[test]
fn the_grammar_saves_bits() {
    let grammar = Sequitur::from_iter(sample()).grammar();
    assert_eq!(Encoding::Compress.bits(&grammar), 8.0 * round_trip(&sample()) as f64);
    assert!(Encoding::Compress.bits(&grammar) < Encoding::CompressWithoutRules.bits(&grammar));
}

#[test]
fn files_may_be_joined() {
    let joined = [compress(b"one"), compress(b""), compress(&sample())].concat();
    assert!(decompress(&joined).unwrap() == [b"one".to_vec(), sample()].concat());
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn anything_comes_back(bytes in any_bytes()) {
        prop_assert!(round_trip(&bytes) <= bytes.len() + FILE_OVERHEAD + BLOCK_OVERHEAD);
    }
}
