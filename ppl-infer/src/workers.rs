//! Threads. Results never depend on them: each piece of work has its own random stream.

use std::cell::Cell;
use std::num::NonZero;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use ppl_core::handler::{Runner, with_deep_stack};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::Error;

thread_local! {
    /// How many inferences this thread is inside.
    static DEPTH: Cell<usize> = const { Cell::new(0) };
}

/// The threads that one inference may use.
#[derive(Clone, Copy)]
pub(crate) struct Workers {
    limit: Option<usize>,
    /// Whether the inference is part of another's model.
    pub nested: bool,
}

impl Workers {
    /// Runs `work` as one inference, on a stack that suits recursive models.
    pub fn enter<R>(
        limit: Option<usize>,
        work: impl FnOnce(Self) -> Result<R, Error>,
    ) -> Result<R, Error> {
        const DEEPEST: usize = 100;
        struct Restore(usize);
        impl Drop for Restore {
            fn drop(&mut self) {
                DEPTH.set(self.0);
            }
        }

        let depth = Restore(DEPTH.get());
        if depth.0 >= DEEPEST {
            return Err(Error::Unsupported("inference is nested 100 deep; give it a base case"));
        }
        DEPTH.set(depth.0 + 1);
        with_deep_stack(|| work(Self { limit, nested: depth.0 > 0 }))?
    }

    /// The outermost inference has the threads, so a nested one gets none.
    pub fn count(self) -> usize {
        static CORES: LazyLock<usize> =
            LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));
        if self.nested { 1 } else { self.limit.unwrap_or_else(|| *CORES) }
    }

    /// Calls `work`, on a pool if that is `worthwhile` and allowed, and tells it which.
    pub fn run<R: Send>(
        self,
        worthwhile: bool,
        runner: &mut Runner,
        work: impl FnOnce(bool, &mut Runner) -> Result<R, Error> + Send,
    ) -> Result<R, Error> {
        if !worthwhile || self.count() == 1 {
            return work(false, runner);
        }
        let environment = Arc::clone(runner.environment());
        pool_of(self.count())?.install(|| environment.enclose(|| work(true, runner)))
    }
}

/// Pools are our own, for their deep stacks, and are kept for later inferences.
fn pool_of(threads: usize) -> Result<Arc<ThreadPool>, Error> {
    static POOLS: Mutex<Vec<Arc<ThreadPool>>> = Mutex::new(Vec::new());
    let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(pool) = pools.iter().find(|pool| pool.current_num_threads() == threads) {
        return Ok(Arc::clone(pool));
    }
    let builder = ThreadPoolBuilder::new()
        .num_threads(threads)
        .stack_size(Runner::STACK_SIZE)
        .start_handler(|_| DEPTH.set(1));
    let pool = Arc::new(builder.build().map_err(|error| Error::Threads(error.to_string()))?);
    pools.push(Arc::clone(&pool));
    Ok(pool)
}

/// Does each task, and gives the results in order. Each task must set its runner's stream.
pub(crate) fn map_tasks<Task: Send, R: Send>(
    parallel: bool,
    runner: &mut Runner,
    tasks: impl IntoIterator<Item = Task>,
    work: impl Fn(Task, &mut Runner) -> Result<R, Error> + Sync,
) -> Result<Vec<R>, Error> {
    if !parallel {
        return tasks.into_iter().map(|task| work(task, runner)).collect();
    }
    let on_own_runner = |task| {
        let mut own = runner.fork(runner.random.clone());
        (runner.environment().enclose(|| work(task, &mut own)), own.tally)
    };
    let tasks: Vec<Task> = tasks.into_iter().collect();
    let done: Vec<_> = tasks.into_par_iter().with_max_len(1).map(on_own_runner).collect();
    let absorb = |(result, tally)| {
        runner.tally.absorb(&tally);
        result
    };
    done.into_iter().map(absorb).collect()
}

/// How many of `items` to put in one task.
pub(crate) fn task_size(parallel: bool, items: usize) -> usize {
    let tasks = if parallel { 8 * rayon::current_num_threads() } else { 1 };
    items.div_ceil(tasks).max(1)
}
