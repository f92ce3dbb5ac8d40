//! One column's draws, with what is known of how they depend on one another.

use super::Measured;
use super::Table;
use super::table::Column;
use crate::config::Algorithm;
use crate::diagnostics::{SplitChains, mean_and_variance, variance_of_mean};

pub(super) struct Series {
    /// Values in order, with weights that sum to one.
    pub points: Vec<(f64, f64)>,
    /// The probability that a draw has a value at all.
    pub presence: f64,
    pub dependence: Dependence,
}

pub(super) enum Dependence {
    /// Not draws, but the distribution itself.
    Exact,
    Independent,
    /// Related draws lie near one another, within this many batches.
    Neighbours(usize),
    /// With the number of draws in all.
    Chains(SplitChains, usize),
}

impl Series {
    /// The draws that have a value, once those that lack one have been given `absent`.
    pub fn of(table: &Table, column: &Column, absent: Option<f64>) -> Self {
        const FEWEST_BATCHES: usize = 16;
        let value = |&row: &usize| column.get(row).or(absent);
        let present = table.rows.iter().filter_map(|(row, weight)| Some((value(row)?, weight)));
        let mut points: Vec<_> = present.collect();
        let total: f64 = points.iter().map(|(_, weight)| weight).sum();
        for (_, weight) in &mut points {
            *weight /= total;
        }

        let is_whole = absent.is_some() || table.is_in_every_row(column);
        let chains: Vec<Vec<f64>> = table
            .rows
            .chains()
            .filter(|_| is_whole)
            .map(|rows| rows.filter_map(value).collect())
            .collect();
        let report = table.report();
        let dependence = match (&report.config.algorithm, SplitChains::new(&chains)) {
            (_, Some(split)) => Dependence::Chains(split, chains.iter().map(Vec::len).sum()),
            (Algorithm::Enumerate(_), _) => Dependence::Exact,
            (Algorithm::Rejection(_) | Algorithm::Importance(_), _) => Dependence::Independent,
            // Merged runs that disagree must show in the error, however few they are.
            _ => Dependence::Neighbours(match report.merged.len() {
                0 | 1 => FEWEST_BATCHES,
                runs => runs.min(FEWEST_BATCHES),
            }),
        };
        Self { points, presence: if is_whole { 1.0 } else { total }, dependence }
    }

    /// The mean of `quantity`, and its effective sample size.
    pub fn mean(&self, quantity: impl Fn(f64) -> f64) -> (Measured, Option<f64>) {
        let points = self.points.iter().map(|&(value, weight)| (quantity(value), weight));
        let (mean, variance) = mean_and_variance(points.clone());
        let fewest_batches = match &self.dependence {
            _ if !variance.is_finite() => return (Measured::exact(mean), None),
            Dependence::Exact => return (Measured::exact(mean), None),
            Dependence::Chains(chains, _) => {
                let ess = chains.map(&quantity).ess();
                return (Measured { value: mean, error: Some((variance / ess).sqrt()) }, Some(ess));
            }
            Dependence::Independent => None,
            Dependence::Neighbours(batches) => Some(*batches),
        };
        let terms = points.map(|(value, weight)| weight * (value - mean)).collect();
        let squared_error = variance_of_mean(terms, fewest_batches);
        // When one draw has nearly all of the weight, both variances vanish and their ratio means
        // nothing.
        let ess = (variance / squared_error)
            .min(effective_count(self.points.iter().map(|point| point.1)));
        let error = Some(squared_error.sqrt()).filter(|error| error.is_finite());
        (Measured { value: mean, error }, Some(ess))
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
            let level = match self.dependence {
                // The lower of the two draws between which the usual sample quantile lies.
                Dependence::Chains(_, count) => {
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
