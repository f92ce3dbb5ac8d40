//! The interface on which algorithms are built.
//!
//! A [`Runner`] runs a model once. Left alone, it draws each choice from its distribution and adds
//! up the weights. A [`Plan`] changes that in three ways: it replays recorded values, it hands the
//! other choices to a [`Handler`], and it runs only a range of stages.
//!
//! A **stage** ends after each `observe`, `factor` or `condition` outside a `fold`, and after each
//! step of a `fold` that is not itself inside one. Stages are where an execution can pause.
//!
//! ```
//! use ppl_core::handler::{Handler, Outcome, Plan, Runner, Site, Stop};
//! use ppl_core::{Context, Random, Value, distributions::Poisson};
//!
//! /// Answers every choice with its first outcome.
//! struct Least;
//!
//! impl Handler for Least {
//!     fn choose(&mut self, site: &Site, _: &mut Random) -> Result<Value, Stop> {
//!         site.distribution.outcome(0).map(|(value, _)| value).ok_or(Stop::Reject)
//!     }
//! }
//!
//! let model = |cx: &mut Context| cx.sample(Poisson::new(4.0));
//! let outcome = Runner::new(1).run_with(&model, Plan::handled_by(&mut Least))?;
//! assert!(matches!(outcome, Outcome::Finished { value: 0, .. }));
//! # Ok::<(), ppl_core::Failure>(())
//! ```

pub use crate::fold::{Advance, Checkpoints, Cohort, Fold, Rerun};
pub use crate::runner::{
    Environment, Held, Outcome, Plan, Runner, Series, Tally, Task, has_room_for, stack_size,
    with_deep_stack,
};
use crate::{Context, Distribution, Fault, Halt, Location, Move, Name, Random, Support, Value};

/// Gives a model's effects their meaning. Only [`choose`](Self::choose) is required.
pub trait Handler {
    /// Answers a `sample`. The value must have a positive probability under the site's
    /// distribution: the model may use it as an index.
    ///
    /// # Errors
    /// Stops the execution instead.
    fn choose(&mut self, site: &Site, random: &mut Random) -> Result<Value, Stop>;

    /// Whether to call [`weigh`](Self::weigh) and [`record`](Self::record), which slows the run.
    fn watches(&self) -> bool {
        false
    }

    /// Sees an `observe`, `factor` or `condition`, and returns the log weight to count for it.
    fn weigh(&mut self, weight: &Weight, _random: &mut Random) -> f64 {
        weight.log_weight
    }

    /// Sees a `record`.
    fn record(&mut self, _position: Position, _name: Name, _value: Value) {}

    /// May take over a `fold` or `scan` that is not inside another. One that is left without a
    /// result runs as a plain loop. `cx` has no handler during the call; see
    /// [`Context::with_handler`].
    ///
    /// # Errors
    /// Passes on the halts of the steps, or stops the execution with [`Context::halt`].
    fn fold(&mut self, _fold: &mut dyn Fold, _cx: &mut Context) -> Result<(), Halt> {
        Ok(())
    }

    /// Says which member of a [`Cohort`] makes the choices that follow.
    fn begin_member(&mut self, _member: usize) {}
}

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
    /// For an `observe`, its distribution and the observed value.
    pub observed: Option<(&'a dyn AnyDistribution, Value)>,
}

/// A [`Distribution`] with its value's type erased.
pub trait AnyDistribution {
    /// Draws a value.
    fn draw(&self, random: &mut Random) -> Value;
    /// The log probability of `value`, or `None` if it has another type.
    fn score(&self, value: &Value) -> Option<f64>;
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
