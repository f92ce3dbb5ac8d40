//! Particles that keep their executions, so that a transition can move them.

use ppl_core::Random;
use ppl_core::handler::Runner;

use super::group::Stage;
use crate::contract::program::Program;
use crate::contract::stats::Stats;
use crate::error::{Error, require_time};
use crate::execution::record::Execution;
use crate::transition::{Target, Transition};

#[derive(Clone)]
pub(crate) struct Traced<'a> {
    /// `None` for a dead particle.
    pub executions: Vec<Option<Execution>>,
    transition: Box<dyn Transition + 'a>,
    /// How the transition has fared.
    pub stats: Stats,
}

impl<'a> Traced<'a> {
    pub fn new(count: usize, transition: Box<dyn Transition + 'a>) -> Self {
        Self {
            executions: vec![Some(Execution::default()); count],
            transition,
            stats: Stats::default(),
        }
    }

    /// Runs each unfinished particle on to `horizon` stages, and adds the weight that it gains.
    pub fn advance(
        &mut self,
        model: &dyn Program,
        (stage, horizon): (Stage, u64),
        log_weights: &mut [f64],
        runner: &mut Runner,
    ) -> Result<(), Error> {
        let gains =
            self.for_each(&Target::new(model), stage, runner, |slot, target, _, runner| {
                let Some(execution) = slot else { return Ok(0.0) };
                let gain = target.extend(execution, horizon, runner)?;
                slot.take_if(|_| gain.is_none());
                Ok(gain.unwrap_or(f64::NEG_INFINITY))
            })?;
        log_weights.iter_mut().zip(gains).for_each(|(log_weight, gain)| *log_weight += gain);
        Ok(())
    }

    /// Replaces the particles with copies of `ancestors`, which are sorted.
    pub fn resample(&mut self, ancestors: &[u32]) {
        let mut old = std::mem::take(&mut self.executions);
        for children in ancestors.chunk_by(|left, right| left == right) {
            let ancestor = old[children[0] as usize].take();
            self.executions.extend(std::iter::repeat_n(ancestor, children.len()));
        }
    }

    /// Gives each particle `steps` steps. They leave `target` invariant, so its weight stays.
    pub fn rejuvenate(
        &mut self,
        target: &Target,
        stage: Stage,
        steps: u64,
        runner: &mut Runner,
    ) -> Result<(), Error> {
        let population: Vec<_> = self.executions.iter().flatten().collect();
        runner.random = Random::stream(stage.seed, u64::MAX);
        self.transition.fit(&mut target.clone(), &population, runner)?;
        let stage = Stage { seed: !stage.seed, ..stage };
        let moved = self.for_each(target, stage, runner, |slot, target, transition, runner| {
            // Whether SMC goes on after a particle has finished depends on the others, so moving one
            // that finished within its horizon would bias the result.
            let is_movable =
                |own: &&mut Execution| own.value().is_none() || own.horizon == u64::MAX;
            let Some(execution) = slot.as_mut().filter(is_movable) else { return Ok(()) };
            (0..steps).try_for_each(|_| transition.step(target, execution, runner).map(drop))
        });
        moved.map(drop)
    }

    fn for_each<R: Send>(
        &mut self,
        target: &Target,
        stage: Stage,
        runner: &mut Runner,
        work: impl Fn(
            &mut Option<Execution>,
            &mut Target,
            &mut dyn Transition,
            &mut Runner,
        ) -> Result<R, Error>
        + Sync,
    ) -> Result<Vec<R>, Error> {
        let size = stage.task_size(self.executions.len());
        let tasks = (0..).step_by(size).zip(self.executions.chunks_mut(size));
        let done = runner.map(stage.parallel, tasks, |(first, slots), runner| {
            let (mut target, mut transition) = (target.clone(), self.transition.clone());
            let results = (first..).zip(slots).map(|(particle, slot)| {
                require_time(runner)?;
                runner.random = Random::stream(stage.seed, particle);
                work(slot, &mut target, &mut *transition, runner)
            });
            results.collect::<Result<Vec<_>, _>>().map(|results| (results, transition))
        })?;
        let mut all = Vec::new();
        for (mut results, mut transition) in done {
            all.append(&mut results);
            transition.report(&mut self.stats);
        }
        Ok(all)
    }
}
