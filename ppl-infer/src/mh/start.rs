//! Finds an execution of positive probability for a chain to start from.

use ppl_core::handler::{Runner, Site, Stop};
use ppl_core::{Choices, Random, Value};

use super::execution::Execution;
use super::revise::Edit;
use crate::Error;
use crate::job::Problem;

/// Without a bound on attempts, the search gives up after this many effects.
const PATIENCE: u64 = 20_000_000;
/// How many possible executions may lack a name of the start before it counts as a mistake.
const MOST_LACKING: u32 = 1000;
const MOST_PARTICLES: u64 = 10_000;

/// Tries runs from the prior, and SMC for a long row of conditions that no single run gets through,
/// in turns of growing size.
pub(crate) fn find_start<T: Clone + Send + Sync>(
    problem: Problem<T>,
    allowed: Option<u64>,
    runner: &mut Runner,
) -> Result<Execution<T>, Error> {
    let Problem { model, start, .. } = problem;
    let effects_at_first = runner.tally.effects;
    let (mut attempts, mut lacking) = (0, 0);
    for turn in std::iter::successors(Some(100), |turn: &u64| Some(turn.saturating_mul(10))) {
        for _ in 0..turn {
            if let Some(execution) = Execution::make(model, &Edit::Start(start), runner)? {
                // A named choice may be made in only some executions.
                let is_known = |name| execution.named().any(|(known, _)| known == name);
                let Some(name) = start.names().filter(|&name| !is_known(name)).min() else {
                    return Ok(execution);
                };
                lacking += 1;
                if lacking == MOST_LACKING {
                    return Err(Error::unknown_name(name, execution.named().map(|(name, _)| name)));
                }
            }
            attempts += 1;
            let out_of_patience =
                attempts > 1000 && runner.tally.effects - effects_at_first > PATIENCE;
            if allowed.map_or(out_of_patience, |allowed| attempts >= allowed) {
                return Err(Error::Impossible {
                    attempts,
                    most_rejecting: runner.tally.most_rejecting(),
                });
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
            if let Some(values) = crate::pg::draw_path(model, particles as usize, &mut own)?
                && let Some(execution) = Execution::replay(model, &values, runner)?
            {
                return Ok(execution);
            }
        }
    }
    Err(Error::Impossible { attempts, most_rejecting: None })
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
