//! The effects on `Real`s, and how the others reach a handler that differentiates.

use std::panic::Location as Caller;

use super::state::Context;
use crate::real::Recording;
use crate::runner::Sums;
use crate::site::{AnyDistribution, Erased, Weight};
use crate::{Continuous, Datum, Distribution, Halt, Location, Point, Real, Value};

#[expect(clippy::missing_errors_doc, reason = "every effect halts alike, as the type's doc says")]
impl Context<'_> {
    /// Makes the same choice as [`sample`](Self::sample), and gives it as a [`Real`], or a `Vec` of
    /// them. That lets `nuts`, `vi` and `map` differentiate the model by it.
    ///
    /// ```
    /// # use ppl_core::{Context, Halt, distributions::Normal};
    /// # fn line(cx: &mut Context, x: f64, y: f64) -> Result<f64, Halt> {
    /// let slope = cx.sample_real(Normal::new(0.0, 10.0))?;
    /// cx.observe(Normal::new(slope * x, 1.0), y)?;
    /// Ok(slope.value())
    /// # }
    /// ```
    #[inline(always)]
    #[track_caller]
    pub fn sample_real<D: Distribution<Value: Continuous>>(
        &mut self,
        distribution: D,
    ) -> Result<<D::Value as Continuous>::Real, Halt> {
        let is_recording = self.is_recording();
        if is_recording {
            Recording::note_effect();
        }
        let value = self.sample(distribution)?;
        let offered = if is_recording { D::Value::gather(Recording::claim()) } else { None };
        Ok(offered.unwrap_or_else(|| value.to_real()))
    }

    /// Like [`observe`](Self::observe), for a value that depends on choices, such as a residual.
    /// It adds no Jacobian.
    #[inline]
    #[track_caller]
    pub fn observe_real<D: Distribution<Value: Continuous>>(
        &mut self,
        distribution: D,
        value: <D::Value as Continuous>::Real,
    ) -> Result<(), Halt> {
        let plain = D::Value::peek(&value);
        let point = Point::new(&plain, D::Value::reals(&value));
        if self.is_recording() {
            return self.weigh_point(&distribution, point, Caller::caller());
        }
        point.get();
        self.observe(distribution, plain)
    }

    /// Whether the handler differentiates. One that does also watches, so it is never given fuel.
    #[inline(always)]
    pub fn is_recording(&self) -> bool {
        self.progress.fuel == 0 && self.differentiates()
    }

    /// For effects that sum an inner model out: what the runner knows or wants to know of them.
    #[inline]
    pub fn sums(&mut self) -> &mut Sums {
        &mut self.runner.sums
    }

    /// For the same: counts the `effects` that one took, toward bounds on an inference's work.
    pub fn count_inner_work(&mut self, effects: u64) {
        self.runner.tally.effects += effects;
    }

    #[cold]
    fn differentiates(&self) -> bool {
        self.handler.as_ref().is_some_and(|handler| handler.differentiates())
    }

    #[cold]
    #[inline(never)]
    pub(super) fn observe_recorded<D: Distribution>(
        &mut self,
        distribution: D,
        value: D::Value,
        location: Location,
    ) -> Result<(), Halt> {
        self.weigh_point(&distribution, (&value).into(), location)
    }

    #[inline(never)]
    fn weigh_point<V: Datum>(
        &mut self,
        distribution: &dyn Distribution<Value = V>,
        point: Point<V>,
        location: Location,
    ) -> Result<(), Halt> {
        self.require(distribution.check(), location)?;
        let real = distribution.log_prob_real(point);
        let erased: &dyn AnyDistribution = &Erased(&distribution);
        let observed = Some((erased, Value::new(point.value.clone())));
        let position = self.position(location);
        self.weigh(&Weight {
            position,
            log_weight: real.raw(),
            real,
            observed,
            is_correction: false,
        })
        .map_err(Halt::from)
    }

    /// A `factor` that depends on some recording's inputs.
    #[cold]
    pub(super) fn factor_recorded(&mut self, real: Real, at: Location) -> Result<(), Halt> {
        let log_weight = if self.is_recording() { real.raw() } else { real.value() };
        if self.skips_weight() {
            return Ok(());
        }
        self.weigh(&Weight {
            position: self.position(at),
            log_weight,
            real,
            observed: None,
            is_correction: false,
        })
        .map_err(Halt::from)
    }
}
