use std::f64::consts::LN_2;

use super::density::by_density;
use super::require::{self, Checked};
use super::special::shifted;
use super::tails::by_tails_in;
use super::{Tails, Truncatable};
use crate::real::{Number, Real};
use crate::{Distribution, Point, Random, Support};

/// The double exponential distribution, with density exp(−|x − location| / scale) / (2 scale).
///
/// ```
/// # use ppl_core::{Distribution, distributions::Laplace};
/// assert!((Laplace::new(0.0, 1.0).log_prob(&800.0) + 800.693147).abs() < 1e-6);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Laplace {
    location: Real,
    scale: Real,
}

impl Laplace {
    /// Needs a finite `location` and `scale` > 0.
    #[inline]
    pub fn new(location: impl Into<Real>, scale: impl Into<Real>) -> Self {
        Self { location: location.into(), scale: scale.into() }
    }

    #[inline]
    fn density<N: Number>(&self, at: Point<f64>) -> N {
        let (gap, scale) = (at.number::<N>() - N::of(self.location), N::of(self.scale));
        -scale.ln() - gap.abs() / scale - LN_2
    }

    fn tails_in<N: Number>(&self, at: Point<f64>) -> Tails<N> {
        let z = (at.number::<N>() - N::of(self.location)) / N::of(self.scale);
        Tails::symmetric(z, -z.abs() - LN_2)
    }
}

impl Distribution for Laplace {
    type Value = f64;

    #[inline]
    fn sample(&self, random: &mut Random) -> f64 {
        shifted(
            self.location.raw(),
            self.scale.raw() * random.exponential().copysign(random.uniform() - 0.5),
        )
    }

    by_density!();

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
    by_tails_in!();

    fn log_ratio(&self, x: f64, from: f64) -> f64 {
        let (gap, from_gap) = (x - self.location.value(), from - self.location.value());
        let is_same_side = (gap < 0.0) == (from_gap < 0.0);
        let nearer =
            if is_same_side { (from - x) * gap.signum() } else { from_gap.abs() - gap.abs() };
        nearer / self.scale.value()
    }
}
