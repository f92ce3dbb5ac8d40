use std::f64::consts::PI;

use super::density::{by_density, ln_again};
use super::require::{self, Checked};
use super::special::{ln_one_plus_square, shifted};
use super::tails::by_tails_in;
use super::{Tails, Truncatable};
use crate::real::{Number, Real};
use crate::{Distribution, Point, Random, Support};

/// The Cauchy distribution: half of its mass is within `scale` of `location`.
///
/// ```
/// # use ppl_core::{Distribution, distributions::Cauchy};
/// assert!((Cauchy::new(0.0, 1.0).log_prob(&0.0).exp() - 0.318310).abs() < 1e-6);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cauchy {
    location: Real,
    scale: Real,
}

impl Cauchy {
    /// Needs a finite `location` and `scale` > 0.
    #[inline]
    pub fn new(location: impl Into<Real>, scale: impl Into<Real>) -> Self {
        Self { location: location.into(), scale: scale.into() }
    }

    #[inline]
    fn density<N: Number>(&self, at: Point<f64>) -> N {
        let (gap, scale) = (at.number::<N>() - N::of(self.location), N::of(self.scale));
        -ln_again(scale) - ln_one_plus_square(gap, scale, 1.0.into()) - PI.ln()
    }

    fn tails_in<N: Number>(&self, at: Point<f64>) -> Tails<N> {
        let (gap, scale) = (at.number::<N>() - N::of(self.location), N::of(self.scale));
        let log_beyond = |gap: N| {
            let angle = scale.atan2(gap);
            let is_tiny = angle.raw() < 1e-17 && angle < 1e-17;
            (if is_tiny { scale.ln() - gap.ln() } else { angle.ln() }) - PI.ln()
        };
        Tails { log_below: log_beyond(-gap), log_above: log_beyond(gap) }
    }
}

impl Distribution for Cauchy {
    type Value = f64;

    #[inline]
    fn sample(&self, random: &mut Random) -> f64 {
        shifted(self.location.raw(), self.scale.raw() * (PI * (random.uniform() - 0.5)).tan())
    }

    by_density!();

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
    by_tails_in!();
}
