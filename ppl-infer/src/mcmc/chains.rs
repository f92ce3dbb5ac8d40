//! Markov chains side by side, for as long as they are asked to run or need to.

use std::borrow::Cow;

use ppl_core::Random;
use ppl_core::handler::Runner;
use serde::{Deserialize, Serialize};

use super::chain::{Attempt, Bookmark, Chain, Paused};
use super::monitor::{Monitor, Verdict};
use crate::contract::key::OPEN;
use crate::contract::program::Batch;
use crate::contract::saved::Saved;
use crate::contract::stats::{Dependence, Stats};
use crate::contract::warning::Concern;
use crate::error::Error;
use crate::execution::record::Execution;
use crate::sampler::{Problem, Progress, Round, Sampler, USUAL_EFFECTIVE};
use crate::transition::Transition;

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
    /// Every attempt so far, with where each chain began it if the problem is saved.
    history: Vec<(Attempt, Vec<Bookmark>)>,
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
    /// With what the transitions had to report at the checkpoint that this attempt went on from.
    restored: Option<Stats>,
}

/// Where chains stand. Their transitions are not saved: each is tuned again by the same warm-ups.
#[derive(Serialize, Deserialize)]
struct Position {
    history: Vec<(Attempt, Vec<Bookmark>)>,
    chains: Vec<Paused>,
    earlier: u64,
    done: u64,
    tallies: Stats,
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
            Ok(Chain::new(at, transition, problem.target(), runner.random.clone()))
        };
        let chains = (0..length.chains as u64).map(chain).collect::<Result<_, Error>>()?;
        let attempt = length.attempt(1);
        let (earlier, done, held, fallback, verdict, give) = Default::default();
        let remedy = format!("Try more `{}`.", length.line.rsplit(' ').next().unwrap_or_default());
        let stats =
            Stats { dependence: Dependence::Chains, remedy: remedy.into(), ..Stats::default() };
        let mut chains = Self {
            problem,
            length,
            chains,
            attempt,
            history: Vec::new(),
            earlier,
            done,
            held,
            fallback,
            verdict,
            give,
            stats,
            restored: None,
        };
        chains.begin(attempt);
        Ok(chains)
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

    fn begin(&mut self, attempt: Attempt) {
        let starts = self.chains.iter().filter(|_| self.problem.is_saved).map(Chain::bookmark);
        self.history.push((attempt, starts.collect()));
        (self.attempt, self.earlier, self.done) = (attempt, self.earlier + self.done, 0);
        if let Some(restored) = self.restored.take() {
            self.stats.executions = restored.executions;
        }
    }

    /// How the run has gone, with what its transitions have to report.
    fn tallies(&self) -> Stats {
        let mut stats = self.restored.as_ref().unwrap_or(&self.stats).clone();
        stats.continue_with(|stats| {
            self.chains.iter().for_each(|own| dyn_clone::clone(&own.transition).report(stats));
        });
        stats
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
        self.begin(self.length.attempt(growth * factor));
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
        let readings = if is_open { 8.0 * self.effective.max(USUAL_EFFECTIVE) } else { 512.0 };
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
        // Under a timeout, at least half of the time goes to draws that are kept, unless the run can
        // be continued.
        let is_late = round.time_used > Some(0.5) && !self.problem.is_saved;
        if self.done < self.attempt.warmup && self.fallback.is_none() && is_late {
            (self.attempt.warmup, self.stats.warmup_cut_short) = (self.done, true);
        }
        let (count, attempt) = (self.width(), self.attempt);
        let end = attempt.warmup + attempt.samples;
        let (problem, give, number) = (self.problem, self.give, self.history.len() - 1);
        let steps = self.done..end.min(self.done + round.work.div_ceil(count));
        let run = |(index, chain): (usize, &mut Chain<T>), runner: &mut Runner| {
            let mut batch = problem.model.batch();
            batch.draws.attempt = number;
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
        if self.length.samples != OPEN || problem.is_saved {
            out.append(&mut self.held);
        }
        let total = self.earlier + self.attempt.warmup + self.attempt.samples;
        let unit = self.length.unit;
        Ok(Progress { done: count * (self.earlier + self.done), total: Some(count * total), unit })
    }

    fn finish(mut self: Box<Self>, _: &mut Runner, out: &mut Vec<Batch>) -> Result<Stats, Error> {
        let sampled = self.done.saturating_sub(self.attempt.warmup);
        let fallback = self.fallback.take().filter(|&(samples, _)| samples > sampled);
        let attempt = self.history.len() - 1 - usize::from(fallback.is_some());
        out.append(&mut fallback.map_or(self.held, |(_, batches)| batches));
        let remedy = self.stats.remedy.clone();
        let mut stats = Stats { attempt, remedy, ..self.restored.unwrap_or(self.stats) };
        stats.continue_with(|stats| {
            self.chains.iter_mut().for_each(|chain| chain.transition.report(stats));
        });
        stats.executions =
            stats.executions.max(self.chains.len() as u64 * (1 + self.earlier + self.done));
        let Some(Verdict { rhat, ess, rhat_of_fit }) = self.verdict else {
            // Chains too short to be compared have only their warm-up to vouch for them.
            if self.attempt.warmup < self.length.least_warmup && !stats.warmup_cut_short {
                let message =
                    "The chains are too short to show whether their short warm-up was enough.";
                stats
                    .warnings
                    .push(Concern::ShortWarmup.warn(format!("{message} {}", stats.remedy)));
            }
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

    fn save(&self) -> Result<Option<Saved>, Error> {
        // There is nothing to save of a warm-up, which is done again.
        if self.earlier + self.done > 0 && self.done <= self.attempt.warmup {
            return Ok(None);
        }
        let (history, chains) =
            (self.history.clone(), self.chains.iter().map(Chain::pause).collect());
        let (earlier, done, tallies) = (self.earlier, self.done, self.tallies());
        Saved::of(&Position { history, chains, earlier, done, tallies }).map(Some)
    }

    fn restore(&mut self, saved: &Saved, round: Round, runner: &mut Runner) -> Result<(), Error> {
        let Position { mut history, chains, earlier, done, mut tallies } = saved.read()?;
        let is_whole = history.iter().all(|(_, starts)| starts.len() == chains.len());
        let last = history.last_mut().filter(|_| is_whole && chains.len() == self.chains.len());
        let (attempt, _) = last.ok_or(Error::ForeignCheckpoint("algorithm"))?;
        // A longer line keeps the warm-up that it goes on from, and is read no more often than usual.
        let mut sparser = 1;
        if self.length.samples != OPEN {
            sparser = (self.attempt.interval / attempt.interval).max(1);
            (attempt.samples, attempt.interval) =
                (self.attempt.samples, attempt.interval * sparser);
            if attempt.warmup != self.attempt.warmup {
                tallies.notes =
                    vec![format!("topped up from a run with warmup={}", attempt.warmup)];
            }
        }
        self.attempt = *attempt;
        let work = self.chains.iter_mut().zip(chains).enumerate();
        runner.map(round.threads > 1, work, |(index, (chain, paused)), runner| {
            for (attempt, starts) in &history {
                chain.warm_up_again(&starts[index], *attempt, runner)?;
            }
            chain.resume(paused, sparser as usize, runner)
        })?;
        // A transition may count the executions of its warm-ups, which have now been made twice.
        tallies.executions = tallies.executions.saturating_sub(self.tallies().executions);
        self.fallback = history.iter().nth_back(1).map(|(last, _)| (last.samples, Vec::new()));
        (self.history, self.earlier, self.done, self.restored) =
            (history, earlier, done, Some(tallies));
        Ok(())
    }
}
