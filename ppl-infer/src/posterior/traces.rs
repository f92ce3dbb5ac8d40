//! The executions behind a posterior's draws.

use std::sync::Arc;

use ppl_core::handler::Runner;
use ppl_core::{Context, Effect, Halt, Model, Random, Trace};

use super::weighted::Posterior;
use crate::driver::workers::enter;
use crate::error::Error;

impl<T> Posterior<T> {
    /// Notes what `model` makes of a few draws' choices, if those were kept.
    pub(crate) fn sealed(mut self, model: &Model<()>) -> Result<Self, Error> {
        const SEALS: usize = 4;
        if !self.choices.is_empty() {
            let mut runner = Runner::within(Arc::new(self.report.environment()), Random::new(0));
            let draws = (0..self.choices.len()).step_by(self.choices.len().div_ceil(SEALS));
            self.seals = enter(&Arc::clone(runner.environment()), || {
                let seal = |draw: usize| {
                    Ok((draw, Trace::replay(model, &self.choices[draw], &mut runner)?.log_joint()))
                };
                draws.map(seal).collect()
            })?;
        }
        Ok(self)
    }

    /// The same posterior, of `part` of each draw's [`Trace`]: a named choice, a recorded value,
    /// the pointwise log-likelihoods, a replicate of the data. Needs `traces=true` in the config.
    ///
    /// Only the choices were kept, so this runs `model` again for each draw.
    ///
    /// # Errors
    /// Says that no traces were kept, that `model` is not the one that they came from, or that
    /// `part` asked for values of the wrong type.
    pub fn traces<R, U>(
        &self,
        model: &(impl Fn(&mut Context) -> Result<R, Halt> + Sync),
        mut part: impl FnMut(Trace<R>) -> U,
    ) -> Result<Posterior<U>, Error> {
        if self.choices.is_empty() {
            return Err(Error::Unsupported("no traces were kept; add `traces=true` to the config"));
        }
        let mut report = self.report.clone();
        let mut runner = report.next_runner();
        let parts = enter(&Arc::clone(runner.environment()), || {
            let mut replay = |draw: usize| {
                let trace = Trace::replay(model, &self.choices[draw], &mut runner)?;
                let has_moved = |&(own, sealed): &(usize, f64)| {
                    own == draw && (trace.log_joint() - sealed).abs() > 1e-9 * (1.0 + sealed.abs())
                };
                if trace.value.is_none() || self.seals.iter().any(has_moved) {
                    Err(Error::Unsupported("these traces come from another model, or other data"))?;
                }
                trace.read(&mut part).map_err(Error::WrongType)
            };
            (0..self.choices.len()).map(&mut replay).collect::<Result<Vec<U>, Error>>()
        })?;
        let mut posterior = self.with_values(parts);
        posterior.report = report;
        Ok(posterior)
    }

    /// The pointwise log-likelihoods, for comparing models: each draw's log probability of each
    /// observation, in order. Needs `traces=true`.
    ///
    /// # Errors
    /// As for [`traces`](Self::traces), or that some of the weight is in a `factor`.
    pub fn log_likelihoods<R>(
        &self,
        model: &(impl Fn(&mut Context) -> Result<R, Halt> + Sync),
    ) -> Result<Posterior<Vec<f64>>, Error> {
        let mut has_factors = false;
        let pointwise = self.traces(model, |trace| {
            has_factors |=
                trace.events.iter().any(|own| own.effect == Effect::Factor && own.log_prob != 0.0);
            trace.log_likelihoods().collect()
        })?;
        let unclear = "a `factor` may be data or prior, so the pointwise log-likelihoods are unclear; \
            `observe` all of the data, or take the observations alone with `Trace::log_likelihoods`";
        if has_factors { Err(Error::Unsupported(unclear)) } else { Ok(pointwise) }
    }

    /// The execution with the highest joint density among the draws. Needs `traces=true`.
    ///
    /// # Errors
    /// As for [`traces`](Self::traces).
    pub fn best_trace<R>(
        &self,
        model: &(impl Fn(&mut Context) -> Result<R, Halt> + Sync),
    ) -> Result<Trace<R>, Error> {
        let mut best: Option<(f64, Trace<R>)> = None;
        self.traces(model, |trace| {
            let score = trace.log_joint();
            if best.as_ref().is_none_or(|(best, _)| score > *best) {
                best = Some((score, trace));
            }
        })?;
        best.map(|(_, trace)| trace).ok_or(Error::Interrupted)
    }
}
