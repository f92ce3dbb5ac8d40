//! One column's draws, with what is known of how they depend on one another.

use super::measured::Measured;
use super::table::{Column, Table};
use crate::contract::stats::Dependence;
use crate::diagnostics::{
    SplitChains, has_heavy_tail, mean_and_sd, variance_of_mean, variance_of_sum,
};

pub(super) struct Series {
    /// Values in order, with weights that sum to one.
    pub points: Vec<(f64, f64)>,
    /// How many of them come from each chain or merged run.
    groups: Vec<usize>,
    /// The probability that a draw has a value at all.
    pub presence: f64,
    /// Markov chains that are long enough to diagnose, and their number of draws in all.
    pub chains: Option<(SplitChains, usize)>,
    dependence: Dependence,
    /// What inner inferences add to an error, in standard deviations.
    inner_error: f64,
}

/// The mean of a quantity, with how well it is known.
#[derive(Clone, Copy)]
pub(super) struct Mean {
    pub value: Measured,
    pub sd: f64,
    pub ess: Option<f64>,
    /// Whether merged runs or chains differ by far more than their own errors allow.
    pub is_disputed: bool,
}

impl Mean {
    /// The distance of `value` from the mean, in standard deviations.
    pub fn standardise(self, value: f64) -> f64 {
        (value / 2.0 - self.value.value / 2.0) / self.sd * 2.0
    }
}

impl Series {
    /// The draws that have a value, once those that lack one have been given `absent`.
    pub fn of(table: &Table, column: &Column, absent: Option<f64>) -> Self {
        let value = |&row: &usize| column.get(row).or(absent);
        let (mut points, mut groups) = (Vec::new(), Vec::new());
        for group in table.rows.groups() {
            let before = points.len();
            points.extend(group.filter_map(|(row, weight)| Some((value(row)?, weight))));
            groups.push(points.len() - before);
        }
        let total: f64 = points.iter().map(|(_, weight)| weight).sum();
        for (_, weight) in &mut points {
            *weight /= total;
        }

        let is_whole = absent.is_some() || table.is_in_every_row(column);
        let chains = table.rows.chains().filter(|_| is_whole);
        let chains: Vec<Vec<f64>> = chains.map(|rows| rows.filter_map(value).collect()).collect();
        Self {
            points,
            groups,
            presence: if is_whole { 1.0 } else { total },
            chains: SplitChains::new(&chains)
                .map(|split| (split, chains.iter().map(Vec::len).sum())),
            dependence: table.report().dependence,
            inner_error: table.report().inner.error,
        }
    }

    /// A quantity that never varied has an unknown error, and not one of zero.
    pub fn mean(&self, quantity: impl Fn(f64) -> f64) -> Mean {
        let (value, sd) =
            mean_and_sd(self.points.iter().map(|&(own, weight)| (quantity(own), weight)));
        let mean = Mean { value: Measured::exact(value), sd, ess: None, is_disputed: false };
        let is_exact = self.dependence == Dependence::Exact;
        if !(sd > 0.0 && sd.is_finite()) || is_exact && self.inner_error == 0.0 {
            return mean;
        }
        let standard = |own: f64| mean.standardise(quantity(own));
        // Each is the variance of the mean, as a share of the quantity's.
        let (share, is_disputed) = match &self.chains {
            Some((chains, _)) => (chains.map(standard).ess().recip(), false),
            None if is_exact => (0.0, false),
            None => self.share_by_terms(self.terms(standard)),
        };
        let share = share + self.inner_error.powi(2);
        // When one draw has nearly all of the weight, both variances vanish and their ratio means
        // nothing.
        let weights = self.points.iter().map(|point| point.1);
        let most = if self.chains.is_some() || is_exact {
            f64::INFINITY
        } else {
            effective_count(weights)
        };
        let error = Some(sd * share.sqrt()).filter(|error| error.is_finite());
        Mean {
            value: Measured { value, error },
            sd,
            ess: Some(share.recip().min(most)),
            is_disputed,
        }
    }

    fn terms(&self, centred: impl Fn(f64) -> f64) -> Vec<f64> {
        self.points.iter().map(|&(value, weight)| weight * centred(value)).collect()
    }

    fn share_by_terms(&self, terms: Vec<f64>) -> (f64, bool) {
        const FEWEST_BATCHES: usize = 16;
        let mut rest = &terms[..];
        let sum_of = |&count: &usize| rest.split_off(..count).unwrap_or_default().iter().sum();
        let sums: Vec<f64> = self.groups.iter().map(sum_of).collect();
        let batches = (self.dependence != Dependence::Independent)
            .then_some(FEWEST_BATCHES.max(4 * sums.len()));
        let within = variance_of_mean(terms, batches);
        if sums.len() < 2 {
            return (within, false);
        }
        // Chance takes their ratio past this about once in 10,000 times.
        let (between, freedom) = (variance_of_sum(&sums), (sums.len() - 1) as f64);
        (
            within.max(between),
            between > within * (1.0 + 4.0 * (2.0 / freedom).sqrt() + 9.0 / freedom),
        )
    }

    /// Whether the mean of a `centred` quantity rests on a few large weights or values. Copies of one
    /// particle count as one term.
    pub fn is_heavy(&self, centred: impl Fn(f64) -> f64) -> bool {
        let copies = self.points.chunk_by(|left, right| left == right);
        let terms = copies.map(|copies| copies.len() as f64 * copies[0].1 * centred(copies[0].0));
        match self.dependence {
            Dependence::Exact | Dependence::Chains => false,
            Dependence::Independent => has_heavy_tail(&self.terms(&centred)),
            // Runs of one discrete value have a long tail by chance, in which no run stands out.
            Dependence::Particles => {
                let terms: Vec<f64> = terms.collect();
                let squares = terms.iter().map(|term| term * term);
                let stands_out = squares.clone().fold(0.0, f64::max) > 0.1 * squares.sum::<f64>();
                let is_discrete = self.points.iter().all(|point| point.0.fract() == 0.0);
                (stands_out || !is_discrete) && has_heavy_tail(&terms)
            }
        }
    }

    /// The function from a probability to its quantile, which is always one of the values.
    pub fn quantiles(&self) -> impl Fn(f64) -> f64 {
        let mut sorted = self.points.clone();
        sorted.sort_unstable_by(|left, right| left.0.total_cmp(&right.0));
        let mut total = 0.0;
        for (_, weight) in &mut sorted {
            total += *weight;
            *weight = total;
        }
        move |probability| {
            let level = match self.chains {
                // The lower of the two draws between which the usual sample quantile lies.
                Some((_, count)) => {
                    (((count - 1) as f64 * probability).floor() + 0.5) / count as f64
                }
                _ => probability,
            };
            sorted[sorted.partition_point(|&(_, below)| below < level).min(sorted.len() - 1)].0
        }
    }
}

/// Kish's effective number of draws, for weights that sum to one.
pub(super) fn effective_count(weights: impl Iterator<Item = f64>) -> f64 {
    weights.map(|weight| weight * weight).sum::<f64>().recip()
}
