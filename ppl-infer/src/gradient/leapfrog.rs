//! One step of Hamiltonian dynamics, which is cut into smaller ones where it would lose its way.
//!
//! A step whose energy changes too much is taken as 2, 4, 8 … parts until it does not. That leaves
//! the target invariant if the way back would be cut alike, and otherwise the trajectory must end
//! (Bou-Rabee, Carpenter, Kleppe and Liu's WALNUTS, 2025).

use ppl_core::real::Aligned;

use super::bend::{Bend, Bent, log_product};
use super::density::{Density, Model};
use super::metric::Metric;
use super::point::Point;
use super::vector::update;
use super::walk::Zero;
use crate::error::Error;

/// A gain in energy past which a trajectory is lost.
const DIVERGENT: f64 = 1000.0;
/// The most that one step may change the energy.
const TOLERANCE: f64 = 4.0;
/// It follows scales down to a thousandth of the usual one.
const MOST_HALVINGS: u32 = 10;

/// A state of the dynamics, in the metric's straightened coordinates.
#[derive(Clone, Default)]
pub(super) struct Phase {
    position: Aligned,
    gradient: Aligned,
    log_density: f64,
    pub momentum: Aligned,
    force: Aligned,
    /// Infinite where the density is zero, and never NaN.
    pub energy: f64,
}

/// The memory that steps use again and again.
#[derive(Clone, Default)]
pub(super) struct Scratch {
    spare: Aligned,
    bent: Vec<(f64, Bent)>,
}

pub(super) struct Integrator<'a, 'm> {
    pub metric: &'a Metric,
    pub density: &'a mut Density,
    pub model: &'a mut Model<'m>,
    pub scratch: &'a mut Scratch,
    pub gradients: u64,
    /// How many more parts than steps it has taken.
    pub extra_parts: u32,
}

/// Why a trajectory ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum End {
    /// It turned back, or came to a step that it could not have taken back.
    Turned,
    TooDeep,
    Diverged,
    /// The model rules out what lies ahead, or makes other choices there.
    Wall,
    /// It was on course when the model failed.
    Failed,
}

impl Phase {
    pub fn resize(&mut self, length: usize) {
        if self.position.len() != length {
            [self.position, self.gradient, self.momentum, self.force] =
                [length; 4].map(Aligned::zeros);
        }
    }

    #[inline(always)]
    pub fn copy(&mut self, other: &Self) {
        self.copy_place(other);
        update(&mut self.momentum, &other.momentum, |_, own| own);
        update(&mut self.force, &other.force, |_, own| own);
    }

    /// Copies all that a draw needs.
    #[inline(always)]
    pub fn copy_place(&mut self, other: &Self) {
        update(&mut self.position, &other.position, |_, own| own);
        update(&mut self.gradient, &other.gradient, |_, own| own);
        (self.log_density, self.energy) = (other.log_density, other.energy);
    }

    /// Puts its place in `point`, in the density's own coordinates.
    pub fn land(&self, bends: &[Bend], Point { position, gradient, log_density }: &mut Point) {
        position.copy_from_slice(&self.position);
        gradient.copy_from_slice(&self.gradient);
        let slopes = bends.iter().map(|bend| bend.restore(position, gradient));
        *log_density = self.log_density - log_product(slopes);
    }

    #[inline(always)]
    pub fn keeps_energy_of(&self, earlier: &Self) -> bool {
        (self.energy - earlier.energy).abs() <= TOLERANCE
    }

    fn has_density(&self) -> bool {
        self.log_density > f64::NEG_INFINITY
    }
}

impl Integrator<'_, '_> {
    /// Sets `phase` to `point`, with a new momentum.
    #[inline(always)]
    pub fn launch(&mut self, point: &Point, phase: &mut Phase) {
        if self.scratch.spare.len() != point.position.len() {
            self.scratch.spare = Aligned::zeros(point.position.len());
        }
        let Phase { position, gradient, momentum, force, .. } = phase;
        update(position, &point.position, |_, own| own);
        update(gradient, &point.gradient, |_, own| own);
        let slopes = self.metric.bends.iter().map(|bend| bend.straighten(position, gradient));
        phase.log_density = point.log_density + log_product(slopes);
        let (drawn, padding) = momentum.split_at_mut(self.density.layout.dimension);
        drawn.fill_with(|| self.model.runner.random.normal());
        padding.fill(0.0);
        let kinetic = self.metric.kick(0.0, gradient, [momentum, force, &mut self.scratch.spare]);
        phase.energy = kinetic - phase.log_density;
    }

    /// One leapfrog step.
    #[inline(always)]
    pub fn leap(&mut self, from: &Phase, to: &mut Phase, step: f64) -> Result<(), Error> {
        let Self { metric, density, model, scratch: Scratch { spare, bent }, .. } = self;
        let (position, gradient) = (&mut *to.position, &mut *to.gradient);
        let before = [&*from.position, &from.momentum, &from.force];
        metric.drift(step, before, [position, &mut to.momentum, spare]);

        bent.clear();
        for bend in &metric.bends {
            let own = bend.at(position[bend.index]);
            bent.push((std::mem::replace(&mut position[bend.index], own.coordinate), own));
        }
        let dimension = density.layout.dimension;
        to.log_density = log_product(bent.iter().map(|own| own.1.slope))
            + density.evaluate(model, &position[..dimension], &mut gradient[..dimension])?;
        for (&Bend { index, .. }, &(straightened, Bent { slope, pull, .. })) in
            metric.bends.iter().zip(&*bent)
        {
            (position[index], gradient[index]) = (straightened, gradient[index] * slope + pull);
        }

        let kinetic = metric.kick(step, gradient, [&mut to.momentum, &mut to.force, spare]);
        to.energy = (kinetic - to.log_density).min(f64::INFINITY);
        self.gradients += 1;
        Ok(())
    }

    /// Why a step from `start`'s energy that came to `phase` ends its trajectory, if it does.
    #[inline(always)]
    pub fn end_at(&self, phase: &Phase, start: f64) -> Option<End> {
        let is_lost = phase.energy - start > DIVERGENT;
        is_lost.then(|| if self.is_at_wall(phase) { End::Wall } else { End::Diverged })
    }

    /// Takes again, in parts, a step that did not keep the energy. It may end the trajectory.
    #[cold]
    pub fn cut(&mut self, from: &Phase, to: &mut Phase, step: f64) -> Result<Option<End>, Error> {
        let (mut change, mut halvings) = (to.energy - from.energy, 0);
        loop {
            if self.is_at_wall(to) {
                return Ok(Some(End::Wall));
            }
            halvings += 1;
            let kept = self.in_parts(from, to, step, halvings)?;
            let coarser = std::mem::replace(&mut change, to.energy - from.energy);
            if is_settled(change, coarser) {
                break;
            } else if halvings == MOST_HALVINGS {
                let is_faulty =
                    !to.has_density() && matches!(self.density.zero, Some(Zero::Fault(_)));
                return Ok(Some(if is_faulty && kept { End::Failed } else { End::Diverged }));
            }
        }
        self.extra_parts += (1 << halvings) - 1;
        let (back, mut coarser) = (&mut to.clone(), 0.0);
        for fewer in 0..halvings {
            self.in_parts(to, back, -step, fewer)?;
            let change = back.energy - to.energy;
            if self.is_at_wall(back) || is_settled(change, coarser) {
                return Ok(Some(End::Turned));
            }
            coarser = change;
        }
        Ok((!is_settled(-change, coarser)).then_some(End::Turned))
    }

    /// Stops early where the density is zero. True if the parts before the last, of which there was at
    /// least one, kept the energy.
    #[inline(never)]
    fn in_parts(
        &mut self,
        from: &Phase,
        to: &mut Phase,
        step: f64,
        halvings: u32,
    ) -> Result<bool, Error> {
        let (parts, between, mut kept) = (1 << halvings, &mut from.clone(), false);
        to.copy(from);
        for part in 0..parts {
            std::mem::swap(between, to);
            kept = part > 0 && between.keeps_energy_of(from);
            self.leap(between, to, step / f64::from(parts))?;
            if to.energy == f64::INFINITY {
                break;
            }
        }
        Ok(kept)
    }

    fn is_at_wall(&self, phase: &Phase) -> bool {
        !phase.has_density() && matches!(self.density.zero, Some(Zero::Wall | Zero::Branch))
    }
}

/// Whether smaller parts are needless. A change that halving does not mend is a jump in the density.
fn is_settled(change: f64, coarser: f64) -> bool {
    change.abs() <= TOLERANCE || (change - coarser).abs() <= TOLERANCE
}
