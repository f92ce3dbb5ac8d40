use std::f64::consts::LN_2;

use super::require::{self, Checked};
use super::special::shifted;
use super::{Tails, Truncatable};
use crate::{Distribution, Random, Support};

/// The double exponential distribution, with density exp(−|x − location| / scale) / (2 scale).
///
/// ```
/// # use ppl_core::{Distribution, distributions::Laplace};
/// assert!((Laplace::new(0.0, 1.0).log_prob(&800.0) + 800.693147).abs() < 1e-6);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Laplace {
    location: f64,
    scale: f64,
}

impl Laplace {
    /// Needs a finite `location` and `scale` > 0.
    #[inline]
    pub fn new(location: f64, scale: f64) -> Self {
        Self { location, scale }
    }
}

impl Distribution for Laplace {
    type Value = f64;

    #[inline]
    fn sample(&self, random: &mut Random) -> f64 {
        shifted(self.location, self.scale * random.exponential().copysign(random.uniform() - 0.5))
    }

    #[inline]
    fn log_prob(&self, &x: &f64) -> f64 {
        -LN_2 - self.scale.ln() - (x - self.location).abs() / self.scale
    }

    #[inline]
    fn support(&self) -> Support {
        Support::REAL
    }

    #[inline]
    fn check(&self) -> Checked {
        require::finite("Laplace's location", self.location)?;
        require::positive("Laplace's scale", self.scale)
    }
}

impl Truncatable for Laplace {
    fn tails(&self, x: f64) -> Tails {
        let z = (x - self.location) / self.scale;
        Tails::symmetric(z, -z.abs() - LN_2)
    }

    fn log_ratio(&self, x: f64, from: f64) -> f64 {
        let (gap, from_gap) = (x - self.location, from - self.location);
        let is_same_side = (gap < 0.0) == (from_gap < 0.0);
        let nearer =
            if is_same_side { (from - x) * gap.signum() } else { from_gap.abs() - gap.abs() };
        nearer / self.scale
    }
}
