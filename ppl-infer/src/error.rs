//! Why an inference has no answer.

use std::convert::Infallible;

use ppl_core::handler::Runner;
use ppl_core::{Failure, Fault, Location, Name};

/// What is wrong with a config line.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    /// The first word is not an algorithm.
    #[error(
        "a config line starts with an algorithm ({}), not {found:?}{}",
        .known.join(", "),
        did_you_mean(*.suggestion)
    )]
    UnknownAlgorithm {
        /// The word.
        found: String,
        /// The algorithms that there are.
        known: Vec<&'static str>,
        /// The nearest of them.
        suggestion: Option<&'static str>,
    },
    /// A later word has no `=`.
    #[error("expected key=value, with no spaces around the `=`, but found {0:?}")]
    NotAPair(String),
    /// The algorithm has no such key.
    #[error(
        "`{algorithm}` has no key {found:?} (it has {}){}",
        .known.join(", "),
        did_you_mean(*.suggestion)
    )]
    UnknownKey {
        /// The algorithm.
        algorithm: &'static str,
        /// The key.
        found: String,
        /// The keys that it has.
        known: Vec<&'static str>,
        /// The nearest of them.
        suggestion: Option<&'static str>,
    },
    /// A key is given twice.
    #[error("`{0}` is given twice")]
    RepeatedKey(&'static str),
    /// A value has the wrong form, or is out of range.
    #[error("`{key}` must be {expected}, not {found:?}")]
    InvalidValue {
        /// The key.
        key: &'static str,
        /// What it takes.
        expected: String,
        /// What it was given.
        found: String,
    },
}

/// Why an inference has no answer.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The config line is wrong.
    #[error(transparent)]
    Config(#[from] ConfigError),
    /// Something is wrong with the model, or the algorithm cannot run it.
    #[error(transparent)]
    Model(Failure),
    /// Every execution that was tried had probability zero.
    #[error(
        "none of {attempts} executions has a positive probability{}",
        blame("most", *.most_rejecting)
    )]
    Impossible {
        /// How many were tried.
        attempts: u64,
        /// The condition or observation that rejected the most.
        most_rejecting: Option<Location>,
    },
    /// Every particle had probability zero.
    #[error(
        "all {particles} particles died at step {step}{}; if the model is right, use more particles",
        blame("most of the last", *.most_rejecting)
    )]
    AllParticlesDead {
        /// How many there were.
        particles: usize,
        /// The step at which the last ones died, from 0.
        step: u64,
        /// The condition or observation that rejected the most of those.
        most_rejecting: Option<Location>,
    },
    /// Rejection sampling met a weight above its bound.
    #[error(
        "an execution has log weight {log_weight}, above the bound of {bound}; set `bound` to the \
         largest possible log weight, or use `importance`"
    )]
    BoundExceeded {
        /// The execution's log weight.
        log_weight: f64,
        /// The bound.
        bound: f64,
    },
    /// Rejection sampling found possible executions, but all far below its bound.
    #[error(
        "none of {attempts} executions was accepted: the best log weight was {best}, against a \
         bound of {bound}; lower `bound`, or use `mh` or `smc`"
    )]
    NoneAccepted {
        /// How many were tried.
        attempts: u64,
        /// The largest log weight among them.
        best: f64,
        /// The bound.
        bound: f64,
    },
    /// Enumeration reached its default bound with much of the posterior unexplored.
    #[error(
        "after {executions} executions, {unexplored:.3e} of the prior is still unexplored; set \
         `executions` to go further or to accept a truncated answer, or use `smc` or `mh`"
    )]
    TooManyExecutions {
        /// How many were explored.
        executions: u64,
        /// The prior mass of the rest.
        unexplored: f64,
    },
    /// The draws would not fit in a reasonable amount of memory.
    #[error(
        "there is room for at most {0} values in a posterior; use `thin`, fewer samples, or `Inference::stream`"
    )]
    TooManyDraws(u64),
    /// The system would not grant the memory that the config calls for.
    #[error("the {what} need about {:.0} MB more memory, which is not free; ask for fewer", bytes / 1e6)]
    OutOfMemory {
        /// What the memory is for: "particles" or "chains".
        what: &'static str,
        /// An estimate of how much.
        bytes: f64,
    },
    /// A value was given for a name that no choice has.
    #[error("no execution reached a choice named `{name}`{}", did_you_mean(.suggestion.as_deref()))]
    UnknownName {
        /// The name.
        name: Name,
        /// The nearest name that the model does have.
        suggestion: Option<String>,
    },
    /// A jump and its way back do not end where they began.
    #[error("a jump does not reverse: applying its `map` twice does not give `{0}` back")]
    Irreversible(Name),
    /// A trace was asked for values of a type that it does not hold.
    #[error("the values that were asked of a trace are not of the type `{0}`")]
    WrongType(&'static str),
    /// A timeout or the caller stopped the inference before it had any result.
    #[error(
        "stopped before any result was ready; allow a longer `timeout`, or make the first result \
         cheaper: less data, or fewer `particles`, `rejuvenate` moves or `chains`"
    )]
    Interrupted,
    /// The call does not fit the config; the text says why, and what would.
    #[error("{0}")]
    Unsupported(&'static str),
    /// The thread that watches a timeout or a stop flag could not be started.
    #[error("cannot start a thread to watch the time: {0}")]
    Thread(#[source] std::io::Error),
    /// The algorithm or the model cannot be kept in a checkpoint; the text says why.
    #[error("this run cannot be saved: {0}")]
    CannotSave(String),
    /// A checkpoint is not of this run; the text says what differs.
    #[error("the checkpoint comes from another {0}; remove it, or use another folder")]
    ForeignCheckpoint(&'static str),
    /// The receiver of streamed draws failed.
    #[error("cannot deliver the draws: {0}")]
    Stream(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// Whether the search found no possible execution, as opposed to meeting a fault.
    pub fn found_nothing(&self) -> bool {
        matches!(
            self,
            Self::Impossible { .. } | Self::AllParticlesDead { .. } | Self::NoneAccepted { .. }
        )
    }

    pub(crate) fn unknown_name(name: Name, known: impl Iterator<Item = Name>) -> Self {
        let suggestion = nearest(&name.to_string(), known.map(|name| name.to_string()));
        Self::UnknownName { name, suggestion }
    }
}

/// The message, because this is what `unwrap` and a failing `main` print.
impl std::fmt::Debug for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let cause = match failure.into_parts() {
            (Fault::Interrupted, _) => return Self::Interrupted,
            (Fault::Model(cause), location) => (cause, location),
            (fault, location) => return Self::Model(Failure::new(fault, location)),
        };
        // What stopped a nested run is passed on as it is, so that its cause is given once.
        let (cause, location) = match cause.0.downcast::<Failure>() {
            Ok(inner) => return (*inner).into(),
            Err(other) => (other, cause.1),
        };
        match cause.downcast::<Self>() {
            Ok(inner) if matches!(*inner, Self::Interrupted | Self::Model(_)) => *inner,
            Ok(inner) => Self::Model(Failure::new(Fault::Model(inner), location)),
            Err(other) => Self::Model(Failure::new(Fault::Model(other), location)),
        }
    }
}

impl From<Infallible> for Error {
    fn from(never: Infallible) -> Self {
        match never {}
    }
}

fn blame(share: &str, location: Option<Location>) -> String {
    location.map(|location| format!("; {share} were rejected at {location}")).unwrap_or_default()
}

fn did_you_mean(suggestion: Option<&str>) -> String {
    suggestion.map(|word| format!("; did you mean `{word}`?")).unwrap_or_default()
}

/// The word among `known` that `word` is most likely a slip for.
pub(crate) fn nearest<S: AsRef<str>>(word: &str, known: impl Iterator<Item = S>) -> Option<S> {
    let word = word.to_lowercase();
    let distance = |other: &S| strsim::damerau_levenshtein(&word, &other.as_ref().to_lowercase());
    let is_near = |other: &S| distance(other) <= other.as_ref().len().div_ceil(2);
    known.filter(is_near).min_by_key(|other| (distance(other), other.as_ref().to_owned()))
}

/// Fails once a timeout or the caller has asked the inference to stop.
#[inline]
pub(crate) fn require_time(runner: &Runner) -> Result<(), Error> {
    if runner.is_interrupted() { Err(Error::Interrupted) } else { Ok(()) }
}
