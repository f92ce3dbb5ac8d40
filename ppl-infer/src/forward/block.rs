//! The runs that draw from one random stream.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use ppl_core::distributions::log_sum_exp;
use ppl_core::handler::{Handler, Outcome, Plan, Runner, Site, Stop};
use ppl_core::{Context, Halt, Random, Value};

use crate::job::Problem;
use crate::program::{Batch, Program};
use crate::smc::log_total;
use crate::{Draws, Error};

pub(crate) struct Block<'a> {
    /// It ends when it has kept this many runs, or has made the `allowed` attempts.
    wanted: usize,
    allowed: u64,
    /// `None` to keep every possible run, with its weight.
    acceptance: Option<Acceptance>,
    totals: Totals,
    log_weights: Vec<f64>,
    /// The model, if the choices are wanted.
    traced: Option<&'a dyn Program>,
    choices: Vec<Vec<Value>>,
}

#[derive(Clone, Copy)]
pub(super) struct Acceptance {
    pub bound: f64,
    /// The most effects between two acceptances.
    pub patience: u64,
}

impl<'a> Block<'a> {
    pub(super) fn new(wanted: u64, allowed: u64, acceptance: Option<Acceptance>) -> Self {
        let wanted = wanted as usize;
        let log_weights = Vec::with_capacity(if acceptance.is_some() { 0 } else { wanted });
        Self {
            wanted,
            allowed,
            acceptance,
            totals: Totals::NONE,
            log_weights,
            traced: None,
            choices: Vec::new(),
        }
    }

    pub(super) fn run(
        mut self,
        problem: Problem<'a>,
        runner: &mut Runner,
    ) -> Result<(Batch, Totals), Error> {
        self.traced = problem.keeps_choices.then_some(problem.program);
        let mut results = problem.program.results(self.wanted);
        match results.fill(&mut self, runner) {
            Err(Error::Interrupted) => self.totals.interrupted = true,
            other => other?,
        }
        self.totals.kept = results.len() as u64;
        self.totals.log_weight = log_total(&self.log_weights);
        let values = vec![(); results.len()];
        let draws = Draws {
            values,
            log_weights: self.log_weights,
            choices: self.choices,
            ..Draws::default()
        };
        Ok((results.take(draws), self.totals))
    }

    /// Runs `model`, and adds the results that it keeps to `values`. A run can take as little as a
    /// few calls do, so this loop alone is compiled for each model.
    pub fn fill<T>(
        &mut self,
        model: impl Fn(&mut Context) -> Result<T, Halt>,
        values: &mut Vec<T>,
        runner: &mut Runner,
    ) -> Result<(), Error> {
        let interrupt = Arc::clone(&runner.environment().interrupt);
        let series = &mut runner.series();
        let mut effects_at_last_success = series.runner().tally.effects;
        while values.len() < self.wanted && self.totals.attempts < self.allowed {
            if interrupt.load(Ordering::Relaxed) {
                return Err(Error::Interrupted);
            }
            let stream = self.traced.map(|traced| (traced, series.random().clone()));
            let outcome = series.run(&model)?;
            self.totals.attempts += 1;
            let effects = series.runner().tally.effects;
            if let Outcome::Finished { value, log_weight } = outcome
                && self.keeps(log_weight, series.random())?
            {
                if let Some((traced, stream)) = stream {
                    self.choices.push(choices_of(traced, stream, series.runner())?);
                }
                if self.acceptance.is_none() {
                    self.log_weights.push(log_weight);
                }
                values.push(value);
                effects_at_last_success = effects;
            } else if let Some(Acceptance { bound, patience }) = self.acceptance
                && effects - effects_at_last_success > patience
            {
                return Err(self.totals.nothing_accepted(bound, series.runner()));
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn keeps(&mut self, log_weight: f64, random: &mut Random) -> Result<bool, Error> {
        let Some(Acceptance { bound, .. }) = self.acceptance else { return Ok(true) };
        if log_weight >= bound {
            let is_rounding =
                log_weight == bound || log_weight <= bound + 1e-12 * (1.0 + bound.abs());
            return if is_rounding {
                Ok(true)
            } else {
                Err(Error::BoundExceeded { log_weight, bound })
            };
        }
        self.totals.best = self.totals.best.max(log_weight);
        Ok(random.accept(log_weight - bound))
    }
}

pub(super) struct Totals {
    pub attempts: u64,
    pub kept: u64,
    pub log_weight: f64,
    /// The largest log weight below the bound.
    best: f64,
    pub interrupted: bool,
}

impl Totals {
    pub const NONE: Self = Self {
        attempts: 0,
        kept: 0,
        log_weight: f64::NEG_INFINITY,
        best: f64::NEG_INFINITY,
        interrupted: false,
    };

    pub fn add(&mut self, other: &Self) {
        self.attempts += other.attempts;
        self.kept += other.kept;
        self.log_weight = log_sum_exp([self.log_weight, other.log_weight]);
        self.best = self.best.max(other.best);
        self.interrupted |= other.interrupted;
    }

    #[cold]
    pub fn nothing_accepted(&self, bound: f64, runner: &Runner) -> Error {
        let &Self { attempts, best, .. } = self;
        if best == f64::NEG_INFINITY {
            return Error::Impossible { attempts, most_rejecting: runner.tally.most_rejecting() };
        }
        Error::NoneAccepted { attempts, best, bound }
    }
}

/// The choices of the run that drew from `stream`. It is made again, so that no other run pays for
/// recording.
fn choices_of(model: &dyn Program, stream: Random, runner: &Runner) -> Result<Vec<Value>, Error> {
    let mut recorder = Recorder(Vec::new());
    runner.fork(stream).run_with(|cx| model.run(cx), Plan::handled_by(&mut recorder))?;
    Ok(recorder.0)
}

struct Recorder(Vec<Value>);

impl Handler for Recorder {
    fn choose(&mut self, site: &Site, random: &mut Random) -> Result<Value, Stop> {
        Ok(self.0.push_mut(site.distribution.draw(random)).clone())
    }
}
