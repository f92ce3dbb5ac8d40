//! A model's log density over its coordinates, and its gradient by the quickest way that is right.
//!
//! | way | when |
//! |---|---|
//! | a replay | every comparison comes out as it did when the replay was recorded |
//! | a recording | otherwise; it is compiled once that looks worthwhile |
//! | finite differences | for the coordinates behind an `f64` that the model used |

use ppl_core::handler::Runner;
use ppl_core::real::{Recording, Replay};
use rustc_hash::FxHashMap;

use super::layout::Layout;
use super::walk::{Terms, Zero, walk};
use crate::contract::program::Program;
use crate::error::{Error, require_time};

/// The most replays to keep, for a model that goes back and forth between a few branches.
const MOST_REPLAYS: usize = 4;
/// About how many recordings it costs to compile one.
const COMPILING: u64 = 8;

/// A model's prior × likelihood^`power`, as it is at hand for one step.
pub(super) struct Model<'a> {
    pub program: &'a dyn Program,
    pub runner: &'a mut Runner,
    pub power: f64,
}

/// It holds nothing that a run's results depend on, beyond rounding, so a clone starts afresh.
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
    /// Whether a layout that has replays gets no others. A replay rounds otherwise than a recording,
    /// and a chain that is resumed has only those of its warm-up.
    pub is_settled: bool,
    recording: Recording,
    /// The most lately used comes first.
    replays: Vec<Compiled>,
    /// How many more recordings to make before one is compiled, and how many it was last time.
    wait: u64,
    patience: u64,
    /// The coordinates of each layout that need finite differences. It never shrinks, so that a
    /// gradient comes to depend on the position alone.
    opaque: FxHashMap<u64, Vec<usize>>,
    /// How often the model has disagreed with a replay.
    stale: u32,
}

struct Compiled {
    replay: Replay,
    layout: Layout,
    is_current: bool,
    /// Its hits less its misses, within bounds.
    credit: i32,
}

impl Clone for Density {
    fn clone(&self) -> Self {
        let Self { is_of_values, work, stale, .. } = *self;
        let (layout, scales, opaque) =
            (self.layout.clone(), self.scales.clone(), self.opaque.clone());
        Self { layout, is_of_values, scales, work, opaque, stale, ..Self::default() }
    }
}

impl Density {
    pub fn set_layout(&mut self, layout: Layout) {
        self.replays.iter_mut().for_each(|own| own.is_current = own.layout.is_like(&layout));
        self.layout = layout;
    }

    /// The coordinates that need finite differences.
    pub fn opaque(&self) -> &[usize] {
        self.opaque.get(&self.layout.key).map_or(&[], Vec::as_slice)
    }

    /// Drops the replays, since the model has shown one to be wrong.
    ///
    /// The first time, a `value()` after the last weight may have decided that another follows, so
    /// those count from now on. If it happens again and again, a number gets past the recording, as
    /// on another thread, and only finite differences can be trusted.
    pub fn distrust(&mut self, has_seldom_agreed: bool) {
        self.replays.clear();
        (self.stale, self.wait) = (self.stale + 1, 0);
        if self.stale > 3 && has_seldom_agreed {
            self.opaque.insert(self.layout.key, (0..self.layout.dimension).collect());
        }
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
        for (index, own) in self.replays.iter_mut().enumerate().filter(|(_, own)| own.is_current) {
            if own.replay.run(position, &[1.0, model.power], gradient) {
                let log_density = own.replay.output(0) + model.power * own.replay.output(1);
                (own.credit, self.work) = ((own.credit + 1).min(1000), own.replay.work());
                // Limits on work count effects, of which a replay has none.
                model.runner.tally.effects += 1 + self.work as u64 / 256;
                self.replays.swap(0, index);
                return Ok(log_density);
            }
        }
        self.evaluate_slowly(model, position, gradient)
    }

    /// The log density, from a plain run.
    pub fn value(&mut self, model: &mut Model, position: &[f64]) -> Result<f64, Error> {
        let at = (&self.layout, position);
        let terms = walk((model.program, model.runner), at, false, !self.is_of_values)?;
        Ok(self.total(terms, model.power))
    }

    fn total(&mut self, terms: Result<Terms, Zero>, power: f64) -> f64 {
        let terms = terms.map(|terms| terms.map(Recording::peek));
        match terms.map(|[prior, likelihood]| prior + power * likelihood) {
            Ok(total) if total.is_finite() => return total,
            other => self.zero = Some(other.err().unwrap_or(Zero::Overflow)),
        }
        f64::NEG_INFINITY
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
        let (on, at) = ((model.program, &mut *model.runner), (&self.layout, position));
        let terms = self.recording.record(|| walk(on, at, true, !self.is_of_values))?;
        let log_density = self.total(terms.clone(), model.power);
        let Some(terms) = terms.ok().filter(|_| log_density.is_finite()) else {
            return Ok(log_density);
        };
        self.recording.gradient(&[(terms[0], 1.0), (terms[1], model.power)], gradient);
        self.work = self.recording.work();
        let escaped = self.recording.escaped_inputs(self.stale > 0);
        if !escaped.is_empty() {
            let opaque = self.opaque.entry(self.layout.key).or_default();
            opaque.extend(escaped);
            opaque.sort_unstable();
            opaque.dedup();
            self.replays.clear();
        }
        if self.recording.is_replayable() && self.opaque().is_empty() {
            self.consider_compiling(&terms);
        }
        Ok(log_density)
    }

    /// Waits twice as long after each replay that did not earn its cost.
    fn consider_compiling(&mut self, terms: &Terms) {
        if self.is_settled && self.replays.iter().any(|own| own.is_current) {
            return;
        }
        self.replays.iter_mut().for_each(|own| own.credit -= i32::from(own.is_current));
        self.replays.retain(|own| own.credit > -(COMPILING as i32));
        if self.wait > 0 {
            self.wait -= 1;
            return;
        }
        let has_paid = self.replays.iter().any(|own| own.credit > 2 * COMPILING as i32);
        self.patience =
            if has_paid { COMPILING } else { (2 * self.patience).clamp(COMPILING, 4096) };
        self.wait = self.patience;
        let (replay, layout) = (self.recording.compile(terms), self.layout.clone());
        // A recording is several times the size of its replay, and may not be needed again.
        self.recording = Recording::default();
        self.replays.truncate(MOST_REPLAYS - 1);
        self.replays.insert(0, Compiled { replay, layout, is_current: true, credit: 0 });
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
