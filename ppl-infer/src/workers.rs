//! Threads. Results never depend on them: each piece of work has its own random stream.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::num::NonZero;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use ppl_core::handler::{Runner, Task, has_room_for, stack_size, with_deep_stack};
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

    /// The outermost inference has the threads, so a nested one gets none. Far more threads than
    /// cores would spend their time looking for work.
    pub fn count(self) -> usize {
        static CORES: LazyLock<usize> =
            LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));
        if self.nested { 1 } else { self.limit.map_or(*CORES, |limit| limit.min(4 * *CORES)) }
    }

    /// Starts the threads, if there are to be any and they are not running yet.
    pub fn pool(self) -> Option<Arc<ThreadPool>> {
        (self.count() > 1).then(|| pool_of(self.count()))?
    }

    /// Calls `work`, on a pool if that is `worthwhile` and allowed, and tells it which.
    pub fn run<R: Send>(
        self,
        worthwhile: bool,
        runner: &mut Runner,
        work: impl FnOnce(bool, &mut Runner) -> Result<R, Error> + Send,
    ) -> Result<R, Error> {
        let Some(pool) = worthwhile.then(|| self.pool()).flatten() else {
            return work(false, runner);
        };
        pool.install(|| {
            let _enclosure = runner.environment().enclose();
            work(true, runner)
        })
    }
}

/// A pool of `wanted` threads, or of fewer if the system will not grant them and their stacks.
/// Pools are our own, for their deep stacks, and are kept for later inferences.
fn pool_of(wanted: usize) -> Option<Arc<ThreadPool>> {
    static POOLS: Mutex<BTreeMap<usize, Option<Arc<ThreadPool>>>> = Mutex::new(BTreeMap::new());
    let build = |threads| {
        // Their stacks and the allocator's arenas may take only half of the address space left.
        const ARENA: usize = 64 << 20;
        has_room_for(2 * threads, stack_size() + ARENA).then_some(())?;
        let builder = ThreadPoolBuilder::new().num_threads(threads).stack_size(stack_size());
        builder.start_handler(|_| DEPTH.set(1)).build().ok().map(Arc::new)
    };
    let halves = std::iter::successors(Some(wanted), |threads| Some(threads / 2));
    let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
    pools
        .entry(wanted)
        .or_insert_with(|| halves.take_while(|&threads| threads > 1).find_map(build))
        .clone()
}

/// Does each task, and gives the results in order. Each task must set its runner's stream.
pub(crate) fn map_tasks<Input: Send, R: Send>(
    parallel: bool,
    runner: &mut Runner,
    inputs: impl IntoIterator<Item = Input>,
    work: impl Fn(Input, &mut Runner) -> Result<R, Error> + Sync,
) -> Result<Vec<R>, Error> {
    if !parallel {
        return inputs.into_iter().map(|input| work(input, runner)).collect();
    }
    let (inputs, mut results): (Vec<_>, Vec<_>) =
        inputs.into_iter().map(|input| (input, None)).unzip();
    let work = &work;
    let tasks = inputs.into_iter().zip(&mut results).map(|(input, slot)| -> Task<Error> {
        Box::new(move |runner| work(input, runner).map(|result| *slot = Some(result)))
    });
    runner.spread(tasks.collect())?;
    Ok(results.into_iter().flatten().collect())
}

/// How many of `items` to put in one task.
pub(crate) fn task_size(parallel: bool, items: usize) -> usize {
    let tasks = if parallel { 8 * rayon::current_num_threads() } else { 1 };
    items.div_ceil(tasks).max(1)
}
