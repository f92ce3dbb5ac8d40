//! The rare cases of each effect, and the start and end of an execution.

use std::ops::Range;
use std::panic::Location as Caller;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::{Context, Progress, Status};
use crate::handler::{AnyDistribution, Erased, Handler, Outcome, Runner, Site, Stop, Weight};
use crate::{Distribution, Failure, Fault, Halt, InvalidParameter, Location, Value};

/// Proof that the context has halted and holds the reason. Unlike a [`Halt`], it takes no space.
pub(super) struct Halted;

impl Halted {
    #[inline(always)]
    pub fn into_halt(self) -> Halt {
        Halt::RECORDED
    }
}

impl<'a> Context<'a> {
    #[inline(always)]
    pub(crate) fn new(
        runner: &'a mut Runner,
        replay: &'a [Value],
        handler: Option<&'a mut dyn Handler>,
        stages: Range<u64>,
    ) -> Self {
        let progress = Progress::new(runner.random.clone(), replay.len() as u64, stages);
        let mut cx = Self { progress, runner, handler, replay: replay.iter() };
        if cx.is_watched() {
            cx.progress.drain_fuel();
        } else if cx.handler.is_none() && replay.is_empty() {
            cx.progress.allow_draws();
        }
        cx
    }

    /// Turns what the model returned into an outcome. A halt counts even if the model dropped it.
    #[inline(always)]
    pub(crate) fn conclude<T>(&mut self, result: Result<T, Halt>) -> Result<Outcome<T>, Failure> {
        self.check_length();
        self.runner.tally.effects += self.effects() + 1;
        let log_weight = self.progress.log_weight;
        // Tests in a row, since one `match` becomes a jump table, which predicts badly.
        let halt = match result {
            Ok(value) if self.is_running() && self.replay.len() == 0 => {
                return Ok(Outcome::Finished { value, log_weight });
            }
            Ok(_) => None,
            Err(Halt(None)) if let Status::Rejected(location) = self.progress.status => {
                self.runner.tally.count_rejections(location, 1);
                self.resume();
                return Ok(Outcome::Rejected);
            }
            Err(Halt(own)) => own,
        };
        if let Status::Paused = self.progress.status {
            return Ok(Outcome::Paused { log_weight });
        }
        self.conclude_oddly(halt).map(|()| Outcome::Rejected)
    }

    #[inline(always)]
    fn resume(&mut self) {
        // Nothing to drop: the old status is no failure.
        std::mem::forget(std::mem::replace(&mut self.progress.status, Status::Running));
    }

    #[cold]
    fn conclude_oddly(&mut self, own: Option<Failure>) -> Result<(), Failure> {
        match std::mem::replace(&mut self.progress.status, Status::Running) {
            Status::Rejected(location) => {
                self.runner.tally.count_rejections(location, 1);
                Ok(())
            }
            Status::Failed(failure) => Err(failure),
            Status::Running | Status::Paused => {
                Err(own.unwrap_or_else(|| Failure::new(Fault::NotRepeatable, None)))
            }
        }
    }
}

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

    /// For handlers: ends the execution.
    #[track_caller]
    pub fn halt(&mut self, stop: Stop) -> Halt {
        self.obey(stop, Caller::caller()).into_halt()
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
        let Some((&name, held)) = entry else { return Err(self.diverge(location).into_halt()) };
        held.reached.store(true, Ordering::Relaxed);
        self.spend(location).map_err(Halted::into_halt)?;
        let Some(value) = held.value.convert::<D::Value>() else {
            let expected = std::any::type_name::<D::Value>();
            return Err(self.fail(Fault::WrongType { name, expected }, location).into_halt());
        };
        if held.observed && !self.skips_weight() {
            self.require(distribution.check(), location).map_err(Halted::into_halt)?;
            let log_weight = distribution.log_prob(&value);
            self.observe_slowly(distribution, value.clone(), log_weight, location)
                .map_err(Halted::into_halt)?;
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
        self.weigh(&Weight { position: self.position(location), log_weight, observed })
    }

    #[cold]
    pub(super) fn factor_slowly(&mut self, log_weight: f64, at: Location) -> Result<(), Halted> {
        self.weigh(&Weight { position: self.position(at), log_weight, observed: None })
    }

    fn weigh(&mut self, weight: &Weight) -> Result<(), Halted> {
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
        self.spend(location).map_err(Halted::into_halt)?;
        self.pass_stages(self.progress.stride)
    }

    /// Moves on by `count` stages, and pauses if the plan ends there.
    #[inline]
    pub(crate) fn pass_stages(&mut self, count: u64) -> Result<(), Halt> {
        self.progress.stage += count;
        if self.progress.stage >= self.progress.counted_stages.end {
            self.check_length();
            return Err(self.stop(Status::Paused).into_halt());
        }
        Ok(())
    }

    /// Ends this execution for a failure in one that it was running on the side.
    #[cold]
    pub(crate) fn fail_with(&mut self, failure: Failure) -> Halt {
        self.stop(Status::Failed(failure)).into_halt()
    }
}
