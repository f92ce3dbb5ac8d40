//! What can go wrong in comparing, plotting and exporting.

use std::path::{Path, PathBuf};

use ppl_infer::MergeError;
use ppl_infer::config::ConfigError;
use ppl_infer::summary::TableError;
use ppl_infer::summary::text::printable;

/// What can go wrong in comparing, plotting and exporting.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A config line is wrong.
    #[error(transparent)]
    Config(#[from] ConfigError),
    /// An inference has no answer.
    #[error(transparent)]
    Infer(#[from] ppl_infer::Error),
    /// Results cannot be laid out as columns.
    #[error(transparent)]
    Table(#[from] TableError),
    /// Results cannot be merged.
    #[error(transparent)]
    Merge(#[from] MergeError),
    /// A table of data cannot be read.
    #[error(transparent)]
    Data(#[from] ppl_input::Error),
    /// A model does not suit a check; the text says why.
    #[error("{0}")]
    CannotCheck(&'static str),
    /// Two models cannot be ranked.
    #[error(
        "`{}` and `{}` do not observe the same values in the same order, so their scores cannot be \
         compared; for a model of logarithms, observe the data itself under a `LogNormal`",
        printable(.0), printable(.1)
    )]
    DifferentData(String, String),
    /// An inference on simulated data failed.
    #[error("on simulated data set {0}: {1}")]
    Simulated(u64, #[source] Box<Error>),
    /// A checkpoint cannot be used; the text says why.
    #[error("{0}")]
    BadCheckpoint(&'static str),
    /// Reading or writing failed.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// Something is wrong with a file.
    #[error("{}: {cause}", printable(&path.to_string_lossy()))]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong.
        cause: Box<Error>,
    },
    /// A file's name does not say its format.
    #[error("the name must end in `.csv` or `.json`")]
    UnknownExtension,
    /// A file is not a saved result, or its values are not of the type asked for.
    #[error("not a result saved as JSON, or not of this type ({0})")]
    NotAResult(#[source] serde_json::Error),
    /// Saved results were not all made by one version.
    #[error("it was made by ppl {}, and the others by ppl {}", printable(.0), printable(.1))]
    DifferentVersions(String, String),
    /// A streamed draw has a column that the CSV file's header lacks.
    #[error("a draw has the column `{}`, which the first ones lacked; stream to JSON", printable(.0))]
    LateColumn(String),
    /// The results have no such column.
    #[error("the results have no column of numbers called `{}`", printable(.0))]
    UnknownColumn(String),
    /// The result lacks what a plot shows; the text says what.
    #[error("there is nothing to plot: {0}")]
    NothingToPlot(&'static str),
    /// Two models of a study have the same name.
    #[error("two models are called `{}`", printable(.0))]
    RepeatedName(String),
    /// The system refused a handler for Ctrl-C.
    #[error("cannot catch Ctrl-C: {0}")]
    CtrlC(String),
}

impl Error {
    pub(crate) fn in_file(self, path: &Path) -> Self {
        Self::File { path: path.to_owned(), cause: Box::new(self) }
    }
}

impl From<ppl_infer::Failure> for Error {
    fn from(failure: ppl_infer::Failure) -> Self {
        Self::Infer(failure.into())
    }
}

/// The message, because this is what `unwrap` and a failing `main` print.
impl std::fmt::Debug for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}
