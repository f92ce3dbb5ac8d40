use std::f64::consts::PI;

use super::require::{self, Checked};
use super::special::{ln_one_plus_square, shifted};
use super::{Tails, Truncatable};
use crate::{Distribution, Random, Support};

/// The Cauchy distribution: half of its mass is within `scale` of `location`.
///
/// ```
/// # use ppl_core::{Distribution, distributions::Cauchy};
/// assert!((Cauchy::new(0.0, 1.0).log_prob(&0.0).exp() - 0.318310).abs() < 1e-6);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cauchy {
    location: f64,
    scale: f64,
}

impl Cauchy {
    /// Needs a finite `location` and `scale` > 0.
    #[inline]
    pub fn new(location: f64, scale: f64) -> Self {
        Self { location, scale }
    }
}

impl Distribution for Cauchy {
    type Value = f64;

    #[inline]
    fn sample(&self, random: &mut Random) -> f64 {
        shifted(self.location, self.scale * (PI * (random.uniform() - 0.5)).tan())
    }

    #[inline]
    fn log_prob(&self, &x: &f64) -> f64 {
        -PI.ln() - self.scale.ln() - ln_one_plus_square(x - self.location, self.scale, 1.0)
    }

    #[inline]
    fn support(&self) -> Support {
        Support::REAL
    }

    #[inline]
    fn check(&self) -> Checked {
        require::finite("Cauchy's location", self.location)?;
        require::positive("Cauchy's scale", self.scale)
    }
}

impl Truncatable for Cauchy {
    fn tails(&self, x: f64) -> Tails {
        let gap = x - self.location;
        let angle = self.scale.atan2(gap.abs());
        let log_angle = if angle < 1e-17 { self.scale.ln() - gap.abs().ln() } else { angle.ln() };
        Tails::symmetric(gap, log_angle - PI.ln())
    }
}
