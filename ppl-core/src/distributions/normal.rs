use std::f64::consts::SQRT_2;

use super::require::{self, Checked};
use super::special::{LN_SQRT_TAU, shifted};
use super::{Tails, Truncatable};
use crate::{Distribution, Random, Support};

/// The normal distribution, by its mean and standard deviation.
///
/// It takes the logarithm of `sd` when it is made, so one that is made outside a loop or a model
/// pays for that once.
///
/// ```
/// # use ppl_core::{Distribution, distributions::Normal};
/// assert!((Normal::new(0.0, 1.0).log_prob(&40.0) + 800.918939).abs() < 1e-6);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Normal {
    mean: f64,
    sd: f64,
    log_peak: f64,
}

impl Normal {
    /// Needs a finite `mean` and `sd` > 0.
    #[inline(always)]
    pub fn new(mean: f64, sd: f64) -> Self {
        Self { mean, sd, log_peak: -LN_SQRT_TAU - sd.ln() }
    }
}

impl Distribution for Normal {
    type Value = f64;

    #[inline(always)]
    fn sample(&self, random: &mut Random) -> f64 {
        shifted(self.mean, self.sd * random.normal())
    }

    #[inline(always)]
    fn log_prob(&self, &x: &f64) -> f64 {
        let z = (x - self.mean) / self.sd;
        self.log_peak - 0.5 * z * z
    }

    #[inline]
    fn support(&self) -> Support {
        Support::REAL
    }

    #[inline(always)]
    fn check(&self) -> Checked {
        require::finite("Normal's mean", self.mean)?;
        require::positive("Normal's sd", self.sd)
    }
}

impl Truncatable for Normal {
    fn tails(&self, x: f64) -> Tails {
        standard_tails((x - self.mean) / self.sd)
    }

    fn log_ratio(&self, x: f64, from: f64) -> f64 {
        (from - x) / self.sd * ((x - self.mean).midpoint(from - self.mean) / self.sd)
    }
}

pub(super) fn standard_tails(z: f64) -> Tails {
    Tails::symmetric(z, ln_upper_tail(z.abs()))
}

/// ln P(Z > z). Where the probability would underflow, the asymptotic series takes over.
fn ln_upper_tail(z: f64) -> f64 {
    if z < 35.0 {
        return (0.5 * libm::erfc(z / SQRT_2)).ln();
    }
    let series = [9.0, 7.0, 5.0, 3.0, 1.0].iter().fold(1.0, |rest, odd| 1.0 - odd * rest / (z * z));
    -0.5 * z * z - LN_SQRT_TAU - z.ln() + series.ln()
}
