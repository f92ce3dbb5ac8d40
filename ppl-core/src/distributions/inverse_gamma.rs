use super::counts::{Logged, ln_poisson};
use super::incomplete::gamma_tails;
use super::require::{self, Checked};
use super::special::{is_positive, ln_ratio, ln_slope, outside};
use super::{Gamma, Tails, Truncatable};
use crate::{Distribution, Random, Support};

/// A value whose reciprocal is `Gamma(shape, rate = scale)`.
///
/// ```
/// # use ppl_core::{Distribution, distributions::InverseGamma};
/// assert_eq!(InverseGamma::new(1.0, 1.0).log_prob(&1.0), -1.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InverseGamma {
    shape: f64,
    scale: f64,
}

impl InverseGamma {
    /// Needs `shape` > 0 and `scale` > 0.
    #[inline]
    pub fn new(shape: f64, scale: f64) -> Self {
        Self { shape, scale }
    }

    /// The value of `Gamma(shape, 1)` that gives `x`.
    #[inline]
    fn standard(&self, x: f64) -> Logged {
        Logged { value: self.scale / x, ln: self.scale.ln() - x.ln() }
    }
}

impl Distribution for InverseGamma {
    type Value = f64;

    #[inline]
    fn sample(&self, random: &mut Random) -> f64 {
        Gamma::new(self.shape, self.scale).sample(random).recip()
    }

    #[inline]
    fn log_prob(&self, &x: &f64) -> f64 {
        if !is_positive(x) {
            return outside(x);
        }
        // The slope is that of the reciprocal, whose draw may have been rounded up.
        let ln_x = x.ln();
        ln_poisson(self.shape, self.standard(x)) + ln_slope(x.recip(), ln_x, self.shape)
    }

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
    fn tails(&self, x: f64) -> Tails {
        gamma_tails(self.shape, self.standard(x)).mirrored()
    }

    fn log_ratio(&self, x: f64, from: f64) -> f64 {
        (x - from) / x * (self.scale / from) - (self.shape + 1.0) * ln_ratio(x, from)
    }
}
