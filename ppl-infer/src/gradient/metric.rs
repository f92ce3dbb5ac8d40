//! The map under which a posterior looks like a standard normal.

use ppl_core::real::Aligned;

use super::bend::Bend;
use super::vector::{
    LANES, Lanes, add_scaled, dot, keep_lanes, lanes, lanes_mut, padded, total, update, zip,
};

/// Stretches along some directions, scales each coordinate, and bends a few. With no directions it
/// is a diagonal metric, with a few a low-rank one, and with all of them a dense one.
#[derive(Clone, Debug, Default)]
pub(super) struct Metric {
    pub scales: Aligned,
    /// Orthonormal directions, each with its stretch less one.
    pub directions: Vec<(Aligned, f64)>,
    pub bends: Vec<Bend>,
}

impl Metric {
    pub fn diagonal(scales: Vec<f64>) -> Self {
        Self { scales: padded(scales)[..].into(), ..Self::default() }
    }

    /// The first half of a leapfrog step: from a position, momentum and force, half a kick and a drift
    /// give the next position and momentum. `spare` is overwritten.
    #[inline(always)]
    pub fn drift(
        &self,
        step: f64,
        from: [&[f64]; 3],
        [position, momentum, spare]: [&mut [f64]; 3],
    ) {
        let kicked =
            |(momentum, force): (&Lanes, &Lanes)| zip(*momentum, *force, |p, f| p + 0.5 * step * f);
        let moved = |(position, scales): (&Lanes, &Lanes), velocity: Lanes| {
            zip(*position, zip(velocity, *scales, |v, s| v * s), |x, v| x + step * v)
        };
        let places =
            lanes_mut(position).iter_mut().zip(lanes(from[0]).iter().zip(lanes(&self.scales)));
        let kicks = lanes_mut(momentum).iter_mut().zip(lanes(from[1]).iter().zip(lanes(from[2])));
        if self.directions.is_empty() {
            for ((position, place), (momentum, kick)) in places.zip(kicks) {
                *momentum = kicked(kick);
                *position = moved(place, *momentum);
                keep_lanes();
            }
            return;
        }
        for (momentum, kick) in kicks {
            *momentum = kicked(kick);
            keep_lanes();
        }
        self.stretch(momentum, spare);
        for ((position, place), velocity) in places.zip(lanes(spare)) {
            *position = moved(place, *velocity);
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
        let slopes = lanes(gradient).iter().zip(lanes(&self.scales));
        let scaled = slopes.map(|(slopes, scales)| zip(*slopes, *scales, |x, y| x * y));
        let mut squares = [0.0; LANES];
        let mut kick = |momentum: &mut Lanes, force: Lanes| {
            *momentum = zip(*momentum, force, |p, f| p + 0.5 * step * f);
            squares = zip(squares, *momentum, |sum, p| sum + p * p);
            keep_lanes();
        };
        if self.directions.is_empty() {
            for ((momentum, force), scaled) in
                lanes_mut(momentum).iter_mut().zip(lanes_mut(force)).zip(scaled)
            {
                *force = scaled;
                kick(momentum, scaled);
            }
        } else {
            for (spare, scaled) in lanes_mut(spare).iter_mut().zip(scaled) {
                *spare = scaled;
                keep_lanes();
            }
            self.stretch(spare, force);
            for (momentum, force) in lanes_mut(momentum).iter_mut().zip(lanes(force)) {
                kick(momentum, *force);
            }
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
