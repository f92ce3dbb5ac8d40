use rand::RngExt;

use super::counts::{Logged, ln_poisson};
use super::incomplete::gamma_tails;
use super::require::{self, Checked};
use super::special::{ln_rising_between, steps};
use super::{Tails, Truncatable};
use crate::{Distribution, Random, Support};

/// The number of events that come at `rate` in one unit of time.
///
/// ```
/// # use ppl_core::{Distribution, distributions::Poisson};
/// assert_eq!(Poisson::new(4.0).log_prob(&0), -4.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Poisson {
    rate: f64,
}

impl Poisson {
    /// Needs a finite `rate` ≥ 0. A draw too large for a `usize` is `usize::MAX`.
    #[inline]
    pub fn new(rate: f64) -> Self {
        Self { rate }
    }
}

impl Distribution for Poisson {
    type Value = usize;

    #[inline]
    fn sample(&self, random: &mut Random) -> usize {
        // Here `rand_distr`'s test cancels, and a skewed normal is within 10⁻¹⁰.
        if self.rate > 1e10 {
            let z = random.normal();
            let offset = self.rate.fract() + self.rate.sqrt() * z + (z * z - 1.0) / 6.0;
            let count =
                (self.rate as u128).saturating_add_signed(offset.round().max(-1e30) as i128);
            return count.try_into().unwrap_or(usize::MAX);
        }
        // `rand_distr` refuses a rate of zero, whose only value is zero.
        rand_distr::Poisson::new(self.rate).map_or(0, |poisson| random.sample(poisson) as usize)
    }

    #[inline]
    fn log_prob(&self, &k: &usize) -> f64 {
        if k == usize::MAX {
            return self.tails(k - 1).log_above;
        }
        ln_poisson(k as f64, Logged::new(self.rate))
    }

    #[inline]
    fn support(&self) -> Support {
        if self.rate > 0.0 { Support::COUNTS } else { Support::first(1) }
    }

    #[inline]
    fn outcome(&self, index: u64) -> Option<usize> {
        index.try_into().ok()
    }

    #[inline]
    fn check(&self) -> Checked {
        let in_range = (0.0..f64::INFINITY).contains(&self.rate);
        require::that(in_range, "Poisson's rate", "finite and not negative", self.rate)
    }
}

impl Truncatable for Poisson {
    fn tails(&self, k: usize) -> Tails {
        gamma_tails(k as f64 + 1.0, Logged::new(self.rate)).mirrored()
    }

    fn log_ratio(&self, k: usize, from: usize) -> f64 {
        steps(from, k) * self.rate.ln() - ln_rising_between(1.0, from, k)
    }
}
