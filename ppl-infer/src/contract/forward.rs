//! Runs of a model from start to end, with every choice drawn from its distribution.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use ppl_core::handler::{Handler, Outcome, Plan, Runner, Site, Stop};
use ppl_core::{Context, Halt, Random, Value};
use serde::{Deserialize, Serialize};

use super::draws::Draws;
use crate::error::Error;

/// Which runs to make and keep, and then how they went.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Forward {
    /// It ends when it has kept this many runs.
    pub wanted: u64,
    /// It ends when it has made this many.
    pub allowed: u64,
    /// It fails after this many effects in a row with nothing kept.
    pub patience: u64,
    /// Keeps each run with probability exp(log weight − bound). `None` keeps every possible run,
    /// with its weight.
    pub bound: Option<f64>,
    /// Whether to record the choices of the runs that it keeps.
    pub keeps_choices: bool,
    /// How many runs it has made.
    pub attempts: u64,
    /// The largest log weight that it has met below the bound.
    pub best: f64,
}

impl Forward {
    /// Makes `count` runs, and keeps their weights.
    pub fn new(count: u64, keeps_choices: bool) -> Self {
        let (patience, bound, attempts, best) = (u64::MAX, None, 0, f64::NEG_INFINITY);
        Self { wanted: count, allowed: count, patience, bound, keeps_choices, attempts, best }
    }

    pub(super) fn run<T>(
        &mut self,
        model: impl Fn(&mut Context) -> Result<T, Halt>,
        values: &mut Vec<T>,
        draws: &mut Draws<()>,
        runner: &mut Runner,
    ) -> Result<(), Error> {
        let end = values.len() + self.wanted as usize;
        values.reserve(self.wanted as usize);
        draws.log_weights.reserve(if self.bound.is_none() { self.wanted as usize } else { 0 });
        let interrupt = Arc::clone(&runner.environment().interrupt);
        let series = &mut runner.series();
        let mut effects_at_last_success = series.runner().tally.effects;
        while values.len() < end && self.attempts < self.allowed {
            if interrupt.load(Ordering::Relaxed) {
                return Err(Error::Interrupted);
            }
            let stream = self.keeps_choices.then(|| series.random().clone());
            let outcome = series.run(&model)?;
            self.attempts += 1;
            let effects = series.runner().tally.effects;
            if let Outcome::Finished { value, log_weight } = outcome
                && self.keeps(log_weight, series.random())?
            {
                if let Some(stream) = stream {
                    let again = &mut series.runner().fork(stream);
                    draws.choices.push(choices_of(&|cx| model(cx).map(drop), again)?);
                }
                if self.bound.is_none() {
                    draws.log_weights.push(log_weight);
                }
                values.push(value);
                effects_at_last_success = effects;
            } else if effects - effects_at_last_success > self.patience {
                return Err(self.found_nothing(series.runner()));
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn keeps(&mut self, log_weight: f64, random: &mut Random) -> Result<bool, Error> {
        let Some(bound) = self.bound else { return Ok(true) };
        if log_weight < bound {
            self.best = self.best.max(log_weight);
            return Ok(random.accept(log_weight - bound));
        }
        let is_rounding = log_weight == bound || log_weight <= bound + 1e-12 * (1.0 + bound.abs());
        if is_rounding { Ok(true) } else { Err(Error::BoundExceeded { log_weight, bound }) }
    }

    /// The error for having kept nothing.
    #[cold]
    pub fn found_nothing(&self, runner: &Runner) -> Error {
        let &Self { attempts, best, .. } = self;
        match self.bound.filter(|_| best > f64::NEG_INFINITY) {
            Some(bound) => Error::NoneAccepted { attempts, best, bound },
            None => Error::Impossible { attempts, most_rejecting: runner.tally.most_rejecting() },
        }
    }
}

/// A run is made again for its choices, so that no other run pays for recording.
fn choices_of(
    model: &dyn Fn(&mut Context) -> Result<(), Halt>,
    runner: &mut Runner,
) -> Result<Vec<Value>, Error> {
    struct Recorder(Vec<Value>);

    impl Handler for Recorder {
        fn choose(&mut self, site: &Site, random: &mut Random) -> Result<Value, Stop> {
            Ok(self.0.push_mut(site.distribution.draw(random)).clone())
        }
    }

    let mut recorder = Recorder(Vec::new());
    runner.run_with(model, Plan::handled_by(&mut recorder))?;
    Ok(recorder.0)
}
