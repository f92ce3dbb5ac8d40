//! One result, made ready to tabulate and plot.

use std::collections::HashSet;

use ppl_infer::summary::{Kind, Summary, Table};
use ppl_infer::{Config, Posterior};
use serde::Serialize;

use crate::Error;
use crate::names::file_stem;

/// The most columns that are diagnosed, and the most that a report plots.
pub(crate) const MOST_DIAGNOSED: usize = 100;
const MOST_PLOTTED: usize = 12;

/// A posterior's columns and summary, which [plots](crate::plot) and reports are made from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Analysis {
    /// Its name in tables and legends. At first, its config line.
    pub label: String,
    /// Its draws.
    pub table: Table,
    /// The summary of up to 100 of its columns.
    pub summary: Summary,
    /// How far it is from the exact answer, if a [`Workbench`](crate::Workbench) knew that.
    pub distance: Option<f64>,
    /// The seconds and the error of single runs of growing size, if those were made.
    pub error_curve: Vec<(f64, f64)>,
    /// The columns of numbers that a report plots.
    pub(crate) featured: Vec<String>,
}

impl Analysis {
    /// Analyses `posterior`.
    ///
    /// # Errors
    /// Says why its results cannot be laid out as columns.
    pub fn of<T: Serialize>(posterior: &Posterior<T>) -> Result<Self, Error> {
        let table = Table::of(posterior)?;
        let diagnosed = table.thinned(MOST_DIAGNOSED);
        let summary = diagnosed.summary();
        let plotted = diagnosed.thinned(MOST_PLOTTED);
        let numbers =
            plotted.columns().filter(|(_, kind)| matches!(kind, Kind::Integer | Kind::Real));
        let config = &summary.report.config;
        let seed = if summary.report.merged.is_empty() { config.seed } else { 0 };
        Ok(Self {
            label: Config { seed, ..config.clone() }.to_string(),
            featured: numbers.map(|(name, _)| name.to_owned()).collect(),
            table,
            summary,
            distance: None,
            error_curve: Vec::new(),
        })
    }

    pub(crate) fn column(&self, name: &str) -> Result<Posterior<Option<f64>>, Error> {
        self.table.numbers(name).ok_or_else(|| Error::UnknownColumn(name.to_owned()))
    }

    /// The vectors and maps of floats that a forest plot suits, with their columns.
    pub(crate) fn vectors(&self) -> Vec<(String, Vec<&str>)> {
        let reals = self.table.columns().filter(|&(_, kind)| kind == Kind::Real);
        let reals: HashSet<_> = reals.map(|(name, _)| name).collect();
        let suits = |(_, all): &(_, Vec<_>)| all.len() > 2 && reals.contains(all[0]);
        self.table.families().filter(suits).collect()
    }

    /// How many of its warnings bear on the answer.
    pub(crate) fn doubts(&self) -> usize {
        self.summary.warnings.iter().filter(|warning| warning.concern.casts_doubt()).count()
    }

    /// A name for its files that tells its config and seeds.
    pub(crate) fn file_stem(&self) -> String {
        let report = &self.summary.report;
        let mut seeds: Vec<_> = report.merged.iter().map(|run| run.seed).collect();
        if seeds.is_empty() {
            return file_stem(&report.config.to_string());
        }
        seeds.sort_unstable();
        let ranges = seeds.chunk_by(|seed, next| next - seed == 1).map(|range| match range {
            [first, .., last] => format!("{first}-{last}"),
            _ => range[0].to_string(),
        });
        let config = Config { seed: 0, ..report.config.clone() };
        file_stem(&format!("{config} seeds={}", ranges.collect::<Vec<_>>().join(" ")))
    }
}
