//! The examples that the model reads, when there are too many to read them all.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::language::{Classes, layout};
use super::score::Evidence;
use crate::{Examples, Label, Language};

const MAX_POSITIVES: usize = 36;
const MAX_NEGATIVES: usize = 48;
/// For each side. Past it, long examples are left out even if there are few.
const MAX_BYTES: usize = 4000;
/// Up to this many witnesses of scarce layouts, and as many of others, are picked from the positives
/// surveyed. A layout is scarce until it is well shown.
const WITNESSES: usize = 12;
const SURVEYED: usize = 2000;
const WELL_SHOWN: usize = 6;
/// How many counterexamples join the sample at a time.
const COUNTEREXAMPLES: usize = 8;

/// Some of the examples, and the rest.
#[derive(Clone)]
pub(super) struct Sample<'a> {
    positives: Vec<&'a str>,
    negatives: Vec<&'a str>,
    /// A few more positives, with the layouts that the sample hardly shows among them.
    witnesses: Vec<&'a str>,
    rest: Vec<(&'a str, Label)>,
    repeats: f32,
}

impl<'a> Sample<'a> {
    /// All of a few examples; of many, a fixed pseudo-random choice.
    pub fn new(examples: &'a Examples) -> Self {
        let mut rest = Vec::new();
        let mut choose = |side: &'a [String], most: usize, label: Label| {
            let mut chosen = drawn(side, SURVEYED, |text| !examples.insists_on(text));
            let mut bytes = 0;
            let fits = |&&at: &&usize| {
                bytes += side[at].len();
                bytes <= MAX_BYTES
            };
            let count = chosen.iter().take(most).take_while(fits).count().max(2).min(side.len());
            let others: Vec<&str> = chosen.drain(count..).map(|at| &*side[at]).collect();
            chosen.sort_unstable();
            let left_out = (0..side.len()).filter(|at| chosen.binary_search(at).is_err());
            rest.extend(left_out.map(|at| (&*side[at], label)));
            (chosen.into_iter().map(|at| &*side[at]).collect(), others)
        };
        let (positives, others): (Vec<&str>, _) =
            choose(examples.positive(), MAX_POSITIVES, Label::Positive);
        let mut shown: FxHashMap<u64, usize> = FxHashMap::default();
        let mut is_scarce = |text: &&str| {
            let times = shown.entry(layout::of(text)).or_default();
            *times += 1;
            *times <= WELL_SHOWN
        };
        for text in &positives {
            is_scarce(text);
        }
        let (scarce, usual): (Vec<_>, Vec<_>) = others.into_iter().partition(is_scarce);
        let witnesses = [scarce, usual].into_iter().flat_map(|it| it.into_iter().take(WITNESSES));
        let witnesses = witnesses.collect();
        let (negatives, _) = choose(examples.negative(), MAX_NEGATIVES, Label::Negative);
        // A string that is given once hints at others that were not given at all (Good and Turing).
        let counts = examples.positive_counts();
        let repeated = counts.iter().filter(|&&count| count > 1);
        let share = repeated.clone().count() as f32 / counts.len().max(1) as f32;
        let repeats = share * repeated.map(|&count| (count as f32).ln()).sum::<f32>();
        Self { positives, negatives, witnesses, rest, repeats }
    }

    pub fn evidence(&self, classes: &Arc<Classes>) -> Evidence {
        Evidence::new(Arc::clone(classes), &self.positives, &self.negatives, self.repeats)
    }

    /// The positives that the model reads, with those that widened it last.
    pub fn positives(&self) -> &[&'a str] {
        &self.positives
    }

    /// How many examples were left out.
    pub fn left_out(&self) -> usize {
        self.rest.len()
    }

    /// A few of the positives that were left out, to speak against a loose regex.
    pub fn witnesses(&self) -> &[&'a str] {
        &self.witnesses
    }

    /// How many labels of the examples left out `language` contradicts.
    pub fn count_counterexamples(&self, language: &Language) -> usize {
        self.rest.iter().filter(|&&example| contradicts(language, example)).count()
    }

    /// Takes in a few counterexamples to `language`, as unlike one another as they come.
    /// Says whether there were any.
    pub fn widen(&mut self, language: &Language) -> bool {
        let mut wrong: Vec<_> =
            self.rest.iter().copied().filter(|&example| contradicts(language, example)).collect();
        wrong.sort_by_cached_key(|example| lot(example.0));
        let (mut layouts, mut lengths) = (FxHashSet::default(), FxHashSet::default());
        let is_usual =
            |text: &str| (!layouts.insert(layout::of(text)), !lengths.insert(text.len()));
        let mut usual =
            wrong.iter().map(|example| example.0).map(is_usual).collect::<Vec<_>>().into_iter();
        wrong.sort_by_cached_key(|_| usual.next());
        wrong.truncate(COUNTEREXAMPLES);
        self.rest.retain(|example| !wrong.contains(example));
        for &(text, label) in &wrong {
            let side =
                if label == Label::Positive { &mut self.positives } else { &mut self.negatives };
            side.push(text);
        }
        !wrong.is_empty()
    }
}

/// A string's place in a fixed pseudo-random order.
fn lot(text: &str) -> u64 {
    FxBuildHasher.hash_one(text)
}

/// The places of the first `count` strings in that order, with those that `can_wait` last.
fn drawn(side: &[String], count: usize, can_wait: impl Fn(&str) -> bool) -> Vec<usize> {
    let mut lots: Vec<_> = side.iter().map(|text| (can_wait(text), lot(text))).zip(0..).collect();
    if count < lots.len() {
        lots.select_nth_unstable(count);
        lots.truncate(count);
    }
    lots.sort_unstable();
    lots.into_iter().map(|(_, at)| at).collect()
}

fn contradicts(language: &Language, (text, label): (&str, Label)) -> bool {
    language.contains(text) != (label == Label::Positive)
}
