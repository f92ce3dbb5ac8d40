//! The map under which a posterior looks like a standard normal.

use serde::{Deserialize, Serialize};

use super::bend::Bend;
use super::vector::{
    LANES, Lanes, add_scaled, dot, keep_lanes, lanes, lanes_mut, padded, total, update, zip,
};

/// Stretches along some directions, scales each coordinate, and bends a few. With no directions it
/// is a diagonal metric, with a few a low-rank one, and with all of them a dense one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Metric {
    pub scales: Vec<f64>,
    /// Orthonormal directions, each with its stretch less one.
    pub directions: Vec<(Vec<f64>, f64)>,
    pub bends: Vec<Bend>,
}

impl Metric {
    pub fn diagonal(scales: Vec<f64>) -> Self {
        Self { scales: padded(scales), ..Self::default() }
    }

    /// The first half of a leapfrog step: half a kick by `force`, and a drift. `spare` is overwritten.
    #[inline(always)]
    pub fn drift(&self, step: f64, [position, momentum, force, spare]: [&mut [f64]; 4]) {
        let kicked =
            |momentum: &Lanes, force: &Lanes| zip(*momentum, *force, |p, f| p + 0.5 * step * f);
        let moved = |position: &Lanes, velocity: Lanes, scales: &Lanes| {
            zip(*position, zip(velocity, *scales, |v, s| v * s), |x, v| x + step * v)
        };
        let places = lanes_mut(position).iter_mut().zip(lanes(&self.scales));
        if self.directions.is_empty() {
            for ((position, scales), (momentum, force)) in
                places.zip(lanes_mut(momentum).iter_mut().zip(lanes(force)))
            {
                *momentum = kicked(momentum, force);
                *position = moved(position, *momentum, scales);
                keep_lanes();
            }
            return;
        }
        add_scaled(momentum, 0.5 * step, force);
        self.stretch(momentum, spare);
        for ((position, scales), velocity) in places.zip(lanes(spare)) {
            *position = moved(position, *velocity, scales);
            keep_lanes();
        }
    }

    /// The second half: sets `force` from `gradient`, and kicks again. Gives the kinetic energy.
    #[inline(always)]
    pub fn kick(
        &self,
        step: f64,
        gradient: &[f64],
        [momentum, force, spare]: [&mut [f64]; 3],
    ) -> f64 {
        let scaled = if self.directions.is_empty() { &mut *force } else { &mut *spare };
        for (scaled, (gradient, scales)) in
            lanes_mut(scaled).iter_mut().zip(lanes(gradient).iter().zip(lanes(&self.scales)))
        {
            *scaled = zip(*gradient, *scales, |slope, scale| slope * scale);
            keep_lanes();
        }
        if !self.directions.is_empty() {
            self.stretch(spare, force);
        }
        let mut squares = [0.0; LANES];
        for (momentum, force) in lanes_mut(momentum).iter_mut().zip(lanes(force)) {
            *momentum = zip(*momentum, *force, |p, f| p + 0.5 * step * f);
            squares = zip(squares, *momentum, |sum, p| sum + p * p);
            keep_lanes();
        }
        0.5 * total(squares)
    }

    /// Two directions at a time, which halves the passes over the vectors.
    #[inline(always)]
    fn stretch(&self, vector: &[f64], stretched: &mut [f64]) {
        update(stretched, vector, |_, own| own);
        let (pairs, last) = self.directions.as_chunks::<2>();
        for [(first, first_excess), (second, second_excess)] in pairs {
            let both = || lanes(first).iter().zip(lanes(second));
            let (mut along_first, mut along_second) = ([0.0; LANES], [0.0; LANES]);
            for ((first, second), own) in both().zip(lanes(vector)) {
                along_first = zip(along_first, zip(*first, *own, |x, y| x * y), |x, y| x + y);
                along_second = zip(along_second, zip(*second, *own, |x, y| x * y), |x, y| x + y);
                keep_lanes();
            }
            let (a, b) = (first_excess * total(along_first), second_excess * total(along_second));
            for ((first, second), own) in both().zip(lanes_mut(stretched)) {
                *own = zip(*own, zip(*first, *second, |x, y| a * x + b * y), |x, y| x + y);
                keep_lanes();
            }
        }
        for (direction, excess) in last {
            add_scaled(stretched, excess * dot(direction, vector), direction);
        }
    }

    /// About how many multiplications it adds to a step.
    pub fn work(&self) -> usize {
        (4 * self.directions.len() + 20) * self.scales.len()
    }
}
