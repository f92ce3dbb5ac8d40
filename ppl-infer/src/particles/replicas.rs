//! Independent runs as one, so that their disagreement shows in every error.

use ppl_core::Random;
use ppl_core::distributions::log_sum_exp;
use ppl_core::handler::Runner;

use super::ladder::Ladder;
use crate::contract::program::Batch;
use crate::contract::stats::Stats;
use crate::diagnostics::variance_of_sum;
use crate::error::Error;
use crate::sampler::{Progress, Round, Sampler, Started};
use crate::weights::LogSums;

/// The [`Sampler`] that makes runs of weighted draws one after another, and weights each by its
/// evidence.
pub struct Replicas<'a> {
    start: Box<dyn Fn(u64) -> Started<'a> + Send + 'a>,
    seed: u64,
    count: usize,
    /// With the draws that it has given so far.
    running: Option<(Box<dyn Sampler + 'a>, Vec<Batch>)>,
    finished: Vec<Stats>,
    /// Those that died out, each of which estimates the evidence as zero.
    dead: usize,
    earlier: u64,
}

impl<'a> Replicas<'a> {
    /// Has `start` begin `count` runs, each from a seed that is derived from `seed`.
    pub fn new(count: usize, seed: u64, start: impl Fn(u64) -> Started<'a> + Send + 'a) -> Self {
        Self {
            start: Box::new(start),
            seed,
            count,
            running: None,
            finished: Vec::new(),
            dead: 0,
            earlier: 0,
        }
    }

    fn progress(&self, done: u64, unit: &'static str) -> Progress {
        Progress {
            done,
            total: (self.finished.len() + self.dead == self.count).then_some(done),
            unit,
        }
    }
}

impl Sampler for Replicas<'_> {
    fn advance(
        &mut self,
        round: Round,
        runner: &mut Runner,
        out: &mut Vec<Batch>,
    ) -> Result<Progress, Error> {
        let index = self.finished.len();
        let seed = Random::derive_seed(!self.seed, (index + self.dead) as u64);
        let (mut run, mut batches) = match self.running.take() {
            Some(running) => running,
            None => ((self.start)(seed)?, Vec::new()),
        };
        let own = match run.advance(round, runner, &mut batches) {
            Err(Error::AllParticlesDead { .. }) if self.dead + 1 < self.count => {
                self.dead += 1;
                return Ok(self.progress(self.earlier, Ladder::UNIT));
            }
            other => other?,
        };
        let done = self.earlier + own.done;
        if own.is_complete() {
            let stats = run.finish(runner, &mut batches)?;
            let log_total = log_sum_exp(
                batches.iter().map(|own| LogSums::of(&own.draws.log_weights).0).collect::<Vec<_>>(),
            );
            for mut batch in batches {
                let log_weights = batch.of_chain(index).draws.log_weights.iter_mut();
                log_weights.for_each(|own| *own += stats.log_evidence.unwrap_or(0.0) - log_total);
                out.push(batch);
            }
            self.finished.push(stats);
            self.earlier = done;
        } else {
            self.running = Some((run, batches));
        }
        Ok(self.progress(done, own.unit))
    }

    fn finish(self: Box<Self>, _: &mut Runner, _: &mut Vec<Batch>) -> Result<Stats, Error> {
        let (first, others) = self.finished.split_first().ok_or(Error::Interrupted)?;
        let mut all = first.clone();
        others.iter().for_each(|other| all.absorb(other));
        let Some(mut logs) =
            self.finished.iter().map(|own| own.log_evidence).collect::<Option<Vec<_>>>()
        else {
            return Ok(all);
        };
        logs.resize(logs.len() + self.dead, f64::NEG_INFINITY);
        let (count, log_total) = (logs.len() as f64, log_sum_exp(&logs));
        let shares: Vec<f64> = logs.iter().map(|log| (log - log_total).exp()).collect();
        let errors = self.finished.iter().map(|own| own.evidence_error.unwrap_or(1.0));
        let within: f64 = errors.zip(&shares).map(|(error, share)| (error * share).powi(2)).sum();
        let between =
            variance_of_sum(&shares.iter().map(|share| share - count.recip()).collect::<Vec<_>>());
        let variance = within.max(between);
        (all.log_evidence, all.evidence_error) =
            (Some(log_total - count.ln()), Some(variance.sqrt()));
        Ok(Stats { effective: all.effective.map(|own| own.min(16.0 / variance)), ..all })
    }
}
