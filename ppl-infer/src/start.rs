//! Finds an execution of positive probability for a chain to start from.

use ppl_core::Random;
use ppl_core::handler::Runner;
use rustc_hash::FxHashSet;

use crate::error::{Error, require_time};
use crate::execution::record::Execution;
use crate::particles::sweep::Conditional;
use crate::sampler::Problem;

/// Without a bound on attempts, the search gives up after this many effects.
const PATIENCE: u64 = 20_000_000;
/// How many possible executions may lack a name of the start before it counts as a mistake.
const MOST_LACKING: u32 = 1000;
const MOST_PARTICLES: u64 = 10_000;

/// An execution that has the problem's start, within the `allowed` attempts. It tries runs from the
/// prior, and SMC for a long row of conditions that no single run gets through, in growing turns.
///
/// # Errors
/// Says that none was found, or that the start has a name or a type that the model does not.
pub fn find_start(
    problem: Problem,
    allowed: Option<u64>,
    runner: &mut Runner,
) -> Result<Execution, Error> {
    let (mut start, mut target) = (problem.start, problem.target());
    let effects_at_first = runner.tally.effects;
    let (mut attempts, mut lacking, mut unknown) = (0, 0, None);
    for turn in std::iter::successors(Some(100), |turn: &u64| Some(turn.saturating_mul(10))) {
        for _ in 0..turn {
            if let Some(execution) = target.make(&mut start, runner)? {
                // A named choice may be made in only some executions.
                let known = || execution.named().map(|(name, _)| name);
                let made: FxHashSet<_> =
                    known().filter(|&name| start.value(name).is_some()).collect();
                let Some(name) = start.names().filter(|name| !made.contains(name)).min() else {
                    return Ok(execution);
                };
                lacking += 1;
                unknown.get_or_insert_with(|| Error::unknown_name(name, known()));
            }
            attempts += 1;
            let out_of_patience = (attempts > 1000 || lacking > 10)
                && runner.tally.effects - effects_at_first > PATIENCE;
            if lacking == MOST_LACKING
                || allowed.map_or(out_of_patience, |allowed| attempts >= allowed)
            {
                let most_rejecting = runner.tally.most_rejecting();
                return Err(unknown.unwrap_or(Error::Impossible { attempts, most_rejecting }));
            }
            require_time(runner)?;
        }
        let particles = turn.min(allowed.map_or(turn, |allowed| allowed - attempts));
        if turn <= MOST_PARTICLES && start.names().len() == 0 {
            attempts += particles;
            let stream = Random::new(runner.random.seed());
            let mut sweep = Conditional::new(particles as usize);
            if let Some(values) = sweep.run(problem.model, None, &mut runner.fork(stream))?
                && let Some(execution) = target.replay(&values, runner)?
            {
                return Ok(execution);
            }
        }
    }
    Err(Error::Impossible { attempts, most_rejecting: None })
}
