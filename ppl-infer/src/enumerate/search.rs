//! The state of an enumeration between two executions.

use ppl_core::distributions::log_sum_exp;
use ppl_core::handler::{Outcome, Plan, Runner};
use ppl_core::{Random, Real, Value};

use super::ceiling::ceiling;
use super::draws::Bundle;
use super::evidence::{Evidence, VANISHING};
use super::explorer::Explorer;
use super::folds::{Folds, Run};
use super::frontier::{Branch, Next, Strategy};
use super::passage::{Passage, score_execution};
use crate::contract::program::{Batch, Returned};
use crate::error::{Error, require_time};
use crate::sampler::Problem;
use crate::weights::Cumulative;

/// Runs a model once for each way that its choices can go, where the ways through a loop that
/// end in alike states count as one.
pub struct Search<'a> {
    problem: Problem<'a>,
    explorer: Explorer,
    folds: Folds<'a>,
    /// The choices of the last run.
    path: Vec<Value>,
    value: Option<Returned>,
    evidence: Evidence,
    /// The log joint probabilities so far, if they are to be differentiated.
    reals: Vec<Real>,
    /// The largest log weight that is to be expected.
    ceiling: f64,
    /// Runs that returned or were rejected.
    finished: u64,
    /// Runs that only opened branches.
    paused: u64,
    /// The log prior mass of the branches that were too light to explore.
    dropped: f64,
}

impl<'a> Search<'a> {
    /// A search that has not begun. One that `may_switch` turns likely-first if the model seems
    /// endless.
    pub fn new(
        problem: Problem<'a>,
        strategy: Strategy,
        may_switch: bool,
        runner: &Runner,
    ) -> Self {
        Self {
            problem,
            explorer: Explorer::new(strategy, may_switch),
            folds: Folds::new(problem, runner),
            reals: Vec::new(),
            path: Vec::new(),
            value: None,
            evidence: Evidence::NONE,
            ceiling: 0.0,
            finished: 0,
            paused: 0,
            dropped: f64::NEG_INFINITY,
        }
    }

    /// Has it list at most this many paths of a `scan`, or of any loop whose choices are kept. The
    /// others are left to [`draw`](Self::draw).
    pub fn list_at_most(&mut self, paths: u64) {
        self.folds.listable = paths as f64;
    }

    /// Has it merge the states of a loop only if that is done within this many runs of steps in all.
    pub fn merge_within(&mut self, runs: u64) {
        self.folds.most_runs = runs;
    }

    /// Has it keep the derivatives of the evidence. Its caller must not be heeding the recording.
    pub(crate) fn differentiate(&mut self) {
        self.folds.differentiates = true;
    }

    /// Runs the next branch, and adds any result to `batch`. False if there is no further branch
    /// that is worth running and that there is room for.
    ///
    /// # Errors
    /// Reports a fault of the model.
    #[inline(always)]
    pub fn explore(&mut self, batch: &mut Batch, runner: &mut Runner) -> Result<bool, Error> {
        let Some(branch) = self.explorer.frontier.stack.pop() else { return Ok(false) };
        // An ordered search can open branches for ever without ending one. Once it seems to, each
        // run may go twice as far as the last before it yields.
        let surplus = self.paused.saturating_sub(4 * self.finished + 1000);
        self.explorer.begin(branch, (1 << surplus.min(40)) - 1, &mut self.path);
        let (explorer, bundled) = (&mut self.explorer, self.folds.bundles.len());
        let run = &mut Run { explorer, folds: &mut self.folds, replayed: &self.path };
        let plan = Plan { replay: &self.path, ..Plan::handled_by(run) };
        let outcome = runner.run_with(|cx| self.problem.model.run(cx, &mut self.value), plan);
        let log_prior = self.explorer.end(&mut self.path);
        match (outcome, &self.value) {
            (Ok(Outcome::Finished { log_weight, .. }), Some(value)) => {
                self.finished += 1;
                self.evidence.add(log_prior + log_weight);
                self.ceiling = self.ceiling.max(log_weight);
                let log_joint = log_prior + log_weight;
                if !self.problem.keeps_choices {
                    batch.add(value, Some(log_joint), None);
                } else if self
                    .path
                    .iter()
                    .any(|own| matches!(Passage::of(own), Some(Passage::To { .. })))
                {
                    let path = self.path.clone();
                    self.folds.bundles.push(Bundle { path, log_weight: log_joint, stages: None });
                } else {
                    batch.add(value, Some(log_joint), Some(without_passages(self.path.clone())));
                }
                if self.folds.differentiates {
                    self.reals.push(score_execution(self.problem.model, &self.path, runner)?);
                }
                // Only a search that may leave something out needs more than the weights it has seen.
                let may_stop_short = self.is_endless() || log_prior < VANISHING / 8.0;
                if may_stop_short && (batch.len() + bundled).is_power_of_two() {
                    self.ceiling =
                        self.ceiling.max(ceiling(self.problem.model, &self.path, runner));
                }
            }
            (Ok(Outcome::Paused { .. }), _) => match self.folds.bundles.get(bundled) {
                Some(Bundle { path, log_weight, .. }) => {
                    self.finished += 1;
                    self.evidence.add(*log_weight);
                    self.ceiling = self.ceiling.max(log_weight - log_prior);
                    if self.is_endless() && (bundled + 1).is_power_of_two() {
                        self.ceiling = self.ceiling.max(ceiling(self.problem.model, path, runner));
                    }
                    if self.folds.differentiates {
                        self.reals.push(score_execution(self.problem.model, path, runner)?);
                    }
                }
                None => self.paused += 1,
            },
            (Ok(_), _) => {
                self.finished += 1;
                if self.folds.differentiates {
                    // The recording must hold the reason.
                    score_execution(self.problem.model, &self.path, runner)?;
                }
            }
            (Err(failure), _) => {
                self.dropped = log_sum_exp([self.dropped, log_prior]);
                return Err(failure.into());
            }
        }
        Ok(!self.explorer.frontier.is_full() && self.raise_next())
    }

    /// Puts the next branch that is worth exploring on top of the stack. False if there is none.
    #[inline(always)]
    fn raise_next(&mut self) -> bool {
        let frontier = &mut self.explorer.frontier;
        let floor = self.evidence.log_scale - self.ceiling + VANISHING;
        loop {
            frontier.raise_next();
            let is_light = |own: &mut Branch| own.log_prior < floor && own.log_score < floor;
            let Some(light) = frontier.stack.pop_if(is_light) else {
                return !frontier.stack.is_empty();
            };
            self.dropped = log_sum_exp([self.dropped, light.log_prior]);
        }
    }

    /// How many executions have returned or been rejected.
    #[inline]
    pub fn executions(&self) -> u64 {
        self.finished
    }

    /// How many times it has run a step of a loop on its own.
    #[inline]
    pub fn steps(&self) -> u64 {
        self.folds.runs
    }

    /// Whether the next branch is the rest of an `iterate`, which is far more work than another.
    #[inline]
    pub fn is_at_a_long_branch(&self) -> bool {
        let is_long = |own: &Branch| match &own.next {
            Next::Value(value) => matches!(Passage::of(value), Some(Passage::Beyond { .. })),
            Next::Rest(_) => false,
        };
        self.is_endless() && self.explorer.frontier.stack.last().is_some_and(is_long)
    }

    /// If some executions were too many to list, the most steps that a loop of theirs has.
    pub fn unlisted_steps(&self) -> Option<u64> {
        (!self.folds.bundles.is_empty()).then_some(self.folds.longest)
    }

    /// Adds `count` independent, exact draws of those to `batch`, which share their weight.
    ///
    /// # Errors
    /// Reports a fault of the model, or a weight after a `scan` that had not shown before.
    pub fn draw(
        &mut self,
        count: u64,
        batch: &mut Batch,
        runner: &mut Runner,
    ) -> Result<(), Error> {
        let Problem { model, keeps_choices, seed, .. } = self.problem;
        let log_weights = || self.folds.bundles.iter().map(|own| own.log_weight);
        let log_total = log_sum_exp(log_weights());
        let shares: Cumulative = log_weights().map(|own| (own - log_total).exp()).collect();
        let mut stocks = vec![Vec::new(); self.folds.bundles.len()];
        runner.random = Random::stream(seed, 1);
        for _ in 0..count {
            require_time(runner)?;
            let index = shares.pick(&mut runner.random);
            let (bundle, stock) = (&self.folds.bundles[index], &mut stocks[index]);
            if stock.is_empty() {
                let due = (bundle.log_weight - log_total).exp() * count as f64;
                *stock = bundle.draw((due as usize / 8).clamp(1, 16), &mut runner.random);
            }
            let draft = stock.pop().unwrap_or_default();
            let choices = bundle.complete(draft, (model, &mut self.value), false, runner)?;
            let (choices, value) = choices.zip(self.value.as_ref()).ok_or(Error::Unsupported(
                "a weight follows a `scan` whose paths are too many to list; move it into the last \
                 step, or use `smc` or `pg`",
            ))?;
            let choices = keeps_choices.then(|| without_passages(choices));
            batch.add(value, Some(log_total - (count as f64).ln()), choices);
        }
        Ok(())
    }

    /// Hands `runner` the counts of the steps that were run on their own.
    pub fn settle(&mut self, runner: &mut Runner) {
        runner.tally.absorb(&std::mem::take(&mut self.folds.runner.tally));
    }

    /// The log evidence with its derivatives, if it kept them.
    pub(crate) fn real_log_evidence(&self) -> Option<Real> {
        self.folds.differentiates.then(|| log_sum_exp(&self.reals))
    }

    /// How many executions fit in a reasonable time and memory.
    #[inline]
    pub fn affordable(&self) -> u64 {
        match (self.explorer.frontier.is_depth_first(), self.problem.keeps_draws) {
            (true, true) => 1 << 25,
            (true, false) => 1 << 30,
            (false, _) => 1 << 20,
        }
    }

    /// Whether it has met an endless support or a very long execution.
    #[inline]
    pub fn is_endless(&self) -> bool {
        self.explorer.seems_endless
    }

    /// The log of the total weight so far.
    pub fn log_evidence(&self) -> f64 {
        self.evidence.log()
    }

    /// The log prior mass of the branches that are open, and the most that they are expected to weigh,
    /// as the log of a multiple of the evidence so far.
    pub fn open(&self) -> (f64, f64) {
        let open = || self.explorer.frontier.open();
        let abandoned = [self.folds.log_abandoned];
        let log_prior = log_sum_exp(open().map(|branch| branch.log_prior).chain(abandoned));
        let log_score = log_sum_exp(open().map(|branch| branch.log_score).chain(abandoned));
        (log_prior, log_score + self.ceiling - self.evidence.log())
    }

    /// The log prior mass of the branches that were too light to run, or that an error ended.
    pub fn log_dropped(&self) -> f64 {
        self.dropped.max(if self.folds.has_dropped { VANISHING } else { f64::NEG_INFINITY })
    }
}

fn without_passages(mut path: Vec<Value>) -> Vec<Value> {
    path.retain(|own| own.with(|_: &Passage| ()).is_none());
    path
}
