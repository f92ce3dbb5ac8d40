//! The No-U-Turn Sampler as a transition of executions.

use ppl_core::Value;
use ppl_core::handler::Runner;
use ppl_core::real::Recording;
use rustc_hash::FxHashMap;

use super::density::{Density, Model};
use super::health::Health;
use super::layout::Layout;
use super::metric::Metric;
use super::start::best_start;
use super::trajectory::{Flight, Point, Trajectory};
use super::tuning::Tuning;
use super::walk::{is_local, walk};
use crate::contract::stats::Stats;
use crate::error::Error;
use crate::execution::record::Execution;
use crate::transition::{Moved, Target, Transition};

/// The most layouts that get a tuning of their own.
const MOST_TUNINGS: usize = 64;
/// While it alone moves a chain, a warm-up runs the model after only one trajectory in this many.
const RUNS_APART: u32 = 16;

/// Moves all selected continuous choices along one trajectory, and tunes itself in a warm-up or from
/// a population. It cannot change a discrete choice, or which choices there are.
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
    /// The mean acceptance to tune the step for. By default it rises while trajectories diverge.
    pub accept: Option<f64>,
    /// The most times that a trajectory may double; 10 by default.
    pub depth: u32,
    /// Whether a warm-up begins by looking for a better start; true by default.
    pub seeks_start: bool,
    density: Density,
    trajectory: Trajectory,
    tunings: FxHashMap<u64, Tuning>,
    point: Point,
    /// The choices, horizon and power of the execution that `point` was read from or last put in.
    seen: Option<(Vec<Value>, u64, f64)>,
    /// The trajectories since then, and since the model last disagreed with a replay.
    ahead: u32,
    agreed: u32,
    has_met_wall: bool,
    is_chain: bool,
    health: Health,
}

impl Default for NoUTurn {
    fn default() -> Self {
        let (density, trajectory, tunings, point, seen, health) = Default::default();
        let (accept, depth, seeks_start) = (None, 10, true);
        let (ahead, agreed, has_met_wall, is_chain) = (0, 0, false, true);
        Self {
            accept,
            depth,
            seeks_start,
            density,
            trajectory,
            tunings,
            point,
            seen,
            ahead,
            agreed,
            has_met_wall,
            is_chain,
            health,
        }
    }
}

impl NoUTurn {
    /// Whether it has come to a place that it cannot cross: a failed condition, a branch with other
    /// choices, or the very edge of a support. Other moves are then needed.
    pub fn has_met_wall(&self) -> bool {
        self.has_met_wall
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

    /// Reads `at`, unless it is as it was left. True if it had changed.
    fn read(&mut self, target: &Target, at: &Execution, model: &mut Model) -> Result<bool, Error> {
        if let Some((values, horizon, power)) = &self.seen
            && (*horizon, *power, values.len()) == (at.horizon, target.power, at.count())
            && let mut values = values.iter()
            && at.choices().all(|(_, choice)| values.next() == Some(&choice.value))
        {
            return Ok(false);
        }
        let (layout, position) = Layout::of(at, target);
        let is_inside = !position.is_empty() && position.iter().all(|own| own.is_finite());
        self.density.set_layout(layout);
        self.rescale();
        self.point = match is_inside {
            true => Point::at(position, &mut self.density, model)?,
            false => Point { position, log_density: f64::NEG_INFINITY, ..Point::default() },
        };
        self.see(target, at);
        Ok(true)
    }

    fn see(&mut self, target: &Target, at: &Execution) {
        let (values, horizon, power) = self.seen.get_or_insert_default();
        values.clear();
        at.choices().for_each(|(_, choice)| values.push(choice.value.clone()));
        (*horizon, *power, self.ahead) = (at.horizon, target.power, 0);
    }

    fn rescale(&mut self) {
        let tuning = self.tunings.get(&self.density.layout.key);
        self.density.scales = tuning.map(|own| own.metric.scales.clone()).unwrap_or_default();
    }

    /// A layout that no warm-up has seen gets short trajectories of small steps.
    fn fly(&mut self, is_warming_up: bool, model: &mut Model) -> Result<Option<Flight>, Error> {
        let Self { density, trajectory, point, .. } = self;
        if !point.log_density.is_finite() {
            self.has_met_wall |= density.layout.dimension > 0;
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
        self.has_met_wall |= flight.is_at_wall();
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
        let mut edit = self.density.layout.placing(&self.point.position);
        let found = before
            + match target.update(at, &mut edit, runner) {
                // The chain may pass through such points on its way in.
                Err(Error::Model(failure)) if self.ahead > 1 && is_local(&failure) => f64::NAN,
                other => other?,
            };
        let tolerance = 1e-4 + 1e-9 * before.abs().max(found.abs().min(f64::MAX));
        if edit.is_complete()
            && (found - self.point.log_density).abs() < tolerance
            && found.is_finite()
        {
            target.commit(at);
            self.agreed += 1;
            self.see(target, at);
            return Ok(true);
        }
        self.density.distrust(self.agreed < 20);
        (self.seen, self.agreed, self.ahead) = (None, 0, 0);
        Ok(false)
    }

    /// Gives the layout at hand its first tuning, if it has none and there is room.
    fn begin_tuning(&mut self, model: &mut Model) -> Result<(), Error> {
        let Self { density, trajectory, point, tunings, .. } = self;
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
        }
        let Some(flight) = self.fly(false, model)? else { return Ok(false) };
        if self.tunings.contains_key(&self.density.layout.key) {
            self.health.note(&flight, &self.point, self.density.layout.key);
        }
        let has_moved = self.write(target, at, runner)?;
        // A chain that is resumed has only the values, whose coordinates may differ in their last bits.
        let layout = &self.density.layout;
        let is_bent = self.tunings.get(&layout.key).is_some_and(|own| !own.metric.bends.is_empty());
        if has_moved && self.is_chain && (layout.reread(at, &mut self.point.position) || is_bent) {
            self.point.evaluate(&mut self.density, &mut model_of(target, runner))?;
        }
        Ok(has_moved)
    }

    fn warm_up(
        &mut self,
        progress: f64,
        target: &mut Target,
        at: &mut Execution,
        runner: &mut Runner,
    ) -> Moved {
        let model = &mut model_of(target, runner);
        self.density.is_settled = false;
        let is_shared = self.read(target, at, model)?;
        let dimension = self.density.layout.dimension;
        if std::mem::take(&mut self.seeks_start) && dimension > 0 {
            let position = &self.point.position[..dimension];
            if let Some(start) = best_start(Some(position), 10, &mut self.density, model)? {
                (self.point, self.ahead) = (start, 2);
            }
        }
        self.begin_tuning(model)?;
        let Some(flight) = self.fly(true, model)? else { return Ok(false) };
        let Self { density, trajectory, point, .. } = self;
        if let Some(tuning) = self.tunings.get_mut(&density.layout.key) {
            if tuning.learn(progress, &flight, point, density, self.accept) {
                tuning.search_step(point, trajectory, density, model)?;
            }
            density.scales.clone_from(&tuning.metric.scales);
        }
        let is_due = is_shared || self.ahead >= RUNS_APART || self.agreed < 4 || progress >= 1.0;
        if is_due { self.write(target, at, runner) } else { Ok(false) }
    }

    fn settle(&mut self, _: &mut Target, _: &Execution) {
        self.tunings.values_mut().for_each(Tuning::settle);
        self.density.is_settled = true;
    }

    fn fit(
        &mut self,
        target: &mut Target,
        population: &[&Execution],
        runner: &mut Runner,
    ) -> Result<(), Error> {
        const MOST_READ: usize = 128;
        const TRIALS: usize = 30;
        let model = &mut model_of(target, runner);
        (self.is_chain, self.tunings) = (false, FxHashMap::default());
        let mut points = FxHashMap::<u64, Vec<(Layout, Point)>>::default();
        for at in population.iter().step_by(population.len().div_ceil(MOST_READ).max(1)) {
            self.read(target, at, model)?;
            if self.point.log_density.is_finite() {
                let own = (self.density.layout.clone(), self.point.clone());
                points.entry(own.0.key).or_default().push(own);
            }
        }
        let Self { density, trajectory, .. } = self;
        for (key, points) in points.into_iter().filter(|(_, points)| points.len() >= 4) {
            let (layout, first) = &points[0];
            density.set_layout(layout.clone());
            let mut tuning = Tuning::at(first, layout.dimension);
            points.iter().for_each(|(_, point)| tuning.remember(point, MOST_READ));
            tuning.refit(density, 4 * population.len() * (density.work + tuning.metric.work()));
            density.scales.clone_from(&tuning.metric.scales);
            tuning.search_step(first, trajectory, density, model)?;
            for (layout, point) in points.iter().cycle().take(TRIALS) {
                density.set_layout(layout.clone());
                let flight =
                    trajectory.fly(&mut point.clone(), tuning.course(3, false), density, model)?;
                tuning.learn_step(&flight, self.accept);
            }
            tuning.settle();
            self.tunings.insert(key, tuning);
        }
        self.seen = None;
        Ok(())
    }

    fn report(&mut self, stats: &mut Stats) {
        let tuning = self.tunings.get(&self.density.layout.key);
        std::mem::take(&mut self.health).report(stats, &self.density, tuning, self.is_chain);
    }
}
