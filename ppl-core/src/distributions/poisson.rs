use rand::RngExt;

use super::require::{self, Checked};
use super::special::{ln_factorial, times_ln};
use super::{Gamma, Tails, Truncatable};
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
    /// Needs a finite `rate` ≥ 0. Draws stop growing at a rate of 10¹⁹.
    #[inline]
    pub fn new(rate: f64) -> Self {
        Self { rate }
    }
}

impl Distribution for Poisson {
    type Value = usize;

    #[inline]
    fn sample(&self, random: &mut Random) -> usize {
        // `rand_distr` refuses a rate of zero, whose only value is zero.
        rand_distr::Poisson::new(self.rate.min(LARGEST_RATE))
            .map_or(0, |poisson| random.sample(poisson) as usize)
    }

    #[inline]
    fn log_prob(&self, &k: &usize) -> f64 {
        times_ln(k as f64, self.rate.ln()) - self.rate - ln_factorial(k)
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
        Gamma::new(k as f64 + 1.0, 1.0).tails(self.rate).mirrored()
    }
}

/// Past this, a draw might not fit in 64 bits.
const LARGEST_RATE: f64 = 1e19;
