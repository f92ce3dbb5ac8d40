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
        part: impl FnMut(Trace<R>) -> U,
    ) -> Result<Posterior<U>, Error> {
        let mut report = self.report.clone();
        let parts = self.replay(0..self.values.len(), model, report.next_runner(), part)?;
        let mut posterior = self.with_values(parts);
        posterior.report = report;
        Ok(posterior)
    }

    /// `part` of the traces of `count` draws, evenly spaced in the total weight. A draw that comes
    /// more than once has other replicates each time. Needs `traces=true`.
    ///
    /// # Errors
    /// As for [`traces`](Self::traces).
    pub fn some_traces<R, U>(
        &self,
        count: usize,
        model: &(impl Fn(&mut Context) -> Result<R, Halt> + Sync),
        part: impl FnMut(Trace<R>) -> U,
    ) -> Result<Vec<U>, Error> {
        let (mut picked, mut total) = (Vec::new(), 0.0);
        for (draw, weight) in self.weighted_indices() {
            total += weight;
            picked.resize((total * count as f64).round() as usize, draw);
        }
        self.replay(picked, model, self.report.clone().next_runner(), part)
    }

    fn replay<R, U>(
        &self,
        draws: impl IntoIterator<Item = usize>,
        model: &Model<R>,
        mut runner: Runner,
        mut part: impl FnMut(Trace<R>) -> U,
    ) -> Result<Vec<U>, Error> {
        if self.choices.is_empty() {
            return Err(Error::Unsupported("no traces were kept; add `traces=true` to the config"));
        }
        enter(&Arc::clone(runner.environment()), || {
            let foreign =
                || Error::Unsupported("these traces come from another model, or other data");
            for &(draw, sealed) in &self.seals {
                let runner = &mut runner.fork(Random::new(0));
                let found = Trace::replay(model, &self.choices[draw], runner)?.log_joint();
                if (found - sealed).abs() > 1e-9 * (1.0 + sealed.abs()) {
                    return Err(foreign());
                }
            }
            let replay = |draw: usize| {
                let trace = Trace::replay(model, &self.choices[draw], &mut runner)?;
                let trace = Some(trace).filter(|own| own.value.is_some()).ok_or_else(foreign)?;
                trace.read(&mut part).map_err(Error::WrongType)
            };
            draws.into_iter().map(replay).collect()
        })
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
