use rand::RngExt;

use super::incomplete::gamma_tails;
use super::require::{self, Checked};
use super::special::{ln_gamma, ln_power_near_zero, nearest_positive, outside};
use super::{Tails, Truncatable};
use crate::{Distribution, Random, Support};

/// The gamma distribution, by shape and **rate**. Its mean is `shape / rate`.
///
/// A draw too small for an `f64` is rounded up to the smallest normal one.
///
/// ```
/// # use ppl_core::{Distribution, distributions::Gamma};
/// assert!((Gamma::new(1000.0, 1.0).log_prob(&1000.0) + 4.372900).abs() < 1e-6);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gamma {
    shape: f64,
    rate: f64,
}

impl Gamma {
    /// Needs `shape` > 0 and `rate` > 0.
    #[inline]
    pub fn new(shape: f64, rate: f64) -> Self {
        Self { shape, rate }
    }
}

impl Distribution for Gamma {
    type Value = f64;

    #[inline]
    fn sample(&self, random: &mut Random) -> f64 {
        let standard = rand_distr::Gamma::new(self.shape, 1.0);
        nearest_positive(standard.map_or(f64::NAN, |gamma| random.sample(gamma)) / self.rate)
    }

    #[inline]
    fn log_prob(&self, &x: &f64) -> f64 {
        if !(0.0..f64::INFINITY).contains(&x) {
            return outside(x);
        }
        let log_constant = self.shape * self.rate.ln() - ln_gamma(self.shape);
        log_constant + ln_power_near_zero(x, self.shape) - self.rate * x
    }

    #[inline]
    fn support(&self) -> Support {
        Support::POSITIVE
    }

    #[inline]
    fn check(&self) -> Checked {
        require::positive("Gamma's shape", self.shape)?;
        require::positive("Gamma's rate", self.rate)
    }
}

impl Truncatable for Gamma {
    fn tails(&self, x: f64) -> Tails {
        gamma_tails(self.shape, nearest_positive(self.rate * x))
    }
}

/// The logarithm of a draw from `Gamma(shape, 1)`, right even where the draw would underflow.
pub(super) fn sample_log(shape: f64, random: &mut Random) -> f64 {
    if shape >= 1.0 {
        return Gamma::new(shape, 1.0).sample(random).ln();
    }
    // Gamma(a) is distributed as Gamma(a + 1) · U^(1/a).
    (Gamma::new(shape + 1.0, 1.0).sample(random).ln() - random.exponential() / shape).max(f64::MIN)
}
