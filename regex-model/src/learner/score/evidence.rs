//! The examples that the model reads, encoded, with what is true of them whatever the regex.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Feature, Landmark, Tally, landmarks, ln};
use crate::learner::language::{Block, Classes, Symbols, layout};

/// How a typist came by a character. Only a fresh one says much about its class.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stroke {
    Fresh,
    /// The same as the one before, as in `aaa`.
    Repeat,
    /// The next in the alphabet, as in `abc` or `123`.
    Successor,
    /// It goes on as an earlier example did.
    Copied,
}

impl Stroke {
    pub const COUNT: usize = 4;
}

pub(crate) struct Positive {
    pub symbols: Vec<u8>,
    pub layout: u64,
    pub(super) landmarks: Vec<Option<Landmark>>,
    pub(super) strokes: Vec<Stroke>,
}

impl Positive {
    fn keywords(&self) -> Vec<Vec<u8>> {
        let marked: Vec<_> = self.symbols.iter().zip(&self.landmarks).collect();
        let words = marked.split(|(_, landmark)| **landmark != Some(Landmark::Word));
        let words = words.filter(|word| word.len() > 1);
        words.map(|word| word.iter().map(|(symbol, _)| **symbol).collect()).collect()
    }
}

/// A few dozen examples at most.
pub(crate) struct Evidence {
    pub classes: Arc<Classes>,
    pub positives: Vec<Positive>,
    pub negatives: Vec<Vec<u8>>,
    /// The symbols that occur in the positives or the negatives.
    pub symbols: Symbols,
    /// The words that every positive holds, in one case or another.
    pub keywords: Vec<Vec<u8>>,
    /// How sure the repeats among the positives make it that they are all there are.
    pub(super) repeats: f32,
}

impl Evidence {
    pub fn new(
        classes: Arc<Classes>,
        positives: &[&str],
        negatives: &[&str],
        repeats: f32,
    ) -> Self {
        let encode = |text: &&str| classes.alphabet.encode(text);
        let mut contexts = FxHashSet::default();
        let encoded: Vec<Vec<u8>> = positives.iter().map(encode).collect();
        let landmarks = landmarks::find(&encoded, &classes.alphabet);
        let positives: Vec<Positive> = (encoded.into_iter().zip(landmarks).zip(positives))
            .map(|((symbols, landmarks), text)| Positive {
                strokes: strokes(&symbols, &mut contexts),
                symbols,
                layout: layout::of(text),
                landmarks,
            })
            .collect();
        let negatives: Vec<Vec<u8>> = negatives.iter().map(encode).collect();
        let texts = positives.iter().map(|positive| &positive.symbols).chain(&negatives);
        let symbols = texts.flatten().copied().collect();
        let keywords = positives.first().map(Positive::keywords).unwrap_or_default();
        Self { classes, positives, negatives, symbols, keywords, repeats }
    }

    pub fn positive_texts(&self) -> impl Iterator<Item = &[u8]> + Clone {
        self.positives.iter().map(|positive| positive.symbols.as_slice())
    }

    /// The number of symbols in all the examples: what scoring one pattern costs.
    pub fn length(&self) -> usize {
        self.positive_texts().chain(self.negatives.iter().map(Vec::as_slice)).map(<[u8]>::len).sum()
    }

    /// How many negatives are a positive with a character or two changed.
    fn near_copies(&self) -> usize {
        let is_near = |a: &[u8], b: &[u8]| {
            let prefix = a.iter().zip(b).take_while(|(a, b)| a == b).count();
            let ends = a[prefix..].iter().rev().zip(b[prefix..].iter().rev());
            let common = prefix + ends.take_while(|(a, b)| a == b).count();
            common > 1 && common + 2 >= a.len().max(b.len())
        };
        let is_copy =
            |negative: &&Vec<u8>| self.positive_texts().any(|text| is_near(text, negative));
        self.negatives.iter().filter(is_copy).count()
    }

    /// Reports the habits that tell one kind of user from another.
    pub fn habits(&self, tally: &mut impl Tally) {
        let alphabet = &self.classes.alphabet;
        let texts = self.positive_texts();
        let length: usize = texts.clone().map(<[u8]>::len).sum();
        let share = |count: usize| count as f32 / length.max(1) as f32;
        let strokes = self.positives.iter().flat_map(|positive| &positive.strokes);
        let stroke_share = |stroke| share(strokes.clone().filter(|&&s| s == stroke).count());
        let symbols = texts.clone().flatten();
        let block_share =
            |block| share(symbols.clone().filter(|&&s| alphabet.block_of(s) == block).count());
        let lengths: FxHashSet<usize> = texts.clone().map(<[u8]>::len).collect();
        let layouts: FxHashSet<u64> = self.positives.iter().map(|it| it.layout).collect();
        let flag = |holds: bool| f32::from(u8::from(holds));
        let habits: [f32; Feature::Habit.len()] = [
            1.0,
            ln(self.positives.len()),
            ln(1 + self.negatives.len()),
            flag(self.negatives.is_empty()),
            ln(1 + length / self.positives.len().max(1)),
            flag(lengths.len() == 1 && self.positives.len() > 1),
            flag(self.symbols.len() <= 4 && self.positives.len() > 2),
            ln(self.symbols.len()),
            3.0 * stroke_share(Stroke::Repeat),
            3.0 * stroke_share(Stroke::Successor),
            3.0 * stroke_share(Stroke::Copied),
            3.0 * block_share(Block::Digit),
            3.0 * block_share(Block::Upper),
            3.0 * (block_share(Block::Mark) + block_share(Block::Space)),
            flag(self.symbols.meets(alphabet.block(Block::Space))),
            ln(1 + (self.symbols & alphabet.marks()).len()),
            flag(layouts.len() == 1),
            ln(1 + self.near_copies()),
        ];
        for (index, value) in habits.into_iter().enumerate() {
            tally.add(Feature::Habit, index, value);
        }
    }
}

/// `contexts` holds each character of the earlier examples with the two before it.
fn strokes(symbols: &[u8], contexts: &mut FxHashSet<[u8; 3]>) -> Vec<Stroke> {
    const START: u8 = u8::MAX;
    let padded: Vec<u8> = [START; 2].iter().chain(symbols).copied().collect();
    let stroke = |context @ &[_, before, symbol]: &[u8; 3]| {
        if symbol == before {
            Stroke::Repeat
        } else if contexts.contains(context) {
            Stroke::Copied
        } else if symbol.checked_sub(1) == Some(before) {
            Stroke::Successor
        } else {
            Stroke::Fresh
        }
    };
    let strokes = padded.array_windows().map(stroke).collect();
    contexts.extend(padded.array_windows::<3>());
    strokes
}
