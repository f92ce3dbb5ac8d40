//! The one loop that every algorithm runs in.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use ppl_core::Random;
use ppl_core::handler::Runner;

use super::audit::Audit;
use super::watch::Watch;
use super::workers::{enter, pool_for, run_on};
use crate::contract::program::Batch;
use crate::error::Error;
use crate::report::Report;
use crate::sampler::{Problem, Progress, Round};
use crate::start::find_start;

/// Work is done in rounds of about this long, between which draws and progress are delivered.
const ROUND: Duration = Duration::from_millis(50);
/// The most values that a posterior holds.
const MOST_VALUES: u64 = 200_000_000;

/// One inference, and where its results go.
pub struct Job<'a> {
    pub problem: Problem<'a>,
    /// With its config and held values so far.
    pub report: Report,
    pub stop: Option<&'a AtomicBool>,
    pub receive: &'a mut dyn FnMut(Batch) -> Result<(), Error>,
    pub on_progress: &'a mut dyn FnMut(Progress),
}

/// The draws that have been delivered.
struct Delivered {
    count: u64,
    /// Whether the caller will take a partial result, so that the run may go on until memory is full.
    is_open_ended: bool,
}

impl Job<'_> {
    pub fn run(mut self) -> Result<Report, Error> {
        let started = Instant::now();
        let mut environment = self.report.environment();
        let watch = Watch::over(&mut environment, self.report.config.timeout, self.stop);
        let environment = Arc::new(environment);
        let runner = &mut Runner::within(Arc::clone(&environment), Random::new(self.problem.seed));
        let mut audit = Audit::new(runner, &self.report.config);
        let mut delivered = Delivered { count: 0, is_open_ended: watch.can_interrupt() };
        enter(&environment, || {
            let result = watch.run(|| self.sample(started, &mut audit, &mut delivered, runner))?;
            // A misspelt name explains a failed search better than the search does.
            if result.as_ref().err().is_none_or(Error::found_nothing) {
                audit.check_held_names(self.problem.model)?;
            }
            result
        })?;
        let mut report = self.report;
        (report.stats.runaways, report.stats.inner) = (runner.tally.runaways, environment.trust());
        (report.fingerprint, report.elapsed) = (audit.fingerprint(), started.elapsed());
        if environment.depth > 0 {
            report.trust().rely_on();
        }
        Ok(report)
    }

    fn sample(
        &mut self,
        started: Instant,
        audit: &mut Audit,
        delivered: &mut Delivered,
        runner: &mut Runner,
    ) -> Result<(), Error> {
        let (timeout, threads) = (self.report.config.timeout, self.report.config.threads);
        let model = self.problem.model;
        let mut pace = audit.begin(model)?;
        let problem = Problem { size: audit.size(), ..self.problem };
        check_start(problem, runner)?;
        let mut sampler = self.report.config.algorithm.0.start(problem, runner)?;

        let longest = timeout.map_or(ROUND, |timeout| (timeout / 10).clamp(ROUND / 100, ROUND));
        // Small rounds are for finding the pace, which a nested inference has no use for.
        let (mut work, mut done) = (if runner.environment().depth > 0 { 1 << 12 } else { 1 }, 0);
        let mut batches = Vec::new();
        let is_whole = loop {
            let begun = Instant::now();
            let time_used = timeout.map(|timeout| (begun - started).div_duration_f64(timeout));
            let width = sampler.width();
            let seconds = if width > 1 { pace * work.max(width) as f64 } else { 0.0 };
            let advanced = run_on(pool_for(seconds, threads, runner), runner, |threads, runner| {
                sampler.advance(Round { work, threads, time_used, pace }, runner, &mut batches)
            });
            let took = begun.elapsed();
            let step = advanced.and_then(|progress| {
                (self.on_progress)(progress);
                self.deliver(&mut batches, progress, delivered)?;
                audit.catch_up(model, &runner.tally)?;
                Ok(progress)
            });
            let progress = match step {
                Ok(progress) if progress.is_complete() => break true,
                Err(Error::Interrupted) => break false,
                other => other?,
            };
            let units = progress.done.saturating_sub(std::mem::replace(&mut done, progress.done));
            pace = if units > 0 { took.as_secs_f64() / units as f64 } else { pace };
            work = ((longest.as_secs_f64() / pace) as u64).clamp(1, 4 * units.max(work));
        };

        let stats = sampler.finish(runner, &mut batches);
        let last = Progress { done, total: Some(done), unit: "" };
        let is_whole = match self.deliver(&mut batches, last, delivered) {
            Err(Error::Interrupted) => false,
            other => other.map(|()| is_whole)?,
        };
        if delivered.count == 0 && (!is_whole || stats.is_ok()) {
            return Err(Error::Interrupted);
        }
        self.report.stats = stats?;
        self.report.stats.partial |= !is_whole;
        Ok(())
    }

    /// A run whose draws do not fit is interrupted if it is open-ended. Any other fails as soon as its
    /// rate shows that they would be too many.
    fn deliver(
        &mut self,
        batches: &mut Vec<Batch>,
        progress: Progress,
        delivered: &mut Delivered,
    ) -> Result<(), Error> {
        const ENOUGH_FOR_A_RATE: u64 = 1000;
        let result = batches.drain(..).filter(|batch| !batch.is_empty()).try_for_each(|batch| {
            delivered.count += batch.len() as u64;
            (self.receive)(batch)
        });
        let has_rate = !delivered.is_open_ended && delivered.count >= ENOUGH_FOR_A_RATE;
        let growth = progress
            .total
            .filter(|_| has_rate)
            .map_or(1.0, |total| total as f64 / progress.done as f64);
        let is_too_many =
            self.problem.keeps_draws && delivered.count as f64 * growth > MOST_VALUES as f64;
        match if is_too_many { Err(Error::TooManyDraws(MOST_VALUES)) } else { result } {
            Err(Error::TooManyDraws(_)) if delivered.is_open_ended => Err(Error::Interrupted),
            other => other,
        }
    }
}

/// Refuses the start that a chain would refuse for its names or types, so that a mistake shows under
/// every algorithm.
fn check_start(problem: Problem, runner: &Runner) -> Result<(), Error> {
    if problem.start.names().len() == 0 {
        return Ok(());
    }
    match find_start(problem, None, &mut runner.fork(Random::new(problem.seed))) {
        Err(error) if !error.found_nothing() => Err(error),
        _ => Ok(()),
    }
}
