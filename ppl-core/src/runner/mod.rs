//! Runs a model once.

mod environment;
mod memory;
mod tally;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering;

pub use environment::{Environment, Held};
pub use memory::{has_room_for, stack_size, with_deep_stack};
use rayon::prelude::*;
pub use tally::Tally;

use crate::handler::Handler;
use crate::{Context, Failure, Halt, Model, Random, Value};

/// A piece of work for [`Runner::spread`].
pub type Task<'a, E> = Box<dyn FnOnce(&mut Runner) -> Result<(), E> + Send + 'a>;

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
    pub fn run_with<T>(
        &mut self,
        model: impl FnOnce(&mut Context) -> Result<T, Halt>,
        plan: Plan,
    ) -> Result<Outcome<T>, Failure> {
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

    /// Does `tasks` on the current rayon pool, each with a [fork](Self::fork) of this runner whose
    /// stream it must set, and adds up their tallies.
    ///
    /// # Errors
    /// Gives that of the first task in order to fail, so it is the same on any number of threads.
    pub fn spread<E: Send>(&mut self, tasks: Vec<Task<E>>) -> Result<(), E> {
        let on_own_runner = |task: Task<E>| {
            let _enclosure = self.environment.enclose();
            let mut own = self.fork(self.random.clone());
            (task(&mut own), own.tally)
        };
        let done: Vec<_> = tasks.into_par_iter().with_max_len(1).map(on_own_runner).collect();
        done.into_iter().try_for_each(|(result, tally)| {
            self.tally.absorb(&tally);
            result
        })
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
    pub fn run<T>(
        &mut self,
        model: impl FnOnce(&mut Context) -> Result<T, Halt>,
    ) -> Result<Outcome<T>, Failure> {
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
