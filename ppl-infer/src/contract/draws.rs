//! Results as an algorithm gives them.

use ppl_core::Value;
use serde::{Deserialize, Serialize};

use super::saved;

/// A batch of draws; see [`Inference::stream`](crate::Inference::stream).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Draws<T> {
    pub(crate) chain: usize,
    pub(crate) attempt: usize,
    pub(crate) values: Vec<T>,
    /// Empty when the draws have equal weights.
    pub(crate) log_weights: Vec<f64>,
    /// How long a Markov chain stayed at each value. Empty for other algorithms.
    pub(crate) repeats: Vec<u64>,
    /// Empty unless the config asks for traces.
    #[serde(with = "saved::each")]
    pub(crate) choices: Vec<Vec<Value>>,
    /// Whether the first value is the one that the chain's last batch ended on.
    pub(crate) continues: bool,
}

impl<T> Default for Draws<T> {
    fn default() -> Self {
        Self::of_chain(0)
    }
}

impl<T> Draws<T> {
    pub(crate) fn of_chain(chain: usize) -> Self {
        let (values, log_weights, repeats, choices, continues) = Default::default();
        Self { chain, attempt: 0, values, log_weights, repeats, choices, continues }
    }

    /// Draws of equal weight that follow one another in Markov chain number `chain`.
    pub fn from_chain(chain: usize, values: Vec<T>) -> Self {
        Self { repeats: vec![1; values.len()], values, ..Self::of_chain(chain) }
    }

    /// Independent draws of equal weight.
    pub fn from_values(values: Vec<T>) -> Self {
        Self { values, ..Self::default() }
    }

    /// Values with their log weights, which need not be normalised.
    pub fn from_log_weights(weighted: impl IntoIterator<Item = (T, f64)>) -> Self {
        let (values, log_weights) = weighted.into_iter().unzip();
        Self { values, log_weights, ..Self::default() }
    }

    /// The same draws, as those of number `run` among independent runs that were merged.
    #[must_use]
    pub fn of_run(self, run: usize) -> Self {
        Self { chain: run, ..self }
    }

    /// The chain or the merged run that they come from, or 0.
    pub fn chain(&self) -> usize {
        self.chain
    }

    /// Which attempt of `auto`, or of a line with no size, they belong to, from 0. A run that
    /// keeps [checkpoints](crate::Inference::checkpoints) delivers those of every attempt, and its
    /// report names [the one that counts](crate::algorithm::Stats::attempt).
    pub fn attempt(&self) -> usize {
        self.attempt
    }

    /// The same draws, of what `change` makes of each value.
    ///
    /// # Errors
    /// Gives the first error of `change`.
    pub fn try_map<U, E>(mut self, change: impl FnMut(T) -> Result<U, E>) -> Result<Draws<U>, E> {
        let values = self.values.drain(..).map(change).collect::<Result<_, _>>()?;
        Ok(self.with_values(values))
    }

    /// Whether they follow one another in a Markov chain.
    pub fn is_chain(&self) -> bool {
        !self.repeats.is_empty()
    }

    /// Each draw in order, with its log weight unless all weights are equal.
    pub fn iter(&self) -> impl Iterator<Item = (&T, Option<f64>)> {
        self.values.iter().enumerate().flat_map(|(index, value)| {
            let repeats = self.repeats.get(index).map_or(1, |&repeats| repeats as usize);
            std::iter::repeat_n((value, self.log_weights.get(index).copied()), repeats)
        })
    }

    /// The same draws, of as many other values.
    pub(crate) fn with_values<U>(self, values: Vec<U>) -> Draws<U> {
        let Self { chain, attempt, log_weights, repeats, choices, continues, .. } = self;
        Draws { chain, attempt, values, log_weights, repeats, choices, continues }
    }

    /// Whether its lists agree in length, which those of a file may not.
    pub(crate) fn is_aligned(&self) -> bool {
        let lengths = [self.log_weights.len(), self.repeats.len(), self.choices.len()];
        lengths.iter().all(|&length| length == 0 || length == self.len())
    }

    pub(crate) fn len(&self) -> usize {
        self.values.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// Adds draws that follow these. False if there is no memory for them.
    pub(crate) fn append(&mut self, mut other: Self) -> bool {
        if self.is_empty() {
            *self = other;
            return true;
        }
        let skipped = usize::from(other.continues);
        if let Some(last) = self.repeats.last_mut().filter(|_| other.continues) {
            *last += other.repeats[0];
        }
        fn extend<V>(list: &mut Vec<V>, more: &mut Vec<V>, skipped: usize) {
            list.extend(more.drain(skipped.min(more.len())..));
        }
        let has_room = self.values.try_reserve(other.values.len()).is_ok()
            && self.log_weights.try_reserve(other.log_weights.len()).is_ok()
            && self.repeats.try_reserve(other.repeats.len()).is_ok()
            && self.choices.try_reserve(other.choices.len()).is_ok();
        if has_room {
            extend(&mut self.values, &mut other.values, skipped);
            extend(&mut self.log_weights, &mut other.log_weights, skipped);
            extend(&mut self.repeats, &mut other.repeats, skipped);
            extend(&mut self.choices, &mut other.choices, skipped);
        }
        has_room
    }
}
