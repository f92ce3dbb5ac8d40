//! Independent draws, in blocks that each have a random stream of their own.

use ppl_core::Random;
use ppl_core::handler::Runner;

use crate::contract::forward::Forward;
use crate::contract::key::OPEN;
use crate::contract::program::Batch;
use crate::contract::saved::Saved;
use crate::contract::stats::{Dependence, Stats};
use crate::error::{Error, require_time};
use crate::execution::record::Execution;
use crate::sampler::{Problem, Progress, Round, Sampler, USUAL_EFFECTIVE};
use crate::transition::Target;
use crate::weights::LogSums;

type Fill<'a> =
    dyn Fn(&mut Forward, &mut Batch, &mut Runner) -> Result<(), Error> + Send + Sync + 'a;

/// The [`Sampler`] of draws that do not depend on one another. The evidence is their mean weight.
pub struct Independent<'a> {
    problem: Problem<'a>,
    fill: Box<Fill<'a>>,
    samples: u64,
    is_open: bool,
    block: u64,
    done: u64,
    kept: u64,
    sums: LogSums,
    /// The attempts of all blocks.
    totals: Forward,
    remedy: &'static str,
}

impl<'a> Independent<'a> {
    /// The samples that it starts with when their number is [`OPEN`].
    pub const USUAL: u64 = 100_000;

    /// Calls `draw` `samples` times for an execution and its log weight, or `None` for a weight of
    /// zero. With [`OPEN`], it goes on until the weights are worth enough draws.
    pub fn new(
        problem: Problem<'a>,
        samples: u64,
        draw: impl Fn(&mut Target, &mut Runner) -> Result<Option<(Execution, f64)>, Error>
        + Send
        + Sync
        + 'a,
    ) -> Self {
        Self::in_blocks(problem, samples, move |block, batch, runner| {
            let mut target = problem.target();
            while block.attempts < block.wanted {
                require_time(runner)?;
                target.power = 1.0;
                let drawn = draw(&mut target, runner)?;
                block.attempts += 1;
                let Some((execution, log_weight)) = drawn else { continue };
                let choices = problem.keeps_choices.then(|| execution.values());
                match execution.value().filter(|_| log_weight < f64::INFINITY) {
                    Some(value) => batch.add(value, Some(log_weight), choices),
                    None => Err(Error::Unsupported(
                        "a draw is unfinished, or its weight is not finite",
                    ))?,
                }
            }
            Ok(())
        })
    }

    /// Calls `fill` for each block, with the runs to make.
    pub fn in_blocks(
        problem: Problem<'a>,
        samples: u64,
        fill: impl Fn(&mut Forward, &mut Batch, &mut Runner) -> Result<(), Error> + Send + Sync + 'a,
    ) -> Self {
        let is_open = samples == OPEN;
        let samples = if is_open { Self::USUAL } else { samples };
        Self {
            problem,
            fill: Box::new(fill),
            samples,
            is_open,
            block: (samples / 64).clamp(1, 4096),
            done: 0,
            kept: 0,
            sums: LogSums::NONE,
            totals: Forward::new(0, false),
            remedy: "Try more `samples`.",
        }
    }

    /// Ends warnings with `remedy`.
    #[must_use]
    pub fn advising(self, remedy: &'static str) -> Self {
        Self { remedy, ..self }
    }

    /// Asks for the samples that the weights so far call for, if that is within reach.
    fn go_on(&mut self, runner: &Runner) {
        const MOST_SAMPLES: f64 = 32.0 * Independent::USUAL as f64;
        const MOST_EFFECTS: f64 = 1e9;
        let growth = (1.5 * USUAL_EFFECTIVE / self.sums.effective()).ceil();
        let is_affordable = growth * self.samples as f64 <= MOST_SAMPLES
            && growth * runner.tally.effects as f64 <= MOST_EFFECTS;
        if self.sums.effective() < USUAL_EFFECTIVE && is_affordable {
            self.samples *= growth as u64;
        }
    }
}

impl Sampler for Independent<'_> {
    fn advance(
        &mut self,
        round: Round,
        runner: &mut Runner,
        out: &mut Vec<Batch>,
    ) -> Result<Progress, Error> {
        let least = if round.shares(self.block) { 4 * round.threads as u64 } else { 1 };
        let blocks = round.work.div_ceil(self.block).max(least);
        let end = self.samples.min(self.done + blocks * self.block);
        let run = |first: u64, runner: &mut Runner| {
            runner.random = Random::stream(self.problem.seed, first);
            let mut block = Forward::new(self.block.min(end - first), self.problem.keeps_choices);
            let mut batch = self.problem.model.batch();
            match (self.fill)(&mut block, &mut batch, runner) {
                Ok(()) | Err(Error::Interrupted) => {
                    Ok((LogSums::of(&batch.draws.log_weights), block, batch))
                }
                Err(error) => Err(error),
            }
        };
        let firsts = (self.done..end).step_by(self.block as usize);
        for (sums, block, batch) in runner.map(round.shares(end - self.done), firsts, run)? {
            self.sums.add(sums);
            self.kept += batch.len() as u64;
            let (attempts, best) =
                (self.totals.attempts + block.attempts, self.totals.best.max(block.best));
            self.totals = Forward { attempts, best, ..block };
            out.push(batch);
        }
        require_time(runner)?;
        self.done = end;
        if self.is_open && end == self.samples {
            self.go_on(runner);
        }
        Ok(Progress { done: end, total: Some(self.samples), unit: "samples" })
    }

    fn finish(self: Box<Self>, runner: &mut Runner, _: &mut Vec<Batch>) -> Result<Stats, Error> {
        if self.kept == 0 {
            return Err(self.totals.found_nothing(runner));
        }
        let (kept, attempts) = (self.kept as f64, self.totals.attempts as f64);
        let (log_total, effective) = match self.totals.bound {
            Some(bound) => (kept.ln() + bound, kept),
            None => (self.sums.0, self.sums.effective()),
        };
        Ok(Stats {
            dependence: Dependence::Independent,
            log_evidence: Some(log_total - attempts.ln()),
            evidence_error: Some((effective.recip() - attempts.recip()).max(0.0).sqrt()),
            effective: Some(effective),
            partial: self.totals.bound.is_some() && self.kept < self.samples,
            executions: self.totals.attempts,
            remedy: self.remedy.into(),
            ..Stats::default()
        })
    }

    fn width(&self) -> u64 {
        self.block.max(2)
    }

    fn save(&self) -> Result<Option<Saved>, Error> {
        Saved::of(&(self.samples, self.done, self.kept, self.sums, &self.totals)).map(Some)
    }

    fn restore(&mut self, saved: &Saved, _: Round, _: &mut Runner) -> Result<(), Error> {
        let samples;
        (samples, self.done, self.kept, self.sums, self.totals) = saved.read()?;
        self.samples = self.samples.max(samples);
        Ok(())
    }
}
