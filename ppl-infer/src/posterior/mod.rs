//! The result of an inference.

mod atoms;
mod draws;
mod marginal;
mod merge;
mod report;

use std::hash::Hash;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

pub(crate) use draws::{Collector, Merger};
pub use draws::{Draw, Draws};
use indexmap::IndexMap;
pub use marginal::Marginal;
pub use merge::MergeError;
use ppl_core::{Context, Halt, Trace, Value};
pub use report::{Acceptance, EssByStep, MergedRun, Moves, Report};

use crate::Error;
use crate::workers::Workers;

/// A model's results, with weights that sum to one. It is never empty.
///
/// It is a [`Distribution`](ppl_core::Distribution) too, so another model can sample it.
///
/// ```
/// use ppl_infer::prelude::*;
///
/// let die = infer(&|cx: &mut Context| cx.sample(DiscreteUniform::new(1, 6)), "enumerate")?;
/// assert!((die.expectation(|&face| face.into()) - 3.5).abs() < 1e-12);
/// assert!(!die.marginal(|&face| face == 6).mode());
/// println!("{die}");
/// # Ok::<(), ppl_infer::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Posterior<T> {
    values: Vec<T>,
    /// Empty when they are all equal.
    weights: Vec<f64>,
    /// How long its chain stayed at each value. Empty without chains.
    repeats: Vec<u64>,
    chains: Vec<Range<usize>>,
    choices: Arc<[Vec<Value>]>,
    report: Report,
    atoms: OnceLock<atoms::Atoms>,
}

impl<T> Posterior<T> {
    fn assemble(draws: Draws<T>, chains: Vec<Range<usize>>, report: Report) -> Self {
        let Draws { values, log_weights: mut weights, repeats, choices, .. } = draws;
        if repeats.is_empty() {
            crate::smc::normalise(&mut weights);
        } else {
            let total = repeats.iter().sum::<u64>() as f64;
            weights = repeats.iter().map(|&count| count as f64 / total).collect();
        }
        Self {
            values,
            weights,
            repeats,
            chains,
            choices: choices.into(),
            report,
            atoms: OnceLock::new(),
        }
    }

    /// A posterior of draws that were streamed, saved or made elsewhere.
    ///
    /// # Errors
    /// Says that there is no draw of positive weight, or that the batches are of different kinds.
    pub fn from_draws(
        batches: impl IntoIterator<Item = Draws<T>>,
        report: Report,
    ) -> Result<Self, Error> {
        const MOST_CHAINS: usize = 1 << 20;
        let mut collector = Collector::default();
        let mut kind = None;
        for draws in batches.into_iter().filter(|draws| !draws.is_empty()) {
            let own_kind = (draws.log_weights.is_empty(), draws.repeats.is_empty());
            if *kind.get_or_insert(own_kind) != own_kind || draws.chain >= MOST_CHAINS {
                return Err(Error::Unsupported(
                    "draws must be all weighted, all unweighted or all from up to a million chains",
                ));
            }
            collector.add(draws);
        }
        let posterior = collector.finish(report);
        if posterior.iter().next().is_none() {
            return Err(Error::Unsupported(
                "a posterior needs draws with a finite, positive weight",
            ));
        }
        Ok(posterior)
    }

    /// Each value with its weight. A value may come more than once; see
    /// [`marginal`](Self::marginal).
    pub fn iter(&self) -> impl Iterator<Item = (&T, f64)> + Clone {
        self.weighted_indices().map(|(index, weight)| (&self.values[index], weight))
    }

    fn weighted_indices(&self) -> impl Iterator<Item = (usize, f64)> + Clone {
        let equal = (self.values.len() as f64).recip();
        let weight = move |index| (index, self.weights.get(index).copied().unwrap_or(equal));
        (0..self.values.len()).map(weight).filter(|&(_, weight)| weight > 0.0)
    }

    /// The number of values, and that of draws, in which a chain's repeats count.
    pub(crate) fn counts(&self) -> (usize, u64) {
        (self.values.len(), self.repeats.iter().sum::<u64>().max(self.values.len() as u64))
    }

    /// The mean of `quantity`.
    pub fn expectation(&self, quantity: impl Fn(&T) -> f64) -> f64 {
        // Dividing by the weights' own sum keeps the mean of a constant exact.
        let add = |(sum, total), (value, weight)| (sum + weight * quantity(value), total + weight);
        let (sum, total) = self.iter().fold((0.0, 0.0), add);
        sum / total
    }

    /// The standard deviation of `quantity`.
    pub fn sd(&self, quantity: impl Fn(&T) -> f64) -> f64 {
        let mean = self.expectation(&quantity);
        self.expectation(|value| (quantity(value) - mean).powi(2)).sqrt()
    }

    /// The probability of `event`.
    pub fn probability(&self, event: impl Fn(&T) -> bool) -> f64 {
        self.expectation(|value| f64::from(event(value)))
    }

    /// The distribution of `part` of the result. For the whole result, pass `Clone::clone`.
    pub fn marginal<K: Eq + Hash>(&self, part: impl Fn(&T) -> K) -> Marginal<K> {
        let mut probabilities = IndexMap::default();
        for (value, weight) in self.iter() {
            *probabilities.entry(part(value)).or_insert(0.0) += weight;
        }
        Marginal::new(probabilities)
    }

    /// The log of the model's total weight, where the algorithm estimates it. `mh` and `pg` do not.
    pub fn log_evidence(&self) -> Option<f64> {
        self.report.log_evidence
    }

    /// Whether it was stopped early, or an enumeration left executions out.
    pub fn is_partial(&self) -> bool {
        self.report.partial || self.report.unexplored.is_some()
    }

    /// What the inference says about itself.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Whether the draws have weights of their own. Those of rejection and of chains have none.
    pub fn is_weighted(&self) -> bool {
        !self.weights.is_empty() && self.repeats.is_empty()
    }

    /// The draws of each Markov chain, in order. There are none for other algorithms.
    pub fn chains(&self) -> impl ExactSizeIterator<Item = impl Iterator<Item = &T> + Clone> {
        let repeated =
            |index| std::iter::repeat_n(&self.values[index], self.repeats[index] as usize);
        self.chains.iter().map(move |range| range.clone().flat_map(repeated))
    }

    /// Every draw in order, with each repeat in a chain as a draw of its own.
    pub fn draws(&self) -> impl Iterator<Item = Draw<'_, T>> {
        let mut chain = 0;
        self.weighted_indices().flat_map(move |(index, weight)| {
            chain += self.chains[chain..].iter().take_while(|own| own.end <= index).count();
            let draw = Draw {
                value: &self.values[index],
                chain,
                weight: self.is_weighted().then_some(weight),
            };
            (0..self.repeats.get(index).copied().unwrap_or(1)).map(move |_| Draw { ..draw })
        })
    }

    /// The same posterior, of `part` of the result.
    pub fn map<U>(&self, part: impl FnMut(&T) -> U) -> Posterior<U> {
        self.with_values(self.values.iter().map(part).collect())
    }

    pub(crate) fn try_map<U, E>(
        &self,
        part: impl FnMut(&T) -> Result<U, E>,
    ) -> Result<Posterior<U>, E> {
        Ok(self.with_values(self.values.iter().map(part).collect::<Result<_, _>>()?))
    }

    fn with_values<U>(&self, values: Vec<U>) -> Posterior<U> {
        Posterior {
            values,
            weights: self.weights.clone(),
            repeats: self.repeats.clone(),
            chains: self.chains.clone(),
            choices: Arc::clone(&self.choices),
            report: self.report.clone(),
            atoms: OnceLock::new(),
        }
    }

    /// The same posterior, of `part` of each draw's [`Trace`]: a named choice, a recorded value,
    /// the pointwise log-likelihoods, a replicate of the data. Needs `traces=true` in the config.
    ///
    /// Only the choices were kept, so this runs `model` again for each draw.
    ///
    /// # Errors
    /// Says that no traces were kept, or that `model` is not the one that they came from.
    pub fn traces<R, U>(
        &self,
        model: &(impl Fn(&mut Context) -> Result<R, Halt> + Sync),
        mut part: impl FnMut(Trace<R>) -> U,
    ) -> Result<Posterior<U>, Error> {
        if self.choices.is_empty() {
            return Err(Error::Unsupported("no traces were kept; add `traces=true` to the config"));
        }
        let mut report = self.report.clone();
        let mut runner = report.next_runner();
        let parts = Workers::enter(Some(1), |_| {
            let replay =
                |choices: &Vec<Value>| Ok(part(Trace::replay(model, choices, &mut runner)?));
            self.choices.iter().map(replay).collect::<Result<Vec<U>, Error>>()
        })?;
        Ok(Posterior { report, ..self.with_values(parts) })
    }

    /// The pointwise log-likelihoods, for comparing models: each draw's log probability of each
    /// observation, in order. Needs `traces=true`.
    ///
    /// # Errors
    /// As for [`traces`](Self::traces).
    pub fn log_likelihoods<R>(
        &self,
        model: &(impl Fn(&mut Context) -> Result<R, Halt> + Sync),
    ) -> Result<Posterior<Vec<f64>>, Error> {
        self.traces(model, |trace| trace.log_likelihoods().collect())
    }

    /// The execution with the highest joint density among the draws. Needs `traces=true`.
    ///
    /// # Errors
    /// As for [`traces`](Self::traces).
    pub fn best_trace<R>(
        &self,
        model: &(impl Fn(&mut Context) -> Result<R, Halt> + Sync),
    ) -> Result<Trace<R>, Error> {
        let mut best: Option<(f64, Trace<R>)> = None;
        self.traces(model, |trace| {
            let score = trace.log_joint();
            if best.as_ref().is_none_or(|(best, _)| score > *best) {
                best = Some((score, trace));
            }
        })?;
        best.map(|(_, trace)| trace).ok_or(Error::Interrupted)
    }
}
