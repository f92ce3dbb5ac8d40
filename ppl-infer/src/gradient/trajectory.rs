//! One trajectory of the No-U-Turn Sampler (Hoffman and Gelman, 2014), with a multinomial draw and
//! the turning criterion of Betancourt (2017), also across the seam of each two halves.

use multiversion::multiversion;

use super::bend::{Bend, Bent, log_product};
use super::density::{Density, Model};
use super::metric::Metric;
use super::vector::{LANES, Lanes, keep_lanes, lanes, lanes_mut, padded, total, update, zip};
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

    /// The same for a point whose `bends` are straightened. `spare` is overwritten.
    #[inline(always)]
    fn evaluate_bent(
        &mut self,
        bends: &[Bend],
        spare: &mut Vec<(f64, Bent)>,
        density: &mut Density,
        model: &mut Model,
    ) -> Result<(), Error> {
        spare.clear();
        for bend in bends {
            let bent = bend.at(self.position[bend.index]);
            spare.push((std::mem::replace(&mut self.position[bend.index], bent.coordinate), bent));
        }
        let log_jacobian = log_product(spare.iter().map(|own| own.1.slope));
        self.evaluate(density, model)?;
        for (&Bend { index, .. }, &(straightened, Bent { slope, pull, .. })) in
            bends.iter().zip(&*spare)
        {
            (self.position[index], self.gradient[index]) =
                (straightened, self.gradient[index] * slope + pull);
        }
        self.log_density += log_jacobian;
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
    /// The most that the energy rose.
    pub worst_error: f64,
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
    bent: Vec<(f64, Bent)>,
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
    Trajectory { ends, candidate, spans, spare, bent }: &mut Trajectory,
    point: &mut Point,
    Course { metric, step, depth }: Course,
    density: &mut Density,
    model: &mut Model,
) -> Result<Flight, Error> {
    let [backward, forward] = ends;
    spare.resize(point.position.len(), 0.0);
    spans.resize_with(depth as usize + 2, Span::default);
    forward.point.copy(point);
    let Point { position, gradient, log_density } = &mut forward.point;
    *log_density +=
        log_product(metric.bends.iter().map(|bend| bend.straighten(position, gradient)));
    forward.momentum.clear();
    forward.momentum.extend((0..density.layout.dimension).map(|_| model.runner.random.normal()));
    forward.momentum.resize(spare.len(), 0.0);
    forward.force.resize(spare.len(), 0.0);
    let start = metric.kick(
        0.0,
        &forward.point.gradient,
        [&mut forward.momentum, &mut forward.force, spare],
    ) - forward.point.log_density;
    backward.point.copy(&forward.point);
    backward.momentum.clone_from(&forward.momentum);
    backward.force.clone_from(&forward.force);
    spans[0].start(&forward.momentum);

    let mut flight = Flight {
        end: End::TooDeep,
        depth: 0,
        steps: 0,
        acceptance: 0.0,
        energy: start,
        worst_error: 0.0,
        has_moved: false,
    };
    let (mut whole_weight, mut was_forward) = (1.0, true);
    'doubling: while flight.depth < depth {
        let is_forward = model.runner.random.flip(0.5);
        if std::mem::replace(&mut was_forward, is_forward) != is_forward && flight.depth > 0 {
            let Span { first, last, .. } = &mut spans[0];
            std::mem::swap(first, last);
        }
        let (end, step) = if is_forward { (&mut *forward, step) } else { (&mut *backward, -step) };
        let (mut weight, mut energy, mut open) = (0.0, start, 0);
        for leaf in 0..1_u64 << flight.depth {
            metric.drift(step, [&mut end.point.position, &mut end.momentum, &mut end.force, spare]);
            end.point.evaluate_bent(&metric.bends, bent, density, model)?;
            if end.point.log_density == f64::NEG_INFINITY {
                flight.end = End::Zero(density.zero.clone().unwrap_or(Zero::Overflow));
                // No smaller step gets past a wall, so that step says nothing about its size.
                flight.steps += u64::from(flight.steps == 0 || !flight.is_at_wall());
                break 'doubling;
            }
            let kinetic =
                metric.kick(step, &end.point.gradient, [&mut end.momentum, &mut end.force, spare]);
            let here = kinetic - end.point.log_density;
            flight.worst_error = flight.worst_error.max(here - start);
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
            if leaf % 2 == 0 {
                open += 1;
                spans[open].start(&end.momentum);
                continue;
            }
            let mut has_turned = spans[open].pair(&end.momentum);
            for _ in 1..leaf.trailing_ones() {
                open -= 1;
                has_turned = has_turned || join(spans, open);
            }
            if has_turned {
                flight.end = End::Turned;
                break 'doubling;
            }
        }
        flight.depth += 1;
        // Favouring the new half leaves the target invariant, and moves farther.
        if weight >= whole_weight || model.runner.random.flip(weight / whole_weight) {
            std::mem::swap(point, candidate);
            (flight.has_moved, flight.energy) = (true, energy);
        }
        whole_weight += weight;
        let has_turned =
            if flight.depth == 1 { spans[0].pair(&end.momentum) } else { join(spans, 0) };
        if has_turned {
            flight.end = End::Turned;
            break;
        }
    }
    if flight.has_moved {
        let Point { position, gradient, log_density } = point;
        *log_density -=
            log_product(metric.bends.iter().map(|bend| bend.restore(position, gradient)));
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
    /// Its first step. The rest is not set until it has a second.
    #[inline(always)]
    fn start(&mut self, momentum: &[f64]) {
        if self.first.len() != momentum.len() {
            [self.first, self.last, self.sum] = [(); 3].map(|()| momentum.to_vec());
        }
        update(&mut self.first, momentum, |_, own| own);
    }

    /// Adds its second step, and says whether the two have turned back.
    #[inline(always)]
    fn pair(&mut self, momentum: &[f64]) -> bool {
        let (mut at_first, mut at_last) = ([0.0; LANES], [0.0; LANES]);
        let results = lanes_mut(&mut self.last).iter_mut().zip(lanes_mut(&mut self.sum));
        for ((last, sum), (&first, &second)) in
            results.zip(lanes(&self.first).iter().zip(lanes(momentum)))
        {
            let both = zip(first, second, |x, y| x + y);
            (*last, *sum) = (second, both);
            at_first = zip(at_first, zip(both, first, |x, y| x * y), |x, y| x + y);
            at_last = zip(at_last, zip(both, second, |x, y| x * y), |x, y| x + y);
            keep_lanes();
        }
        total(at_first) <= 0.0 || total(at_last) <= 0.0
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
