use super::counts::Logged;
use super::require::{self, Checked};
use super::special::outside;
use super::{Tails, Truncatable};
use crate::{Distribution, Random, Support};

/// The waiting time for an event that comes at `rate`. Its mean is 1 / `rate`.
///
/// ```
/// # use ppl_core::{Distribution, distributions::Exponential};
/// assert_eq!(Exponential::new(1.0).log_prob(&3.0), -3.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exponential {
    rate: f64,
}

impl Exponential {
    /// Needs `rate` > 0.
    #[inline]
    pub fn new(rate: f64) -> Self {
        Self { rate }
    }
}

impl Distribution for Exponential {
    type Value = f64;

    #[inline]
    fn sample(&self, random: &mut Random) -> f64 {
        (random.exponential() / self.rate).min(f64::MAX)
    }

    #[inline]
    fn log_prob(&self, &x: &f64) -> f64 {
        if x >= 0.0 { self.rate.ln() - self.rate * x } else { outside(x) }
    }

    #[inline]
    fn support(&self) -> Support {
        Support::POSITIVE
    }

    #[inline]
    fn check(&self) -> Checked {
        require::positive("Exponential's rate", self.rate)
    }
}

impl Truncatable for Exponential {
    fn tails(&self, x: f64) -> Tails {
        Tails::from_hazard(Logged::new(self.rate).times(Logged::new(x)))
    }

    fn log_ratio(&self, x: f64, from: f64) -> f64 {
        self.rate * (from - x)
    }
}
