//! Particles that keep their executions, so that a transition can move them.

use std::ops::Range;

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
        let all = (0..self.executions.len(), 1);
        let gains =
            self.for_each(all, &Target::new(model), stage, runner, |slots, target, _, runner| {
                let slot = &mut slots[0];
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

    /// Gives each particle `steps` steps. They leave `target` invariant, so its weight stays. Each
    /// `relay` neighbours, which must be of equal weight, become the stops of one chain.
    ///
    /// A move that is fitted to a particle treats it unlike any other point, which biases the result.
    /// So each half is moved by a fit to the other half, where few of its relatives are.
    pub fn rejuvenate(
        &mut self,
        target: &Target,
        stage: Stage,
        (steps, relay): (u64, usize),
        runner: &mut Runner,
    ) -> Result<(), Error> {
        let (middle, end) = (self.executions.len() / 2, self.executions.len());
        for (moved, fitted) in [(0..middle, middle..end), (middle..end, 0..middle)] {
            runner.random = Random::stream(stage.seed, u64::MAX - 1 - fitted.start as u64);
            let population: Vec<_> = self.executions[fitted].iter().flatten().collect();
            self.transition.fit(&mut target.clone(), &population, runner)?;
            let stage = Stage { seed: !stage.seed, ..stage };
            self.for_each(
                (moved, relay),
                target,
                stage,
                runner,
                |stops, target, moves, runner| {
                    if relay > 1 {
                        stops.swap(0, runner.random.below(stops.len()));
                    }
                    for stop in 0..stops.len() {
                        if stop > 0 {
                            stops[stop] = stops[stop - 1].clone();
                        }
                        let Some(at) = stops[stop].as_mut().filter(|own| is_movable(own)) else {
                            break;
                        };
                        (0..steps).try_for_each(|_| moves.step(target, at, runner).map(drop))?;
                    }
                    Ok(())
                },
            )?;
        }
        Ok(())
    }

    /// Calls `work` on each `relay` neighbours among `particles`, with a stream of their own.
    fn for_each<R: Send>(
        &mut self,
        (particles, relay): (Range<usize>, usize),
        target: &Target,
        stage: Stage,
        runner: &mut Runner,
        work: impl Fn(
            &mut [Option<Execution>],
            &mut Target,
            &mut dyn Transition,
            &mut Runner,
        ) -> Result<R, Error>
        + Sync,
    ) -> Result<Vec<R>, Error> {
        let size = stage.task_size(particles.len()).next_multiple_of(relay);
        let firsts = (particles.start as u64..).step_by(size);
        let tasks = firsts.zip(self.executions[particles].chunks_mut(size));
        let done = runner.map(stage.parallel, tasks, |(first, slots), runner| {
            let (mut target, mut transition) = (target.clone(), self.transition.clone());
            let results =
                (first..).step_by(relay).zip(slots.chunks_mut(relay)).map(|(particle, slots)| {
                    require_time(runner)?;
                    runner.random = Random::stream(stage.seed, particle);
                    work(slots, &mut target, &mut *transition, runner)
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

/// Whether SMC goes on after a particle has finished depends on the others, so moving one that
/// finished within its horizon would bias the result.
fn is_movable(execution: &Execution) -> bool {
    execution.value().is_none() || execution.horizon == u64::MAX
}
