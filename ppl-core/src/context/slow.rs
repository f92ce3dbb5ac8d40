//! The rare cases of each effect.

use std::panic::Location as Caller;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::state::{Context, Halted, Handler, Status};
use crate::site::{AnyDistribution, Erased, Site, Stop, Weight};
use crate::{Distribution, Failure, Fault, Halt, InvalidParameter, Location, Value};

impl Context<'_> {
    /// For handlers: continues this execution in `body`, with `handler` making the choices.
    #[inline]
    pub fn with_handler<R>(
        &mut self,
        handler: &mut dyn Handler,
        body: impl FnOnce(&mut Context) -> R,
    ) -> R {
        let mut inner = Context::new(self.runner, &[], Some(handler), 0..0);
        std::mem::swap(&mut inner.progress, &mut self.progress);
        inner.progress.forbid_draws();
        if inner.is_watched() {
            inner.progress.drain_fuel();
        }
        let result = body(&mut inner);
        std::mem::swap(&mut inner.progress, &mut self.progress);
        result
    }

    /// For handlers: takes the next of the values to replay, if any is left.
    pub fn take_replayed(&mut self) -> Option<Value> {
        self.replay.next().cloned()
    }

    /// For handlers: the stages that have ended, and the log weight so far.
    pub fn so_far(&self) -> (u64, f64) {
        (self.progress.stage, self.progress.log_weight)
    }

    /// For handlers: ends the execution.
    #[track_caller]
    pub fn halt(&mut self, stop: Stop) -> Halt {
        self.obey(stop, Caller::caller()).into()
    }

    #[inline(always)]
    pub(crate) fn is_running(&self) -> bool {
        matches!(self.progress.status, Status::Running)
    }

    /// Puts a model's own error on record, so that it counts even if the model then drops it.
    #[cold]
    pub(crate) fn keep_failure(&mut self, halt: Halt) -> Halt {
        if let Some(failure) = halt.0 {
            self.stop(Status::Failed(failure));
        }
        Halt::RECORDED
    }

    /// Ends the execution, unless it has ended already: the first reason stands.
    #[inline(always)]
    pub(super) fn stop(&mut self, status: Status) -> Halted {
        if self.is_running() {
            // Nothing to drop: the old status is `Running`.
            std::mem::forget(std::mem::replace(&mut self.progress.status, status));
            // Every later effect now takes the slow path, and halts there.
            self.progress.drain_fuel();
            self.progress.counted_stages.start = 0;
            self.replay = [].iter();
        } else {
            self.count_ignored_halt();
        }
        Halted
    }

    #[cold]
    pub(super) fn fail(&mut self, fault: Fault, location: Location) -> Halted {
        self.stop(Status::Failed(Failure::new(fault, Some(location))))
    }

    #[cold]
    pub(super) fn diverge(&mut self, location: Location) -> Halted {
        self.fail(Fault::NotRepeatable, location)
    }

    fn obey(&mut self, stop: Stop, location: Location) -> Halted {
        match stop {
            Stop::Reject => self.stop(Status::Rejected(Some(location))),
            Stop::Pause => self.stop(Status::Paused),
            Stop::Fail(fault) => self.fail(*fault, location),
        }
    }

    #[inline(always)]
    pub(super) fn require(
        &mut self,
        check: Result<(), InvalidParameter>,
        location: Location,
    ) -> Result<(), Halted> {
        check.map_err(|invalid| self.fail(invalid.into(), location))
    }

    #[inline(never)]
    pub(super) fn sample_slowly<D: Distribution>(
        &mut self,
        distribution: D,
        location: Location,
    ) -> Result<D::Value, Halted> {
        self.require(distribution.check(), location)?;
        if self.handler.is_none() {
            self.renew_draws(location)?;
            return Ok(distribution.sample(&mut self.progress.random));
        }
        self.spend(location)?;
        let position = self.position(location);
        let Some(handler) = &mut self.handler else { return Err(self.diverge(location)) };
        let log_weight = self.progress.log_weight;
        let site = Site { position, distribution: &Erased(&distribution), log_weight };
        match handler.choose(&site, &mut self.progress.random) {
            Ok(value) => value.get().ok_or_else(|| self.diverge(location)),
            Err(stop) => Err(self.obey(stop, location)),
        }
    }

    /// Answers a choice that the environment holds at a set value.
    #[cold]
    pub(super) fn hold<D>(&mut self, distribution: D, location: Location) -> Result<D::Value, Halt>
    where
        D: Distribution,
    {
        let environment = Arc::clone(&self.runner.environment);
        let entry = distribution.name().and_then(|name| environment.held.get_key_value(&name));
        let Some((&name, held)) = entry else { return Err(self.diverge(location).into()) };
        held.reached.store(true, Ordering::Relaxed);
        self.spend(location)?;
        let Some(value) = held.value.convert::<D::Value>() else {
            let expected = std::any::type_name::<D::Value>();
            return Err(self.fail(Fault::WrongType { name, expected }, location).into());
        };
        if held.observed && self.is_recording() {
            self.observe_recorded(distribution, value.clone(), location)?;
        } else if held.observed && !self.skips_weight() {
            self.require(distribution.check(), location)?;
            let log_weight = distribution.log_prob(&value);
            self.observe_slowly(distribution, value.clone(), log_weight, location)?;
        }
        Ok(value)
    }

    #[cold]
    #[inline(never)]
    pub(super) fn observe_slowly<D: Distribution>(
        &mut self,
        distribution: D,
        value: D::Value,
        log_weight: f64,
        location: Location,
    ) -> Result<(), Halted> {
        self.require(distribution.check(), location)?;
        let distribution: &dyn AnyDistribution = &Erased(&distribution);
        let observed = self.is_watched().then(|| (distribution, Value::new(value)));
        self.weigh(&Weight {
            position: self.position(location),
            log_weight,
            real: log_weight.into(),
            observed,
            is_correction: false,
        })
    }

    #[cold]
    pub(super) fn factor_slowly(
        &mut self,
        log_weight: f64,
        is_correction: bool,
        at: Location,
    ) -> Result<(), Halted> {
        self.weigh(&Weight {
            position: self.position(at),
            log_weight,
            real: log_weight.into(),
            observed: None,
            is_correction,
        })
    }

    pub(super) fn weigh(&mut self, weight: &Weight) -> Result<(), Halted> {
        let location = weight.position.location;
        self.spend(location)?;
        let log_weight = match &mut self.handler {
            Some(handler) if handler.watches() => handler.weigh(weight, &mut self.progress.random),
            _ => weight.log_weight,
        };
        let total = self.progress.log_weight + log_weight;
        if total == f64::NEG_INFINITY {
            return Err(self.stop(Status::Rejected(Some(location))));
        }
        if !total.is_finite() {
            return Err(self.fail(Fault::InvalidWeight(total), location));
        }
        self.progress.log_weight = total;
        self.pass_stages(self.progress.stride).map_err(|_| Halted)
    }

    /// Ends the current stage, as a weight of one would.
    pub(super) fn end_stage(&mut self, location: Location) -> Result<(), Halt> {
        self.spend(location)?;
        self.pass_stages(self.progress.stride)
    }

    /// Moves on by `count` stages, and pauses if the plan ends there.
    #[inline]
    pub(crate) fn pass_stages(&mut self, count: u64) -> Result<(), Halt> {
        self.progress.stage += count;
        if self.progress.stage >= self.progress.counted_stages.end {
            self.check_length();
            return Err(self.stop(Status::Paused).into());
        }
        Ok(())
    }

    /// Ends this execution for a failure in one that it was running on the side.
    #[cold]
    pub(crate) fn fail_with(&mut self, failure: Failure) -> Halt {
        self.stop(Status::Failed(failure)).into()
    }
}
