//! A model's results with their weights.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use ppl_core::handler::Trust;
use ppl_core::{Datum, Distribution, Random, Real, Support, Value};

use super::atoms::Atoms;
use super::marginal::{Marginal, hash_chances, rounded};
use crate::contract::draws::Draws;
use crate::diagnostics::{has_heavy_tail, mean_and_sd};
use crate::report::Report;
use crate::weights::normalise;

/// One draw of a [`Posterior`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Draw<'a, T> {
    /// The model's result.
    pub value: &'a T,
    /// The Markov chain or the merged run that it comes from, or 0.
    pub chain: usize,
    /// Its share of the weight, if the posterior [is weighted](Posterior::is_weighted).
    pub weight: Option<f64>,
}

/// A model's results, with weights that sum to one. It is never empty.
///
/// It is a [`Distribution`] too, so another model can sample it.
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
    pub(super) values: Vec<T>,
    /// Empty when they are all equal.
    pub(super) weights: Vec<f64>,
    /// How long its chain stayed at each value. Empty without chains.
    pub(super) repeats: Vec<u64>,
    /// The values of each chain, or of each merged run.
    pub(super) groups: Vec<Range<usize>>,
    pub(super) choices: Arc<[Vec<Value>]>,
    /// The log joint density of a few draws, by which their model is known again.
    pub(super) seals: Vec<(usize, f64)>,
    pub(super) report: Report,
    atoms: OnceLock<Atoms>,
    trust: OnceLock<Trust>,
    /// The weight that it gave an outer execution, if it did. What sways that sways it too.
    outer_weight: Real,
}

impl<T> Posterior<T> {
    pub(super) fn assemble(draws: Draws<T>, groups: Vec<Range<usize>>, report: Report) -> Self {
        let Draws { values, log_weights: mut weights, repeats, choices, .. } = draws;
        if repeats.is_empty() {
            normalise(&mut weights);
        } else {
            let total = repeats.iter().sum::<u64>() as f64;
            weights = repeats.iter().map(|&count| count as f64 / total).collect();
        }
        let (seals, atoms, trust, outer_weight) = Default::default();
        Self {
            values,
            weights,
            repeats,
            groups,
            choices: choices.into(),
            seals,
            report,
            atoms,
            trust,
            outer_weight,
        }
    }

    /// The same, as one whose evidence is the `outer_weight` of an execution.
    pub(crate) fn summed_out(self, outer_weight: Real, trust: Trust) -> Self {
        Self { outer_weight, trust: trust.into(), ..self }
    }

    fn trust(&self) -> Trust {
        *self.trust.get_or_init(|| {
            let own = self.report.trust();
            let is_heavy =
                || !self.report.is_exact() && self.is_weighted() && has_heavy_tail(&self.weights);
            Trust { is_doubted: own.is_doubted || is_heavy(), ..own }
        })
    }

    /// A model that reads a posterior is only as good as that is.
    #[inline]
    fn note_use(&self) {
        if Trust::is_wanted() {
            self.trust().rely_on();
            // Its weights are plain numbers, as a recording must know.
            _ = self.outer_weight.value();
        }
    }

    /// Each value with its weight. A value may come more than once; see
    /// [`marginal`](Self::marginal).
    pub fn iter(&self) -> impl Iterator<Item = (&T, f64)> + Clone {
        self.weighted_indices().map(|(index, weight)| (&self.values[index], weight))
    }

    /// The same for each chain or merged run in turn.
    pub(crate) fn groups(&self) -> impl Iterator<Item = impl Iterator<Item = (&T, f64)>> {
        let within = |range: &Range<usize>| self.weighted(range.clone());
        self.groups
            .iter()
            .map(within)
            .map(|own| own.map(|(index, weight)| (&self.values[index], weight)))
    }

    pub(super) fn weighted_indices(&self) -> impl Iterator<Item = (usize, f64)> + Clone {
        self.weighted(0..self.values.len())
    }

    fn weighted(&self, range: Range<usize>) -> impl Iterator<Item = (usize, f64)> + Clone {
        self.note_use();
        let equal = (self.values.len() as f64).recip();
        let weight = move |index| (index, self.weights.get(index).copied().unwrap_or(equal));
        range.map(weight).filter(|&(_, weight)| weight > 0.0)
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
        let points: Vec<_> = self.iter().map(|(value, weight)| (quantity(value), weight)).collect();
        mean_and_sd(points.iter().copied()).1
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
        Marginal::new(probabilities, self.trust())
    }

    /// The log of the model's total weight, where the algorithm estimates it. Markov chains do not.
    pub fn log_evidence(&self) -> Option<f64> {
        self.note_use();
        self.report.log_evidence
    }

    /// Whether it was stopped early, or an enumeration, even an inner one, left executions out.
    pub fn is_partial(&self) -> bool {
        self.report.partial
            || self.report.unexplored.is_some()
            || self.report.inner.unexplored > 0.0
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
        self.note_use();
        let chains = if self.repeats.is_empty() { &[][..] } else { &self.groups };
        chains.iter().map(move |range| range.clone().flat_map(repeated))
    }

    /// Every draw in order, with each repeat in a chain as a draw of its own.
    pub fn draws(&self) -> impl Iterator<Item = Draw<'_, T>> {
        let mut chain = 0;
        self.weighted_indices().flat_map(move |(index, weight)| {
            chain += self.groups[chain..].iter().take_while(|own| own.end <= index).count();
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

    pub(super) fn with_values<U>(&self, values: Vec<U>) -> Posterior<U> {
        Posterior {
            values,
            weights: self.weights.clone(),
            repeats: self.repeats.clone(),
            groups: self.groups.clone(),
            seals: self.seals.clone(),
            choices: Arc::clone(&self.choices),
            report: self.report.clone(),
            atoms: OnceLock::new(),
            trust: self.trust.clone(),
            outer_weight: self.outer_weight,
        }
    }
}

/// The discrete distribution over its values. An observation must equal one of them.
impl<T: Datum> Distribution for Posterior<T> {
    type Value = T;

    fn sample(&self, random: &mut Random) -> T {
        self.values[self.atoms().pick(random)].clone()
    }

    fn log_prob(&self, value: &T) -> f64 {
        self.atoms().probability(&self.values, value).ln()
    }

    fn is_atom(&self, _: &T) -> bool {
        Support::is_real::<T>()
    }

    fn support(&self) -> Support {
        self.atoms().support
    }

    fn outcome(&self, index: u64) -> Option<T> {
        Some(self.values[self.atoms().draw(index)?].clone())
    }
}

impl<T: Datum> Posterior<T> {
    fn atoms(&self) -> &Atoms {
        self.note_use();
        self.atoms.get_or_init(|| Atoms::of(&self.values, self.weighted_indices()))
    }

    fn chances(&self) -> impl Iterator<Item = (&T, f64)> {
        self.atoms().iter().map(|(draw, probability)| (&self.values[draw], probability))
    }
}

/// As distributions, to about twelve digits. So a belief can be a [`Cache`](crate::Cache)'s key, or a
/// loop's state.
impl<T: Datum> PartialEq for Posterior<T> {
    fn eq(&self, other: &Self) -> bool {
        let is_shared =
            |(value, own)| rounded(other.atoms().probability(&other.values, value)) == rounded(own);
        self.atoms().iter().len() == other.atoms().iter().len() && self.chances().all(is_shared)
    }
}

impl<T: Datum + Eq> Eq for Posterior<T> {}

impl<T: Datum + Hash> Hash for Posterior<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        hash_chances(self.chances(), state);
    }
}
