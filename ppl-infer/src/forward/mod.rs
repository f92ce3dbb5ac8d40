//! Rejection and importance sampling: independent runs of the model, from start to end.

mod block;

use std::time::Instant;

pub(crate) use block::Block;
use block::{Acceptance, Totals};
use ppl_core::Random;
use ppl_core::handler::Runner;

use crate::Error;
use crate::config::{Importance, Rejection};
use crate::job::{Job, next_round};
use crate::workers::map_tasks;

/// Without a bound on attempts, rejection gives up after this many effects with no acceptance.
const PATIENCE: u64 = 200_000_000;

/// Keeps each run with probability exp(log weight − bound). The evidence is exp(bound) times the
/// share kept.
pub(crate) fn rejection(settings: &Rejection, job: &mut Job) -> Result<(), Error> {
    let &Rejection { samples, bound, attempts } = settings;
    let patience = if attempts.is_some() { u64::MAX } else { PATIENCE };
    let totals = run_blocks(job, samples, &|wanted| {
        let share = |attempts| (u128::from(attempts) * u128::from(wanted)).div_ceil(samples.into());
        let allowed = attempts.map_or(u64::MAX, |attempts| share(attempts) as u64);
        Block::new(wanted, allowed, Some(Acceptance { bound, patience }))
    })?;
    job.report.partial |= totals.kept < samples;
    if totals.kept == 0 {
        return Err(totals.nothing_accepted(bound, &job.runner));
    }
    job.report.log_evidence = Some((totals.kept as f64 / totals.attempts as f64).ln() + bound);
    Ok(())
}

/// Keeps each run with its weight. The evidence is the mean weight.
pub(crate) fn importance(settings: &Importance, job: &mut Job) -> Result<(), Error> {
    let totals = run_blocks(job, settings.samples, &|wanted| Block::new(wanted, wanted, None))?;
    if totals.kept == 0 {
        return Err(job.impossible(totals.attempts));
    }
    job.report.log_evidence = Some(totals.log_weight - (totals.attempts as f64).ln());
    Ok(())
}

/// Splits `samples` into blocks, which `plan` makes from their sizes, and delivers them in order.
fn run_blocks<'a>(
    job: &mut Job<'a>,
    samples: u64,
    plan: &(dyn Fn(u64) -> Block<'a> + Sync),
) -> Result<Totals, Error> {
    let block_size = (samples / 64).clamp(1, 4096);
    let blocks = samples.div_ceil(block_size);
    let problem = job.problem;
    let run_block = |index: u64, runner: &mut Runner| {
        runner.random = Random::stream(problem.seed, index);
        plan(block_size.min(samples - index * block_size)).run(problem, runner)
    };

    let mut totals = Totals::NONE;
    let (mut next, mut round) = (0, 1);
    while next < blocks && !job.report.partial {
        let started = Instant::now();
        let threads = if job.deserves_threads() { job.workers.count() as u64 } else { 1 };
        let is_shared = threads > 1;
        round = round.max(if is_shared { 4 * threads } else { 1 }).min(blocks - next);
        let end = next + round;
        while next < end && !totals.interrupted {
            // On one thread each block is delivered at once, so that the next one gets its memory.
            let indices = next..if is_shared { end } else { next + 1 };
            next = indices.end;
            let work =
                |parallel, runner: &mut Runner| map_tasks(parallel, runner, indices, run_block);
            for (batch, own) in job.workers.run(is_shared, &mut job.runner, work)? {
                totals.add(&own);
                job.deliver(batch)?;
            }
        }
        job.report.partial |= totals.interrupted;
        job.end_round(samples.min(next * block_size), Some(samples), "samples")?;
        round = next_round(round, started.elapsed());
    }
    job.report.executions = totals.attempts;
    if job.report.partial && totals.kept == 0 { Err(Error::Interrupted) } else { Ok(totals) }
}
