//! Threads. Results never depend on them: each piece of work has its own random stream.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use ppl_core::handler::{Environment, Runner, has_room_for, stack_size, with_deep_stack};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::Error;

/// Runs `work` inside `environment`'s inference, on a stack that suits recursive models.
pub fn enter<R>(
    environment: &Arc<Environment>,
    work: impl FnOnce() -> Result<R, Error>,
) -> Result<R, Error> {
    const DEEPEST: usize = 10_000;
    if environment.depth >= DEEPEST {
        return Err(Error::Unsupported("inference is nested 10,000 deep; give it a base case"));
    }
    let _enclosure = environment.enclose();
    with_deep_stack(work)?
}

/// The threads for an inference that may use at most `limit`, if work of this many `seconds` pays for
/// waking them. The outermost inference has them all, so a nested one gets none.
pub fn pool_for(seconds: f64, limit: Option<usize>, runner: &Runner) -> Option<Arc<ThreadPool>> {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));
    if seconds < 300e-6 || runner.environment().depth > 0 {
        return None;
    }
    // Far more threads than cores would spend their time looking for work.
    pool_of(limit.map_or(*CORES, |limit| limit.min(4 * *CORES)))
}

/// Calls `work` on any `pool`, and tells it how many threads it has.
pub fn run_on<R: Send>(
    pool: Option<Arc<ThreadPool>>,
    runner: &mut Runner,
    work: impl FnOnce(usize, &mut Runner) -> R + Send,
) -> R {
    let Some(pool) = pool else { return work(1, runner) };
    pool.install(|| {
        let _enclosure = runner.environment().enclose();
        work(pool.current_num_threads(), runner)
    })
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
        builder.build().ok().map(Arc::new)
    };
    let halves = std::iter::successors(Some(wanted), |threads| Some(threads / 2));
    let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
    pools
        .entry(wanted)
        .or_insert_with(|| halves.take_while(|&threads| threads > 1).find_map(build))
        .clone()
}
