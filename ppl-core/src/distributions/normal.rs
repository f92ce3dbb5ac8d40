use super::density::by_density;
use super::require::{self, Checked};
use super::special::shifted;
use super::tails::by_tails_in;
use super::{Tails, Truncatable};
use crate::real::special::LN_SQRT_TAU;
use crate::real::{Number, Real};
use crate::{Distribution, Point, Random, Support};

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
    mean: Real,
    sd: Real,
    log_peak: f64,
}

impl Normal {
    /// Needs a finite `mean` and `sd` > 0.
    #[inline(always)]
    pub fn new(mean: impl Into<Real>, sd: impl Into<Real>) -> Self {
        let (mean, sd): (Real, Real) = (mean.into(), sd.into());
        Self { mean, sd, log_peak: -LN_SQRT_TAU - sd.raw().ln() }
    }

    #[inline(always)]
    fn density<N: Number>(&self, at: Point<f64>) -> N {
        let (mean, sd) = (N::of(self.mean), N::of(self.sd));
        let log_peak = if N::RECORDS { -sd.ln() - LN_SQRT_TAU } else { self.log_peak.into() };
        log_peak - ((at.number::<N>() - mean) / sd).square() * 0.5
    }

    fn tails_in<N: Number>(&self, at: Point<f64>) -> Tails<N> {
        standard_tails((at.number::<N>() - N::of(self.mean)) / N::of(self.sd))
    }
}

impl Distribution for Normal {
    type Value = f64;

    #[inline(always)]
    fn sample(&self, random: &mut Random) -> f64 {
        shifted(self.mean.raw(), self.sd.raw() * random.normal())
    }

    by_density!();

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
    by_tails_in!();

    fn log_ratio(&self, x: f64, from: f64) -> f64 {
        let (mean, sd) = (self.mean.value(), self.sd.value());
        (from - x) / sd * ((x - mean).midpoint(from - mean) / sd)
    }
}

pub(super) fn standard_tails<N: Number>(z: N) -> Tails<N> {
    Tails { log_below: (-z).ln_normal_tail(), log_above: z.ln_normal_tail() }
}
