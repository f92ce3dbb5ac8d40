//! Results side by side.

use std::collections::HashSet;
use std::fmt::{self, Display};
use std::path::Path;

use ppl_infer::Posterior;
use ppl_infer::summary::text::printable;
use serde::Serialize;

use crate::export::{Folder, save_text};
use crate::findings::Findings;
use crate::html::Page;
use crate::{Analysis, Error};

/// The results of one model under several configs. It prints as a table, a config to a row.
#[derive(Debug)]
pub struct Comparison<T> {
    pub(crate) findings: Findings,
    posteriors: Vec<Posterior<T>>,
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
        Ok(Self::new(Findings { title: title.into(), analyses, ..Findings::default() }, posteriors))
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
        let mut names = UniqueNames::default();
        for (analysis, posterior) in self.analyses().iter().zip(&self.posteriors) {
            let stem = names.claim(&analysis.file_stem());
            crate::save(posterior, folder.claim(&format!("{stem}.json"))?)?;
            crate::save(posterior, folder.claim(&format!("{stem}.csv"))?)?;
        }
        self.findings.save(folder)
    }
}

impl<T> Comparison<T> {
    pub(crate) fn new(findings: Findings, posteriors: Vec<Posterior<T>>) -> Self {
        Self { findings, posteriors }
    }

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

impl Findings {
    fn save(&self, folder: &mut Folder) -> Result<(), Error> {
        let page = Page::of(self);
        let mut names = UniqueNames::default();
        for (name, plot) in &page.plots {
            let stem = names.claim(&crate::analysis::file_stem(name));
            plot.save(folder.claim(&format!("plots/{stem}.svg"))?)?;
        }
        save_text(&folder.claim("report.html")?, &page.html)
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

/// Keeps two files from getting one name, even where case does not tell names apart.
#[derive(Default)]
struct UniqueNames(HashSet<String>);

impl UniqueNames {
    fn claim(&mut self, wanted: &str) -> String {
        let (mut name, mut copy) = (wanted.to_owned(), 1);
        while !self.0.insert(name.to_lowercase()) {
            copy += 1;
            name = format!("{wanted}_{copy}");
        }
        name
    }
}
