//! Moves a scale together with the choices that it spreads, as if they were not centred (Yu and
//! Meng's interweaving, 2011). Trajectories only creep along a funnel, which this crosses in a step.

use ppl_core::handler::{Runner, Stop};
use ppl_core::{Random, Support, Value};

use super::health::slow_mixing;
use super::walk::is_local;
use crate::contract::rates::Acceptance;
use crate::error::Error;
use crate::execution::edit::{Decision, Edit, Request};
use crate::execution::record::Execution;
use crate::transition::{Moved, Target};

/// Scales are looked for among this many of a model's first choices.
const MOST_SEARCHED: usize = 32;
/// The moves after each trajectory.
const MOVES: usize = 3;

#[derive(Clone, Default)]
pub(super) struct Interweave {
    /// The choices that set the spread of others, by their order in an execution.
    scales: Vec<usize>,
    /// Those of warm-up, until they show that it is needed.
    energies: Vec<f64>,
    pub moves: Acceptance,
}

/// A place and a width that follow the location and scale of a choice's distribution, in its
/// coordinate. They come from two draws on a fixed stream, so any distribution has them.
type Frame = Option<[f64; 2]>;

/// Shifts one choice, while each of the others keeps its place in its frame.
#[derive(Default)]
struct Carrying<'a> {
    shift: Option<(usize, f64)>,
    old: &'a [Frame],
    new: Vec<Frame>,
    coordinates: Vec<f64>,
}

impl Interweave {
    pub fn is_needed(&self) -> bool {
        !self.scales.is_empty()
    }

    /// Takes the energy of a trajectory in the warm-up of a centred model.
    pub fn learn(
        &mut self,
        energy: f64,
        target: &mut Target,
        at: &Execution,
        runner: &mut Runner,
    ) -> Result<(), Error> {
        if self.is_needed() || !target.selections().is_empty() {
            return Ok(());
        }
        self.energies.push(energy);
        let is_due = self.energies.len().is_power_of_two();
        if !is_due || slow_mixing(&self.energies).is_none() {
            return Ok(());
        }
        let (old, _) = propose(None, &[], target, at, runner)?;
        for index in 0..old.len().min(MOST_SEARCHED) {
            let (new, _) = propose(Some((index, 1e-3)), &old, target, at, runner)?;
            let has_widened = |(old, new): (&Frame, &Frame)| {
                old.zip(*new).is_some_and(|(old, new)| (new[1] / old[1] - 1.0).abs() > 1e-6)
            };
            self.scales.extend(old.iter().zip(&new).any(has_widened).then_some(index));
        }
        Ok(())
    }

    pub fn step(&mut self, target: &mut Target, at: &mut Execution, runner: &mut Runner) -> Moved {
        if !self.is_needed() {
            return Ok(false);
        }
        let ((mut old, _), mut has_moved) = (propose(None, &[], target, at, runner)?, false);
        for _ in 0..MOVES {
            let random = &mut runner.random;
            let index = self.scales[random.below(self.scales.len())];
            // The right size differs along the funnel, so it tries all from 0.2 to 4.
            let shift = 4.0 * 0.05_f64.powf(random.uniform()) * random.normal();
            let (new, log_ratio) = propose(Some((index, shift)), &old, target, at, runner)?;
            let is_accepted =
                target.keeps_shape(at) && target.accept(at, log_ratio, &mut runner.random);
            self.moves.count(is_accepted);
            if is_accepted {
                (old, has_moved) = (new, true);
            }
        }
        Ok(has_moved)
    }
}

/// The frames of the proposed execution, and its log acceptance ratio.
fn propose(
    shift: Option<(usize, f64)>,
    old: &[Frame],
    target: &mut Target,
    at: &Execution,
    runner: &mut Runner,
) -> Result<(Vec<Frame>, f64), Error> {
    let mut edit = Carrying { shift, old, ..Carrying::default() };
    match target.update(at, &mut edit, runner) {
        Err(Error::Model(failure)) if is_local(&failure) => Ok((edit.new, f64::NEG_INFINITY)),
        other => Ok((edit.new, other?)),
    }
}

impl Carrying<'_> {
    fn coordinate(&mut self, support: Support, value: &Value) -> Option<f64> {
        self.coordinates.clear();
        support.unconstrain(&[value.get()?], &mut self.coordinates);
        self.coordinates.pop().filter(|own| own.is_finite())
    }

    fn frame(&mut self, request: &Request) -> Frame {
        let Support::Interval { .. } = request.support else { return None };
        let random = &mut Random::new(0);
        let mut draw = || self.coordinate(request.support, &request.site.distribution.draw(random));
        let place = draw()?;
        Some([place, draw()? - place]).filter(|[_, width]| width.is_normal())
    }
}

impl Edit for Carrying<'_> {
    fn decide(&mut self, request: &Request, _: &mut Random) -> Result<Decision, Stop> {
        let (index, new) = (self.new.len(), self.frame(request));
        self.new.push(new);
        let (Some((shifted, shift)), Some((_, choice))) = (self.shift, request.old) else {
            return Ok(Decision::Carry);
        };
        match self.old.get(index).copied().flatten().zip(new) {
            Some(_) if index == shifted => request.shift(|_| shift),
            Some((old, new)) if old != new => {
                let here = self.coordinate(choice.support, &choice.value).ok_or(Stop::Reject)?;
                let stretch = new[1] / old[1];
                let mut decision = request.shift(|_| new[0] + stretch * (here - old[0]) - here)?;
                if let Decision::Set(moved) = &mut decision {
                    moved.log_ratio += stretch.abs().ln();
                }
                Ok(decision)
            }
            _ => Ok(Decision::Carry),
        }
    }
}
