//! Enumeration: runs the model once for each way that its choices can go.

mod explorer;
mod frontier;

use explorer::Explorer;
use frontier::Branch;
use ppl_core::Value;
use ppl_core::distributions::log_sum_exp;
use ppl_core::handler::{Outcome, Plan};

use crate::config::{Enumerate, Strategy};
use crate::job::Job;
use crate::program::Results;
use crate::{Draws, Error};

/// A branch this far below the evidence, in logarithms, cannot change an `f64`.
const VANISHING: f64 = -745.0;
/// An endless search stops when the open branches have this little prior mass, and together are this
/// far below the evidence: about 10⁻²⁰. That is tested after each batch.
const NEGLIGIBLE: f64 = -46.0;
/// At the default bound, an answer is given only if both are this small: about 10⁻³.
const TOLERABLE: f64 = -7.0;
const BATCH: u64 = 1 << 14;
/// Room for this many results spares a nested enumeration most of its allocations.
const SMALL: usize = 32;

pub(crate) fn run(settings: &Enumerate, job: &mut Job) -> Result<(), Error> {
    let usual =
        if settings.executions.is_some() { Strategy::LikelyFirst } else { Strategy::DepthFirst };
    let mut search = Search {
        explorer: Explorer::new(settings.strategy.unwrap_or(usual), settings.strategy.is_none()),
        path: Vec::new(),
        results: job.problem.program.results(SMALL),
        draws: Draws { log_weights: Vec::with_capacity(SMALL), ..Draws::default() },
        evidence: Evidence::NONE,
        finished: 0,
        paused: 0,
        dropped: f64::NEG_INFINITY,
    };
    while let Some(branch) = search.explorer.frontier.stack.pop() {
        let finished_before = search.finished;
        match search.explore(branch, job) {
            Err(Error::Interrupted) => job.report.partial = true,
            other => other?,
        }
        if search.finished > finished_before && search.finished.is_multiple_of(BATCH) {
            job.deliver(search.results.take(std::mem::take(&mut search.draws)))?;
            job.end_round(search.finished, None, "executions")?;
            if search.explorer.seems_endless && search.has_converged() {
                break;
            }
        }
        let frontier = &mut search.explorer.frontier;
        job.report.partial |= job.runner.is_interrupted() && !frontier.is_empty();
        let bound =
            settings.executions.unwrap_or_else(|| frontier.default_bound(job.store.is_some()));
        if job.report.partial
            || search.finished >= bound
            || frontier.is_full()
            || !search.raise_next()
        {
            break;
        }
    }
    job.deliver(search.results.take(std::mem::take(&mut search.draws)))?;
    search.conclude(settings, job)
}

struct Search<'a> {
    explorer: Explorer,
    /// The choices of the last run.
    path: Vec<Value>,
    results: Results<'a>,
    draws: Draws<()>,
    evidence: Evidence,
    /// Runs that returned or were rejected.
    finished: u64,
    /// Runs that only opened branches.
    paused: u64,
    /// The log prior mass of the branches that were too light to explore.
    dropped: f64,
}

impl Search<'_> {
    #[inline(always)]
    fn explore(&mut self, branch: Branch, job: &mut Job) -> Result<(), Error> {
        // An ordered search can open branches for ever without ending one. Once it seems to, each
        // run may go twice as far as the last before it yields.
        let surplus = self.paused.saturating_sub(4 * self.finished + 1000);
        self.explorer.begin(branch, (1 << surplus.min(40)) - 1, &mut self.path);
        let plan = Plan { replay: &self.path, ..Plan::handled_by(&mut self.explorer) };
        self.results.truncate(self.draws.len());
        let outcome = job.runner.run_with(|cx| self.results.run(cx), plan);
        let log_prior = self.explorer.end(&mut self.path);
        match outcome {
            Ok(Outcome::Finished { log_weight, .. }) => {
                self.finished += 1;
                self.evidence.add(log_prior, log_weight);
                self.draws.values.push(());
                self.draws.log_weights.push(log_prior + log_weight);
                if job.problem.keeps_choices {
                    self.draws.choices.push(self.path.clone());
                }
            }
            Ok(Outcome::Rejected) => self.finished += 1,
            Ok(Outcome::Paused { .. }) => self.paused += 1,
            Err(failure) => {
                self.dropped = log_sum_exp([self.dropped, log_prior]);
                return Err(failure.into());
            }
        }
        Ok(())
    }

    /// Puts the next branch that is worth exploring on top of the stack. False if there is none.
    #[inline(always)]
    fn raise_next(&mut self) -> bool {
        let frontier = &mut self.explorer.frontier;
        // Weights still to come are taken to be no larger than the largest so far.
        let floor = self.evidence.log_scale - self.evidence.largest_log_weight;
        loop {
            frontier.raise_next();
            let is_light = |own: &mut Branch| {
                own.log_prior < floor + VANISHING && own.log_score < floor + VANISHING
            };
            let Some(light) = frontier.stack.pop_if(is_light) else {
                return !frontier.stack.is_empty();
            };
            self.dropped = log_sum_exp([self.dropped, light.log_prior]);
        }
    }

    /// The log prior mass of the open branches, and the log of their likely share of the evidence.
    fn open(&self) -> (f64, f64) {
        let open = || self.explorer.frontier.open();
        let log_score = log_sum_exp(open().map(|branch| branch.log_score));
        let log_share = log_score + self.evidence.largest_log_weight - self.evidence.log();
        (log_sum_exp(open().map(|branch| branch.log_prior)), log_share)
    }

    fn has_converged(&self) -> bool {
        let (log_prior, log_share) = self.open();
        log_prior < NEGLIGIBLE && log_share < NEGLIGIBLE
    }

    fn conclude(self, settings: &Enumerate, job: &mut Job) -> Result<(), Error> {
        let (log_open, log_share) = self.open();
        let log_unexplored = log_sum_exp([log_open, self.dropped]);
        let unexplored = log_unexplored.exp().min(1.0);
        let log_evidence = self.evidence.log();

        let chose_to_stop = settings.executions.is_some() || job.report.partial;
        if !chose_to_stop && log_share.max(log_open) > TOLERABLE {
            return Err(Error::TooManyExecutions { executions: self.finished, unexplored });
        }
        if log_evidence == f64::NEG_INFINITY && !job.report.partial {
            return Err(job.impossible(self.finished));
        }
        job.report.executions = self.finished;
        job.report.log_evidence = Some(log_evidence);
        job.report.unexplored = (log_unexplored > f64::NEG_INFINITY).then_some(unexplored);
        Ok(())
    }
}

/// A running sum of probabilities, as a multiple of the largest.
struct Evidence {
    log_scale: f64,
    scaled: f64,
    /// At least zero.
    largest_log_weight: f64,
}

impl Evidence {
    const NONE: Self = Self { log_scale: f64::NEG_INFINITY, scaled: 0.0, largest_log_weight: 0.0 };

    fn log(&self) -> f64 {
        self.log_scale + self.scaled.ln()
    }

    #[inline]
    fn add(&mut self, log_prior: f64, log_weight: f64) {
        let log_joint = log_prior + log_weight;
        if log_joint > self.log_scale {
            self.scaled *= (self.log_scale - log_joint).exp();
            self.log_scale = log_joint;
        }
        self.scaled += (log_joint - self.log_scale).exp();
        self.largest_log_weight = self.largest_log_weight.max(log_weight);
    }
}
