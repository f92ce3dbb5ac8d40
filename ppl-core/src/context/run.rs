//! The start and end of an execution.

use std::ops::Range;

use super::state::{Context, Handler, Progress, Status};
use crate::runner::{Outcome, Runner};
use crate::{Failure, Fault, Halt, Random, Value};

/// How to run one execution.
pub struct Plan<'a> {
    /// The values of the first choices. They are trusted, and no handler sees them.
    pub replay: &'a [Value],
    /// Makes the other choices. Without one they are drawn from their distributions.
    pub handler: Option<&'a mut dyn Handler>,
    /// The stages to count. Earlier weights are skipped, and the run pauses at the range's end.
    pub stages: Range<u64>,
}

impl<'a> Plan<'a> {
    /// A whole execution whose choices `handler` makes.
    #[inline]
    pub fn handled_by(handler: &'a mut dyn Handler) -> Self {
        Self { handler: Some(handler), ..Self::default() }
    }
}

impl Default for Plan<'_> {
    #[inline]
    fn default() -> Self {
        Self { replay: &[], handler: None, stages: 0..u64::MAX }
    }
}

impl Runner {
    /// Runs `model`, drawing each choice from its distribution.
    ///
    /// # Errors
    /// Reports a fault of the model.
    #[inline]
    pub fn run<T>(
        &mut self,
        model: &(dyn Fn(&mut Context) -> Result<T, Halt> + '_),
    ) -> Result<Outcome<T>, Failure> {
        self.run_with(model, Plan::default())
    }

    /// Runs `model` as `plan` says.
    ///
    /// # Errors
    /// Reports a fault of the model, or the handler's [`Stop::Fail`](crate::handler::Stop).
    #[inline(always)]
    pub fn run_with<T>(
        &mut self,
        model: impl FnOnce(&mut Context) -> Result<T, Halt>,
        plan: Plan,
    ) -> Result<Outcome<T>, Failure> {
        let Plan { replay, handler, stages } = plan;
        let mut cx = Context::new(self, replay, handler.map(|handler| handler as _), stages);
        let result = model(&mut cx);
        cx.runner.random = cx.progress.random.clone();
        cx.conclude(result)
    }

    /// Starts a series of runs like [`run`](Self::run), which spend less on setting up.
    #[inline]
    pub fn series(&mut self) -> Series<'_> {
        Series(Context::new(self, &[], None, 0..u64::MAX))
    }
}

/// Runs that draw every choice from its distribution; see [`Runner::series`].
pub struct Series<'a>(Context<'a>);

impl Series<'_> {
    /// Runs `model` once more.
    ///
    /// # Errors
    /// Reports a fault of the model.
    #[inline(always)]
    pub fn run<T>(
        &mut self,
        model: impl FnOnce(&mut Context) -> Result<T, Halt>,
    ) -> Result<Outcome<T>, Failure> {
        let progress = &mut self.0.progress;
        progress.restart(true);
        (progress.stage, progress.stride, progress.fold) = (0, 1, None);
        let result = model(&mut self.0);
        self.0.conclude(result)
    }

    /// The stream that the runs draw from. The runner gets it back when the series ends.
    #[inline(always)]
    pub fn random(&mut self) -> &mut Random {
        &mut self.0.progress.random
    }

    /// The runner.
    #[inline(always)]
    pub fn runner(&self) -> &Runner {
        self.0.runner
    }
}

impl Drop for Series<'_> {
    fn drop(&mut self) {
        self.0.runner.random = self.0.progress.random.clone();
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
        self.runner.tally.effects += self.effects().saturating_sub(self.progress.skipped) + 1;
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
