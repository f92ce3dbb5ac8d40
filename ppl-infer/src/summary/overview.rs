//! What a posterior says as a whole.

use serde::Serialize;

use super::estimate::{Estimate, Tally};
use super::measured::Measured;
use crate::contract::warning::Warning;
use crate::report::Report;

/// What a posterior says, and how far to believe it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// What the inference says about itself.
    pub report: Report,
    /// How many draws there are.
    pub draws: usize,
    /// How many Markov chains they come from.
    pub chains: usize,
    /// How many draws of equal weight they are worth, if they are weighted draws.
    pub effective_draws: Option<f64>,
    /// The log evidence.
    pub log_evidence: Option<Measured>,
    /// One for each column of numbers or truth values.
    pub estimates: Vec<Estimate>,
    /// One for a discrete result as a whole, and one for each field with a few discrete values.
    pub tallies: Vec<Tally>,
    /// How many columns were [left out](crate::summary::Table::thinned).
    pub left_out: usize,
    /// Each reason to doubt the result, with what to try.
    pub warnings: Vec<Warning>,
}

impl Summary {
    /// The estimate of the column `name`. A result that is one number has the column `value`.
    pub fn estimate(&self, name: &str) -> Option<&Estimate> {
        self.estimates.iter().find(|estimate| estimate.name == name)
    }

    /// The column with the smallest bulk effective sample size, and that size. Columns that most
    /// draws lack do not count.
    pub fn least_ess(&self) -> Option<(&str, f64)> {
        let estimates = self.common_estimates().map(|own| (own.name.as_str(), own.ess_bulk));
        let all = estimates.chain(self.tallies.iter().map(|own| (own.name.as_str(), own.ess)));
        all.filter_map(|(name, ess)| Some((name, ess?)))
            .min_by(|left, right| left.1.total_cmp(&right.1))
    }

    /// The column with the largest R-hat, and that R-hat.
    pub fn largest_rhat(&self) -> Option<(&str, f64)> {
        let estimates = self.estimates.iter().map(|own| (own.name.as_str(), own.rhat));
        let all = estimates.chain(self.tallies.iter().map(|own| (own.name.as_str(), own.rhat)));
        all.filter_map(|(name, rhat)| Some((name, rhat?)))
            .max_by(|left, right| left.1.total_cmp(&right.1))
    }

    pub(super) fn common_estimates(&self) -> impl Iterator<Item = &Estimate> {
        self.estimates.iter().filter(|estimate| estimate.presence >= 0.5)
    }
}
