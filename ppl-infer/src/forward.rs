//! Rejection and importance sampling: independent runs of the model, from start to end.

use std::time::Instant;

use ppl_core::distributions::log_sum_exp;
use ppl_core::handler::{Handler, Outcome, Plan, Runner, Series, Site, Stop};
use ppl_core::{Model, Random, Value};

use crate::config::{Importance, Rejection};
use crate::job::Job;
use crate::smc::log_total;
use crate::workers::map_tasks;
use crate::{Draws, Error};

/// Without a bound on attempts, rejection gives up after this many effects with no acceptance.
const PATIENCE: u64 = 200_000_000;

/// Keeps each run with probability exp(log weight − bound). The evidence is exp(bound) times the
/// share kept.
pub(crate) fn rejection<T: Send>(settings: &Rejection, job: &mut Job<T>) -> Result<(), Error> {
    let &Rejection { samples, bound, attempts } = settings;
    let highest = bound + 1e-12 * (1.0 + bound.abs());
    let problem = job.problem;
    let totals = run_blocks(job, samples, |wanted, block, series| {
        let share = |attempts| (u128::from(attempts) * u128::from(wanted)).div_ceil(samples.into());
        let allowed = attempts.map_or(u64::MAX, |attempts| share(attempts) as u64);
        let patience = if attempts.is_some() { u64::MAX } else { PATIENCE };
        let mut effects_at_last_success = series.runner().tally.effects;
        while (block.draws.len() as u64) < wanted && block.totals.attempts < allowed {
            let stream = problem.keeps_choices.then(|| series.random().clone());
            if let Some((value, log_weight)) = block.attempt(problem.model, series)? {
                if log_weight > highest {
                    return Err(Error::BoundExceeded { log_weight, bound });
                }
                if series.random().accept(log_weight - bound) {
                    block.keep(value, problem.model, stream, series.runner())?;
                    effects_at_last_success = series.runner().tally.effects;
                    continue;
                }
                block.totals.best = block.totals.best.max(log_weight);
            }
            if series.runner().tally.effects - effects_at_last_success > patience {
                return Err(block.totals.nothing_accepted(bound, series.runner()));
            }
        }
        Ok(())
    })?;
    job.report.partial |= totals.kept < samples;
    if totals.kept == 0 {
        return Err(totals.nothing_accepted(bound, &job.runner));
    }
    job.report.log_evidence = Some((totals.kept as f64 / totals.attempts as f64).ln() + bound);
    Ok(())
}

/// Keeps each run with its weight. The evidence is the mean weight.
pub(crate) fn importance<T: Send>(settings: &Importance, job: &mut Job<T>) -> Result<(), Error> {
    let problem = job.problem;
    let totals = run_blocks(job, settings.samples, |wanted, block, series| {
        block.draws.log_weights.reserve(wanted as usize);
        for _ in 0..wanted {
            let stream = problem.keeps_choices.then(|| series.random().clone());
            if let Some((value, log_weight)) = block.attempt(problem.model, series)? {
                block.keep(value, problem.model, stream, series.runner())?;
                block.draws.log_weights.push(log_weight);
            }
        }
        Ok(())
    })?;
    if totals.kept == 0 {
        return Err(job.impossible(totals.attempts));
    }
    job.report.log_evidence = Some(totals.log_weight - (totals.attempts as f64).ln());
    Ok(())
}

/// The runs that draw from one random stream.
struct Block<T> {
    draws: Draws<T>,
    totals: Totals,
    interrupted: bool,
}

struct Totals {
    attempts: u64,
    kept: u64,
    log_weight: f64,
    best: f64,
}

impl Totals {
    const NONE: Self =
        Self { attempts: 0, kept: 0, log_weight: f64::NEG_INFINITY, best: f64::NEG_INFINITY };

    fn add(&mut self, other: &Self) {
        self.attempts += other.attempts;
        self.kept += other.kept;
        self.log_weight = log_sum_exp([self.log_weight, other.log_weight]);
        self.best = self.best.max(other.best);
    }

    #[cold]
    fn nothing_accepted(&self, bound: f64, runner: &Runner) -> Error {
        let &Self { attempts, best, .. } = self;
        if best == f64::NEG_INFINITY {
            return Error::Impossible { attempts, most_rejecting: runner.tally.most_rejecting() };
        }
        Error::NoneAccepted { attempts, best, bound }
    }
}

impl<T> Block<T> {
    #[inline(always)]
    fn attempt(
        &mut self,
        model: &Model<T>,
        series: &mut Series,
    ) -> Result<Option<(T, f64)>, Error> {
        if series.runner().is_interrupted() {
            return Err(Error::Interrupted);
        }
        let outcome = series.run(model)?;
        self.totals.attempts += 1;
        Ok(match outcome {
            Outcome::Finished { value, log_weight } => Some((value, log_weight)),
            Outcome::Paused { .. } | Outcome::Rejected => None,
        })
    }

    /// Keeps the value of the run that drew from `stream`. Its choices, where they are wanted, come
    /// from running it again, so that no other run pays for recording.
    #[inline(always)]
    fn keep(
        &mut self,
        value: T,
        model: &Model<T>,
        stream: Option<Random>,
        runner: &Runner,
    ) -> Result<(), Error> {
        if let Some(stream) = stream {
            let mut recorder = Recorder(Vec::new());
            runner.fork(stream).run_with(model, Plan::handled_by(&mut recorder))?;
            self.draws.choices.push(recorder.0);
        }
        self.draws.values.push(value);
        Ok(())
    }
}

struct Recorder(Vec<Value>);

impl Handler for Recorder {
    fn choose(&mut self, site: &Site, random: &mut Random) -> Result<Value, Stop> {
        Ok(self.0.push_mut(site.distribution.draw(random)).clone())
    }
}

/// Splits `samples` into blocks, has `fill` draw each, and delivers them in order.
fn run_blocks<T: Send>(
    job: &mut Job<T>,
    samples: u64,
    fill: impl Fn(u64, &mut Block<T>, &mut Series) -> Result<(), Error> + Sync,
) -> Result<Totals, Error> {
    let block_size = (samples / 64).clamp(1, 4096);
    let blocks = samples.div_ceil(block_size);
    let seed = job.problem.seed;
    let run_block = |index: u64, runner: &mut Runner| {
        runner.random = Random::stream(seed, index);
        let wanted = block_size.min(samples - index * block_size);
        let mut block = Block { draws: Draws::default(), totals: Totals::NONE, interrupted: false };
        block.draws.values.reserve(wanted as usize);
        match fill(wanted, &mut block, &mut runner.series()) {
            Err(Error::Interrupted) => block.interrupted = true,
            other => other?,
        }
        block.totals.kept = block.draws.len() as u64;
        block.totals.log_weight = log_total(&block.draws.log_weights);
        Ok(block)
    };

    let mut totals = Totals::NONE;
    let (mut next, mut round) = (0, 1);
    while next < blocks && !job.report.partial {
        let started = Instant::now();
        let threads = job.deserves_threads().then(|| job.workers.count() as u64);
        let indices = next..blocks.min(next + round.max(threads.map_or(1, |threads| 4 * threads)));
        (next, round) = (indices.end, indices.end - indices.start);
        let work = |parallel, runner: &mut Runner| map_tasks(parallel, runner, indices, run_block);
        for block in job.workers.run(threads.is_some(), &mut job.runner, work)? {
            totals.add(&block.totals);
            job.report.partial |= block.interrupted;
            (job.deliver)(block.draws)?;
        }
        job.report_progress(samples.min(next * block_size), Some(samples), "samples");
        round = Job::<T>::next_round(round, started.elapsed());
    }
    job.report.executions = totals.attempts;
    if job.report.partial && totals.kept == 0 { Err(Error::Interrupted) } else { Ok(totals) }
}
