//! Runs a model once.

use std::cell::RefCell;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustc_hash::FxHashMap;

use crate::handler::Handler;
use crate::{Context, Failure, Location, Model, Name, Random, Value};

/// Runs executions, one at a time, and keeps count of how they end.
#[derive(Clone)]
pub struct Runner {
    /// The stream that executions draw from. Replace it to start another.
    pub random: Random,
    /// How executions have ended so far.
    pub tally: Tally,
    pub(crate) environment: Arc<Environment>,
    /// The environment's, at hand for the end of each execution.
    pub(crate) effect_limit: u64,
}

/// What holds for every execution of one inference.
#[derive(Debug)]
pub struct Environment {
    /// The most effects in one step of a fold, and in the rest of an execution.
    pub effect_limit: u64,
    /// Whether an execution that is too long or too deep is rejected, or else a fault.
    pub rejects_runaways: bool,
    /// Named choices that take a set value.
    pub held: FxHashMap<Name, Held>,
    /// Once this is set, long executions end with [`Fault::Interrupted`](crate::Fault).
    pub interrupt: Arc<AtomicBool>,
}

thread_local! {
    static ENCLOSING: RefCell<Option<Arc<AtomicBool>>> = const { RefCell::new(None) };
}

impl Environment {
    /// Calls `work`. A default environment that it makes on this thread shares this one's
    /// `interrupt`, so that a timeout reaches the inferences that are nested in a model.
    pub fn enclose<R>(&self, work: impl FnOnce() -> R) -> R {
        struct Restore(Option<Arc<AtomicBool>>);
        impl Drop for Restore {
            fn drop(&mut self) {
                ENCLOSING.set(self.0.take());
            }
        }
        let _outer = Restore(ENCLOSING.replace(Some(Arc::clone(&self.interrupt))));
        work()
    }

    /// Far above real models, and reached in under a second by one that never ends.
    pub const DEFAULT_EFFECT_LIMIT: u64 = 20_000_000;
}

impl Default for Environment {
    fn default() -> Self {
        Self {
            effect_limit: Self::DEFAULT_EFFECT_LIMIT,
            rejects_runaways: false,
            held: FxHashMap::default(),
            interrupt: ENCLOSING.with_borrow(Clone::clone).unwrap_or_default(),
        }
    }
}

/// The set value of a named choice.
#[derive(Debug)]
pub struct Held {
    /// The value.
    pub value: Value,
    /// Whether its probability counts, as for an observation.
    pub observed: bool,
    /// Whether any execution has reached the choice.
    pub reached: AtomicBool,
}

/// How to run one execution.
pub struct Plan<'a> {
    /// The values of the first choices. They are trusted, and no handler sees them.
    pub replay: &'a [Value],
    /// Makes the other choices. Without one they are drawn from their distributions.
    pub handler: Option<&'a mut dyn Handler>,
    /// The stages to count. Earlier weights are skipped, and the run pauses at the range's end.
    pub stages: Range<u64>,
}

impl<'a> Plan<'a> {
    /// A whole execution whose choices `handler` makes.
    #[inline]
    pub fn handled_by(handler: &'a mut dyn Handler) -> Self {
        Self { handler: Some(handler), ..Self::default() }
    }
}

impl Default for Plan<'_> {
    #[inline]
    fn default() -> Self {
        Self { replay: &[], handler: None, stages: 0..u64::MAX }
    }
}

/// How an execution ended, when nothing was wrong with the model.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome<T> {
    /// The model returned.
    Finished {
        /// What it returned.
        value: T,
        /// The sum of its log weights, which is finite.
        log_weight: f64,
    },
    /// The plan or the handler paused it.
    Paused {
        /// The sum of its log weights so far, which is finite.
        log_weight: f64,
    },
    /// It has probability zero.
    Rejected,
}

impl Runner {
    /// A runner with the default limits.
    pub fn new(seed: u64) -> Self {
        Self::within(Arc::default(), Random::new(seed))
    }

    /// A runner in `environment`.
    pub fn within(environment: Arc<Environment>, random: Random) -> Self {
        Self {
            random,
            tally: Tally::default(),
            effect_limit: environment.effect_limit,
            environment,
        }
    }

    /// A runner for another thread: the same environment, another stream and an empty tally.
    #[must_use]
    pub fn fork(&self, random: Random) -> Self {
        Self::within(Arc::clone(&self.environment), random)
    }

    /// What holds for its executions.
    pub fn environment(&self) -> &Arc<Environment> {
        &self.environment
    }

    /// Whether a timeout or the caller has asked the inference to stop.
    #[inline]
    pub fn is_interrupted(&self) -> bool {
        self.environment.interrupt.load(Ordering::Relaxed)
    }

    /// Runs `model`, drawing each choice from its distribution.
    ///
    /// # Errors
    /// Reports a fault of the model.
    #[inline]
    pub fn run<T>(&mut self, model: &Model<T>) -> Result<Outcome<T>, Failure> {
        self.run_with(model, Plan::default())
    }

    /// Runs `model` as `plan` says.
    ///
    /// # Errors
    /// Reports a fault of the model, or the handler's [`Stop::Fail`](crate::handler::Stop).
    #[inline(always)]
    pub fn run_with<T>(&mut self, model: &Model<T>, plan: Plan) -> Result<Outcome<T>, Failure> {
        let Plan { replay, handler, stages } = plan;
        let mut cx = Context::new(self, replay, handler.map(|handler| handler as _), stages);
        let result = model(&mut cx);
        cx.runner.random = cx.progress.random.clone();
        cx.conclude(result)
    }

    /// Starts a series of runs like [`run`](Self::run), which spend less on setting up.
    #[inline]
    pub fn series(&mut self) -> Series<'_> {
        Series(Context::new(self, &[], None, 0..u64::MAX))
    }
}

/// Runs that draw every choice from its distribution; see [`Runner::series`].
pub struct Series<'a>(Context<'a>);

impl Series<'_> {
    /// Runs `model` once more.
    ///
    /// # Errors
    /// Reports a fault of the model.
    #[inline(always)]
    pub fn run<T>(&mut self, model: &Model<T>) -> Result<Outcome<T>, Failure> {
        let progress = &mut self.0.progress;
        progress.restart(true);
        (progress.stage, progress.stride, progress.fold) = (0, 1, None);
        let result = model(&mut self.0);
        self.0.conclude(result)
    }

    /// The stream that the runs draw from. The runner gets it back when the series ends.
    #[inline(always)]
    pub fn random(&mut self) -> &mut Random {
        &mut self.0.progress.random
    }

    /// The runner.
    #[inline(always)]
    pub fn runner(&self) -> &Runner {
        self.0.runner
    }
}

impl Drop for Series<'_> {
    fn drop(&mut self) {
        self.0.runner.random = self.0.progress.random.clone();
    }
}

/// Counts of how executions ended.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// How many were rejected for being too long or too deep.
    pub runaways: u64,
    /// How many effects they had, and one more each: a measure of work that is the same on every machine.
    pub effects: u64,
    rejections: Vec<(Location, u64)>,
}

impl Tally {
    #[inline]
    pub(crate) fn count_rejections(&mut self, location: Option<Location>, count: u64) {
        let Some(location) = location else { return };
        match self.rejections.iter_mut().find(|(seen, _)| std::ptr::eq(*seen, location)) {
            Some((_, total)) => *total += count,
            None => self.rejections.push((location, count)),
        }
    }

    /// Adds the counts of another runner.
    pub fn absorb(&mut self, other: &Self) {
        self.runaways += other.runaways;
        self.effects += other.effects;
        for &(location, count) in &other.rejections {
            self.count_rejections(Some(location), count);
        }
    }

    /// Forgets where executions were rejected.
    pub fn clear_rejections(&mut self) {
        self.rejections.clear();
    }

    /// The effect that has rejected the most executions.
    pub fn most_rejecting(&self) -> Option<Location> {
        // Inlining can give one place in the source several addresses.
        let total = |location: Location| -> u64 {
            self.rejections.iter().filter(|(at, _)| *at == location).map(|(_, count)| count).sum()
        };
        self.rejections.iter().map(|&(at, _)| at).max_by_key(|&at| (total(at), at))
    }
}

/// Calls `work` on a stack with room for deeply recursive models. On an ordinary stack they fail
/// with [`Fault::TooDeep`](crate::Fault) much sooner.
///
/// # Errors
/// Reports a model that would not stop after it was halted.
pub fn with_deep_stack<R>(work: impl FnOnce() -> R) -> Result<R, Failure> {
    let guarded = || catch_unwind(AssertUnwindSafe(work));
    stacker::maybe_grow(Runner::STACK_SIZE / 2, Runner::STACK_SIZE, guarded).map_err(|panic| {
        panic.downcast().map_or_else(|other| resume_unwind(other), |failure| *failure)
    })
}

impl Runner {
    /// The stack that a thread should have to run models on. Pages that no model reaches cost
    /// nothing.
    pub const STACK_SIZE: usize = 256 << 20;
}
