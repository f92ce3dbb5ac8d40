//! What a study found of one model.

use crate::findings::Findings;
use crate::{Analysis, Calibration, Check, Error};

/// What a [`Study`](crate::Study) found of one model.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Chapter {
    /// Its prior predictive check.
    pub prior: Option<Check>,
    /// Its posterior predictive check, from the first line that gave a result.
    pub posterior: Option<Check>,
    /// Its calibration, if that was asked for.
    pub calibration: Option<Calibration>,
    /// Each check that the model does not suit, with the reason.
    pub skipped: Vec<(&'static str, Error)>,
    pub(crate) findings: Findings,
}

impl Chapter {
    /// The model's name.
    pub fn name(&self) -> &str {
        &self.findings.title
    }

    /// The analysis of each line that gave a posterior.
    pub fn analyses(&self) -> &[Analysis] {
        &self.findings.analyses
    }

    /// Each run that failed, with the reason.
    pub fn failures(&self) -> &[(String, Error)] {
        &self.findings.failures
    }

    /// What a check found, or else nothing, with the reason noted.
    pub(crate) fn attempt<R>(&mut self, check: &'static str, found: Result<R, Error>) -> Option<R> {
        found.map_err(|error| self.skipped.push((check, error))).ok()
    }
}
