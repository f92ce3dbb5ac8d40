//! Where to begin climbing or sampling.

use ppl_core::handler::Runner;

use super::climb::climb;
use super::density::{Density, Model};
use super::layout::Layout;
use super::point::Point;
use crate::error::Error;
use crate::execution::record::Execution;
use crate::transition::Target;

/// Enough to find a peak that draws half of them, in all but one run in a thousand.
const CLIMBS: usize = 10;

/// Executions at the highest peaks that climbs from scattered points reach, each peak once. They
/// make the same choices as `like`, and there are none if some of those are discrete.
///
/// A chain that starts on a minor peak may never leave it. Those of about the same height are all
/// given, so that chains on each can show that there are several. A climb that does not level off
/// may be sinking into a funnel, and is no use.
pub(super) fn find_peaks(
    like: &Execution,
    density: &mut Density,
    target: &mut Target,
    runner: &mut Runner,
) -> Result<Vec<Execution>, Error> {
    let (layout, _) = Layout::of(like, target);
    let size = layout.dimension;
    if size == 0 || layout.entries.iter().any(|entry| entry.fixed.is_some()) {
        return Ok(Vec::new());
    }
    let model = &mut Model { program: target.model(), runner, power: target.power };
    density.set_layout(layout);
    let mut peaks = Vec::<Point>::new();
    for attempt in 0..CLIMBS {
        // With so much data that a gradient takes a millisecond, a few climbs that agree must do.
        let is_costly = density.work > 10_000_000 && peaks.len() == 1;
        let is_enough = attempt >= 3 && (peaks.is_empty() || is_costly);
        let start = if is_enough { None } else { best_start(None, 2, density, model)? };
        let Some(mut point) = start else { break };
        climb(&mut point, (80, 1e-4), |trial| trial.evaluate(density, model))?;
        let is_apart = |peak: &Point| {
            peak.position
                .iter()
                .zip(&point.position)
                .any(|(x, y)| (x - y).abs() > 0.01 * (1.0 + x.abs()))
        };
        if point.gradient.iter().all(|slope| slope.abs() < 0.9) && peaks.iter().all(is_apart) {
            peaks.push(point);
        }
    }
    peaks.sort_by(|left, right| right.log_density.total_cmp(&left.log_density));
    // A lower peak may be the broader one, the more so with more coordinates.
    let least = peaks.first().map_or(0.0, |best| best.log_density) - 8.0 - size as f64;
    let place =
        |peak: &Point| target.make(&mut density.layout.placing(&peak.position), runner).ok()?;
    Ok(peaks.iter().filter(|peak| peak.log_density > least).filter_map(place).collect())
}

/// Whether all of the choices of `at` are continuous, and reach its weight as
/// [`Real`](ppl_core::Real)s, so that a gradient takes one pass.
pub fn has_gradients(at: &Execution, target: &Target, runner: &mut Runner) -> bool {
    let (layout, position) = Layout::of(at, target);
    let is_continuous = layout.entries.iter().all(|entry| entry.fixed.is_none());
    let mut density = Density::default();
    density.set_layout(layout);
    let model = &mut Model { program: target.model(), runner, power: target.power };
    is_continuous
        && density.evaluate(model, &position, &mut position.clone()).is_ok_and(f64::is_finite)
        && density.opaque().is_empty()
}

/// The densest of `position`, `tries` points near the origin, and as many draws of the prior. A
/// vague prior's draws are absurd, and an informative one may be far from the origin.
pub(super) fn best_start(
    position: Option<&[f64]>,
    tries: usize,
    density: &mut Density,
    model: &mut Model,
) -> Result<Option<Point>, Error> {
    let mut best = (f64::NEG_INFINITY, Vec::new());
    if let Some(position) = position {
        best = (density.value(model, position)?, position.to_vec());
    }
    let mut target = Target::new(model.program);
    // A start is needed, so it tries for longer where most points are ruled out.
    for attempt in 0..50 * tries.max(1) {
        if attempt >= tries && best.0.is_finite() {
            break;
        }
        let near = (0..density.layout.dimension)
            .map(|_| 4.0 * model.runner.random.uniform() - 2.0)
            .collect();
        let drawn = match target.draw(model.runner) {
            Ok(drawn) => drawn.map(|execution| Layout::of(&execution, &target)),
            Err(Error::Model(_)) => None,
            Err(error) => return Err(error),
        };
        let drawn = drawn.filter(|(layout, _)| layout.key == density.layout.key).map(|own| own.1);
        for position in drawn.into_iter().chain([near]) {
            let log_density = density.estimate(model, &position)?;
            if log_density > best.0 {
                best = (log_density, position);
            }
        }
    }
    best.0.is_finite().then(|| Point::at(best.1, density, model)).transpose()
}
