//! Finds an execution of positive probability for a chain to start from.

use ppl_core::handler::{Runner, Site, Stop};
use ppl_core::{Choices, Context, Random, Value};
use rustc_hash::FxHashSet;

use super::execution::Execution;
use super::revise::Edit;
use crate::Error;
use crate::job::Problem;
use crate::program::Returned;

/// Without a bound on attempts, the search gives up after this many effects.
const PATIENCE: u64 = 20_000_000;
/// How many possible executions may lack a name of the start before it counts as a mistake.
const MOST_LACKING: u32 = 1000;
const MOST_PARTICLES: u64 = 10_000;

/// Tries runs from the prior, and SMC for a long row of conditions that no single run gets through,
/// in turns of growing size.
pub(crate) fn find_start(
    problem: Problem,
    allowed: Option<u64>,
    runner: &mut Runner,
) -> Result<Execution<Returned>, Error> {
    let Problem { program, start, .. } = problem;
    let model = &|cx: &mut Context| program.run(cx);
    let effects_at_first = runner.tally.effects;
    let (mut attempts, mut lacking, mut unknown) = (0, 0, None);
    for turn in std::iter::successors(Some(100), |turn: &u64| Some(turn.saturating_mul(10))) {
        for _ in 0..turn {
            if let Some(execution) = Execution::make(model, &Edit::Start(start), runner)? {
                // A named choice may be made in only some executions.
                let known = || execution.record.named().map(|(name, _)| name);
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
            if runner.is_interrupted() {
                return Err(Error::Interrupted);
            }
        }
        let particles = turn.min(allowed.map_or(turn, |allowed| allowed - attempts));
        if turn <= MOST_PARTICLES && start.names().len() == 0 {
            attempts += particles;
            let stream = Random::new(runner.random.seed());
            let mut own = runner.fork(stream);
            if let Some(values) = crate::pg::draw_path(program, particles as usize, &mut own)?
                && let Some(execution) = Execution::replay(model, &values, runner)?
            {
                return Ok(execution);
            }
        }
    }
    Err(Error::Impossible { attempts, most_rejecting: None })
}

/// Refuses the start that a chain would refuse for its names or types, so that a mistake shows under
/// every algorithm.
pub(crate) fn check_start(problem: Problem, runner: &Runner) -> Result<(), Error> {
    if problem.start.names().len() == 0 {
        return Ok(());
    }
    match find_start(problem, None, &mut runner.fork(Random::new(problem.seed))) {
        Err(error) if !error.found_nothing() => Err(error),
        _ => Ok(()),
    }
}

/// The value that `start` gives the choice at `site`, or else a draw.
pub(crate) fn starting_value(
    start: &Choices,
    site: &Site,
    random: &mut Random,
) -> Result<Value, Stop> {
    let distribution = site.distribution;
    match distribution.name().and_then(|name| Some((name, start.value(name)?))) {
        Some((name, value)) => Ok(distribution.adopt(name, value)?),
        None => Ok(distribution.draw(random)),
    }
}
