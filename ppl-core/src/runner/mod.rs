//! What executions run on: a random stream, limits and counts.

mod environment;
mod memory;
mod tally;

use std::sync::Arc;
use std::sync::atomic::Ordering;

pub use environment::{Environment, Held, Trust};
pub use memory::{has_room_for, stack_size, with_deep_stack};
use rayon::prelude::*;
pub use tally::Tally;

use crate::{Random, Real};

type Task<'a> = Box<dyn FnOnce(&mut Runner) + Send + 'a>;

/// Runs executions, one at a time, and keeps count of how they end.
#[derive(Clone)]
pub struct Runner {
    /// The stream that executions draw from. Replace it to start another.
    pub random: Random,
    /// How executions have ended so far.
    pub tally: Tally,
    /// What is to become of the sums in the next execution.
    pub sums: Sums,
    pub(crate) environment: Arc<Environment>,
    /// The environment's, at hand for the end of each execution.
    pub(crate) effect_limit: u64,
}

/// The log evidences of the inner models that an execution sums out exactly, in order.
#[derive(Clone, Default)]
pub enum Sums {
    /// Each is worked out, and forgotten.
    #[default]
    Ignored,
    /// Each is worked out, and listed here.
    Noted(Vec<Real>),
    /// They need not be worked out.
    Known(std::vec::IntoIter<f64>),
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
            sums: Sums::Ignored,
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

    /// Does `work` on each of `inputs`, and gives the results in order. If `parallel`, that is on
    /// the current rayon pool, with [forks](Self::fork) of this runner whose tallies it adds up. So
    /// `work` must set its runner's stream.
    ///
    /// # Errors
    /// Gives that of the first input in order to fail, so it is the same on any number of threads.
    pub fn map<Input: Send, R: Send, E: Send>(
        &mut self,
        parallel: bool,
        inputs: impl IntoIterator<Item = Input>,
        work: impl Fn(Input, &mut Self) -> Result<R, E> + Sync,
    ) -> Result<Vec<R>, E> {
        if !parallel {
            return inputs.into_iter().map(|input| work(input, self)).collect();
        }
        let mut slots: Vec<_> = inputs.into_iter().map(|input| (Some(input), None)).collect();
        let work = &work;
        let tasks = slots.iter_mut().map(|(input, result)| -> Task {
            Box::new(move |runner| *result = input.take().map(|input| work(input, runner)))
        });
        self.spread(tasks.collect());
        slots.into_iter().filter_map(|(_, result)| result).collect()
    }

    /// Not generic, so that the threading is compiled only once.
    fn spread(&mut self, tasks: Vec<Task>) {
        let on_own_runner = |task: Task| {
            let _enclosure = self.environment.enclose();
            let mut own = self.fork(self.random.clone());
            task(&mut own);
            own.tally
        };
        let tallies: Vec<_> = tasks.into_par_iter().with_max_len(1).map(on_own_runner).collect();
        tallies.iter().for_each(|tally| self.tally.absorb(tally));
    }
}
