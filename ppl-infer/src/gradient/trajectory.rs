//! One trajectory of the No-U-Turn Sampler (Hoffman and Gelman, 2014), with a multinomial draw and
//! the turning criterion of Betancourt (2017), also across the seam of each two halves.

use multiversion::multiversion;

use super::density::{Density, Model};
use super::metric::Metric;
use super::vector::{LANES, Lanes, add_scaled, dot, keep_lanes, lanes, padded, total, update, zip};
use super::walk::Zero;
use crate::error::Error;

/// A gain in energy past which the integrator has lost the trajectory.
const DIVERGENT: f64 = 1000.0;

/// A position and its gradient, both padded.
#[derive(Clone, Default)]
pub(super) struct Point {
    pub position: Vec<f64>,
    pub gradient: Vec<f64>,
    pub log_density: f64,
}

impl Point {
    pub fn at(position: Vec<f64>, density: &mut Density, model: &mut Model) -> Result<Self, Error> {
        let position = padded(position);
        let mut point = Self { gradient: vec![0.0; position.len()], position, log_density: 0.0 };
        point.evaluate(density, model).map(|()| point)
    }

    #[inline(always)]
    pub fn evaluate(&mut self, density: &mut Density, model: &mut Model) -> Result<(), Error> {
        let dimension = density.layout.dimension;
        let (position, gradient) = (&self.position[..dimension], &mut self.gradient[..dimension]);
        self.log_density = density.evaluate(model, position, gradient)?;
        Ok(())
    }

    #[inline(always)]
    fn copy(&mut self, other: &Self) {
        self.position.clone_from(&other.position);
        self.gradient.clone_from(&other.gradient);
        self.log_density = other.log_density;
    }
}

/// How to integrate.
#[derive(Clone, Copy)]
pub(super) struct Course<'a> {
    pub metric: &'a Metric,
    pub step: f64,
    /// The most times that a trajectory may double.
    pub depth: u32,
}

/// Why a trajectory ended.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum End {
    Turned,
    TooDeep,
    Diverged,
    Zero(Zero),
}

/// How a trajectory went.
pub(super) struct Flight {
    pub end: End,
    pub depth: u32,
    pub steps: u64,
    /// The mean probability with which its points would be accepted.
    pub acceptance: f64,
    pub energy: f64,
    pub has_moved: bool,
}

/// The memory that trajectories use again and again.
#[derive(Clone, Default)]
pub(super) struct Trajectory {
    /// The backward end, and the forward one.
    ends: [Phase; 2],
    /// The point drawn from the half that is being built.
    candidate: Point,
    /// The whole so far, and then the finished parts of that half, from the largest down.
    spans: Vec<Span>,
    spare: Vec<f64>,
}

#[derive(Clone, Default)]
struct Phase {
    point: Point,
    momentum: Vec<f64>,
    force: Vec<f64>,
}

/// The momenta at the ends of some steps in a row, and the sum of all of theirs.
#[derive(Clone, Default)]
struct Span {
    first: Vec<f64>,
    last: Vec<f64>,
    sum: Vec<f64>,
}

impl Trajectory {
    /// Replaces `point` by a draw from a trajectory through it.
    pub fn fly(
        &mut self,
        point: &mut Point,
        course: Course,
        density: &mut Density,
        model: &mut Model,
    ) -> Result<Flight, Error> {
        fly(self, point, course, density, model)
    }
}

#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
fn fly(
    Trajectory { ends, candidate, spans, spare }: &mut Trajectory,
    point: &mut Point,
    Course { metric, step, depth }: Course,
    density: &mut Density,
    model: &mut Model,
) -> Result<Flight, Error> {
    let [backward, forward] = ends;
    spare.resize(point.position.len(), 0.0);
    spans.resize_with(depth as usize + 2, Span::default);
    forward.point.copy(point);
    forward.momentum.clear();
    forward.momentum.extend((0..density.layout.dimension).map(|_| model.runner.random.normal()));
    forward.momentum.resize(spare.len(), 0.0);
    forward.force.resize(spare.len(), 0.0);
    metric.force(&point.gradient, &mut forward.force, spare);
    backward.point.copy(point);
    backward.momentum.clone_from(&forward.momentum);
    backward.force.clone_from(&forward.force);
    spans[0].start(&forward.momentum);

    let start = 0.5 * dot(&forward.momentum, &forward.momentum) - point.log_density;
    let mut flight = Flight {
        end: End::TooDeep,
        depth: 0,
        steps: 0,
        acceptance: 0.0,
        energy: start,
        has_moved: false,
    };
    let (mut whole_weight, mut was_forward) = (1.0, true);
    'doubling: while flight.depth < depth {
        let is_forward = model.runner.random.flip(0.5);
        if std::mem::replace(&mut was_forward, is_forward) != is_forward {
            let Span { first, last, .. } = &mut spans[0];
            std::mem::swap(first, last);
        }
        let (end, step) = if is_forward { (&mut *forward, step) } else { (&mut *backward, -step) };
        let (mut weight, mut energy, mut open) = (0.0, start, 0);
        for leaf in 0..1_u64 << flight.depth {
            add_scaled(&mut end.momentum, 0.5 * step, &end.force);
            metric.drift(&mut end.point.position, step, &end.momentum, spare);
            end.point.evaluate(density, model)?;
            if end.point.log_density == f64::NEG_INFINITY {
                flight.end = End::Zero(density.zero.clone().unwrap_or(Zero::Overflow));
                // No smaller step gets past a wall, so that step says nothing about its size.
                flight.steps += u64::from(flight.steps == 0 || !flight.is_at_wall());
                break 'doubling;
            }
            metric.force(&end.point.gradient, &mut end.force, spare);
            add_scaled(&mut end.momentum, 0.5 * step, &end.force);
            let here = 0.5 * dot(&end.momentum, &end.momentum) - end.point.log_density;
            flight.steps += 1;
            if here.is_nan() || here - start > DIVERGENT {
                flight.end = End::Diverged;
                break 'doubling;
            }
            // Only a chain that is still falling toward the posterior meets this bound.
            let own_weight = (start - here).min(600.0).exp();
            flight.acceptance += own_weight.min(1.0);
            weight += own_weight;
            if leaf == 0 || model.runner.random.flip(own_weight / weight) {
                candidate.copy(&end.point);
                energy = here;
            }
            open += 1;
            spans[open].start(&end.momentum);
            for _ in 0..leaf.trailing_ones() {
                open -= 1;
                if join(spans, open) {
                    flight.end = End::Turned;
                    break 'doubling;
                }
            }
        }
        flight.depth += 1;
        // Favouring the new half leaves the target invariant, and moves farther.
        if weight >= whole_weight || model.runner.random.flip(weight / whole_weight) {
            std::mem::swap(point, candidate);
            (flight.has_moved, flight.energy) = (true, energy);
        }
        whole_weight += weight;
        if join(spans, 0) {
            flight.end = End::Turned;
            break;
        }
    }
    flight.acceptance /= flight.steps as f64;
    Ok(flight)
}

impl Flight {
    pub fn is_at_wall(&self) -> bool {
        matches!(self.end, End::Zero(Zero::Wall | Zero::Branch))
    }

    pub fn has_diverged(&self) -> bool {
        matches!(self.end, End::Diverged | End::Zero(_)) && !self.is_at_wall()
    }
}

impl Span {
    #[inline(always)]
    fn start(&mut self, momentum: &[f64]) {
        for own in [&mut self.first, &mut self.last, &mut self.sum] {
            own.resize(momentum.len(), 0.0);
            update(own, momentum, |_, other| other);
        }
    }
}

/// Extends the span at `index` by the next one, and says whether the whole has turned back.
#[inline(always)]
fn join(spans: &mut [Span], index: usize) -> bool {
    let [early, late, ..] = &mut spans[index..] else { return true };
    let add = |left: Lanes, right: Lanes| zip(left, right, |x, y| x + y);
    let mut dots = [[0.0; LANES]; 6];
    let early_sums = early.sum.as_chunks_mut::<LANES>().0;
    let count = early_sums.len();
    let [early_first, early_last, late_first, late_last, late_sums] =
        [&early.first, &early.last, &late.first, &late.last, &late.sum]
            .map(|own| &lanes(own)[..count]);
    for at in 0..count {
        let whole = add(early_sums[at], late_sums[at]);
        let (head, tail) =
            (add(early_sums[at], late_first[at]), add(early_last[at], late_sums[at]));
        let mut accumulate = |index: usize, sum: Lanes, end: Lanes| {
            dots[index] = add(dots[index], zip(sum, end, |x, y| x * y));
        };
        accumulate(0, whole, early_first[at]);
        accumulate(1, whole, late_last[at]);
        accumulate(2, head, early_first[at]);
        accumulate(3, head, late_first[at]);
        accumulate(4, tail, early_last[at]);
        accumulate(5, tail, late_last[at]);
        early_sums[at] = whole;
        keep_lanes();
    }
    std::mem::swap(&mut early.last, &mut late.last);
    dots.into_iter().any(|dot| total(dot) <= 0.0)
}
