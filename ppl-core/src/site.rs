//! What a handler is shown of each effect.

use crate::{Distribution, Fault, Location, Move, Name, Point, Random, Real, Support, Value};

/// A handler's reason to end an execution.
#[derive(Debug)]
pub enum Stop {
    /// The execution has probability zero.
    Reject,
    /// The algorithm has what it needs for now.
    Pause,
    /// The inference cannot go on.
    Fail(Box<Fault>),
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Fail(Box::new(fault))
    }
}

/// Where an effect happens.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    /// The effect's place in the source.
    pub location: Location,
    /// How many stages have ended before it.
    pub stage: u64,
    /// The place of the outermost enclosing `fold`, and the index of its step.
    pub step: Option<(Location, usize)>,
}

/// A request for a choice.
pub struct Site<'a> {
    /// Where it is made.
    pub position: Position,
    /// What it is made from. Its parameters have been checked.
    pub distribution: &'a dyn AnyDistribution,
    /// The execution's log weight so far.
    pub log_weight: f64,
}

/// A term of an execution's log weight.
pub struct Weight<'a> {
    /// Where it is added.
    pub position: Position,
    /// The term.
    pub log_weight: f64,
    /// The same, with its derivatives if the handler differentiates.
    pub real: Real,
    /// For an `observe`, its distribution and the observed value.
    pub observed: Option<(&'a dyn AnyDistribution, Value)>,
    /// Whether it only corrects for a guide, and is no part of the likelihood.
    pub is_correction: bool,
}

/// A [`Distribution`] with its value's type erased.
pub trait AnyDistribution {
    /// Draws a value.
    fn draw(&self, random: &mut Random) -> Value;
    /// The log probability of `value`, or `None` if it has another type.
    fn score(&self, value: &Value) -> Option<f64>;
    /// The same with its derivatives. `reals` are the numbers of `value`, or none for constants.
    fn score_real(&self, value: &Value, reals: &[Real]) -> Option<Real>;
    /// See [`Distribution::bounds`].
    fn bounds(&self) -> Option<[Real; 2]>;
    /// See [`Distribution::support`].
    fn support(&self) -> Support;
    /// The [outcome](Distribution::outcome) at `index`, with its log probability.
    fn outcome(&self, index: u64) -> Option<(Value, f64)>;
    /// See [`Distribution::is_atom`]. False for a value of another type.
    fn is_atom(&self, value: &Value) -> bool;
    /// See [`Distribution::name`].
    fn name(&self) -> Option<Name>;
    /// Whether the model gave it a proposal.
    fn has_proposal(&self) -> bool;
    /// That proposal's move from `current`, if it makes one.
    fn propose(&self, current: &Value, random: &mut Random) -> Option<Move<Value>>;
    /// A value that a person gave for the choice called `name`, in this distribution's own type.
    ///
    /// # Errors
    /// Names the type that was expected.
    fn adopt(&self, name: Name, value: &Value) -> Result<Value, Fault>;
}

/// Keeps [`AnyDistribution`]'s method names from clashing with [`Distribution`]'s.
pub(crate) struct Erased<'a, D>(pub &'a D);

impl<D: Distribution> AnyDistribution for Erased<'_, D> {
    fn draw(&self, random: &mut Random) -> Value {
        Value::new(self.0.sample(random))
    }

    fn score(&self, value: &Value) -> Option<f64> {
        value.with(|value| self.0.log_prob(value))
    }

    fn score_real(&self, value: &Value, reals: &[Real]) -> Option<Real> {
        value.with(|value| self.0.log_prob_real(Point::new(value, reals)))
    }

    fn bounds(&self) -> Option<[Real; 2]> {
        self.0.bounds()
    }

    fn support(&self) -> Support {
        self.0.support()
    }

    fn outcome(&self, index: u64) -> Option<(Value, f64)> {
        let value = self.0.outcome(index)?;
        let log_prob = self.0.log_prob(&value);
        Some((Value::new(value), log_prob))
    }

    fn is_atom(&self, value: &Value) -> bool {
        value.with(|value| self.0.is_atom(value)).unwrap_or(false)
    }

    fn name(&self) -> Option<Name> {
        self.0.name()
    }

    fn has_proposal(&self) -> bool {
        self.0.proposal().is_some()
    }

    fn propose(&self, current: &Value, random: &mut Random) -> Option<Move<Value>> {
        let proposal = self.0.proposal()?;
        let Move { value, log_ratio } = current.with(|value| proposal.propose(value, random))??;
        Some(Move { value: Value::new(value), log_ratio })
    }

    fn adopt(&self, name: Name, value: &Value) -> Result<Value, Fault> {
        let expected = std::any::type_name::<D::Value>();
        value.convert::<D::Value>().map(Value::new).ok_or(Fault::WrongType { name, expected })
    }
}
