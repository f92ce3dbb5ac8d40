//! How an execution stops early, and what can be wrong with a model.

use std::error::Error;
use std::fmt;

use crate::{InvalidParameter, Name, Value};

/// A place in a model's source.
pub type Location = &'static std::panic::Location<'static>;

/// Ends an execution early. A model only ever passes it on, with `?`.
///
/// The engine halts a model to reject it, to pause it or to report a fault. Any other error
/// converts to a `Halt` too, and then fails the inference: it is never taken for a rejection.
#[derive(Debug)]
pub struct Halt(pub(crate) Option<Failure>);

impl Halt {
    /// A halt whose reason the context has on record.
    pub(crate) const RECORDED: Self = Self(None);
}

impl<E: Into<Box<dyn Error + Send + Sync>>> From<E> for Halt {
    #[cold]
    #[track_caller]
    fn from(error: E) -> Self {
        Self(Some(Failure::new(Fault::Model(error.into()), Some(std::panic::Location::caller()))))
    }
}

/// A [`Fault`], with the place in the model where it showed.
#[derive(Debug)]
pub struct Failure(Box<(Fault, Option<Location>)>);

impl Failure {
    /// A failure at `location`, if it has one.
    pub fn new(fault: Fault, location: Option<Location>) -> Self {
        Self(Box::new((fault, location)))
    }

    /// What went wrong.
    pub fn fault(&self) -> &Fault {
        &self.0.0
    }

    /// What went wrong, and where.
    pub fn into_parts(self) -> (Fault, Option<Location>) {
        *self.0
    }

    /// Where it went wrong.
    pub fn location(&self) -> Option<Location> {
        self.0.1
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.location() {
            Some(location) => write!(f, "{location}: {}", self.fault()),
            None => self.fault().fmt(f),
        }
    }
}

impl Error for Failure {}

/// Why an execution has no result. An execution of probability zero is not a fault.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// A distribution was given a parameter outside its range.
    #[error("{0}{hint}", hint = overflow_hint(.0.value))]
    InvalidParameter(#[from] InvalidParameter),
    /// A log weight or density was NaN or +∞.
    #[error(
        "the log weight is {0}; it must be finite, or -inf for an impossible execution{hint}",
        hint = overflow_hint(*.0)
    )]
    InvalidWeight(f64),
    /// The execution went past the limit on effects.
    #[error(
        "the model did not end within {0} effects; raise `limit`, or reject such executions with \
         `runaway=reject`"
    )]
    TooLong(u64),
    /// The execution was about to overflow the stack.
    #[error(
        "the model recursed too deeply; give it a base case, write the recursion as a loop, or \
         reject such executions with `runaway=reject`"
    )]
    TooDeep,
    /// The same choices led to two different executions.
    #[error(
        "the model behaved differently when it was run again with the same choices; take all \
         randomness from `cx.sample`, and keep no state between runs"
    )]
    NotRepeatable,
    /// The model went on asking for effects after it was halted.
    #[error("the model keeps running after a halt; pass each effect's result on with `?`")]
    IgnoredHalt,
    /// A value given for a named choice does not have the choice's type.
    #[error("the value given for `{name}` is not a `{expected}`")]
    WrongType {
        /// The choice.
        name: Name,
        /// The type of its distribution's values.
        expected: &'static str,
    },
    /// A guide cannot draw a value that the model allows.
    #[error(
        "the guide cannot draw {0:?}, which the prior can and the model does not rule out, so the \
         answer would be wrong; widen the guide, or rule such values out with `condition`"
    )]
    NarrowGuide(Value),
    /// One observation is scored by a probability in some executions and by a density in others.
    #[error(
        "{0:?} is observed from a point mass in some executions and from a density in others, and \
         the two cannot be compared; observe it from one `Mixture` of both"
    )]
    MassAndDensity(Value),
    /// The algorithm cannot handle a choice; the text says why, and what can.
    #[error("{0}")]
    Unsupported(&'static str),
    /// A timeout or the caller stopped the execution.
    #[error("the execution was interrupted")]
    Interrupted,
    /// The model returned an error of its own.
    #[error("the model failed: {0}")]
    Model(Box<dyn Error + Send + Sync>),
}

fn overflow_hint(number: f64) -> &'static str {
    if number.is_finite() {
        return "";
    }
    "; if only extreme draws overflow, rule them out first with `cx.condition(x.is_finite())?`"
}
