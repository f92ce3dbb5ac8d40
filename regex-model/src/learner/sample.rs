//! The examples that the model reads, when there are too many to read them all.

use std::hash::BuildHasher;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::pattern::shape;
use crate::{Examples, Label, Regex};

/// For each side: the most strings, and past a few the most bytes, that are read at first.
const MAX_STRINGS: usize = 24;
const MAX_BYTES: usize = 2000;
/// The same for unchecked values, of which more are read if they are short.
const MAX_SHORT: (usize, usize) = (64, 500);
/// How many counterexamples join at a time, and of how many shapes if they are unchecked.
const COUNTEREXAMPLES: usize = 5;
const MAX_SHAPES: usize = 4;
/// Among assorted outliers, a shape that is rarer than one value in this many recurs by chance.
const RAREST: usize = 600;

/// Some of the examples, the positives first.
pub(super) struct Sample<'a> {
    examples: &'a Examples,
    pub strings: Vec<(&'a str, Label)>,
    /// The shapes of the unchecked counterexamples so far, and the last of them.
    tried: Vec<Vec<u32>>,
    witnesses: Vec<(&'a str, Label)>,
}

impl<'a> Sample<'a> {
    /// All of a few examples, with their repeats; of many, a fixed pseudo-random choice.
    pub fn new(examples: &'a Examples) -> Self {
        let positive = examples.positive().iter().zip(examples.positive_counts().iter().copied());
        let negative = examples.negative().iter().map(|text| (text, 1));
        let mut strings = drawn(positive, Label::Positive, examples);
        strings.extend(drawn(negative, Label::Negative, examples));
        Self { examples, strings, tried: Vec::new(), witnesses: Vec::new() }
    }

    /// Takes in a few of the examples that `regex` gets wrong, and says whether there were any.
    ///
    /// Unchecked values come one shape at a time, the commonest first, if it recurs. They are read far more often
    /// than their share, so those that `regex` still leaves out make room for the next.
    pub fn widen(&mut self, regex: &Regex) -> bool {
        let examples = self.examples;
        let matches = regex.matcher(examples.positive().len() + examples.negative().len());
        let is_wrong = |&(text, label): &(&str, Label)| matches(text) != (label == Label::Positive);
        let is_checked =
            |&(text, label): &(&str, Label)| label == Label::Negative || examples.insists_on(text);
        let unread = examples
            .labelled()
            .filter(|it| is_checked(it) && is_wrong(it) && !self.strings.contains(it));
        let mut new: Vec<_> = unread.collect();
        if new.is_empty() {
            let mut shapes = IndexMap::<Vec<u32>, Vec<(&str, Label)>, FxBuildHasher>::default();
            for (example, &count) in examples.labelled().zip(examples.positive_counts()) {
                if !is_checked(&example) && is_wrong(&example) {
                    let chars: Vec<char> = example.0.chars().collect();
                    // Among numbers alone, a length is a form.
                    let length =
                        chars.iter().all(char::is_ascii_digit).then_some(chars.len() as u32);
                    let shape = shape(&chars).chain(length).collect();
                    shapes.entry(shape).or_default().extend(std::iter::repeat_n(example, count));
                }
            }
            let total: usize = examples.positive_counts().iter().sum();
            let outliers: usize = shapes.values().map(Vec::len).sum();
            let fewest = total.div_ceil(RAREST).min(outliers.div_ceil(2)).max(2);
            let untried =
                shapes.into_iter().filter(|it| it.1.len() >= fewest && !self.tried.contains(&it.0));
            let Some((shape, values)) = untried.rev().max_by_key(|it| it.1.len()) else {
                return false;
            };
            if self.tried.len() == MAX_SHAPES || total <= MAX_STRINGS {
                return false;
            }
            self.tried.push(shape);
            new = values;
            for left_out in self.witnesses.drain(..).filter(is_wrong) {
                self.strings
                    .iter()
                    .rposition(|&it| it == left_out)
                    .map(|at| self.strings.remove(at));
            }
            let read = self.strings.iter().filter(|it| new.contains(it)).count();
            // The shortest always joins, since a sample that lacks it suggests a bound.
            let spread = new.iter().step_by(new.len().div_ceil(COUNTEREXAMPLES));
            let shortest = new[..1].iter().filter(|it| read > 0 && !self.strings.contains(it));
            new = shortest.chain(spread.skip(read)).copied().collect();
            self.witnesses.clone_from(&new);
        }
        self.strings.extend(new.iter().step_by(new.len().div_ceil(COUNTEREXAMPLES).max(1)));
        self.strings.sort_by_key(|&(_, label)| label == Label::Negative);
        true
    }
}

/// One side's first strings in an order of lots, in which those that are checked come first.
fn drawn<'a>(
    side: impl Iterator<Item = (&'a String, usize)>,
    label: Label,
    examples: &Examples,
) -> Vec<(&'a str, Label)> {
    let lot = |text: &str, copy: usize| {
        ppl_infer::prelude::Random::derive_seed(FxBuildHasher.hash_one(text), copy as u64)
    };
    let copies = side.flat_map(|(text, count)| (0..count).map(move |copy| (text.as_str(), copy)));
    let mut lots: Vec<_> = copies
        .map(|(text, copy)| (copy > 0 || !examples.insists_on(text), lot(text, copy), text))
        .collect();
    if lots.len() > MAX_SHORT.0 {
        lots.select_nth_unstable(MAX_SHORT.0);
        lots.truncate(MAX_SHORT.0);
    }
    lots.sort_unstable();
    let mut bytes = 0;
    let fits = |(at, (_, _, text)): &(usize, (bool, u64, &str))| {
        bytes += text.len();
        let is_short =
            label == Label::Positive && !examples.insists_on(text) && bytes <= MAX_SHORT.1;
        *at < 3 || *at < MAX_STRINGS && bytes <= MAX_BYTES || is_short
    };
    lots.into_iter().enumerate().take_while(fits).map(|(_, (_, _, text))| (text, label)).collect()
}
