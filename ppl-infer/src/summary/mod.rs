//! Summaries of a posterior: estimates with their Monte Carlo errors, diagnostics, and warnings.
//!
//! Printing a [`Posterior`] prints its [`Summary`]. Results are taken apart through serde.
//!
//! ```
//! use ppl_infer::prelude::*;
//!
//! #[derive(Clone, serde::Serialize)]
//! struct Fit { mean: f64, is_large: bool }
//!
//! let model = |cx: &mut Context| {
//!     let mean = cx.sample(Normal::new(0.0, 1.0))?;
//!     cx.observe(Normal::new(mean, 1.0), 2.0)?;
//!     Ok(Fit { mean, is_large: mean > 1.0 })
//! };
//! let posterior = infer(&model, "mh")?;
//! println!("{posterior}");
//!
//! let summary = posterior.summary()?;
//! assert!(summary.warnings.is_empty());
//! assert!(summary.estimate("mean").unwrap().rhat.unwrap() < 1.01);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod capture;
mod columns;
mod display;
mod estimate;
mod plain;
mod series;
mod table;
pub mod text;
mod warning;

pub use columns::Columns;
pub use estimate::{Estimate, Measured, Tally};
pub use plain::Plain;
use rayon::prelude::*;
use serde::Serialize;
use table::Column;
pub use table::{Kind, Table};
pub use warning::{Concern, Warning};

use crate::config::Algorithm;
use crate::{Posterior, Report};

/// Why results cannot be laid out as columns.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TableError {
    /// A result is nested too deeply.
    #[error("a result is nested more than {0} levels deep; `map` it to a string, or to its parts")]
    TooDeep(usize),
    /// The results have too many columns.
    #[error("the results have more than {0} columns; `map` them to the parts that matter")]
    TooWide(usize),
    /// The system would not grant the memory, of which this is an estimate in megabytes.
    #[error(
        "a table of these draws needs about {0} MB of memory, which is not free; `map` them to the \
         parts that matter, or keep fewer"
    )]
    OutOfMemory(u64),
    /// A result's `Serialize` failed.
    #[error("a result cannot be serialised: {0}")]
    Refused(String),
}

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
    /// The log evidence. One run of SMC has no error for it; merged runs do.
    pub log_evidence: Option<Measured>,
    /// One for each column of numbers or truth values.
    pub estimates: Vec<Estimate>,
    /// One for a discrete result as a whole, and one for each field with a few discrete values.
    pub tallies: Vec<Tally>,
    /// How many columns were [left out](Table::thinned).
    pub left_out: usize,
    /// Each reason to doubt the result, with what to try.
    pub warnings: Vec<Warning>,
}

impl<T: Serialize> Posterior<T> {
    /// The summary of every column. Printing the posterior shows at most 30 of them.
    ///
    /// # Errors
    /// As for [`Table::of`].
    pub fn summary(&self) -> Result<Summary, TableError> {
        Ok(Table::of(self)?.summary())
    }
}

impl Table {
    /// Works out every column's estimates and diagnostics.
    pub fn summary(&self) -> Summary {
        let report = self.report().clone();
        let is_lone_bool =
            self.whole.is_none() && matches!(&self.columns[..], [only] if only.kind == Kind::Bool);
        let numeric: Vec<_> =
            self.columns.iter().filter(|own| own.kind != Kind::Text && !is_lone_bool).collect();
        let estimates = if report.config.threads.is_none() && numeric.len() > 2 {
            numeric.par_iter().filter_map(|column| Estimate::of(self, column)).collect()
        } else {
            numeric.iter().filter_map(|column| Estimate::of(self, column)).collect()
        };
        let discrete = self
            .whole
            .iter()
            .chain(self.columns.iter().filter(|own| is_lone_bool || self.suits_a_tally(own)));

        let chains = self.rows.chains().len();
        let weights = self.rows.iter().map(|(_, weight)| weight);
        let is_exact = matches!(report.config.algorithm, Algorithm::Enumerate(_));
        let effective_draws =
            (self.rows.is_weighted() && !is_exact).then(|| series::effective_count(weights));
        let draws = match report.config.algorithm {
            // Those whose weight is zero, or too small for a float, were drawn too.
            Algorithm::Importance(_) => report.executions as usize,
            _ if self.rows.is_weighted() => self.rows.iter().count(),
            _ => self.rows.counts().1 as usize,
        };
        let mut summary = Summary {
            draws,
            chains,
            effective_draws,
            log_evidence: log_evidence(&report, effective_draws.unwrap_or(draws as f64)),
            estimates,
            tallies: discrete.map(|column| Tally::of(self, column)).collect(),
            left_out: self.left_out,
            warnings: Vec::new(),
            report,
        };
        summary.warnings = warning::all(&summary);
        summary
    }

    fn suits_a_tally(&self, column: &Column) -> bool {
        match column.kind {
            // The labels of the whole result already show those of its elements.
            Kind::Text => {
                self.whole.is_none() || !column.name.contains('[') && column.name != columns::WHOLE
            }
            Kind::Integer => self.whole.is_none() && !column.name.contains('['),
            Kind::Bool | Kind::Real => false,
        }
    }
}

fn log_evidence(report: &Report, effective_draws: f64) -> Option<Measured> {
    let value = report.log_evidence?;
    let runs = report.merged.len() as f64;
    // Each is the relative variance of a mean weight.
    let variance = match report.config.algorithm {
        Algorithm::Rejection(_) | Algorithm::Importance(_) => {
            Some(effective_draws.recip() - (report.executions as f64).recip())
        }
        Algorithm::Smc(_) if runs > 1.0 => {
            let ratios =
                report.merged.iter().filter_map(|run| Some((run.log_evidence? - value).exp()));
            Some(ratios.map(|ratio| (ratio - 1.0).powi(2)).sum::<f64>() / (runs * (runs - 1.0)))
        }
        _ => None,
    };
    Some(Measured { value, error: variance.map(|variance| variance.max(0.0).sqrt()) })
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

    fn common_estimates(&self) -> impl Iterator<Item = &Estimate> {
        self.estimates.iter().filter(|estimate| estimate.presence >= 0.5)
    }
}
