//! One trajectory of the No-U-Turn Sampler (Hoffman and Gelman, 2014), with a multinomial draw.

use multiversion::multiversion;

use super::density::{Density, Model};
use super::leapfrog::{End, Integrator, Phase, Scratch};
use super::metric::Metric;
use super::point::Point;
use super::span::{Span, join};
use crate::error::Error;

/// A stretch with more extra parts than this counts as having turned. Where the steps are cut so much,
/// the scale is small, and a long trajectory would gain little.
const MOST_EXTRA_PARTS: u32 = 64;

/// How to integrate.
#[derive(Clone, Copy)]
pub(super) struct Course<'a> {
    pub metric: &'a Metric,
    pub step: f64,
    /// The most times that a trajectory may double.
    pub depth: u32,
    /// Whether a step that loses its way is taken again in parts.
    pub cuts: bool,
}

/// How a trajectory went.
pub(super) struct Flight {
    pub end: End,
    pub depth: u32,
    pub gradients: u64,
    /// The mean probability with which its points would be accepted, or zero if a step was cut.
    pub acceptance: f64,
    pub energy: f64,
    pub has_moved: bool,
}

/// The memory that trajectories use again and again.
#[derive(Clone, Default)]
pub(super) struct Trajectory {
    /// Its two ends, the next step, the draw from the half that is being built, and that from the rest.
    phases: [Phase; 5],
    /// The whole so far, and then the finished parts of that half, from the largest down.
    spans: Vec<Span>,
    scratch: Scratch,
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
    Trajectory { phases, spans, scratch }: &mut Trajectory,
    point: &mut Point,
    Course { metric, step, depth, cuts }: Course,
    density: &mut Density,
    model: &mut Model,
) -> Result<Flight, Error> {
    phases.iter_mut().for_each(|phase| phase.resize(point.position.len()));
    let [mut end, mut other_end, mut next, mut candidate, mut drawn] = phases.each_mut();
    spans.resize_with(depth as usize + 2, Span::default);
    let integrator =
        &mut Integrator { metric, density, model, scratch, gradients: 0, extra_parts: 0 };
    integrator.launch(point, end);
    other_end.copy(end);
    spans[0].start(&end.momentum);

    let start = end.energy;
    let mut flight = Flight {
        end: End::TooDeep,
        depth: 0,
        gradients: 0,
        acceptance: 0.0,
        energy: start,
        has_moved: false,
    };
    let (mut whole_weight, mut step, mut steps) = (1.0, step, 0);
    let (mut has_cut, mut jumps) = (false, 1.0);
    'doubling: while flight.depth < depth {
        if integrator.model.runner.random.flip(0.5) {
            (end, other_end, step) = (other_end, end, -step);
            if flight.depth > 0 {
                spans[0].reverse();
            }
        }
        let (mut weight, mut open, mut parts_before) = (0.0, 0, 0);
        flight.depth += 1;
        for leaf in 0..1_u64 << (flight.depth - 1) {
            integrator.leap(end, next, step)?;
            let mut ending = None;
            if cuts && !next.keeps_energy_of(end) {
                ending = integrator.cut(end, next, step)?;
                if ending.is_none() && !next.keeps_energy_of(end) {
                    // A jump in the density says nothing about the size of the step.
                    jumps *= (next.energy - end.energy).exp();
                } else {
                    has_cut = true;
                }
            }
            (end, next, steps) = (next, end, steps + 1);
            if let Some(ending) = ending.or(integrator.end_at(end, start)) {
                // No smaller step gets past a wall, so that step says nothing about its size.
                steps -= u32::from(steps > 1 && ending == End::Wall);
                flight.end = ending;
                break 'doubling;
            }
            // The step that joins the two halves is in neither.
            if leaf == 0 {
                parts_before = integrator.extra_parts;
            } else if integrator.extra_parts - parts_before > MOST_EXTRA_PARTS {
                flight.end = End::Turned;
                break 'doubling;
            }
            // Only a chain that is still falling toward the posterior meets this bound.
            let own_weight = (start - end.energy).min(600.0).exp();
            flight.acceptance += (own_weight * jumps).min(1.0);
            weight += own_weight;
            if leaf == 0 || integrator.model.runner.random.flip(own_weight / weight) {
                candidate.copy_place(end);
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
        // Favouring the new half leaves the target invariant, and moves farther.
        if weight >= whole_weight || integrator.model.runner.random.flip(weight / whole_weight) {
            (drawn, candidate, flight.has_moved) = (candidate, drawn, true);
        }
        whole_weight += weight;
        let has_turned =
            if flight.depth == 1 { spans[0].pair(&end.momentum) } else { join(spans, 0) };
        if has_turned || integrator.extra_parts > MOST_EXTRA_PARTS {
            flight.end = End::Turned;
            break;
        }
    }
    if flight.has_moved {
        drawn.land(&metric.bends, point);
        flight.energy = drawn.energy;
    }
    let is_rough = has_cut && flight.end != End::Wall;
    flight.acceptance = if is_rough { 0.0 } else { flight.acceptance / f64::from(steps) };
    flight.gradients = integrator.gradients;
    Ok(flight)
}
