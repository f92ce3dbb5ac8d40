use rand::RngExt;

use super::counts::{Logged, ln_poisson};
use super::density::by_density;
use super::incomplete::gamma_tails;
use super::require::{self, Checked};
use super::special::{ln_rising_between, steps};
use super::tails::{by_tails_in, differenced};
use super::{Tails, Truncatable};
use crate::real::{Number, Real};
use crate::{Distribution, Point, Random, Support};

/// The number of events that come at `rate` in one unit of time.
///
/// ```
/// # use ppl_core::{Distribution, distributions::Poisson};
/// assert_eq!(Poisson::new(4.0).log_prob(&0), -4.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Poisson {
    /// The rate, or its logarithm.
    given: Real,
    is_log: bool,
}

impl Poisson {
    /// Needs a finite `rate` ≥ 0. A draw too large for a `usize` is `usize::MAX`.
    #[inline]
    pub fn new(rate: impl Into<Real>) -> Self {
        Self { given: rate.into(), is_log: false }
    }

    /// By the logarithm of its rate, which may be -∞.
    #[inline]
    pub fn from_log_rate(log_rate: impl Into<Real>) -> Self {
        Self { given: log_rate.into(), is_log: true }
    }

    #[inline(always)]
    fn rate<N: Number>(&self, given: N) -> Logged<N> {
        if self.is_log { Logged::from_ln(given) } else { Logged::new(given) }
    }

    #[inline(always)]
    fn density<N: Number>(&self, at: Point<usize>) -> N {
        match *at.value {
            usize::MAX => self.tails_in((&(usize::MAX - 1)).into()).log_above,
            k => ln_poisson(N::from(k as f64), self.rate(N::of(self.given))),
        }
    }

    fn tails_in<N: Number>(&self, at: Point<usize>) -> Tails<N> {
        let shape = *at.value as f64 + 1.0;
        if *at.value == 0 {
            return Tails::from_hazard(self.rate(N::of(self.given))).mirrored();
        }
        differenced([N::of(self.given)], |[given]| gamma_tails(shape, self.rate(given)).mirrored())
    }
}

impl Distribution for Poisson {
    type Value = usize;

    #[inline]
    fn sample(&self, random: &mut Random) -> usize {
        let rate = self.rate(self.given.raw()).value;
        // A few waits between arrivals cost less than the exponential that `rand_distr` starts with.
        if rate < 8.0 {
            let (mut count, mut time) = (0, random.exponential());
            while time < rate {
                (count, time) = (count + 1, time + random.exponential());
            }
            return count;
        }
        // Here `rand_distr`'s test cancels, and a skewed normal is within 10⁻¹⁰.
        if rate > 1e10 {
            let z = random.normal();
            let offset = rate.fract() + rate.sqrt() * z + (z * z - 1.0) / 6.0;
            let count = (rate as u128).saturating_add_signed(offset.round().max(-1e30) as i128);
            return count.try_into().unwrap_or(usize::MAX);
        }
        rand_distr::Poisson::new(rate).map_or(0, |poisson| random.sample(poisson) as usize)
    }

    by_density!();

    #[inline]
    fn support(&self) -> Support {
        let never = if self.is_log { f64::NEG_INFINITY } else { 0.0 };
        if self.given.raw() > never { Support::COUNTS } else { Support::first(1) }
    }

    #[inline]
    fn outcome(&self, index: u64) -> Option<usize> {
        index.try_into().ok()
    }

    #[inline]
    fn check(&self) -> Checked {
        let given = self.given.raw();
        if self.is_log {
            return require::that(
                given < f64::INFINITY,
                "Poisson's log rate",
                "below infinity",
                given,
            );
        }
        require::that(
            (0.0..f64::INFINITY).contains(&given),
            "Poisson's rate",
            "finite and not negative",
            given,
        )
    }
}

impl Truncatable for Poisson {
    by_tails_in!();

    fn log_ratio(&self, k: usize, from: usize) -> f64 {
        steps(from, k) * self.rate(self.given.value()).ln - ln_rising_between(1.0, from, k)
    }
}
