//! Results side by side.

use std::fmt::{self, Display};
use std::path::Path;

use ppl_infer::Posterior;
use ppl_infer::summary::text::printable;
use serde::Serialize;

use crate::export::Folder;
use crate::findings::Findings;
use crate::html::Page;
use crate::names::UniqueNames;
use crate::{Analysis, Error};

/// The results of one model under several configs. It prints as a table, a config to a row.
#[derive(Debug)]
pub struct Comparison<T> {
    pub(crate) findings: Findings,
    pub(crate) posteriors: Vec<Posterior<T>>,
}

impl<T: Serialize> Comparison<T> {
    /// Compares posteriors that you have made, loaded or merged yourself. One is enough.
    ///
    /// # Errors
    /// Says why the results cannot be laid out as columns.
    pub fn of(
        title: &str,
        posteriors: impl IntoIterator<Item = Posterior<T>>,
    ) -> Result<Self, Error> {
        let posteriors: Vec<_> = posteriors.into_iter().collect();
        let analyses = posteriors.iter().map(Analysis::of).collect::<Result<_, _>>()?;
        let findings = Findings { title: title.into(), analyses, ..Findings::default() };
        Ok(Self { findings, posteriors })
    }

    /// Writes each result's draws as CSV and JSON, `report.html`, and its plots under `plots/`.
    /// Older files of those names are kept under `earlier/`, and others are left alone.
    ///
    /// # Errors
    /// Says which file cannot be written.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<(), Error> {
        self.save_in(&mut Folder::new(folder.as_ref()))
    }

    pub(crate) fn save_in(&self, folder: &mut Folder) -> Result<(), Error> {
        save_draws(self.analyses(), &self.posteriors, "", folder)?;
        Page::of(&self.findings).save(folder)
    }
}

/// Writes each posterior as CSV and JSON, under a name that starts with `prefix`.
pub(crate) fn save_draws<T: Serialize>(
    analyses: &[Analysis],
    posteriors: &[Posterior<T>],
    prefix: &str,
    folder: &mut Folder,
) -> Result<(), Error> {
    let mut names = UniqueNames::default();
    for (analysis, posterior) in analyses.iter().zip(posteriors) {
        let stem = names.claim(&analysis.file_stem());
        crate::save(posterior, folder.claim(&format!("{prefix}{stem}.json"))?)?;
        crate::save(posterior, folder.claim(&format!("{prefix}{stem}.csv"))?)?;
    }
    Ok(())
}

impl<T> Comparison<T> {
    /// The posterior of each config that gave one, with its seeds merged.
    pub fn posteriors(&self) -> &[Posterior<T>] {
        &self.posteriors
    }

    /// The analysis of each of those.
    pub fn analyses(&self) -> &[Analysis] {
        &self.findings.analyses
    }

    /// Each config that gave no posterior, with the reason.
    pub fn failures(&self) -> &[(String, Error)] {
        &self.findings.failures
    }

    /// The report, as one page that needs no other file and runs no script.
    pub fn html(&self) -> String {
        Page::of(&self.findings).html
    }
}

impl<T> Display for Comparison<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let table = (!self.analyses().is_empty()).then(|| self.findings.grid().to_string());
        let failures = self
            .failures()
            .iter()
            .map(|(line, error)| format!("{line} failed: {}", printable(&error.to_string())));
        let lines: Vec<_> =
            table.into_iter().chain(self.findings.footnote()).chain(failures).collect();
        f.write_str(&lines.join("\n"))
    }
}
