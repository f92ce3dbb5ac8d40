//! The linear map under which a posterior looks like a standard normal.

use serde::{Deserialize, Serialize};

use super::vector::{add_scaled, dot, keep_lanes, lanes, padded, update, zip};

/// Stretches along some directions, and then scales each coordinate. With no directions it is a
/// diagonal metric, with a few a low-rank one, and with all of them a dense one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Metric {
    pub scales: Vec<f64>,
    /// Orthonormal directions, each with its stretch less one.
    pub directions: Vec<(Vec<f64>, f64)>,
}

impl Metric {
    pub fn diagonal(scales: Vec<f64>) -> Self {
        Self { scales: padded(scales), directions: Vec::new() }
    }

    /// Moves `position` by `step` times the velocity that `momentum` has. `spare` is overwritten.
    #[inline(always)]
    pub fn drift(&self, position: &mut [f64], step: f64, momentum: &[f64], spare: &mut [f64]) {
        let velocity =
            if self.directions.is_empty() { momentum } else { self.stretch(momentum, spare) };
        let moves = lanes(velocity).iter().zip(lanes(&self.scales));
        for (position, (velocity, scales)) in position.as_chunks_mut().0.iter_mut().zip(moves) {
            *position = zip(*position, zip(*velocity, *scales, |v, s| v * s), |x, v| x + step * v);
            keep_lanes();
        }
    }

    /// Sets `force` to how fast `gradient` changes the momentum. `spare` is overwritten.
    #[inline(always)]
    pub fn force(&self, gradient: &[f64], force: &mut [f64], spare: &mut [f64]) {
        let scaled = if self.directions.is_empty() { &mut *force } else { &mut *spare };
        let parts = lanes(gradient).iter().zip(lanes(&self.scales));
        for (scaled, (gradient, scales)) in scaled.as_chunks_mut().0.iter_mut().zip(parts) {
            *scaled = zip(*gradient, *scales, |slope, scale| slope * scale);
            keep_lanes();
        }
        if !self.directions.is_empty() {
            self.stretch(spare, force);
        }
    }

    #[inline(always)]
    fn stretch<'a>(&self, vector: &[f64], stretched: &'a mut [f64]) -> &'a [f64] {
        update(stretched, vector, |_, own| own);
        for (direction, excess) in &self.directions {
            add_scaled(stretched, excess * dot(direction, vector), direction);
        }
        stretched
    }

    /// About how many multiplications it adds to a step.
    pub fn work(&self) -> usize {
        (4 * self.directions.len() + 20) * self.scales.len()
    }
}
