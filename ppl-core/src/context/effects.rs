//! The effects that a model can have.
//!
//! Each effect is a few inlined instructions for the usual case. Everything else, from handlers to
//! faults, takes the calls in `slow`.

use std::panic::Location as Caller;

use super::state::{Context, Progress, Status};
use crate::distribution::Guide;
use crate::site::{Erased, Position, Site};
use crate::{Datum, Distribution, Halt, Location, Name, Real, Value};

#[expect(clippy::missing_errors_doc, reason = "every effect halts alike, as the type's doc says")]
impl Context<'_> {
    /// Makes a random choice.
    #[inline(always)]
    #[track_caller]
    pub fn sample<D: Distribution>(&mut self, distribution: D) -> Result<D::Value, Halt> {
        let location = Caller::caller();
        if self.is_held(distribution.name()) {
            return self.hold(distribution, location);
        }
        if self.progress.free_draws > 0 && distribution.check().is_ok() {
            self.progress.free_draws -= 1;
            return Ok(distribution.sample(&mut self.progress.random));
        }
        if let Some(recorded) = self.replay.next() {
            return recorded.get().ok_or_else(|| self.diverge(location).into());
        }
        self.sample_slowly(distribution, location).map_err(Halt::from)
    }

    /// Weighs the execution by the probability of `value` under `distribution`.
    #[inline(always)]
    #[track_caller]
    pub fn observe<D: Distribution>(
        &mut self,
        distribution: D,
        value: D::Value,
    ) -> Result<(), Halt> {
        if self.skips_weight() {
            return Ok(());
        }
        if self.is_recording() {
            return self.observe_recorded(distribution, value, Caller::caller());
        }
        let valid = distribution.check().is_ok();
        self.runner.tally.needs_probing |= valid && distribution.is_atom(&value);
        let log_weight = if valid { distribution.log_prob(&value) } else { f64::NAN };
        if self.weighs_quickly(log_weight) {
            return Ok(());
        }
        self.observe_slowly(distribution, value, log_weight, Caller::caller()).map_err(Halt::from)
    }

    /// Adds `log_weight` to the execution's log weight. -∞ rejects the execution.
    #[inline(always)]
    #[track_caller]
    pub fn factor(&mut self, log_weight: impl Into<Real>) -> Result<(), Halt> {
        let real = log_weight.into();
        if !real.is_constant() {
            return self.factor_recorded(real, Caller::caller());
        }
        let log_weight = real.raw();
        if self.skips_weight() || self.weighs_quickly(log_weight) {
            return Ok(());
        }
        self.factor_slowly(log_weight, false, Caller::caller()).map_err(Halt::from)
    }

    /// Rejects the execution unless `holds`.
    #[inline(always)]
    #[track_caller]
    pub fn condition(&mut self, holds: bool) -> Result<(), Halt> {
        if holds {
            return self.factor(0.0);
        }
        // A handler that watches is never given fuel.
        if self.progress.fuel == 0 {
            return self.factor(f64::NEG_INFINITY);
        }
        Err(self.stop(Status::Rejected(Some(Caller::caller()))).into())
    }

    /// Observes each of `values` under one distribution, as a single stage.
    #[inline]
    #[track_caller]
    pub fn observe_all<D>(&mut self, distribution: D, values: &[D::Value]) -> Result<(), Halt>
    where
        D: Distribution,
    {
        self.observe_each(values, |value| (&distribution, value.clone()))
    }

    /// Observes the distribution and value that `pair` makes of each item, as a single stage. It
    /// is faster than a loop of `observe`, but SMC cannot resample in between.
    ///
    /// ```
    /// # use ppl_core::{Context, Halt, distributions::Normal};
    /// # fn line(cx: &mut Context, points: &[(f64, f64)]) -> Result<f64, Halt> {
    /// let slope = cx.sample(Normal::new(0.0, 10.0))?;
    /// cx.observe_each(points, |&(x, y)| (Normal::new(slope * x, 1.0), y))?;
    /// # Ok(slope) }
    /// ```
    #[inline]
    #[track_caller]
    pub fn observe_each<I, D>(
        &mut self,
        items: I,
        pair: impl Fn(I::Item) -> (D, D::Value),
    ) -> Result<(), Halt>
    where
        I: IntoIterator<IntoIter: Clone>,
        D: Distribution,
    {
        if self.skips_weight() {
            return Ok(());
        }
        let items = items.into_iter();
        let mut has_atoms = false;
        let score = |(distribution, value): (D, D::Value)| {
            let valid = distribution.check().is_ok();
            has_atoms |= valid && distribution.is_atom(&value);
            if valid { distribution.log_prob(&value) } else { f64::NAN }
        };
        let total =
            if self.is_watched() { f64::NAN } else { items.clone().map(&pair).map(score).sum() };
        self.runner.tally.needs_probing |= has_atoms;
        if total.is_finite() {
            return self.factor(total);
        }
        // One by one, so that a trace or an error shows the single observation.
        for (distribution, value) in items.map(pair) {
            let stride = std::mem::take(&mut self.progress.stride);
            let observed = self.observe(distribution, value);
            self.progress.stride = stride;
            observed?;
        }
        self.end_stage(Caller::caller())
    }

    /// Makes a choice that is distributed as `prior` by drawing it from `guide` and correcting the
    /// weight. A guide that cannot draw a value which the model allows is an error.
    #[inline]
    #[track_caller]
    pub fn guided<P, G>(&mut self, prior: P, guide: G) -> Result<P::Value, Halt>
    where
        P: Distribution,
        G: Distribution<Value = P::Value>,
    {
        let location = Caller::caller();
        let drawn = Guide { prior: &prior, guide: &guide };
        if let Some(name) = drawn.name().filter(|&name| self.is_held(Some(name))) {
            return self.hold(prior.named(name), location);
        }
        self.runner.tally.needs_probing = true;
        let (position, log_weight) = (self.position(location), self.progress.log_weight);
        if let Some(handler) = self.handler.as_mut().filter(|handler| handler.watches())
            && prior.check().and(guide.check()).is_ok()
        {
            let site = Site { position, distribution: &Erased(&prior), log_weight };
            let strayed = handler.stray(&site, &Erased(&guide), &mut self.progress.random);
            if let Some(value) = strayed.and_then(|value| value.get()) {
                return Ok(value);
            }
        }
        let value = self.sample(drawn)?;
        if self.progress.stage >= self.progress.counted_stages.start {
            self.require(prior.check(), location)?;
            // The correction ends no stage: resampling on it alone would undo the guide's work.
            let stride = std::mem::take(&mut self.progress.stride);
            let log_weight = prior.log_prob(&value) - guide.log_prob(&value);
            let corrected = if self.weighs_quickly(log_weight) {
                Ok(())
            } else {
                self.factor_slowly(log_weight, true, location)
            };
            self.progress.stride = stride;
            corrected?;
        }
        Ok(value)
    }

    /// Shows a derived value in the execution's [`Trace`](crate::Trace). It changes nothing else.
    #[inline]
    #[track_caller]
    pub fn record<V: Datum>(&mut self, name: impl Into<Name>, value: &V) {
        let position = self.position(Caller::caller());
        if let Some(handler) = self.handler.as_mut().filter(|handler| handler.watches()) {
            handler.record(position, name.into(), Value::new(value.clone()));
        }
    }

    #[inline(always)]
    fn is_held(&self, name: Option<Name>) -> bool {
        name.is_some_and(|name| self.runner.environment.held.contains_key(&name))
    }

    #[inline]
    pub(super) fn is_watched(&self) -> bool {
        self.handler.as_ref().is_some_and(|handler| handler.watches())
    }

    /// Passes over a weight that an earlier run of this execution has counted.
    #[inline(always)]
    pub(super) fn skips_weight(&mut self) -> bool {
        let progress = &mut self.progress;
        let counted_before = progress.stage < progress.counted_stages.start;
        if counted_before {
            progress.stage += progress.stride;
        }
        counted_before
    }

    /// Counts a weight, unless it needs a closer look.
    #[inline(always)]
    fn weighs_quickly(&mut self, log_weight: f64) -> bool {
        let progress = &mut self.progress;
        let total = progress.log_weight + log_weight;
        let stage = progress.stage + progress.stride;
        let usual = total.is_finite() && progress.fuel > 0 && stage != progress.counted_stages.end;
        if usual {
            progress.log_weight = total;
            progress.stage = stage;
            progress.fuel -= 1;
        }
        usual
    }

    #[inline]
    pub(super) fn position(&self, location: Location) -> Position {
        let Progress { stage, fold, .. } = self.progress;
        Position { location, stage, step: fold.map(|(at, first)| (at, (stage - first) as usize)) }
    }
}
