//! A damaged file is an error: never a panic, and never other bytes.

use proptest::prelude::*;
use proptest::sample::Index;
use sequitur_model::compression::{self, BLOCK_BYTES, Error};

use super::inputs::{any_bytes, noise, sample};
use super::{compress, decompress};
use crate::seeded;

fn one_block(length: u32, stored_length: u32, stored: &[u8]) -> Vec<u8> {
    let header = [length, stored_length, 0].map(u32::to_le_bytes).concat();
    [b"\x89SEQ\x01", &header[..], stored].concat()
}

#[test]
fn every_cut_is_noticed() {
    let file = compress(&sample()[..600]);
    for length in 0..file.len() {
        assert!(matches!(decompress(&file[..length]), Err(Error::CutOff)), "{length}");
    }
}

#[test]
fn no_flipped_bit_changes_the_content() {
    let bytes = &sample()[..400];
    let file = compress(bytes);
    for bit in 0..8 * file.len() {
        let mut damaged = file.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        if let Ok(restored) = decompress(&damaged) {
            // The range coder's last two words hold more precision than it needs.
            assert!((13..=20).contains(&(file.len() - bit / 8)) && restored == bytes, "{bit}");
        }
    }
}

#[test]
fn damage_to_a_plainly_coded_block_is_noticed() {
    let file = compress(&noise(70_000).iter().map(|byte| byte % 16).collect::<Vec<_>>());
    // The high bytes of its length, and then some of its words.
    for place in [6, 7, 17, 20, 1000, 30_000] {
        let mut damaged = file.clone();
        damaged[place] ^= 0x10;
        assert!(matches!(decompress(&damaged), Err(Error::Damaged { offset: 5 })), "{place}");
    }
}

#[test]
fn errors_name_their_cause() {
    assert!(matches!(decompress(b"plain text"), Err(Error::NotCompressed)));
    assert!(matches!(decompress(b"\x89SEQ\x02"), Err(Error::Version(2))));
    let followed = [&compress(b"")[..], b"more"].concat();
    assert!(matches!(decompress(&followed), Err(Error::TrailingData { offset: 17 })));
}

#[test]
fn impossible_sizes_are_refused() {
    let most = BLOCK_BYTES as u32;
    for (length, stored_length) in
        [(u32::MAX, 4), (most + 1, most + 1), (8, u32::MAX), (0, 4), (8, 0)]
    {
        let result = decompress(&one_block(length, stored_length, &[1; 4]));
        assert!(matches!(result, Err(Error::Damaged { offset: 5 })), "{length} {stored_length}");
    }
}

#[test]
fn a_lost_block_is_noticed_before_the_next_is_written() {
    let file = compress(&noise(BLOCK_BYTES + 10));
    let (first, last) = (5..17 + BLOCK_BYTES, 17 + BLOCK_BYTES..file.len() - 12);
    for (lost, written) in [(first, 0), (last, BLOCK_BYTES)] {
        let mut output = Vec::new();
        let damaged = [&file[..lost.start], &file[lost.end..]].concat();
        let result = compression::decompress(&damaged[..], &mut output);
        assert!(matches!(result, Err(Error::Damaged { .. })));
        assert_eq!(output.len(), written);
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn mutations_give_an_error_or_the_original(
        bytes in any_bytes(),
        edits in prop::collection::vec((any::<Index>(), 0..3_usize, prop::option::of(any::<u8>())), 1..4),
    ) {
        let mut file = compress(&bytes);
        for (place, removed, inserted) in edits {
            let start = place.index(file.len());
            file.splice(start..file.len().min(start + removed), inserted);
        }
        prop_assert!(decompress(&file).map_or(true, |restored| restored == bytes));
    }

    #[test]
    fn arbitrary_words_are_no_block(length in 300..20_000_u32, words in prop::collection::vec(any::<[u8; 4]>(), 0..70)) {
        let file = one_block(length, 4 * words.len() as u32, words.as_flattened());
        let is_refused = matches!(decompress(&file), Err(Error::Damaged { offset: 5 }));
        prop_assert!(is_refused);
    }
}
