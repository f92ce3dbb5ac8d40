use super::counts::{Logged, ln_poisson};
use super::density::{by_density, outside};
use super::incomplete::gamma_tails;
use super::require::{self, Checked};
use super::special::{is_positive, ln_ratio, ln_slope};
use super::tails::{by_tails_in, differenced};
use super::{Gamma, Tails, Truncatable};
use crate::real::{Number, Real};
use crate::{Distribution, Point, Random, Support};

/// A value whose reciprocal is `Gamma(shape, rate = scale)`.
///
/// ```
/// # use ppl_core::{Distribution, distributions::InverseGamma};
/// assert_eq!(InverseGamma::new(1.0, 1.0).log_prob(&1.0), -1.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InverseGamma {
    shape: Real,
    scale: Real,
}

impl InverseGamma {
    /// Needs `shape` > 0 and `scale` > 0.
    #[inline]
    pub fn new(shape: impl Into<Real>, scale: impl Into<Real>) -> Self {
        Self { shape: shape.into(), scale: scale.into() }
    }

    #[inline]
    fn density<N: Number>(&self, at: Point<f64>) -> N {
        let (x, shape) = (at.number::<N>(), N::of(self.shape));
        if !is_positive(x) {
            return outside(x);
        }
        // The slope is that of the reciprocal, whose draw may have been rounded up.
        ln_poisson(shape, standard(N::of(self.scale), x)) + ln_slope(x.recip(), x.ln(), shape)
    }

    fn tails_in<N: Number>(&self, at: Point<f64>) -> Tails<N> {
        differenced([N::of(self.shape), N::of(self.scale), at.number()], |[shape, scale, x]| {
            gamma_tails(shape, standard(scale, x)).mirrored()
        })
    }
}

impl Distribution for InverseGamma {
    type Value = f64;

    #[inline]
    fn sample(&self, random: &mut Random) -> f64 {
        Gamma::new(self.shape.raw(), self.scale.raw()).sample(random).recip()
    }

    by_density!();

    #[inline]
    fn support(&self) -> Support {
        Support::POSITIVE
    }

    #[inline]
    fn check(&self) -> Checked {
        require::positive("InverseGamma's shape", self.shape)?;
        require::positive("InverseGamma's scale", self.scale)
    }
}

impl Truncatable for InverseGamma {
    by_tails_in!();

    fn log_ratio(&self, x: f64, from: f64) -> f64 {
        (x - from) / x * (self.scale.value() / from)
            - (self.shape.value() + 1.0) * ln_ratio(x, from)
    }
}

/// The value of `Gamma(shape, 1)` that gives `x`.
#[inline]
fn standard<N: Number>(scale: N, x: N) -> Logged<N> {
    Logged { value: scale / x, ln: scale.ln() - x.ln() }
}
