//! What the draws say of one column.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::Serialize;

use super::measured::Measured;
use super::series::Series;
use super::table::{Column, Kind, Table};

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
    #[serde(skip)]
    pub(super) doubts: Doubts,
}

impl Estimate {
    /// `None` if no draw of positive weight has the column.
    pub(super) fn of(table: &Table, column: &Column) -> Option<Self> {
        let series = Some(Series::of(table, column, None)).filter(|own| !own.points.is_empty())?;
        let mean = series.mean(|value| value);
        let square = |value| mean.standardise(value).powi(2);
        let varies = mean.ess.is_some();
        // The squares of a few hundred draws look heavy by chance.
        let is_long = series.points.len() > 2500;
        let has_sd_error = varies && !(is_long && series.is_heavy(|value| square(value) - 1.0));
        let sd_error =
            has_sd_error.then(|| series.mean(square).value.error.unwrap_or(0.0) * mean.sd / 2.0);

        let quantile = series.quantiles();
        let [low, median, high] = [0.05, 0.5, 0.95].map(|level| {
            let value = quantile(level);
            // Every draw of a discrete column may lie at or below it.
            let all = || series.chains.as_ref().map(|&(_, count)| count as f64).or(mean.ess);
            let ess =
                series.mean(|other| f64::from(other <= value)).ess.or_else(all).filter(|_| varies);
            // The level that this value really has is known to within a binomial error.
            let error = ess.map(|ess| {
                let spread = (level * (1.0 - level) / ess).sqrt();
                (quantile((level + spread).min(1.0)) - quantile((level - spread).max(0.0))) / 2.0
            });
            (Measured { value, error: error.filter(|error| error.is_finite()) }, ess)
        });

        let inner = table.report().inner.error.powi(2);
        let (rhat, ess_bulk) = match &series.chains {
            Some((chains, _)) if mean.sd != 0.0 && !mean.value.value.is_nan() => {
                let (rhat, ess) = chains.rhat_and_bulk_ess();
                (Some(rhat).filter(|rhat| !rhat.is_nan()), Some((ess.recip() + inner).recip()))
            }
            _ => (None, mean.ess),
        };
        Some(Self {
            name: column.name.clone(),
            kind: column.kind,
            presence: series.presence,
            mean: mean.value,
            sd: Measured { value: mean.sd, error: sd_error },
            quantiles: [low.0, median.0, high.0],
            ess_bulk,
            ess_tail: low.1.zip(high.1).map(|(low, high)| low.min(high)),
            rhat,
            doubts: Doubts {
                never_varied: mean.sd == 0.0 && !table.report().is_exact(),
                is_heavy: varies && series.is_heavy(|value| mean.standardise(value)),
                is_disputed: mean.is_disputed,
            },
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
    #[serde(skip)]
    pub(super) doubts: Doubts,
}

/// What is amiss with a column.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Doubts {
    pub never_varied: bool,
    pub is_heavy: bool,
    pub is_disputed: bool,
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
        let never_varied = totals.len() == 1 && !table.report().is_exact();
        let (mut doubts, is_weighted) =
            (Doubts { never_varied, ..Doubts::default() }, table.rows.is_weighted());
        for &bits in totals.keys().take(Self::MOST_SHOWN) {
            let is_it = |value: f64| f64::from(value.to_bits() == bits);
            let mean = series.mean(is_it);
            let probability = mean.value;
            if top.is_empty() || probability.value >= MAIN {
                ess = [ess, mean.ess].into_iter().flatten().reduce(f64::min);
                doubts.is_disputed |= mean.is_disputed;
                doubts.is_heavy |= is_weighted
                    && mean.ess.is_some()
                    && series.is_heavy(|own| mean.standardise(is_it(own)));
                if let Some((chains, _)) = &series.chains {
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
            doubts,
        }
    }
}
