//! One execution in progress, and the handler that it reports to.

use std::ops::Range;

use crate::runner::Runner;
use crate::saved::{Advance, Checkpoints, Cohort, Rerun};
use crate::site::{AnyDistribution, Position, Site, Stop, Weight};
use crate::{Failure, Halt, Location, Name, Random, Value};

/// A model's way to draw random values and to weigh its execution.
///
/// Every effect returns a `Result`. Pass its error on with `?`: that is how the engine stops an
/// execution.
///
/// ```
/// use ppl_core::{Context, Halt, Trace, distributions::Bernoulli};
///
/// fn rained(cx: &mut Context) -> Result<bool, Halt> {
///     let rain = cx.sample(Bernoulli::new(0.2))?;
///     cx.observe(Bernoulli::new(if rain { 0.9 } else { 0.3 }), true)?;
///     Ok(rain)
/// }
/// assert_eq!(Trace::run(&rained, 1)?.events.len(), 2);
/// # Ok::<(), ppl_core::Failure>(())
/// ```
pub struct Context<'a> {
    pub(crate) progress: Progress,
    pub(crate) runner: &'a mut Runner,
    pub(crate) handler: Option<&'a mut dyn Handler>,
    pub(super) replay: std::slice::Iter<'a, Value>,
}

/// How far one execution has come.
pub(crate) struct Progress {
    pub random: Random,
    pub log_weight: f64,
    /// How many more effects may take the fast path before the limits are checked.
    pub(super) fuel: u64,
    /// Fuel for plain draws alone. There is none while a replay or a handler makes the choices.
    pub(super) free_draws: u64,
    /// The number of effects so far, plus the fuel of both kinds and the values left to replay.
    pub(super) granted: u64,
    /// The effects that count toward the limit, but took no work in this run.
    pub(super) skipped: u64,
    pub(super) stack_base: usize,
    pub stage: u64,
    /// How many stages a weight ends: one, but none inside a fold.
    pub stride: u64,
    pub counted_stages: Range<u64>,
    /// The outermost fold that is running, and its first stage.
    pub fold: Option<(Location, u64)>,
    pub(super) status: Status,
}

pub(super) enum Status {
    Running,
    Paused,
    Rejected(Option<Location>),
    Failed(Failure),
}

/// Proof that the context has halted and holds the reason. Unlike a [`Halt`], it takes no space.
pub(super) struct Halted;

impl From<Halted> for Halt {
    #[inline(always)]
    fn from(_: Halted) -> Self {
        Self::RECORDED
    }
}

/// Gives a model's effects their meaning. Only [`choose`](Self::choose) is required.
pub trait Handler {
    /// Answers a `sample`. The value must have a positive probability under the site's
    /// distribution: the model may use it as an index.
    ///
    /// # Errors
    /// Stops the execution instead.
    fn choose(&mut self, site: &Site, random: &mut Random) -> Result<Value, Stop>;

    /// Whether to call `weigh`, `record` and `stray`, which slows the run.
    fn watches(&self) -> bool {
        false
    }

    /// Whether each [`Weight::real`] is to have its derivatives. Such a handler must also watch, and
    /// runs inside a [`Recording`](crate::real::Recording).
    fn differentiates(&self) -> bool {
        false
    }

    /// Sees an `observe`, `factor` or `condition`, and returns the log weight to count for it.
    fn weigh(&mut self, weight: &Weight, _random: &mut Random) -> f64 {
        weight.log_weight
    }

    /// Sees a `record`.
    fn record(&mut self, _position: Position, _name: Name, _value: Value) {}

    /// Sees a `guided` choice before it is made, and may give it a value that its guide cannot.
    fn stray(
        &mut self,
        _prior: &Site,
        _guide: &dyn AnyDistribution,
        _random: &mut Random,
    ) -> Option<Value> {
        None
    }

    /// May take over a `fold`, `scan` or `iterate` that is not inside another. One that is left without a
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

/// A call of `fold`, `scan` or `iterate` with its types erased, as a handler sees it.
///
/// [`rerun`](Self::rerun) and [`finish_as`](Self::finish_as) give the call its result.
#[expect(clippy::missing_errors_doc, reason = "each passes on the halts of the steps")]
pub trait Fold {
    /// Where the model makes the call.
    fn location(&self) -> Location;

    /// Whether it is a `scan`, whose result depends on more than its last state.
    fn has_outputs(&self) -> bool;

    /// Runs steps, and saves each one's state, output and weight in `new`. The weights are not
    /// added to the execution's.
    ///
    /// With `earlier`, it skips to the step given there, and stops once its state equals the
    /// earlier one. The caller must know that everything before the call is unchanged.
    fn rerun(
        &mut self,
        cx: &mut Context,
        earlier: Option<Rerun>,
        new: &mut Checkpoints,
    ) -> Result<(), Halt>;

    /// `size` particles at the initial state.
    fn cohort(&self, size: usize) -> Cohort;

    /// Runs the next step for each living member of `cohort`. False when there is no such step.
    fn advance(&self, cx: &mut Context, cohort: &mut Cohort, how: Advance) -> Result<bool, Halt>;

    /// The loop at its initial state, to be taken every way that it can go.
    fn spread(&self) -> Box<dyn Spread + '_>;

    /// Takes the result from a member of a cohort that has run every step.
    fn finish_as(&mut self, cx: &mut Context, cohort: &Cohort, member: usize) -> Result<(), Halt>;
}

/// The distinct states of a loop, a step at a time. They are numbered in the order in which they are
/// reached. Outputs are not kept.
pub trait Spread {
    /// The fewest and the most steps to come.
    fn size_hint(&self) -> (usize, Option<usize>);

    /// The bytes in a state, unless it owns other memory.
    fn state_size(&self) -> Option<usize>;

    /// Moves on to the states that the last step reached. False if no step follows.
    fn begin_step(&mut self) -> bool;

    /// Runs the step from state number `from`, as the whole of `cx`'s execution. `run` counts the runs
    /// from that state. Without it, the state that is reached is dropped.
    ///
    /// # Errors
    /// Passes on the step's halt.
    fn run(&mut self, cx: &mut Context, from: usize, run: Option<usize>) -> Result<Reached, Halt>;

    /// Gives up the last states: the [`End`](Reached::End)s of an `iterate`, or else those that no
    /// step followed.
    fn ends(&mut self) -> Cohort;
}

/// The number of the state that a step of a [`Spread`] came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reached {
    /// Among those of the next step.
    Next(usize),
    /// Among those at which an `iterate` has ended, at any step.
    End(usize),
}
