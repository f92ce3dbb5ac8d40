//! Bayesian grammars: every parse of a sequence with its probability, where SEQUITUR gives one.
//!
//! [`PhraseModel`] is a posterior over hierarchical grammars, and [`WordModel`] finds the words of
//! text that is written without spaces. Both run on `ppl-infer`, under a config line.
//!
//! ```
//! use sequitur_model::bayes::PhraseModel;
//!
//! let tokens = [0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3];
//! let model = PhraseModel::new([&tokens[..]])?;
//! let findings = model.infer(&model.config("smc seed=1")?, 10, |_| {})?;
//! let best = &findings.grammars[0];
//! assert_eq!(best.grammar.to_string(), "S → R1 R1 R1\nR1 → 0 1 2 3\n");
//! assert!(findings.boundaries[3] > findings.boundaries[4]);
//! assert!(findings.report.log_evidence.is_some());
//! # Ok::<(), sequitur_model::bayes::Error>(())
//! ```

mod boundaries;
mod engine;
mod forest;
mod maths;
mod phrases;
mod text;
mod words;

pub use phrases::{Explanation, Findings, PhraseModel, Prior};
pub use words::{Segmentation, WordModel};

/// The most tokens that a model takes, counting each break between sequences as one. Every token's
/// number must be below it too.
pub const MAX_TOKENS: usize = 1 << 22;
/// The most tokens for `enumerate` with no bound. Each one more makes six times as many grammars.
pub const MAX_ENUMERATED_TOKENS: usize = 12;
/// The most tokens times chains, for `mh`.
pub const MAX_CHAIN_TOKENS: usize = 1 << 24;
/// The most tokens times particles, for `smc` and `pg`. Fewer than 32 tokens count as 32.
pub const MAX_PARTICLE_TOKENS: usize = 1 << 25;

/// How far an inference has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// What it is doing: "searching" or "sampling".
    pub stage: &'static str,
    /// The units of this stage's work that are done.
    pub done: u64,
    /// The units in all, where that is known.
    pub total: Option<u64>,
}

/// Why a model has no answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input is past [`MAX_TOKENS`].
    #[error("inference takes at most {MAX_TOKENS} tokens")]
    TooLong,
    /// The input is past [`MAX_ENUMERATED_TOKENS`].
    #[error(
        "more than {MAX_ENUMERATED_TOKENS} tokens have too many grammars to enumerate; use `mh` \
         or `smc`, or set `executions` to accept a part of the answer"
    )]
    TooManyGrammars,
    /// The config is past [`MAX_CHAIN_TOKENS`] or [`MAX_PARTICLE_TOKENS`].
    #[error("an input of this length allows at most {most} {what}")]
    TooManyCopies {
        /// What there are too many of.
        what: &'static str,
        /// How many there may be.
        most: usize,
    },
    /// The word model was given an algorithm that has no moves for it.
    #[error("only `mh` can find words, not `{0}`")]
    NeedsMh(String),
    /// A parameter of the prior is out of range.
    #[error("the prior needs {0}")]
    Prior(&'static str),
    /// The config line is wrong.
    #[error(transparent)]
    Config(#[from] ppl_infer::config::ConfigError),
    /// The algorithm failed, or found nothing.
    #[error("{}", without_place(.0))]
    Inference(ppl_infer::Error),
}

impl From<ppl_infer::Error> for Error {
    fn from(error: ppl_infer::Error) -> Self {
        match error {
            ppl_infer::Error::Config(error) => Self::Config(error),
            _ => Self::Inference(error),
        }
    }
}

/// The engine names a line of the model, which helps only those who wrote it.
fn without_place(error: &ppl_infer::Error) -> String {
    match error {
        ppl_infer::Error::Model(failure) => failure.fault().to_string(),
        _ => error.to_string(),
    }
}
