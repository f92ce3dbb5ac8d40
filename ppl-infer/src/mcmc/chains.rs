//! Markov chains side by side, for as long as they are asked to run or need to.

use std::borrow::Cow;
use std::ops::Range;

use ppl_core::Random;
use ppl_core::handler::Runner;

use super::monitor::{Monitor, Verdict};
use crate::contract::key::OPEN;
use crate::contract::program::Batch;
use crate::contract::stats::{Dependence, Stats};
use crate::contract::warning::Concern;
use crate::error::{Error, require_time};
use crate::execution::record::Execution;
use crate::sampler::{Problem, Progress, Round, Sampler};
use crate::transition::{Target, Transition};

/// Chains with no set length grow to at most this many times the usual one.
const MOST_GROWTH: u64 = 256;
/// Nor do they begin an attempt that would bring them past this many effects: about a minute.
const MOST_EFFECTS: u64 = 1 << 33;

/// How many chains to run, and for how long.
#[derive(Clone, Debug)]
pub struct Length {
    /// How many chains.
    pub chains: usize,
    /// The steps of each that may tune it and are not kept. Unless it is set, it grows with `samples`.
    pub warmup: Option<u64>,
    /// The steps of each after that. With [`OPEN`], ever longer attempts are made until the chains
    /// agree about the model's choices.
    pub samples: u64,
    /// The samples of the first attempt.
    pub usual: u64,
    /// The warm-up that any number of samples gets.
    pub least_warmup: u64,
    /// Keeps one draw in this many.
    pub thin: u64,
    /// The effective draws that chains with no set length must reach.
    pub effective: f64,
    /// What a step is, in the plural.
    pub unit: &'static str,
    /// The line up to its number of samples, as in `"mh samples"`, for advice.
    pub line: &'static str,
}

/// The [`Sampler`] that runs a [`Transition`].
pub struct Chains<'a, T> {
    problem: Problem<'a>,
    length: Length,
    chains: Vec<Chain<'a, T>>,
    attempt: Attempt,
    /// The steps of each chain in earlier attempts, and in this one.
    earlier: u64,
    done: u64,
    /// The draws of an attempt are held back until it has passed, and those of the last one until
    /// they are bettered.
    held: Vec<Batch>,
    fallback: Option<(u64, Vec<Batch>)>,
    verdict: Option<Verdict>,
    give: Option<fn(&mut T, &mut Batch)>,
    stats: Stats,
}

#[derive(Clone, Copy)]
struct Attempt {
    warmup: u64,
    samples: u64,
    thin: u64,
    /// The steps between two readings of the monitor.
    interval: u64,
}

struct Chain<'a, T> {
    at: Execution,
    transition: T,
    target: Target<'a>,
    random: Random,
    monitor: Monitor,
    /// Since its last draw.
    has_moved: bool,
}

impl<'a, T: Transition> Chains<'a, T> {
    /// Chains that `start` gives an execution and a transition each, on a stream of their own.
    ///
    /// # Errors
    /// Passes on those of `start`.
    pub fn new(
        problem: Problem<'a>,
        length: Length,
        runner: &mut Runner,
        start: impl Fn(&mut Runner) -> Result<(Execution, T), Error>,
    ) -> Result<Self, Error> {
        let chain = |index| {
            runner.random = Random::stream(problem.seed, index);
            let (at, transition) = start(runner)?;
            let (target, random) = (problem.target(), runner.random.clone());
            Ok(Chain {
                at,
                transition,
                target,
                random,
                monitor: Monitor::default(),
                has_moved: true,
            })
        };
        let chains = (0..length.chains as u64).map(chain).collect::<Result<_, Error>>()?;
        let attempt = length.attempt(1);
        let (earlier, done, held, fallback, verdict, give) = Default::default();
        let remedy = format!("Try more `{}`.", length.line.rsplit(' ').next().unwrap_or_default());
        let stats =
            Stats { dependence: Dependence::Chains, remedy: remedy.into(), ..Stats::default() };
        Ok(Self {
            problem,
            length,
            chains,
            attempt,
            earlier,
            done,
            held,
            fallback,
            verdict,
            give,
            stats,
        })
    }

    /// Has `give` add each step's weighted draws, in place of the chain's own execution.
    #[must_use]
    pub fn giving(mut self, give: fn(&mut T, &mut Batch)) -> Self {
        (self.give, self.stats.dependence) = (Some(give), Dependence::Particles);
        self
    }

    /// Ends warnings with `remedy`.
    #[must_use]
    pub fn advising(mut self, remedy: impl Into<Cow<'static, str>>) -> Self {
        self.stats.remedy = remedy.into();
        self
    }

    /// Judges an attempt that has ended, and begins a longer one if that is called for and allowed.
    fn judge(&mut self, runner: &Runner) {
        let monitors: Vec<_> = self.chains.iter().map(|chain| &chain.monitor).collect();
        self.verdict = Monitor::judge(&monitors);
        let Some(verdict) = self.verdict.filter(|_| self.length.samples == OPEN) else { return };
        // The margin keeps the summary's own tests, of tails and of other columns, from failing.
        let shortfall =
            (2.0 * self.length.effective / verdict.ess).max((verdict.rhat - 1.0) / 0.01);
        if shortfall <= 1.0 {
            return;
        }
        let growth = self.attempt.samples / self.length.usual;
        let affordable = MOST_EFFECTS / runner.tally.effects.max(1);
        let factor = ((1.5 * shortfall) as u64).next_power_of_two().clamp(2, 8);
        let factor = factor.min(MOST_GROWTH / growth).min(affordable);
        if factor < 2 {
            let samples = self.attempt.samples * (2.0 * shortfall).min(16.0) as u64;
            self.stats.remedy = format!("Try `{}={samples}`, or `auto`.", self.length.line).into();
            return;
        }
        self.fallback = Some((self.attempt.samples, std::mem::take(&mut self.held)));
        (self.earlier, self.done) = (self.earlier + self.done, 0);
        self.attempt = self.length.attempt(growth * factor);
    }
}

impl Length {
    fn attempt(&self, growth: u64) -> Attempt {
        let is_open = self.samples == OPEN;
        let samples = if is_open { self.usual * growth } else { self.samples };
        // A short run needs as much warm-up as a long one, and a very long one little more.
        let least = self.least_warmup;
        let in_step = samples.saturating_mul(least) / self.usual;
        let longest =
            if is_open { in_step / 2 } else { (samples / 10).clamp(2 * least, 10 * least) };
        let warmup = self.warmup.unwrap_or(in_step.min(longest).max(least));
        let readings = if is_open { 8.0 * self.effective.max(400.0) } else { 512.0 };
        let interval = samples / ((readings as u64 / self.chains as u64).max(4));
        Attempt { warmup, samples, thin: self.thin * growth, interval: interval.max(1) }
    }
}

impl<T: Transition> Sampler for Chains<'_, T> {
    fn advance(
        &mut self,
        round: Round,
        runner: &mut Runner,
        out: &mut Vec<Batch>,
    ) -> Result<Progress, Error> {
        // Under a timeout, at least half of the time goes to draws that are kept.
        if self.done < self.attempt.warmup && self.fallback.is_none() && round.time_used > Some(0.5)
        {
            (self.attempt.warmup, self.stats.warmup_cut_short) = (self.done, true);
        }
        let (count, attempt) = (self.width(), self.attempt);
        let end = attempt.warmup + attempt.samples;
        let steps = self.done..end.min(self.done + round.work.div_ceil(count));
        let (problem, give) = (self.problem, self.give);
        let run = |(index, chain): (usize, &mut Chain<T>), runner: &mut Runner| {
            let mut batch = problem.model.batch();
            let keep = |chain: &mut Chain<T>| match (give, chain.at.value()) {
                (Some(give), _) => give(&mut chain.transition, batch.of_chain(index)),
                (None, Some(value)) => {
                    let choices = || problem.keeps_choices.then(|| chain.at.values());
                    batch.of_chain(index).add_step(chain.has_moved, value, choices);
                }
                (None, None) => {}
            };
            chain.run(steps.clone(), attempt, runner, keep).map(|()| batch)
        };
        // A round that is interrupted is dropped whole, so that the chains are of one length.
        let parallel = count > 1 && round.shares(count * (steps.end - steps.start));
        self.held.extend(runner.map(parallel, self.chains.iter_mut().enumerate(), run)?);
        self.done = steps.end;
        if self.done == end {
            self.judge(runner);
        }
        if self.length.samples != OPEN {
            out.append(&mut self.held);
        }
        let total = self.earlier + self.attempt.warmup + self.attempt.samples;
        let unit = self.length.unit;
        Ok(Progress { done: count * (self.earlier + self.done), total: Some(count * total), unit })
    }

    fn finish(mut self: Box<Self>, _: &mut Runner, out: &mut Vec<Batch>) -> Result<Stats, Error> {
        let sampled = self.done.saturating_sub(self.attempt.warmup);
        let fallback = self.fallback.take().filter(|&(samples, _)| samples > sampled);
        out.append(&mut fallback.map_or(self.held, |(_, batches)| batches));
        let mut stats = self.stats;
        self.chains.iter_mut().for_each(|chain| chain.transition.report(&mut stats));
        stats.executions =
            stats.executions.max(self.chains.len() as u64 * (1 + self.earlier + self.done));
        let Some(Verdict { rhat, ess, rhat_of_fit }) = self.verdict else {
            return Ok(Stats { effective: Some(self.chains.len() as f64), ..stats });
        };
        stats.effective = Some(ess);
        let rhat = if self.length.samples == OPEN { rhat } else { rhat_of_fit };
        if rhat > 1.1 {
            stats.warnings.push(Concern::NotConverged.warn(format!(
                "The chains have not converged: they disagree about the model's choices (R-hat \
                 {rhat:.2}). {}",
                stats.remedy
            )));
        }
        Ok(stats)
    }

    fn width(&self) -> u64 {
        self.chains.len() as u64
    }
}

impl<T: Transition> Chain<'_, T> {
    fn run(
        &mut self,
        steps: Range<u64>,
        Attempt { warmup, thin, interval, .. }: Attempt,
        runner: &mut Runner,
        mut keep: impl FnMut(&mut Self),
    ) -> Result<(), Error> {
        runner.random = self.random.clone();
        for step in steps.start..steps.end.min(warmup) {
            let progress = (step + 1) as f64 / warmup as f64;
            self.transition.warm_up(progress, &mut self.target, &mut self.at, runner)?;
            require_time(runner)?;
        }
        if steps.contains(&warmup) {
            self.transition.settle(&mut self.target, &self.at);
            self.transition.report(&mut Stats::default());
            (self.monitor, self.has_moved) = (Monitor::default(), true);
        }
        let samples = steps.start.saturating_sub(warmup)..steps.end.saturating_sub(warmup);
        let [mut next_draw, mut next_reading] =
            [thin, interval].map(|gap| samples.start.next_multiple_of(gap));
        for sample in samples {
            self.has_moved |= self.transition.step(&mut self.target, &mut self.at, runner)?;
            if sample == next_draw {
                keep(self);
                (self.has_moved, next_draw) = (false, sample + thin);
            }
            if sample == next_reading {
                self.monitor.read(&self.at);
                next_reading += interval;
            }
            require_time(runner)?;
        }
        self.random = runner.random.clone();
        Ok(())
    }
}
