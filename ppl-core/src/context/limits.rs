//! Stops executions that are too long, too deep or out of time.
//!
//! Effects only count down a ration of fuel. The limits are checked when it runs out.
//!
//! The limit on effects holds for each step of a fold on its own, and for the rest of the execution
//! with each step counting as one. So it means the same when steps are skipped.

use std::ops::Range;

use super::state::{Context, Halted, Progress, Status};
use crate::{Failure, Fault, Halt, Location, Random};

/// Effects between checks.
const RATION: u64 = 256;
/// The stack that one execution may use: enough for about a million nested calls.
const DEEPEST: usize = 64 << 20;
/// On a small stack, the room to leave for the frames of one more ration.
const HEADROOM: usize = 512 << 10;
/// The effects that a halted model may ask for before it counts as never stopping.
const MOST_IGNORED: u64 = 10_000_000;

#[inline(always)]
fn stack_address() -> usize {
    let marker = std::mem::MaybeUninit::<u8>::uninit();
    marker.as_ptr().addr()
}

impl Progress {
    #[inline(always)]
    pub(super) fn new(random: Random, replayed: u64, counted_stages: Range<u64>) -> Self {
        // Replay burns no fuel, so its length is charged up front.
        let spent = replayed + counted_stages.start;
        let fuel = RATION.saturating_sub(spent);
        Self {
            random,
            log_weight: 0.0,
            fuel,
            free_draws: 0,
            granted: spent + fuel,
            skipped: counted_stages.start,
            stack_base: stack_address(),
            stage: 0,
            stride: 1,
            counted_stages,
            fold: None,
            status: Status::Running,
        }
    }

    /// Sends the next effect down the slow path.
    #[inline(always)]
    pub(super) fn drain_fuel(&mut self) {
        self.granted -= self.fuel + self.free_draws;
        (self.fuel, self.free_draws) = (0, 0);
    }

    /// Lets the next choices be plain draws on the fast path.
    #[inline(always)]
    pub(super) fn allow_draws(&mut self) {
        self.granted += RATION - self.free_draws;
        self.free_draws = RATION;
    }

    /// Sends the next choices to the handler.
    #[inline(always)]
    pub fn forbid_draws(&mut self) {
        self.granted -= std::mem::take(&mut self.free_draws);
    }

    /// Starts the weight and the limits afresh, for the next particle or execution.
    #[inline(always)]
    pub fn restart(&mut self, draws_freely: bool) {
        self.log_weight = 0.0;
        self.fuel = RATION;
        self.free_draws = if draws_freely { RATION } else { 0 };
        self.granted = RATION + self.free_draws;
    }
}

impl Context<'_> {
    /// The effects so far that count toward the limit.
    #[inline(always)]
    pub(super) fn effects(&self) -> u64 {
        let Progress { granted, fuel, free_draws, .. } = self.progress;
        (granted - fuel - free_draws).saturating_sub(self.replay.len() as u64)
    }

    /// Counts one effect.
    #[inline(always)]
    pub(super) fn spend(&mut self, location: Location) -> Result<(), Halted> {
        if self.progress.fuel == 0 {
            return self.refuel(location);
        }
        self.progress.fuel -= 1;
        Ok(())
    }

    /// Counts something that is no effect as one, so that an endless series of it is stopped too.
    #[inline(always)]
    pub(crate) fn count_effect(&mut self, location: Location) -> Result<(), Halt> {
        self.spend(location).map_err(Halt::from)
    }

    /// Runs one step of an outermost fold, under a limit of its own.
    #[inline(always)]
    pub(crate) fn limit_step<R>(&mut self, step: impl FnOnce(&mut Self) -> R) -> R {
        let outside = self.effects();
        self.progress.granted -= outside;
        let result = step(self);
        let inside = self.effects();
        self.runner.tally.effects += inside;
        self.progress.granted = self.progress.granted - inside + outside;
        result
    }

    /// Passes over steps that are known from an earlier run.
    #[inline]
    pub(crate) fn skip_steps(&mut self, count: usize) -> Result<(), Halt> {
        self.progress.granted += count as u64;
        self.progress.skipped += count as u64;
        self.pass_stages(count as u64)
    }

    #[cold]
    fn refuel(&mut self, location: Location) -> Result<(), Halted> {
        self.check_limits(location)?;
        // A watching handler must see every weight, so it gets no fast path.
        let ration = if self.is_watched() { 1 } else { RATION };
        self.progress.granted += ration;
        self.progress.fuel = ration - 1;
        Ok(())
    }

    /// Counts one plain draw, and allows more.
    #[cold]
    pub(super) fn renew_draws(&mut self, location: Location) -> Result<(), Halted> {
        self.check_limits(location)?;
        self.progress.granted += 1;
        self.progress.allow_draws();
        Ok(())
    }

    /// Holds an execution that ended between two checks to the limit too.
    #[inline(always)]
    pub(crate) fn check_length(&mut self) {
        if self.progress.granted > self.runner.effect_limit {
            self.check_exact_length();
        }
    }

    #[cold]
    fn check_exact_length(&mut self) {
        let limit = self.runner.effect_limit;
        if self.effects() > limit && self.is_running() {
            self.run_away(Fault::TooLong(limit), self.progress.fold.map(|(location, _)| location));
        }
    }

    fn check_limits(&mut self, location: Location) -> Result<(), Halted> {
        if !self.is_running() {
            self.count_ignored_halt();
            return Err(Halted);
        }
        if self.runner.is_interrupted() {
            return Err(self.fail(Fault::Interrupted, location));
        }
        let limit = self.runner.effect_limit;
        if self.effects() >= limit {
            return Err(self.run_away(Fault::TooLong(limit), Some(location)));
        }
        if self.progress.stack_base.abs_diff(stack_address()) > DEEPEST
            || stacker::remaining_stack().is_some_and(|left| left < HEADROOM)
        {
            return Err(self.run_away(Fault::TooDeep, Some(location)));
        }
        Ok(())
    }

    #[cold]
    fn run_away(&mut self, fault: Fault, location: Option<Location>) -> Halted {
        if !self.runner.environment.rejects_runaways {
            return self.stop(Status::Failed(Failure::new(fault, location)));
        }
        self.runner.tally.runaways += 1;
        self.stop(Status::Rejected(location))
    }

    /// Unwinding is the only way out of a model that drops every halt and loops on.
    #[cold]
    pub(super) fn count_ignored_halt(&mut self) {
        self.progress.granted += 1;
        let limit = self.runner.effect_limit.min(u64::from(u32::MAX));
        if self.progress.granted > limit + MOST_IGNORED
            || stacker::remaining_stack().is_some_and(|left| left < HEADROOM / 2)
        {
            let location = match &self.progress.status {
                Status::Rejected(location) => *location,
                Status::Failed(failure) => failure.location(),
                Status::Running | Status::Paused => None,
            };
            std::panic::resume_unwind(Box::new(Failure::new(Fault::IgnoredHalt, location)));
        }
    }
}
