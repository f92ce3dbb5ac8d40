//! One execution, recorded so that it can be changed a little at a time.

use std::hash::{Hash, Hasher};

use ppl_core::handler::Checkpoints;
use ppl_core::{Location, Name, Support, Value};

use crate::contract::program::Returned;

/// The choices, weights and result of an execution of positive probability. The default is one that
/// has not begun.
#[derive(Clone, Default)]
pub struct Execution {
    /// How many stages it is run for.
    pub(crate) horizon: u64,
    /// `None` while it is paused.
    pub(super) value: Option<Returned>,
    /// The choices outside any fold.
    pub(super) choices: Vec<Choice>,
    /// The log weight from outside any fold.
    pub(super) log_weight: f64,
    pub(super) folds: Vec<FoldRecord>,
    pub(super) choices_in_folds: usize,
}

#[derive(Clone)]
pub(super) struct FoldRecord {
    pub address: Address,
    /// How many of the execution's own choices come before it.
    pub choices_before: usize,
    /// The choices of all steps, in order.
    pub choices: Vec<Choice>,
    pub checkpoints: Checkpoints,
}

/// One `sample` of an [`Execution`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Choice {
    /// Within its step, if it is in a fold.
    pub address: Address,
    /// The index of that step, or 0.
    pub step: u32,
    /// Whether the model gave it a proposal.
    pub has_proposal: bool,
    /// The name that the model gave it.
    pub name: Option<Name>,
    /// What was chosen.
    pub value: Value,
    /// The log probability of that, given the choices before it.
    pub log_prob: f64,
    /// What could have been chosen.
    pub support: Support,
}

/// A place in the source, and how often it was reached before.
#[derive(Clone, Copy, Debug, Eq)]
pub struct Address {
    /// The place.
    pub location: Location,
    /// How often.
    pub visit: u32,
}

impl Address {
    #[inline]
    pub(crate) fn is_at(self, location: Location) -> bool {
        std::ptr::eq(self.location, location) || self.location == location
    }
}

impl PartialEq for Address {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.visit == other.visit && self.is_at(other.location)
    }
}

/// The file's name is slow to hash, and is left to the comparison.
impl Hash for Address {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.location.line(), self.location.column(), self.visit).hash(state);
    }
}

/// Where a choice is in an [`Execution`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    /// The index of its fold, if it is in one.
    pub fold: Option<usize>,
    /// Its index among the choices of that fold, or among those outside any.
    pub index: usize,
}

impl Execution {
    /// What the model returned. `None` while a particle is paused.
    #[inline]
    pub fn value(&self) -> Option<&Returned> {
        self.value.as_ref()
    }

    /// The sum of its log weights: the log-likelihood.
    pub fn log_weight(&self) -> f64 {
        self.log_weight + self.folds.iter().map(FoldRecord::log_weight).sum::<f64>()
    }

    /// How many choices it makes.
    #[inline]
    pub fn count(&self) -> usize {
        self.choices.len() + self.choices_in_folds
    }

    /// Its choices outside any fold.
    #[inline]
    pub fn parameters(&self) -> &[Choice] {
        &self.choices
    }

    /// The choice at `index`, counting those outside any fold first.
    #[inline]
    pub(crate) fn nth(&self, mut index: usize) -> (Place, &Choice) {
        let (mut fold, mut choices) = (None, &self.choices);
        while index >= choices.len() {
            index -= choices.len();
            choices = &self.folds[*fold.insert(fold.map_or(0, |fold| fold + 1))].choices;
        }
        (Place { fold, index }, &choices[index])
    }

    /// All of its choices, in the order in which they were made.
    pub fn choices(&self) -> impl Iterator<Item = (Place, &Choice)> + Clone {
        fn placed(
            fold: Option<usize>,
            choices: &[Choice],
            range: std::ops::Range<usize>,
        ) -> impl Iterator<Item = (Place, &Choice)> + Clone {
            range.map(move |index| (Place { fold, index }, &choices[index]))
        }
        let mut taken = 0;
        let up_to_each_fold = self.folds.iter().enumerate().flat_map(move |(index, fold)| {
            let before = std::mem::replace(&mut taken, fold.choices_before)..fold.choices_before;
            let inside = placed(Some(index), &fold.choices, 0..fold.choices.len());
            placed(None, &self.choices, before).chain(inside)
        });
        let last = self.folds.last().map_or(0, |fold| fold.choices_before);
        up_to_each_fold.chain(placed(None, &self.choices, last..self.choices.len()))
    }

    /// The values of its choices, in order.
    pub fn values(&self) -> Vec<Value> {
        self.choices().map(|(_, choice)| choice.value.clone()).collect()
    }

    /// Its named choices with their values, in order.
    pub fn named(&self) -> impl Iterator<Item = (Name, &Value)> {
        self.choices().filter_map(|(_, choice)| Some((choice.name?, &choice.value)))
    }

    /// About the memory that one of this many choices takes.
    pub fn bytes_for(choices: usize) -> usize {
        size_of::<Self>() + choices * size_of::<Choice>()
    }
}

impl FoldRecord {
    pub fn log_weight(&self) -> f64 {
        self.checkpoints.log_weights().iter().sum()
    }
}
