//! Runs Markov chains side by side, for Metropolis-Hastings and particle Gibbs.

use std::time::Instant;

use ppl_core::Random;
use ppl_core::handler::Runner;

use crate::job::{Job, ROUND, next_round};
use crate::program::Batch;
use crate::workers::map_tasks;
use crate::{Error, Report};

pub(crate) trait Chain: Send {
    /// Takes a step that may tune the chain. With it, `progress` of the warm-up is done, out of 1.
    fn warm_up(&mut self, progress: f64, runner: &mut Runner) -> Result<(), Error>;
    /// Takes a step, with the tuning frozen.
    fn sample(&mut self, runner: &mut Runner) -> Result<(), Error>;
    /// Gives up its draws, except any that it must hold back while it goes on.
    fn take_draws(&mut self) -> Batch;
    /// Gives up the rest of its draws, and its statistics.
    fn finish(self, report: &mut Report) -> Batch;
}

/// How many steps each chain takes, and what to call them.
pub(crate) struct Length {
    pub warmup: u64,
    pub samples: u64,
    pub unit: &'static str,
}

struct Running<C> {
    chain: C,
    random: Random,
    steps_done: u64,
}

/// Starts `count` chains, each with its own stream, and runs them in rounds.
pub(crate) fn run<C: Chain>(
    job: &mut Job,
    count: usize,
    mut length: Length,
    start: impl Fn(&mut Runner) -> Result<C, Error>,
) -> Result<(), Error> {
    let mut chains = Vec::new();
    for index in 0..count {
        job.runner.random = Random::stream(job.problem.seed, index as u64);
        let chain = start(&mut job.runner)?;
        chains.push(Running { chain, random: job.runner.random.clone(), steps_done: 0 });
    }

    let (mut done, mut round) = (0, 1);
    while done < length.warmup + length.samples && !job.report.partial {
        let started = Instant::now();
        // Under a timeout, at least half of the time goes to draws that are kept.
        let half_gone = |timeout| job.started.elapsed() > timeout / 2;
        if done < length.warmup && job.report.config.timeout.is_some_and(half_gone) {
            length.warmup = done + 1;
            job.report.warmup_cut_short = true;
        }
        let total = length.warmup + length.samples;
        done = total.min(done + round);
        let worthwhile = count > 1 && job.deserves_threads();
        let advance =
            |chain: &mut Running<C>, runner: &mut Runner| chain.advance(done, &length, runner);
        let work =
            |parallel, runner: &mut Runner| map_tasks(parallel, runner, &mut chains, advance);
        job.workers.run(worthwhile, &mut job.runner, work)?;
        for (index, running) in chains.iter_mut().enumerate() {
            job.deliver(running.chain.take_draws().of_chain(index))?;
        }
        job.report.partial = chains.iter().any(|chain| chain.steps_done < done);
        job.end_round(done * count as u64, Some(total * count as u64), length.unit)?;
        let longest = job
            .report
            .config
            .timeout
            .map_or(1.0, |timeout| (timeout / 10).div_duration_f64(ROUND).clamp(0.01, 1.0));
        round = next_round(round, started.elapsed().div_f64(longest));
    }

    for (index, running) in chains.into_iter().enumerate() {
        let batch = running.chain.finish(&mut job.report);
        job.deliver(batch.of_chain(index))?;
    }
    Ok(())
}

impl<C: Chain> Running<C> {
    /// Steps until `until` steps are done, or the inference is interrupted.
    fn advance(&mut self, until: u64, length: &Length, runner: &mut Runner) -> Result<(), Error> {
        runner.random = self.random.clone();
        while self.steps_done < until && !runner.is_interrupted() {
            let stepped = if self.steps_done < length.warmup {
                self.chain.warm_up((self.steps_done + 1) as f64 / length.warmup as f64, runner)
            } else {
                self.chain.sample(runner)
            };
            match stepped {
                Err(Error::Interrupted) => break,
                other => other?,
            }
            self.steps_done += 1;
        }
        self.random = runner.random.clone();
        Ok(())
    }
}
