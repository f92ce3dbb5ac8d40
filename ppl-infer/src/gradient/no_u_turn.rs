//! The No-U-Turn Sampler as a transition of executions.

use std::slice::Iter;

use ppl_core::handler::{Runner, Sums};
use ppl_core::real::Recording;
use rustc_hash::FxHashMap;

use super::density::{Density, Doubts, Model};
use super::health::Health;
use super::interweave::Interweave;
use super::layout::Layout;
use super::leapfrog::End;
use super::memory::Memory;
use super::metric::Metric;
use super::point::Point;
use super::start::{best_start, find_peaks};
use super::trajectory::{Flight, Trajectory};
use super::tuning::Tuning;
use super::walk::{Zero, is_local, walk};
use crate::contract::saved::Saved;
use crate::contract::stats::Stats;
use crate::error::Error;
use crate::execution::record::Execution;
use crate::transition::{Moved, Target, Transition};

/// The most layouts that get a tuning of their own.
const MOST_TUNINGS: usize = 64;
/// While it alone moves a chain, a warm-up runs the model after only one trajectory in this many.
/// Of all runs, as few run the inner models whose evidence a replay gives.
const RUNS_APART: u32 = 16;

/// Moves all selected continuous choices along one trajectory, and tunes itself in a warm-up or from
/// a population. A centred scale that trajectories are slow to change gets moves of its own. It cannot change a discrete choice, or which choices there are.
///
/// ```
/// use ppl_infer::algorithm::NoUTurn;
/// use ppl_infer::prelude::*;
///
/// let model = |cx: &mut Context| {
///     let x = cx.sample_real(Normal::new(0.0, 1.0))?;
///     cx.observe(Normal::new(x, 0.1), 2.0)?;
///     Ok(x.value())
/// };
/// let tempered = Inference::new("smc temper=true particles=500 rejuvenate=2")?;
/// let posterior = tempered.transition(NoUTurn::default()).run(&model)?;
/// assert!((posterior.expectation(|&x| x) - 1.98).abs() < 0.02);
/// # Ok::<(), ppl_infer::Error>(())
/// ```
#[derive(Clone)]
pub struct NoUTurn {
    /// The mean acceptance to tune the step for; 0.82 by default.
    pub accept: Option<f64>,
    /// The most times that a trajectory may double; 10 by default.
    pub depth: u32,
    /// Whether a warm-up begins by looking for a better start; true by default.
    pub seeks_start: bool,
    density: Density,
    trajectory: Trajectory,
    tunings: FxHashMap<u64, Tuning>,
    interweave: Interweave,
    memory: Memory,
    /// The trajectories since the point was last put in an execution.
    ahead: u32,
    /// Whether the layout is not yet that of the point, as after a checkpoint.
    lacks_layout: bool,
    is_chain: bool,
    health: Health,
}

impl Default for NoUTurn {
    fn default() -> Self {
        let (density, trajectory, tunings, memory, health) = Default::default();
        Self {
            accept: None,
            depth: 10,
            seeks_start: true,
            density,
            trajectory,
            tunings,
            interweave: Interweave::default(),
            memory,
            ahead: 0,
            lacks_layout: false,
            is_chain: true,
            health,
        }
    }
}

impl NoUTurn {
    /// Whether it has come to a place that it cannot cross: a failed condition, a branch with other
    /// choices, or the very edge of a support. Other moves are then needed.
    pub fn has_met_wall(&self) -> bool {
        self.memory.has_met_wall
    }

    /// Whether the model, at this execution, has continuous choices and gives all their derivatives:
    /// it takes them by `sample_real`, and needs no finite differences. It costs about ten runs.
    ///
    /// # Errors
    /// Reports a fault of the model.
    pub fn suits(at: &Execution, target: &Target, runner: &mut Runner) -> Result<bool, Error> {
        let (layout, position) = Layout::of(at, target);
        let mut recording = Recording::default();
        let walked = recording
            .record(|| walk((target.model(), runner), (&layout, &position), true, true))?;
        Ok(layout.dimension > 0 && walked.is_ok() && recording.escaped_inputs(false).is_empty())
    }

    /// Executions like `like` at the highest peaks that a few climbs find, for chains to start on.
    /// Its clones share the replay that it makes on the way.
    ///
    /// # Errors
    /// Reports a fault of the model that does not come from its values.
    pub fn find_peaks(
        &mut self,
        like: &Execution,
        target: &mut Target,
        runner: &mut Runner,
    ) -> Result<Vec<Execution>, Error> {
        find_peaks(like, &mut self.density, target, runner)
    }

    /// Reads `at`, unless it is as it was left. True if it had changed.
    fn read(&mut self, target: &Target, at: &Execution, model: &mut Model) -> Result<bool, Error> {
        self.density.replays.begin_trajectory();
        let is_seen = self.memory.has_seen(target, at);
        if !std::mem::take(&mut self.lacks_layout) && is_seen {
            return Ok(false);
        }
        let (layout, position) = Layout::of(at, target);
        let is_inside = !position.is_empty() && position.iter().all(|own| own.is_finite());
        self.density.set_layout(layout);
        self.rescale();
        if is_seen {
            return Ok(false);
        }
        self.memory.point = match is_inside {
            true => Point::at(position, &mut self.density, model)?,
            false => Point { position, log_density: f64::NEG_INFINITY, ..Point::default() },
        };
        self.see(target, at);
        Ok(true)
    }

    fn see(&mut self, target: &Target, at: &Execution) {
        self.memory.see(target, at);
        self.ahead = 0;
    }

    fn rescale(&mut self) {
        let tuning = self.tunings.get(&self.density.layout.key);
        self.density.scales = tuning.map(|own| own.metric.scales.to_vec()).unwrap_or_default();
    }

    /// A layout that no warm-up has seen gets short trajectories of small steps.
    fn fly(&mut self, is_warming_up: bool, model: &mut Model) -> Result<Option<Flight>, Error> {
        let Self { density, trajectory, memory: Memory { point, .. }, .. } = self;
        if !point.log_density.is_finite() {
            self.memory.has_met_wall |= density.layout.dimension > 0;
            return Ok(None);
        }
        let untuned;
        let course = match self.tunings.get(&density.layout.key) {
            Some(tuning) => tuning.course(self.depth, is_warming_up),
            None => {
                untuned = Tuning::with(Metric::diagonal(vec![
                    0.1_f64.powf(
                        3.0 * model.runner.random.uniform()
                    );
                    density.layout.dimension
                ]));
                untuned.course(self.depth.min(5), false)
            }
        };
        let flight = trajectory.fly(point, course, density, model)?;
        // A step that has lost its way can end anywhere.
        self.memory.has_met_wall |= flight.end == End::Wall && course.cuts;
        self.ahead += u32::from(flight.has_moved);
        Ok(Some(flight))
    }

    /// Runs the model at the point. If its density is not the one that the trajectory went by, the
    /// trajectory is dropped, and so is the replay.
    fn write(&mut self, target: &mut Target, at: &mut Execution, runner: &mut Runner) -> Moved {
        if self.ahead == 0 {
            return Ok(false);
        }
        let before =
            at.choices().fold(target.power * at.log_weight(), |sum, own| sum + own.1.log_prob);
        let is_checked =
            self.memory.agreed < RUNS_APART || self.memory.agreed.is_multiple_of(RUNS_APART);
        if self.is_chain && !is_checked {
            runner.sums =
                self.density.sums(&self.memory.point.position[..self.density.layout.dimension]);
        }
        let mut edit = self.density.layout.placing(&self.memory.point.position);
        let updated = target.update(at, &mut edit, runner);
        runner.sums = Sums::Ignored;
        let found = before
            + match updated {
                // The chain may pass through such points on its way in.
                Err(Error::Model(failure)) if self.ahead > 1 && is_local(&failure) => f64::NAN,
                other => other?,
            };
        let tolerance = 1e-4 + 1e-9 * before.abs().max(found.abs().min(f64::MAX));
        if edit.is_complete()
            && (found - self.memory.point.log_density).abs() < tolerance
            && found.is_finite()
        {
            target.commit(at);
            self.memory.agreed += 1;
            self.see(target, at);
            return Ok(true);
        }
        self.density.distrust(self.memory.agreed < 20);
        (self.memory.seen, self.memory.agreed, self.ahead) = (None, 0, 0);
        Ok(false)
    }

    /// Gives the layout at hand its first tuning, if it has none and there is room.
    fn begin_tuning(&mut self, model: &mut Model) -> Result<(), Error> {
        let Self { density, trajectory, memory: Memory { point, .. }, tunings, .. } = self;
        let key = density.layout.key;
        if point.log_density.is_finite()
            && tunings.len() < MOST_TUNINGS
            && !tunings.contains_key(&key)
        {
            let mut tuning = Tuning::at(point, density.layout.dimension);
            tuning.search_step(point, trajectory, density, model)?;
            tunings.insert(key, tuning);
        }
        Ok(())
    }
}

fn model_of<'a>(target: &Target<'a>, runner: &'a mut Runner) -> Model<'a> {
    Model { program: target.model(), runner, power: target.power }
}

impl Transition for NoUTurn {
    fn step(&mut self, target: &mut Target, at: &mut Execution, runner: &mut Runner) -> Moved {
        let model = &mut model_of(target, runner);
        self.read(target, at, model)?;
        if self.tunings.is_empty() && self.is_chain {
            self.begin_tuning(model)?;
            self.density.replays.is_settled = true;
        }
        let Some(flight) = self.fly(false, model)? else { return Ok(false) };
        if flight.end == End::Failed
            && let Some(Zero::Fault(failure)) = self.density.zero.take()
        {
            return Err(failure.into());
        }
        if self.tunings.contains_key(&self.density.layout.key) {
            self.health.note(&flight, &self.memory.point, self.density.layout.key);
        }
        Ok(self.write(target, at, runner)? | self.interweave.step(target, at, runner)?)
    }

    fn warm_up(
        &mut self,
        progress: f64,
        target: &mut Target,
        at: &mut Execution,
        runner: &mut Runner,
    ) -> Moved {
        let model = &mut model_of(target, runner);
        self.density.replays.is_settled = false;
        let is_shared = self.read(target, at, model)?;
        let dimension = self.density.layout.dimension;
        if std::mem::take(&mut self.seeks_start) && dimension > 0 {
            let position = &self.memory.point.position[..dimension];
            if let Some(start) = best_start(Some(position), 10, &mut self.density, model)? {
                (self.memory.point, self.ahead) = (start, 2);
            }
        }
        self.begin_tuning(model)?;
        let Some(flight) = self.fly(true, model)? else { return Ok(false) };
        let Self { density, trajectory, memory: Memory { point, .. }, .. } = self;
        if let Some(tuning) = self.tunings.get_mut(&density.layout.key) {
            if tuning.learn(progress, &flight, point, density, self.accept) {
                tuning.search_step(point, trajectory, density, model)?;
            }
            tuning.metric.scales[..].clone_into(&mut density.scales);
        }
        if self.density.centred.is_some() && progress > 0.2 {
            self.interweave.learn(flight.energy, target, at, runner)?;
        }
        let is_shared = is_shared || self.interweave.is_needed();
        let is_due =
            is_shared || self.ahead >= RUNS_APART || self.memory.agreed < 4 || progress >= 1.0;
        Ok(is_due && self.write(target, at, runner)? | self.interweave.step(target, at, runner)?)
    }

    fn settle(&mut self, _: &mut Target, _: &Execution) {
        self.tunings.values_mut().for_each(Tuning::settle);
        // With no warm-up, the first step does its work.
        self.density.replays.is_settled = !self.tunings.is_empty();
    }

    fn fit(
        &mut self,
        target: &mut Target,
        population: &[&Execution],
        runner: &mut Runner,
    ) -> Result<(), Error> {
        const MOST_READ: usize = 128;
        let model = &mut model_of(target, runner);
        (self.is_chain, self.tunings) = (false, FxHashMap::default());
        self.density.replays.is_settled = false;
        let mut points = FxHashMap::<u64, Vec<(Layout, Point)>>::default();
        for at in population.iter().step_by(population.len().div_ceil(MOST_READ).max(1)) {
            self.read(target, at, model)?;
            if self.memory.point.log_density.is_finite() {
                let own = (self.density.layout.clone(), self.memory.point.clone());
                points.entry(own.0.key).or_default().push(own);
            }
        }
        let Self { density, trajectory, .. } = self;
        for (key, points) in points.into_iter().filter(|(_, points)| points.len() >= 4) {
            let tuning = Tuning::of_sample(
                &points,
                population.len(),
                self.accept,
                (trajectory, density),
                model,
            )?;
            self.tunings.insert(key, tuning);
        }
        self.memory.seen = None;
        Ok(())
    }

    fn save(&mut self, saved: &mut Vec<Saved>) {
        // A choice that cannot be saved is reported when the execution is.
        saved.extend(Saved::of(&(&self.memory, self.density.doubts())));
    }

    fn restore(&mut self, saved: &mut Iter<Saved>) -> Result<(), Error> {
        let (memory, doubts): (Memory, Doubts) =
            saved.next().ok_or(Error::ForeignCheckpoint("algorithm"))?.read()?;
        (self.memory, self.lacks_layout) = (memory, true);
        self.density.set_doubts(doubts);
        Ok(())
    }

    fn report(&mut self, stats: &mut Stats) {
        let tuning = self.tunings.get(&self.density.layout.key);
        std::mem::take(&mut self.health).report(stats, &self.density, tuning, self.is_chain);
        if self.interweave.moves.proposed > 0 {
            stats.moves.add("scale", std::mem::take(&mut self.interweave.moves));
        }
    }
}
