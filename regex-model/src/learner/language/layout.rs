//! A string by its kinds of character: each ASCII mark is a kind of its own, and digits, each case
//! and the rest have one each. Its layout is the order in which runs of them come.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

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

/// The nats that the layout of `text` takes, if `language` has it: after each run, a choice among
/// the other ASCII kinds allowed there, and the end. Which digits a run holds, and how many, does
/// not count, or a column's years and the lengths of its words would be spelled out.
pub(crate) fn surprise(language: &Language, text: &str) -> Option<f32> {
    let choice = |state: State, last: Option<u8>| {
        let allowed =
            language.edges(state).flat_map(|(set, _)| set.chars().take_while(char::is_ascii));
        let others: Symbols = allowed.map(kind).filter(|&next| Some(next) != last).collect();
        ((others.len() + usize::from(language.is_accepting(state))).max(1) as f32).ln()
    };
    let (mut state, mut last, mut nats) = (language.start()?, None, 0.0);
    for character in text.chars() {
        if last != Some(kind(character)) {
            nats += choice(state, last);
        }
        (state, last) = (language.step(state, character)?, Some(kind(character)));
    }
    language.is_accepting(state).then(|| nats + choice(state, last))
}
