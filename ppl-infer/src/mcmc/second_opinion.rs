//! Checks a run's evidence against the structures and modes that a [`Survey`] finds.
//!
//! Draws that begin in the prior can miss a narrow structure altogether, and still have even weights.

use std::panic::{AssertUnwindSafe, catch_unwind};

use ppl_core::Random;
use ppl_core::handler::{Runner, Stop};

use super::atlas::MOST_CHOICES;
use super::survey::Survey;
use crate::contract::program::Batch;
use crate::contract::saved::Saved;
use crate::contract::stats::Stats;
use crate::contract::warning::Concern;
use crate::error::Error;
use crate::execution::edit::{Decision, Edit, Request};
use crate::sampler::{Problem, Progress, Round, Sampler};
use crate::weights::LogSums;

/// The most runs of the model that the survey may take, and the fewest that are of any use.
const BUDGETS: std::ops::RangeInclusive<u64> = 1000..=10_000;
const TRIALS: usize = 32;
const OFFERS: usize = 500;

/// A [`Sampler`] that warns if the one within it has missed weight that a short search can find.
pub struct SecondOpinion<'a, S> {
    problem: Problem<'a>,
    sampler: S,
    is_sized: bool,
}

impl<'a, S: Sampler> SecondOpinion<'a, S> {
    /// On `sampler`, which gives an evidence. If its line `is_sized`, the search takes only a small
    /// share of its work.
    pub fn on(sampler: S, problem: Problem<'a>, is_sized: bool) -> Self {
        Self { problem, sampler, is_sized }
    }
}

/// The log of the weight that lies where the survey has looked, with its error. It comes from
/// importance sampling, so a poor fit can hardly make it too high.
fn weigh(problem: Problem, budget: u64, runner: &mut Runner) -> Option<(f64, f64)> {
    let (mut target, point) = (problem.target(), &mut Vec::new());
    for _ in 0..TRIALS {
        let mut counted = Counted(0);
        target.make(&mut counted, runner).ok().filter(|_| counted.0 <= MOST_CHOICES)?;
    }
    let atlas = Survey::of(&target, budget, 1, runner).ok()?.atlas?;
    let offer = |_| atlas.offer(point, &mut target, runner).ok();
    let sums = LogSums::of(&(0..OFFERS).map(offer).collect::<Option<Vec<_>>>()?);
    Some((sums.0 - (OFFERS as f64).ln(), sums.effective().sqrt().recip()))
}

/// Stops a draw that is too large to be fitted, before recording it costs much.
struct Counted(usize);

impl Edit for Counted {
    fn decide(&mut self, _: &Request, _: &mut Random) -> Result<Decision, Stop> {
        self.0 += 1;
        if self.0 > MOST_CHOICES { Err(Stop::Reject) } else { Ok(Decision::Draw) }
    }
}

impl<S: Sampler> Sampler for SecondOpinion<'_, S> {
    fn advance(
        &mut self,
        round: Round,
        runner: &mut Runner,
        out: &mut Vec<Batch>,
    ) -> Result<Progress, Error> {
        self.sampler.advance(round, runner, out)
    }

    fn finish(self: Box<Self>, runner: &mut Runner, out: &mut Vec<Batch>) -> Result<Stats, Error> {
        let Self { problem, sampler, is_sized } = *self;
        let mut stats = Box::new(sampler).finish(runner, out)?;
        let budget = if is_sized { stats.executions / 16 } else { u64::MAX }.min(*BUDGETS.end());
        let aside = &mut runner.fork(Random::new(!problem.seed));
        // A nested inference is run many times over. And the search goes where the prior never does,
        // so a panic there must not cost the run.
        if BUDGETS.contains(&budget)
            && runner.environment().depth == 0
            && let Some((own, own_error)) = stats.log_evidence.zip(stats.evidence_error)
            && let Ok(Some((found, error))) =
                catch_unwind(AssertUnwindSafe(|| weigh(problem, budget, aside)))
            && found - own > 4.0 * error.hypot(own_error)
        {
            stats.warnings.push(Concern::MissedMode.warn(format!(
                "These draws have missed a structure or a mode that matters: a short search puts the \
                 log evidence at {found:.1} or more. Try `auto`, or `mh`."
            )));
        }
        Ok(stats)
    }

    fn width(&self) -> u64 {
        self.sampler.width()
    }

    fn save(&self) -> Result<Option<Saved>, Error> {
        self.sampler.save()
    }

    fn restore(&mut self, saved: &Saved, round: Round, runner: &mut Runner) -> Result<(), Error> {
        self.sampler.restore(saved, round, runner)
    }
}
