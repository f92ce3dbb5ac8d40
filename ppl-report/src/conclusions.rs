//! What a study found.

use std::fmt::{self, Display};
use std::path::Path;

use ppl_infer::summary::text::printable;

use crate::export::Folder;
use crate::html::Page;
use crate::{Chapter, Error, Ranking};

/// Writes the draws of a chapter, whose type only its model knows.
pub(crate) type SaveDraws = Box<dyn Fn(&Chapter, &mut Folder) -> Result<(), Error>>;

/// What a [`Study`](crate::Study) found. It prints as each model's summaries and checks, and then the
/// ranking.
#[non_exhaustive]
pub struct Conclusions {
    /// One for each model, in the order given.
    pub chapters: Vec<Chapter>,
    /// The models, best first; or why they cannot be ranked.
    pub ranking: Result<Ranking, Error>,
    pub(crate) title: String,
    pub(crate) draws: Vec<SaveDraws>,
}

impl Conclusions {
    /// The report, as one page that needs no other file and runs no script.
    pub fn html(&self) -> String {
        self.page().html
    }

    /// Writes `report.html`, its plots under `plots/`, and each model's draws and `loo.csv` in a
    /// folder of its name. Older files of those names are kept under `earlier/`.
    ///
    /// # Errors
    /// Says which file cannot be written.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<(), Error> {
        self.save_in(&mut Folder::new(folder.as_ref()))
    }

    pub(crate) fn save_in(&self, folder: &mut Folder) -> Result<(), Error> {
        self.draws.iter().zip(&self.chapters).try_for_each(|(save, own)| save(own, folder))?;
        self.page().save(folder)
    }

    fn page(&self) -> Page {
        Page::of_study(&self.title, &self.ranking, &self.chapters)
    }
}

impl Display for Conclusions {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for chapter in &self.chapters {
            writeln!(f, "== {} ==", printable(chapter.name()))?;
            chapter.analyses().iter().try_for_each(|own| writeln!(f, "{}\n", own.summary))?;
            let mut checks = chapter.prior.iter().chain(&chapter.posterior);
            checks.try_for_each(|check| writeln!(f, "{check}\n"))?;
            chapter.calibration.iter().try_for_each(|own| writeln!(f, "{own}\n"))?;
            for (check, error) in &chapter.skipped {
                writeln!(f, "note: no {check}: {}\n", printable(&error.to_string()))?;
            }
        }
        match &self.ranking {
            Ok(ranking) => write!(f, "== Ranking ==\n{ranking}"),
            Err(error) => write!(f, "no ranking: {error}"),
        }
    }
}
