//! The ways to gather draws.

use std::hash::Hash;

use indexmap::IndexMap;
use ppl_core::distributions::log_sum_exp;
use ppl_core::handler::Trust;
use rustc_hash::FxBuildHasher;

use super::marginal::Marginal;
use super::weighted::Posterior;
use crate::contract::draws::Draws;
use crate::contract::stats::Dependence;
use crate::error::Error;
use crate::report::Report;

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
    pub fn add(&mut self, draws: Draws<T>) -> Result<(), Error> {
        if self.chains.len() <= draws.chain {
            self.chains.resize_with(draws.chain + 1, Draws::default);
        }
        let has_room = self.chains[draws.chain].append(draws);
        let held = || self.chains.iter().map(|own| own.len() as u64).sum();
        if has_room { Ok(()) } else { Err(Error::TooManyDraws(held())) }
    }

    pub fn finish(self, report: Report) -> Result<Posterior<T>, Error> {
        let (mut all, mut groups) = (Draws::default(), Vec::new());
        for draws in self.chains.into_iter().filter(|draws| !draws.is_empty()) {
            groups.push(all.len()..all.len() + draws.len());
            if !all.append(Draws { continues: false, ..draws }) {
                return Err(Error::TooManyDraws(all.len() as u64));
            }
        }
        Ok(Posterior::assemble(all, groups, report))
    }
}

impl<T> Posterior<T> {
    pub(crate) fn certain(value: T, report: Report) -> Self {
        Self::assemble(Draws::from_values(vec![value]), std::iter::once(0..1).collect(), report)
    }

    /// A posterior of draws that were streamed or made elsewhere. It does not claim to be exact,
    /// whatever `report` says.
    ///
    /// # Errors
    /// Says that there is no draw of positive weight, or that the batches are of different kinds.
    pub fn from_draws(
        batches: impl IntoIterator<Item = Draws<T>>,
        mut report: Report,
    ) -> Result<Self, Error> {
        if report.dependence == Dependence::Exact {
            report.stats.dependence = Dependence::Particles;
        }
        let batches = batches.into_iter().map(|draws| Draws { continues: false, ..draws });
        let mut posterior = Self::restore(batches, report)?;
        let stats = &mut posterior.report.stats;
        let effective = posterior.weights.iter().map(|weight| weight * weight).sum::<f64>().recip();
        stats.effective =
            Some(effective.min(stats.effective.unwrap_or(posterior.values.len() as f64)));
        Ok(posterior)
    }

    /// A posterior that was saved, from all of its own draws and its own report.
    ///
    /// # Errors
    /// As for [`from_draws`](Self::from_draws).
    pub fn restore(
        batches: impl IntoIterator<Item = Draws<T>>,
        report: Report,
    ) -> Result<Self, Error> {
        const MOST_CHAINS: usize = 1 << 20;
        let mut collector = Collector::default();
        let mut kind = None;
        for draws in batches.into_iter().filter(|draws| !draws.is_empty()) {
            let own_kind =
                (draws.log_weights.is_empty(), draws.repeats.is_empty(), draws.choices.is_empty());
            if *kind.get_or_insert(own_kind) != own_kind
                || draws.chain >= MOST_CHAINS
                || !draws.is_aligned()
            {
                return Err(Error::Unsupported(
                    "draws must be all weighted, all unweighted or all from up to a million chains",
                ));
            }
            collector.add(draws)?;
        }
        let posterior = Some(collector.finish(report)?).filter(|own| own.iter().next().is_some());
        posterior
            .ok_or(Error::Unsupported("a posterior needs draws with a finite, positive weight"))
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

    pub fn finish(mut self, trust: Trust) -> Marginal<T> {
        let log_total = log_sum_exp(self.0.values().copied());
        self.0.values_mut().for_each(|weight| *weight = (*weight - log_total).exp());
        Marginal::new(self.0, trust)
    }
}
