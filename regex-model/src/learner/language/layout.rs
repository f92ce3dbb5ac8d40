//! A string by its kinds of character: each ASCII mark is a kind of its own, and digits, each case
//! and the rest have one each. Its layout is the order in which runs of them come.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Block, Symbols};
use crate::{Language, State};

/// The kind of the digits.
pub(crate) const DIGIT: u8 = b'0';

/// A character's kind, as a member that stands for it.
pub(crate) fn kind(character: char) -> u8 {
    match Block::of(character) {
        Block::Digit => DIGIT,
        Block::Lower => b'a',
        Block::Upper => b'A',
        Block::Uncased => b'u',
        Block::Space | Block::Mark if character.is_ascii() => character as u8,
        Block::Space | Block::Mark => b'm',
    }
}

/// A hash of a string's layout, with all letters alike.
pub(crate) fn of(text: &str) -> u64 {
    let stand_in = |character| match Block::of(character) {
        Block::Digit => '0',
        Block::Lower | Block::Upper | Block::Uncased => 'a',
        Block::Space | Block::Mark => character,
    };
    let mut layout: Vec<char> = text.chars().map(stand_in).collect();
    layout.dedup();
    FxBuildHasher.hash_one(layout)
}

/// The nats that the layout of `text` takes, if `language` has it. After each run comes a choice among
/// the other ASCII kinds allowed there, and the end; and a run that could have had another length
/// costs one nat. Which characters a run holds, and its bounds, do not count, or a column's years and
/// the lengths of its words would be spelled out.
pub(crate) fn surprise(language: &Language, text: &str) -> Option<f32> {
    let mut known: FxHashMap<State, Symbols> = FxHashMap::default();
    // Whether the run of `last` can go on from `state`, and the number of ways to end it.
    let mut ways = |state: State, last: Option<u8>| {
        let allowed = *known.entry(state).or_insert_with(|| {
            let sets = language.edges(state).map(|(set, _)| set);
            sets.flat_map(|set| set.chars().take_while(char::is_ascii)).map(kind).collect()
        });
        let goes_on = last.is_some_and(|last| allowed.contains(last));
        (goes_on, allowed.len() - usize::from(goes_on) + usize::from(language.is_accepting(state)))
    };
    let (mut state, mut last, mut could_end, mut nats) = (language.start()?, None, false, 0.0);
    for character in text.chars().map(Some).chain([None]) {
        let (goes_on, endings) = ways(state, last);
        if character.map(kind) == last {
            could_end |= endings > 0;
        } else {
            nats += (endings.max(1) as f32).ln() + f32::from(goes_on || could_end);
            (last, could_end) = (character.map(kind), false);
        }
        if let Some(character) = character {
            state = language.step(state, character)?;
        }
    }
    language.is_accepting(state).then_some(nats)
}
