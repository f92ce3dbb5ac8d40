//! The one loop that every algorithm runs in.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use ppl_core::Random;
use ppl_core::handler::Runner;

use super::audit::Audit;
use super::checkpoint::{Checkpoint, Keeping};
use super::watch::Watch;
use super::workers::{enter, pool_for, run_on};
use crate::contract::program::Batch;
use crate::contract::saved::Saved;
use crate::error::Error;
use crate::report::Report;
use crate::sampler::{Problem, Progress, Round};
use crate::start::find_start;

/// Work is done in rounds of about this long, between which draws and progress are delivered.
const ROUND: Duration = Duration::from_millis(50);
/// The most values that a posterior holds.
const MOST_VALUES: u64 = 200_000_000;

/// One inference, and where its results go.
pub struct Job<'a, 'k> {
    pub problem: Problem<'a>,
    /// With its config and held values so far.
    pub report: Report,
    pub identity: Option<u32>,
    pub stop: Option<&'a AtomicBool>,
    pub keeping: Option<Keeping<'k>>,
    pub on_start: Option<Box<OnStart<'k>>>,
    pub receive: &'a mut dyn FnMut(Batch) -> Result<(), Error>,
    pub on_progress: &'a mut dyn FnMut(Progress),
}

pub type OnStart<'a> = dyn FnOnce(&Report) + 'a;

/// What the driver keeps while a job runs.
struct Run {
    started: Instant,
    /// The time that it took up to the checkpoint that it went on from.
    earlier: Duration,
    audit: Audit,
    delivered: Delivered,
}

/// The draws that have been delivered.
struct Delivered {
    count: u64,
    /// Whether the caller will take a partial result, so that the run may go on until memory is full.
    is_open_ended: bool,
}

impl Job<'_, '_> {
    pub fn run(mut self) -> Result<Report, Error> {
        let started = Instant::now();
        let mut environment = self.report.environment();
        let watch = Watch::over(&mut environment, self.report.config.timeout, self.stop);
        let environment = Arc::new(environment);
        let runner = &mut Runner::within(Arc::clone(&environment), Random::new(self.problem.seed));
        let audit = Audit::new(runner, &self.report.config);
        let delivered = Delivered { count: 0, is_open_ended: watch.can_interrupt() };
        let run = &mut Run { started, earlier: Duration::ZERO, audit, delivered };
        enter(&environment, || {
            let result = watch.run(|| self.sample(run, runner))?;
            // A misspelt name explains a failed search better than the search does.
            if result.as_ref().err().is_none_or(Error::found_nothing) {
                run.audit.check_held_names(self.problem.model)?;
            }
            result
        })?;
        if environment.depth > 0 {
            self.report.trust().rely_on();
        }
        Ok(self.report)
    }

    /// Adds what the driver knows by now to the report.
    fn update_report(&mut self, run: &Run, runner: &Runner) {
        let report = &mut self.report;
        report.stats.runaways = runner.tally.runaways;
        report.stats.inner = runner.environment().trust();
        report.fingerprint = self.identity.map_or_else(|| run.audit.fingerprint(), |own| vec![own]);
        report.elapsed = run.earlier.saturating_add(run.started.elapsed());
    }

    /// The checkpoint to go on from, once it has proved to be of this run.
    fn take_checkpoint(&mut self, audit: &mut Audit) -> Result<Option<Checkpoint>, Error> {
        let Some(from) = self.keeping.as_mut().and_then(|own| own.from.take()) else {
            return Ok(None);
        };
        if !from.leads_to(&self.report.config) {
            return Err(Error::ForeignCheckpoint("config line"));
        }
        let is_same = match self.identity {
            Some(identity) => from.report.fingerprint == [identity],
            None => audit.confirms(self.problem.model, &from.report.fingerprint)?,
        };
        if is_same { Ok(Some(from)) } else { Err(Error::ForeignCheckpoint("model or data set")) }
    }

    fn keep(
        &mut self,
        sampler: Saved,
        is_finished: bool,
        run: &Run,
        runner: &Runner,
    ) -> Result<(), Error> {
        let (draws, effects) = (run.delivered.count, runner.tally.effects);
        let checkpoint =
            Checkpoint { report: self.report.clone(), is_finished, draws, effects, sampler };
        self.keeping.as_mut().map_or(Ok(()), |keeping| (keeping.keep)(&checkpoint))
    }

    fn sample(&mut self, run: &mut Run, runner: &mut Runner) -> Result<(), Error> {
        let (timeout, threads) = (self.report.config.timeout, self.report.config.threads);
        let (model, started) = (self.problem.model, run.started);
        let mut pace = run.audit.begin(model)?;
        let problem = Problem { size: run.audit.size(), ..self.problem };
        check_start(problem, runner)?;
        let from = self.take_checkpoint(&mut run.audit)?;
        if let Some(on_start) = self.on_start.take() {
            self.update_report(run, runner);
            on_start(&self.report);
        }
        let mut sampler = self.report.config.algorithm.0.start(problem, runner)?;
        match from {
            Some(from) if from.completes(&self.report.config) => {
                let Report { stats, fingerprint, elapsed, .. } = from.report;
                (self.report.stats, self.report.fingerprint) = (stats, fingerprint);
                self.report.elapsed = elapsed;
                return Ok(());
            }
            Some(from) => {
                run_on(pool_for(f64::INFINITY, threads, runner), runner, |threads, runner| {
                    let round = Round { work: 0, threads, time_used: None, pace: f64::INFINITY };
                    sampler.restore(&from.sampler, round, runner)
                })?;
                (runner.tally.effects, runner.tally.runaways) =
                    (from.effects, from.report.runaways);
                (run.delivered.count, run.earlier) = (from.draws, from.report.elapsed);
                from.report.inner.rely_on();
            }
            None if problem.is_saved => _ = sampler.save()?,
            None => {}
        }
        let mut last_saved = started;

        let longest = timeout.map_or(ROUND, |timeout| (timeout / 10).clamp(ROUND / 100, ROUND));
        // Small rounds are for finding the pace, which a nested inference has no use for.
        let (mut work, mut done) = (if runner.environment().depth > 0 { 1 << 12 } else { 1 }, None);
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
                self.deliver(&mut batches, progress, &mut run.delivered)?;
                run.audit.catch_up(model, &runner.tally)?;
                Ok(progress)
            });
            let progress = match step {
                Ok(progress) if progress.is_complete() => break true,
                Err(Error::Interrupted) => break false,
                other => other?,
            };
            if self.keeping.as_ref().is_some_and(|own| last_saved.elapsed() >= own.every)
                && let Some(saved) = sampler.save()?
            {
                self.update_report(run, runner);
                self.keep(saved, false, run, runner)?;
                last_saved = Instant::now();
            }
            // A run that was continued has not done all of its units in its first round.
            let before = done.replace(progress.done);
            let units = before.map_or(progress.done.min(work.max(width)), |before| {
                progress.done.saturating_sub(before)
            });
            pace = if units > 0 { took.as_secs_f64() / units as f64 } else { pace };
            work = ((longest.as_secs_f64() / pace) as u64).clamp(1, 4 * units.max(work));
        };

        let saved = if is_whole && problem.is_saved { sampler.save()? } else { None };
        let stats = sampler.finish(runner, &mut batches);
        let done = done.unwrap_or(0);
        let last = Progress { done, total: Some(done), unit: "" };
        let is_whole = match self.deliver(&mut batches, last, &mut run.delivered) {
            Err(Error::Interrupted) => false,
            other => other.map(|()| is_whole)?,
        };
        if run.delivered.count == 0 && (!is_whole || stats.is_ok()) {
            return Err(Error::Interrupted);
        }
        self.report.stats = stats?;
        self.report.stats.partial |= !is_whole;
        self.update_report(run, runner);
        saved.map_or(Ok(()), |saved| self.keep(saved, true, run, runner))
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
