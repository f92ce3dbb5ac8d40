//! A model's log density over its coordinates, and its gradient by the quickest way that is right.
//!
//! | way | when |
//! |---|---|
//! | a replay | every comparison comes out as it did when the replay was recorded |
//! | a recording | otherwise; it is compiled once that looks worthwhile |
//! | finite differences | for the coordinates behind an `f64` that the model used |

use ppl_core::handler::{Runner, Sums};
use ppl_core::real::Recording;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::layout::Layout;
use super::replays::Replays;
use super::walk::{Walked, Zero, walk};
use crate::contract::program::Program;
use crate::error::{Error, require_time};

/// A model's prior × likelihood^`power`, as it is at hand for one step.
pub(super) struct Model<'a> {
    pub program: &'a dyn Program,
    pub runner: &'a mut Runner,
    pub power: f64,
}

#[derive(Default)]
pub(super) struct Density {
    pub layout: Layout,
    /// Whether it is the density of the values themselves, with no Jacobian.
    pub is_of_values: bool,
    /// About the spread of each coordinate, if that is known, for finite differences.
    pub scales: Vec<f64>,
    /// Why the density was zero, the last time that it was.
    pub zero: Option<Zero>,
    /// About how many multiplications the last gradient was worth.
    pub work: usize,
    /// A choice whose parameters are choices too, as a message names it.
    pub centred: Option<String>,
    pub replays: Replays,
    recording: Recording,
    doubts: Doubts,
}

/// What a model has shown that a recording of it can miss.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Doubts {
    /// The coordinates of each layout that need finite differences. It never shrinks, so that a
    /// gradient comes to depend on the position alone.
    opaque: FxHashMap<u64, Vec<usize>>,
    /// How often the model has disagreed with a replay.
    stale: u32,
}

impl Clone for Density {
    fn clone(&self) -> Self {
        let Self { is_of_values, work, .. } = *self;
        let (layout, scales) = (self.layout.clone(), self.scales.clone());
        let (centred, replays, doubts) =
            (self.centred.clone(), self.replays.clone(), self.doubts());
        Self { layout, is_of_values, scales, work, centred, replays, doubts, ..Self::default() }
    }
}

impl Density {
    pub fn set_layout(&mut self, layout: Layout) {
        self.replays.set_layout(&layout);
        self.layout = layout;
    }

    pub fn doubts(&self) -> Doubts {
        self.doubts.clone()
    }

    /// Any new doubt drops the replays.
    pub fn set_doubts(&mut self, doubts: Doubts) {
        if doubts != self.doubts {
            self.doubts = doubts;
            self.replays.clear();
        }
    }

    /// The coordinates that need finite differences.
    pub fn opaque(&self) -> &[usize] {
        self.doubts.opaque.get(&self.layout.key).map_or(&[], Vec::as_slice)
    }

    /// Drops the replays, since the model has shown one to be wrong.
    ///
    /// The first time, a `value()` after the last weight may have decided that another follows, so
    /// those count from now on. If it happens again and again, a number gets past the recording, as
    /// on another thread, and only finite differences can be trusted.
    pub fn distrust(&mut self, has_seldom_agreed: bool) {
        let mut doubts = self.doubts();
        doubts.stale += 1;
        if doubts.stale > 3 && has_seldom_agreed {
            doubts.opaque.insert(self.layout.key, (0..self.layout.dimension).collect());
        }
        self.set_doubts(doubts);
    }

    /// The log density at `position`. Unless that is -∞, `gradient` is set.
    #[inline]
    pub fn evaluate(
        &mut self,
        model: &mut Model,
        position: &[f64],
        gradient: &mut [f64],
    ) -> Result<f64, Error> {
        require_time(model.runner)?;
        let Some(replay) = self.replays.run(position, &[1.0, model.power], gradient) else {
            return self.evaluate_slowly(model, position, gradient);
        };
        self.work = replay.work();
        // Limits on work count effects, so this is as many as take as long as a leapfrog step.
        model.runner.tally.effects += (32 + position.len() / 2 + self.work / 128) as u64;
        Ok(replay.output(0) + model.power * replay.output(1))
    }

    /// The log density, from a replay if one holds.
    pub fn estimate(&mut self, model: &mut Model, position: &[f64]) -> Result<f64, Error> {
        match self.replays.run(position, &[], &mut []) {
            Some(replay) => Ok(replay.output(0) + model.power * replay.output(1)),
            None => self.value(model, position),
        }
    }

    /// The log density, from a plain run.
    pub fn value(&mut self, model: &mut Model, position: &[f64]) -> Result<f64, Error> {
        let at = (&self.layout, position);
        let walked = walk((model.program, model.runner), at, false, !self.is_of_values)?;
        let found = total(walked, model.power).map_err(|zero| self.zero = Some(zero));
        Ok(found.map_or(f64::NEG_INFINITY, |(_, log_density)| log_density))
    }

    /// What the model sums out at `position`, if a replay knows and none has ever been wrong.
    pub fn sums(&mut self, position: &[f64]) -> Sums {
        if self.doubts.stale == 0
            && self.replays.have_more_outputs_than(2)
            && let Some(replay) = self.replays.run(position, &[], &mut [])
        {
            let sums: Vec<f64> = (2..replay.outputs()).map(|index| replay.output(index)).collect();
            return Sums::Known(sums.into_iter());
        }
        Sums::Ignored
    }

    #[inline(never)]
    fn evaluate_slowly(
        &mut self,
        model: &mut Model,
        position: &[f64],
        gradient: &mut [f64],
    ) -> Result<f64, Error> {
        let effects = model.runner.tally.effects;
        let log_density = if self.opaque().len() == position.len() {
            self.work = 0;
            self.value(model, position)?
        } else {
            self.record(model, position, gradient)?
        };
        if log_density == f64::NEG_INFINITY {
            return Ok(log_density);
        }
        if !self.opaque().is_empty() {
            self.difference(model, (position, log_density), gradient)?;
            self.work += 100 * (model.runner.tally.effects - effects) as usize;
        }
        // At a kink or a cusp, any slope is as sound as another.
        gradient.iter_mut().filter(|slope| !slope.is_finite()).for_each(|slope| *slope = 0.0);
        Ok(log_density)
    }

    fn record(
        &mut self,
        model: &mut Model,
        position: &[f64],
        gradient: &mut [f64],
    ) -> Result<f64, Error> {
        model.runner.sums = Sums::Noted(Vec::new());
        let (on, at) = ((model.program, &mut *model.runner), (&self.layout, position));
        let walked = self.recording.record(|| walk(on, at, true, !self.is_of_values));
        let (sums, walked) = (std::mem::take(&mut model.runner.sums), walked?);
        let found = total(walked, model.power).map_err(|zero| self.zero = Some(zero));
        let Ok((Walked { terms, centred }, log_density)) = found else {
            return Ok(f64::NEG_INFINITY);
        };
        self.centred = self.centred.take().or_else(|| Some(centred?.describe()));
        self.recording.gradient(&[(terms[0], 1.0), (terms[1], model.power)], gradient);
        self.work = self.recording.work();
        let escaped = self.recording.escaped_inputs(self.doubts.stale > 0);
        if !escaped.is_empty() {
            let mut doubts = self.doubts();
            let opaque = doubts.opaque.entry(self.layout.key).or_default();
            opaque.extend(escaped);
            opaque.sort_unstable();
            opaque.dedup();
            self.set_doubts(doubts);
        }
        if self.recording.is_replayable() && self.opaque().is_empty() {
            let sums = if let Sums::Noted(sums) = sums { sums } else { Vec::new() };
            self.replays.consider(&mut self.recording, &[&terms, &sums[..]].concat(), &self.layout);
        }
        Ok(log_density)
    }

    /// Forward differences, or backward ones beside a wall.
    fn difference(
        &mut self,
        model: &mut Model,
        (position, log_density): (&[f64], f64),
        gradient: &mut [f64],
    ) -> Result<(), Error> {
        let mut moved = position.to_vec();
        for index in self.opaque().to_vec() {
            let here = position[index];
            let step = (1e-6 * self.scales.get(index).unwrap_or(&1.0)).max(1e-11 * here.abs());
            for step in [step, -step] {
                require_time(model.runner)?;
                moved[index] = here + step;
                gradient[index] =
                    (self.value(model, &moved)? - log_density) / (moved[index] - here);
                if gradient[index].is_finite() {
                    break;
                }
            }
            moved[index] = here;
        }
        Ok(())
    }
}

/// A run with its log density, unless that is -∞.
fn total(walked: Result<Walked, Zero>, power: f64) -> Result<(Walked, f64), Zero> {
    let walked = walked?;
    let [prior, likelihood] = walked.terms.map(Recording::peek);
    let total = prior + power * likelihood;
    if total.is_finite() { Ok((walked, total)) } else { Err(Zero::Overflow) }
}
