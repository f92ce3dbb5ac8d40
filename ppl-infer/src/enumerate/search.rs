//! The state of an enumeration between two executions.

use ppl_core::Value;
use ppl_core::distributions::log_sum_exp;
use ppl_core::handler::{Outcome, Plan, Runner};

use super::ceiling::ceiling;
use super::explorer::Explorer;
use super::frontier::{Branch, Strategy};
use crate::contract::program::{Batch, Returned};
use crate::error::Error;
use crate::sampler::Problem;

/// A branch this far below the evidence, in logarithms, cannot change an `f64`.
const VANISHING: f64 = -745.0;

/// Runs a model once for each way that its choices can go.
pub struct Search<'a> {
    problem: Problem<'a>,
    explorer: Explorer,
    /// The choices of the last run.
    path: Vec<Value>,
    value: Option<Returned>,
    evidence: Evidence,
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
    pub fn new(problem: Problem<'a>, strategy: Strategy, may_switch: bool) -> Self {
        Self {
            problem,
            explorer: Explorer::new(strategy, may_switch),
            path: Vec::new(),
            value: None,
            evidence: Evidence::NONE,
            ceiling: 0.0,
            finished: 0,
            paused: 0,
            dropped: f64::NEG_INFINITY,
        }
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
        let plan = Plan { replay: &self.path, ..Plan::handled_by(&mut self.explorer) };
        let outcome = runner.run_with(|cx| self.problem.model.run(cx, &mut self.value), plan);
        let log_prior = self.explorer.end(&mut self.path);
        match (outcome, &self.value) {
            (Ok(Outcome::Finished { log_weight, .. }), Some(value)) => {
                self.finished += 1;
                self.evidence.add(log_prior + log_weight);
                self.ceiling = self.ceiling.max(log_weight);
                let choices = self.problem.keeps_choices.then(|| self.path.clone());
                batch.add(value, Some(log_prior + log_weight), choices);
                // Only a search that may leave something out needs more than the weights it has seen.
                let may_stop_short = self.is_endless() || log_prior < VANISHING / 8.0;
                if may_stop_short && batch.len().is_power_of_two() {
                    self.ceiling =
                        self.ceiling.max(ceiling(self.problem.model, &self.path, runner));
                }
            }
            (Ok(Outcome::Paused { .. }), _) => self.paused += 1,
            (Ok(_), _) => self.finished += 1,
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
        let log_prior = log_sum_exp(open().map(|branch| branch.log_prior));
        let log_score = log_sum_exp(open().map(|branch| branch.log_score));
        (log_prior, log_score + self.ceiling - self.evidence.log())
    }

    /// The log prior mass of the branches that were too light to run, or that an error ended.
    pub fn log_dropped(&self) -> f64 {
        self.dropped
    }
}

/// A running sum of probabilities, as a multiple of the largest.
struct Evidence {
    log_scale: f64,
    scaled: f64,
}

impl Evidence {
    const NONE: Self = Self { log_scale: f64::NEG_INFINITY, scaled: 0.0 };

    fn log(&self) -> f64 {
        self.log_scale + self.scaled.ln()
    }

    #[inline]
    fn add(&mut self, log_joint: f64) {
        if log_joint > self.log_scale {
            self.scaled *= (self.log_scale - log_joint).exp();
            self.log_scale = log_joint;
        }
        self.scaled += (log_joint - self.log_scale).exp();
    }
}
