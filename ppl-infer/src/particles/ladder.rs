//! Whole runs with ever more particles, for a timeout or for a line with no size.
//!
//! A population says nothing of the posterior until its last step, and cannot be topped up.

use ppl_core::handler::Runner;

use crate::contract::program::Batch;
use crate::contract::stats::Stats;
use crate::error::Error;
use crate::sampler::{Progress, Round, Sampler, Started};

/// The [`Sampler`] that gives the largest run that was needed and that there was time for.
pub struct Ladder<'a> {
    start: Box<dyn Fn(usize) -> Started<'a> + Send + 'a>,
    /// The particles that it must reach, and those of the latest run.
    wanted: usize,
    particles: usize,
    /// The effective draws that may raise `wanted`, and the most particles that they may call for.
    goal: Option<(f64, usize)>,
    /// With the draws that it has given so far.
    running: Option<(Box<dyn Sampler + 'a>, Vec<Batch>)>,
    /// The share of the timeout that had passed when it began.
    began: Option<f64>,
    largest: Option<(usize, Vec<Batch>, Stats)>,
    earlier: u64,
}

impl<'a> Ladder<'a> {
    /// The unit of a population's work.
    pub const UNIT: &'static str = "particle steps";

    /// Has `start` begin a run of the `wanted` particles. Under a timeout, runs of a 16th, a 256th
    /// and so on of that come first.
    pub fn new(wanted: usize, start: impl Fn(usize) -> Started<'a> + Send + 'a) -> Self {
        let (particles, goal, running, began, largest, earlier) = Default::default();
        Self { start: Box::new(start), wanted, particles, goal, running, began, largest, earlier }
    }

    /// Goes on to as many as `most` particles, until a run is worth `effective` draws.
    #[must_use]
    pub fn until(self, effective: f64, most: usize) -> Self {
        Self { goal: Some((effective, most)), ..self }
    }

    /// The size of the next run, if there is time for a larger one.
    fn next_size(&self, time_used: Option<f64>) -> Option<usize> {
        const GROWTH: usize = 16;
        const FEWEST: usize = 4;
        /// The share of the time left that a run is planned to take.
        const MARGIN: f64 = 0.8;
        let Some(now) = time_used else { return Some(self.wanted) };
        let smaller = |&size: &usize| Some(size / GROWTH).filter(|&size| size >= FEWEST);
        let rungs = std::iter::successors(Some(self.wanted), smaller);
        let next = rungs.take_while(|&size| size > self.particles).last()?;
        let affordable = match (self.began, &self.largest) {
            (Some(began), Some(_)) => MARGIN * self.particles as f64 * (1.0 - now) / (now - began),
            _ => f64::INFINITY,
        };
        Some(next.min(affordable as usize)).filter(|&next| next > self.particles)
    }

    /// Asks for the particles that a run's worth calls for, as far as that is within reach.
    fn go_on(&mut self, worth: f64, runner: &Runner) {
        const MOST_EFFECTS: u64 = 1 << 29;
        let Some((effective, most)) = self.goal.filter(|&(effective, _)| worth < effective) else {
            return;
        };
        let factor = ((1.5 * effective / worth) as usize).clamp(2, 8).min(most / self.wanted);
        self.wanted *= factor.min((MOST_EFFECTS / runner.tally.effects.max(1)) as usize).max(1);
    }

    fn climb(&mut self, round: Round, runner: &mut Runner) -> Result<Option<Progress>, Error> {
        let (mut run, mut draws) = match self.running.take() {
            Some(run) => run,
            None => {
                let Some(size) = self.next_size(round.time_used) else { return Ok(None) };
                (self.particles, self.began, runner.tally.runaways) = (size, round.time_used, 0);
                ((self.start)(size)?, Vec::new())
            }
        };
        let own = run.advance(round, runner, &mut draws)?;
        let progress = Progress { done: self.earlier + own.done, total: None, ..own };
        if !own.is_complete() {
            self.running = Some((run, draws));
            return Ok(Some(progress));
        }
        let stats = Stats { runaways: runner.tally.runaways, ..run.finish(runner, &mut draws)? };
        if self.particles == self.wanted {
            self.go_on(stats.effective.unwrap_or(f64::INFINITY), runner);
        }
        (self.earlier, self.largest) = (progress.done, Some((self.particles, draws, stats)));
        Ok(Some(progress).filter(|_| self.particles < self.wanted))
    }
}

impl Sampler for Ladder<'_> {
    fn advance(
        &mut self,
        round: Round,
        runner: &mut Runner,
        _: &mut Vec<Batch>,
    ) -> Result<Progress, Error> {
        let climbed = match self.climb(round, runner) {
            Err(Error::AllParticlesDead { .. }) if self.particles < self.wanted => {
                return Ok(Progress { done: self.earlier, total: None, unit: Self::UNIT });
            }
            Err(Error::OutOfMemory { .. }) if self.largest.is_some() => None,
            other => other?,
        };
        Ok(climbed.unwrap_or(Progress {
            done: self.earlier,
            total: Some(self.earlier),
            unit: Self::UNIT,
        }))
    }

    fn finish(self: Box<Self>, runner: &mut Runner, out: &mut Vec<Batch>) -> Result<Stats, Error> {
        let (particles, mut draws, stats) = self.largest.ok_or(Error::Interrupted)?;
        out.append(&mut draws);
        runner.tally.runaways = stats.runaways;
        Ok(Stats { partial: particles < self.wanted, ..stats })
    }

    fn width(&self) -> u64 {
        (if self.running.is_some() { self.particles } else { self.wanted }) as u64
    }
}
