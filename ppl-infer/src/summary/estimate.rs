//! What the draws say of one column.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::Serialize;

use super::series::{Dependence, Series};
use super::table::Column;
use super::{Kind, Table};

/// A number with its Monte Carlo standard error. It prints as far as that error justifies.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Measured {
    /// The number.
    pub value: f64,
    /// `None` where the number is exact, or its error is not known.
    pub error: Option<f64>,
}

impl Measured {
    pub(super) fn exact(value: f64) -> Self {
        Self { value, error: None }
    }
}

/// The moments, quantiles and diagnostics of a column of numbers or truth values.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The column's name.
    pub name: String,
    /// What it holds.
    #[serde(skip)]
    pub kind: Kind,
    /// The probability that a result has this column. All else is conditional on that.
    pub presence: f64,
    /// The mean.
    pub mean: Measured,
    /// The standard deviation.
    pub sd: Measured,
    /// The 5%, 50% and 95% quantiles.
    pub quantiles: [Measured; 3],
    /// The effective sample size for the centre of the distribution: rank-normalised for Markov
    /// chains, and otherwise that of the mean.
    pub ess_bulk: Option<f64>,
    /// The smaller effective sample size of the 5% and 95% quantiles.
    pub ess_tail: Option<f64>,
    /// Rank-normalised split R-hat, for Markov chains in which the column varies.
    pub rhat: Option<f64>,
}

impl Estimate {
    /// `None` if no draw of positive weight has the column.
    pub(super) fn of(table: &Table, column: &Column) -> Option<Self> {
        let series = Some(Series::of(table, column, None)).filter(|own| !own.points.is_empty())?;
        let (mean, ess_of_mean) = series.mean(|value| value);
        let (variance, _) = series.mean(|value| (value - mean.value).powi(2));
        let sd = variance.value.sqrt();
        let sd_error = variance.error.map(|error| if sd > 0.0 { error / (2.0 * sd) } else { 0.0 });

        let quantile = series.quantiles();
        let [low, median, high] = [0.05, 0.5, 0.95].map(|level| {
            let value = quantile(level);
            let (_, ess) = series.mean(|other| f64::from(other <= value));
            // The level that this value really has is known to within a binomial error.
            let error = ess.map(|ess| {
                let spread = (level * (1.0 - level) / ess).sqrt();
                (quantile((level + spread).min(1.0)) - quantile((level - spread).max(0.0))) / 2.0
            });
            (Measured { value, error: error.filter(|error| error.is_finite()) }, ess)
        });

        let (rhat, ess_bulk) = match &series.dependence {
            Dependence::Chains(chains, _) if !mean.value.is_nan() => {
                let (rhat, ess) = chains.rhat_and_bulk_ess();
                (Some(rhat).filter(|rhat| !rhat.is_nan()), Some(ess))
            }
            _ => (None, ess_of_mean),
        };
        Some(Self {
            name: column.name.clone(),
            kind: column.kind,
            presence: series.presence,
            mean,
            sd: Measured { value: sd, error: sd_error },
            quantiles: [low.0, median.0, high.0],
            ess_bulk,
            ess_tail: low.1.zip(high.1).map(|(low, high)| low.min(high)),
            rhat,
        })
    }
}

/// The most probable values of a discrete column, or of the whole result.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Tally {
    /// The column's name.
    pub name: String,
    /// Values with their probabilities: integers in order, and others by probability.
    pub top: Vec<(String, Measured)>,
    /// How many other values came up.
    pub others: usize,
    /// The smallest effective sample size among the probabilities of its main values.
    pub ess: Option<f64>,
    /// The largest split R-hat among those, for Markov chains.
    pub rhat: Option<f64>,
}

impl Tally {
    pub(super) const MOST_SHOWN: usize = 12;

    pub(super) fn of(table: &Table, column: &Column) -> Self {
        /// The diagnostics of rarer values are mostly noise.
        const MAIN: f64 = 0.05;
        let series = Series::of(table, column, Some(f64::INFINITY));
        let mut totals = IndexMap::<u64, f64, FxBuildHasher>::default();
        for &(value, weight) in &series.points {
            *totals.entry(value.to_bits()).or_default() += weight;
        }
        totals.sort_by(|_, left, _, right| right.total_cmp(left));

        let (mut top, mut ess, mut rhat) = (Vec::new(), None, None);
        for &bits in totals.keys().take(Self::MOST_SHOWN) {
            let is_it = |value: f64| f64::from(value.to_bits() == bits);
            let (probability, own_ess) = series.mean(is_it);
            if top.is_empty() || probability.value >= MAIN {
                ess = [ess, own_ess].into_iter().flatten().reduce(f64::min);
                if let Dependence::Chains(chains, _) = &series.dependence {
                    let own = Some(chains.map(is_it).rhat()).filter(|rhat| !rhat.is_nan());
                    rhat = [rhat, own].into_iter().flatten().reduce(f64::max);
                }
            }
            top.push((f64::from_bits(bits), probability));
        }
        if column.kind == Kind::Integer {
            top.sort_by(|left, right| left.0.total_cmp(&right.0));
        }
        let label =
            |value: f64| if value.is_finite() { column.label(value) } else { "none".into() };
        Self {
            name: column.name.clone(),
            others: totals.len() - top.len(),
            top: top.into_iter().map(|(value, probability)| (label(value), probability)).collect(),
            ess,
            rhat,
        }
    }
}
