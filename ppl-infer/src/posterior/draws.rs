//! Results as an algorithm gives them, and the two ways to gather them.

use std::hash::Hash;

use indexmap::IndexMap;
use ppl_core::Value;
use ppl_core::distributions::log_sum_exp;
use rustc_hash::FxBuildHasher;

use super::{Marginal, Posterior, Report};

/// One draw of a [`Posterior`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Draw<'a, T> {
    /// The model's result.
    pub value: &'a T,
    /// The Markov chain that it comes from, or 0.
    pub chain: usize,
    /// Its share of the weight, if the posterior [is weighted](Posterior::is_weighted).
    pub weight: Option<f64>,
}

/// A batch of draws; see [`Inference::stream`](crate::Inference::stream).
#[derive(Clone, Debug)]
pub struct Draws<T> {
    pub(crate) chain: usize,
    pub(crate) values: Vec<T>,
    /// Empty when the draws have equal weights.
    pub(crate) log_weights: Vec<f64>,
    /// How long a Markov chain stayed at each value. Empty for other algorithms.
    pub(crate) repeats: Vec<u64>,
    /// Empty unless the config asks for traces.
    pub(crate) choices: Vec<Vec<Value>>,
}

impl<T> Default for Draws<T> {
    fn default() -> Self {
        Self::of_chain(0)
    }
}

impl<T> Draws<T> {
    pub(crate) fn of_chain(chain: usize) -> Self {
        let (values, log_weights, repeats, choices) = Default::default();
        Self { chain, values, log_weights, repeats, choices }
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

    /// The chain that they come from, or 0.
    pub fn chain(&self) -> usize {
        self.chain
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
        let Self { chain, log_weights, repeats, choices, .. } = self;
        Draws { chain, values, log_weights, repeats, choices }
    }

    pub(crate) fn len(&self) -> usize {
        self.values.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub(crate) fn split_off_last(&mut self) -> Self {
        Self {
            chain: self.chain,
            values: Vec::from_iter(self.values.pop()),
            log_weights: Vec::from_iter(self.log_weights.pop()),
            repeats: Vec::from_iter(self.repeats.pop()),
            choices: Vec::from_iter(self.choices.pop()),
        }
    }

    fn append(&mut self, mut other: Self) {
        if self.is_empty() {
            return *self = other;
        }
        self.values.append(&mut other.values);
        self.log_weights.append(&mut other.log_weights);
        self.repeats.append(&mut other.repeats);
        self.choices.append(&mut other.choices);
    }
}

/// Keeps every draw.
pub(crate) struct Collector<T> {
    chains: Vec<Draws<T>>,
}

impl<T> Default for Collector<T> {
    fn default() -> Self {
        Self { chains: Vec::new() }
    }
}

impl<T> Collector<T> {
    pub fn add(&mut self, draws: Draws<T>) {
        if self.chains.len() <= draws.chain {
            self.chains.resize_with(draws.chain + 1, Draws::default);
        }
        self.chains[draws.chain].append(draws);
    }

    pub fn finish(self, report: Report) -> Posterior<T> {
        let mut all = Draws::default();
        let mut chains = Vec::new();
        for draws in self.chains {
            if !draws.repeats.is_empty() {
                chains.push(all.len()..all.len() + draws.len());
            }
            all.append(draws);
        }
        Posterior::assemble(all, chains, report)
    }
}

/// Keeps one log weight for each distinct value.
pub(crate) struct Merger<T>(IndexMap<T, f64, FxBuildHasher>);

impl<T> Default for Merger<T> {
    fn default() -> Self {
        Self(IndexMap::default())
    }
}

impl<T: Eq + Hash> Merger<T> {
    pub fn add(&mut self, draws: Draws<T>) {
        for (index, value) in draws.values.into_iter().enumerate() {
            let of_repeats = || draws.repeats.get(index).map_or(0.0, |&count| (count as f64).ln());
            let log_weight = draws.log_weights.get(index).copied().unwrap_or_else(of_repeats);
            let total = self.0.entry(value).or_insert(f64::NEG_INFINITY);
            *total = log_sum_exp([*total, log_weight]);
        }
    }

    pub fn finish(mut self) -> Marginal<T> {
        let log_total = log_sum_exp(self.0.values().copied());
        self.0.values_mut().for_each(|weight| *weight = (*weight - log_total).exp());
        Marginal::new(self.0)
    }
}
