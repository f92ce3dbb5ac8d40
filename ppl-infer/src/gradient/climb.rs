//! Finds a maximum by L-BFGS (Liu and Nocedal, 1989).

use std::collections::VecDeque;

use multiversion::multiversion;

use super::point::Point;
use super::vector::{add_scaled, dot, update};
use crate::error::Error;

const MEMORY: usize = 30;

/// The changes in position and the falls in gradient, and their products.
type History = VecDeque<(Vec<f64>, Vec<f64>, f64)>;

/// Moves `point` uphill, for at most `steps` or until one gains less than `flat`. `evaluate` sets the log density and gradient of a
/// point, or -∞ where there is none.
pub(super) fn climb(
    point: &mut Point,
    (steps, flat): (usize, f64),
    mut evaluate: impl FnMut(&mut Point) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut history = History::new();
    let mut trial = point.clone();
    for _ in 0..steps {
        let direction = direction(&point.gradient, &history);
        // Wolfe's conditions, by bisection: the step gains enough, and goes far enough.
        let slope = dot(&direction, &point.gradient);
        let (mut step, mut short, mut long) = (1.0, 0.0, f64::INFINITY);
        let mut best = None;
        for _ in 0..50 {
            trial.position.clone_from(&point.position);
            add_scaled(&mut trial.position, step, &direction);
            evaluate(&mut trial)?;
            if trial.log_density > point.log_density + 1e-4 * step * slope {
                (best, short) = (Some(trial.clone()), step);
                if dot(&direction, &trial.gradient) < 0.9 * slope {
                    break;
                }
            } else {
                long = step;
            }
            if step * slope < 1e-3 * flat && long.is_finite()
                || best.is_some() && long < 1.5 * short
            {
                break;
            }
            step = if long.is_finite() { short + (long - short) * 0.3 } else { 4.0 * step };
        }
        let Some(next) = best else { return Ok(()) };
        let gain = next.log_density - point.log_density;
        let Point { position: mut moved, gradient: mut fall, .. } = std::mem::replace(point, next);
        update(&mut moved, &point.position, |before, after| after - before);
        add_scaled(&mut fall, -1.0, &point.gradient);
        let curvature = dot(&moved, &fall);
        if gain < flat.max(1e-14 * point.log_density.abs()) {
            return Ok(());
        } else if curvature > 0.0 {
            history.push_back((moved, fall, curvature));
            history.drain(..history.len().saturating_sub(MEMORY));
        }
    }
    Ok(())
}

/// The gradient times the inverse of the curvature that `history` shows.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
fn direction(gradient: &[f64], history: &History) -> Vec<f64> {
    let mut direction = gradient.to_vec();
    let mut weights = Vec::new();
    for (moved, fall, curvature) in history.iter().rev() {
        weights.push(dot(moved, &direction) / curvature);
        add_scaled(&mut direction, -weights[weights.len() - 1], fall);
    }
    let length = dot(&direction, &direction).sqrt().max(f64::MIN_POSITIVE);
    let scale = history.back().map_or(length.recip(), |(_, fall, own)| own / dot(fall, fall));
    direction.iter_mut().for_each(|part| *part *= scale);
    for ((moved, fall, curvature), weight) in history.iter().zip(weights.into_iter().rev()) {
        let excess = weight - dot(fall, &direction) / curvature;
        add_scaled(&mut direction, excess, moved);
    }
    direction
}
