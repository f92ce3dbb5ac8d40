use super::require::{self, Checked};
use super::special::{is_positive, outside};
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
        Gamma::new(self.shape, self.scale).log_prob(&x.recip()) - 2.0 * x.ln()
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
        Gamma::new(self.shape, self.scale).tails(x.recip()).mirrored()
    }
}
