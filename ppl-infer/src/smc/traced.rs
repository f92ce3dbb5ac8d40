//! Particles that keep their executions, so that Metropolis-Hastings can move them.

use ppl_core::handler::Runner;
use ppl_core::{Context, Random};

use super::Stage;
use crate::program::{Program, Returned};
use crate::workers::{map_tasks, task_size};
use crate::{Error, Execution, Kernel, Moves};

#[derive(Clone)]
pub(super) struct Traced<'a> {
    /// `None` for a dead particle.
    pub executions: Vec<Option<Execution<Returned>>>,
    pub kernel: Kernel<'a>,
    pub moves: Moves,
}

impl<'a> Traced<'a> {
    pub fn new(count: usize, kernel: Kernel<'a>) -> Self {
        Self {
            executions: vec![Some(Execution::unstarted()); count],
            kernel,
            moves: Moves::default(),
        }
    }

    /// Runs each unfinished particle on to `horizon` stages, and adds the weight that it gains.
    pub fn advance(
        &mut self,
        model: &dyn Program,
        stage: Stage,
        horizon: u64,
        log_weights: &mut [f64],
        runner: &mut Runner,
    ) -> Result<(), Error> {
        self.for_each(stage, log_weights, runner, |slot, log_weight, kernel, runner| {
            let Some(execution) = slot else { return Ok(()) };
            let gain = kernel.extend(model, execution, horizon, runner)?;
            *log_weight += gain.unwrap_or(f64::NEG_INFINITY);
            slot.take_if(|_| gain.is_none());
            Ok(())
        })
    }

    /// Replaces the particles with copies of `ancestors`, which are sorted.
    pub fn resample(&mut self, ancestors: &[u32]) {
        let mut old = std::mem::take(&mut self.executions);
        for children in ancestors.chunk_by(|left, right| left == right) {
            let ancestor = old[children[0] as usize].take();
            self.executions.extend(std::iter::repeat_n(ancestor, children.len()));
        }
    }

    /// Gives each particle `proposals` moves. They leave its target invariant, so its weight stays.
    pub fn rejuvenate(
        &mut self,
        model: &dyn Program,
        stage: Stage,
        proposals: u64,
        log_weights: &mut [f64],
        runner: &mut Runner,
    ) -> Result<(), Error> {
        self.kernel.fit(self.executions.iter().flatten().map(|execution| &execution.record));
        let stage = Stage { seed: !stage.seed, ..stage };
        self.for_each(stage, log_weights, runner, |slot, _, kernel, runner| {
            let Some(execution) = slot.as_mut().filter(|own| own.record.is_movable()) else {
                return Ok(());
            };
            let mut proposed = None;
            for _ in 0..proposals {
                if runner.is_interrupted() {
                    return Err(Error::Interrupted);
                }
                let run = &mut |cx: &mut Context| model.run_into(cx, &mut proposed);
                let attempt = kernel.attempt(run, &mut execution.record, runner)?;
                if attempt.accepted && execution.value.is_some() {
                    std::mem::swap(&mut execution.value, &mut proposed);
                }
            }
            Ok(())
        })
    }

    fn for_each(
        &mut self,
        stage: Stage,
        log_weights: &mut [f64],
        runner: &mut Runner,
        work: impl Fn(
            &mut Option<Execution<Returned>>,
            &mut f64,
            &mut Kernel,
            &mut Runner,
        ) -> Result<(), Error>
        + Sync,
    ) -> Result<(), Error> {
        let size = task_size(stage.parallel, self.executions.len());
        let spans = self.executions.chunks_mut(size).zip(log_weights.chunks_mut(size));
        let tasks =
            (0..).step_by(size).zip(spans.map(|(slots, weights)| slots.iter_mut().zip(weights)));
        let moves = map_tasks(stage.parallel, runner, tasks, |(first, particles), runner| {
            let mut kernel = self.kernel.clone();
            for (particle, (slot, log_weight)) in (first..).zip(particles) {
                if runner.is_interrupted() {
                    return Err(Error::Interrupted);
                }
                runner.random = Random::stream(stage.seed, particle);
                work(slot, log_weight, &mut kernel, runner)?;
            }
            Ok(kernel.moves())
        })?;
        for own in moves {
            self.moves += own;
        }
        Ok(())
    }

    pub fn is_finished(&self) -> bool {
        self.executions.iter().flatten().all(|execution| execution.value().is_some())
    }
}
