//! The examples that the model reads, when there are too many to read them all.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::language::Classes;
use super::score::{Evidence, layout};
use crate::{Examples, Label, Language};

const MAX_POSITIVES: usize = 36;
const MAX_NEGATIVES: usize = 48;
/// For each side. Past it, long examples are left out even if there are few.
const MAX_BYTES: usize = 4000;
/// How many counterexamples join the sample at a time.
const COUNTEREXAMPLES: usize = 8;

/// Some of the examples, and the rest.
#[derive(Clone)]
pub(super) struct Sample<'a> {
    positives: Vec<&'a str>,
    negatives: Vec<&'a str>,
    rest: Vec<(&'a str, Label)>,
    /// The same in the order of memory, which is several times faster to read through.
    rest_by_address: Vec<(&'a str, Label)>,
    repeats: f32,
}

impl<'a> Sample<'a> {
    /// All of a few examples; of many, a fixed pseudo-random choice.
    pub fn new(examples: &'a Examples) -> Self {
        let mut rest = Vec::new();
        let mut choose = |side: &'a [String], most: usize, label: Label| {
            let mut order: Vec<usize> = (0..side.len()).collect();
            order.sort_by_cached_key(|&at| FxBuildHasher.hash_one(&side[at]));
            let mut bytes = 0;
            let fits = |&&at: &&usize| {
                bytes += side[at].len();
                bytes <= MAX_BYTES
            };
            let count = order.iter().take(most).take_while(fits).count().max(2).min(side.len());
            rest.extend(order.drain(count..).map(|at| (side[at].as_str(), label)));
            order.sort_unstable();
            order.into_iter().map(|at| side[at].as_str()).collect()
        };
        let positives = choose(examples.positive(), MAX_POSITIVES, Label::Positive);
        let negatives = choose(examples.negative(), MAX_NEGATIVES, Label::Negative);
        // A string that is given once hints at others that were not given at all (Good and Turing).
        let counts = examples.positive_counts();
        let repeated = counts.iter().filter(|&&count| count > 1);
        let share = repeated.clone().count() as f32 / counts.len().max(1) as f32;
        let repeats = share * repeated.map(|&count| (count as f32).ln()).sum::<f32>();
        let mut rest_by_address = rest.clone();
        rest_by_address.sort_unstable_by_key(|(text, _)| text.as_ptr());
        Self { positives, negatives, rest, rest_by_address, repeats }
    }

    pub fn evidence(&self, classes: &Arc<Classes>) -> Evidence {
        Evidence::new(Arc::clone(classes), &self.positives, &self.negatives, self.repeats)
    }

    /// How many examples were left out.
    pub fn left_out(&self) -> usize {
        self.rest.len()
    }

    /// The positives left out, in no particular order.
    pub fn other_positives(&self) -> impl Iterator<Item = &'a str> {
        self.rest.iter().filter(|example| example.1 == Label::Positive).map(|example| example.0)
    }

    /// How many labels of the examples left out `language` contradicts.
    pub fn count_counterexamples(&self, language: &Language) -> usize {
        self.rest_by_address.iter().filter(|&&example| contradicts(language, example)).count()
    }

    /// Takes in a few counterexamples to `language`, as unlike one another as they come.
    /// Says whether there were any.
    pub fn widen(&mut self, language: &Language) -> bool {
        let mut wrong: Vec<_> =
            self.rest.iter().copied().filter(|&example| contradicts(language, example)).collect();
        let (mut layouts, mut lengths) = (FxHashSet::default(), FxHashSet::default());
        let is_usual = |text: &str| (!layouts.insert(layout(text)), !lengths.insert(text.len()));
        let mut usual =
            wrong.iter().map(|example| example.0).map(is_usual).collect::<Vec<_>>().into_iter();
        wrong.sort_by_cached_key(|_| usual.next());
        wrong.truncate(COUNTEREXAMPLES);
        self.rest.retain(|example| !wrong.contains(example));
        self.rest_by_address.retain(|example| !wrong.contains(example));
        for &(text, label) in &wrong {
            let side =
                if label == Label::Positive { &mut self.positives } else { &mut self.negatives };
            side.push(text);
        }
        !wrong.is_empty()
    }
}

fn contradicts(language: &Language, (text, label): (&str, Label)) -> bool {
    language.contains(text) != (label == Label::Positive)
}
