//! Works out a summary.

use rayon::prelude::*;
use serde::Serialize;

use super::columns::WHOLE;
use super::estimate::{Estimate, Tally};
use super::measured::Measured;
use super::overview::Summary;
use super::plain::TableError;
use super::series::effective_count;
use super::table::{Column, Kind, Table};
use super::warning;
use crate::contract::stats::Dependence;
use crate::diagnostics::variance_of_sum;
use crate::posterior::Posterior;
use crate::report::{MergedRun, Report};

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

        let weights = self.rows.iter().map(|(_, weight)| weight);
        let is_weighted = self.rows.is_weighted() && report.dependence != Dependence::Exact;
        let effective_draws = is_weighted.then(|| effective_count(weights));
        let draws = match report.dependence {
            // Those whose weight is zero, or too small for a float, were drawn too.
            Dependence::Independent if is_weighted => report.executions as usize,
            _ => self.rows.draws().count(),
        };
        let mut summary = Summary {
            draws,
            chains: self.rows.chains().len(),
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
                self.whole.is_none() || !column.name.contains('[') && column.name != WHOLE
            }
            Kind::Integer => self.whole.is_none() && !column.name.contains('['),
            Kind::Bool | Kind::Real => false,
        }
    }
}

fn log_evidence(report: &Report, effective_draws: f64) -> Option<Measured> {
    let value = report.log_evidence?;
    // The relative variance of a mean weight.
    let of_mean = || (effective_draws.recip() - (report.executions as f64).recip()).max(0.0).sqrt();
    let within =
        report.evidence_error.or((report.dependence == Dependence::Independent).then(of_mean));
    let trials: f64 = report.merged.iter().map(|run| run.trials.max(1.0)).sum();
    let term =
        |run: &MergedRun| Some((run.log_evidence? - value).exp_m1() * run.trials.max(1.0) / trials);
    let terms: Vec<f64> = report.merged.iter().filter_map(term).collect();
    let between = (terms.len() > 1).then(|| variance_of_sum(&terms).sqrt());
    let inner = Some(report.inner.error).filter(|&error| error > 0.0);
    let error = [within, between, inner].into_iter().flatten().reduce(f64::max);
    Some(Measured { value, error: error.filter(|error| error.is_finite()) })
}
