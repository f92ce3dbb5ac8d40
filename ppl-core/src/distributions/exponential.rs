use super::counts::Logged;
use super::density::{by_density, outside};
use super::require::{self, Checked};
use super::tails::by_tails_in;
use super::{Tails, Truncatable};
use crate::real::{Number, Real};
use crate::{Distribution, Point, Random, Support};

/// The waiting time for an event that comes at `rate`. Its mean is 1 / `rate`.
///
/// ```
/// # use ppl_core::{Distribution, distributions::Exponential};
/// assert_eq!(Exponential::new(1.0).log_prob(&3.0), -3.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exponential {
    rate: Real,
}

impl Exponential {
    /// Needs `rate` > 0.
    #[inline]
    pub fn new(rate: impl Into<Real>) -> Self {
        Self { rate: rate.into() }
    }

    #[inline]
    fn density<N: Number>(&self, at: Point<f64>) -> N {
        let (x, rate) = (at.number::<N>(), N::of(self.rate));
        if x >= 0.0 { rate.ln() - rate * x } else { outside(x) }
    }

    fn tails_in<N: Number>(&self, at: Point<f64>) -> Tails<N> {
        Tails::from_hazard(Logged::new(N::of(self.rate)).times(Logged::new(at.number())))
    }
}

impl Distribution for Exponential {
    type Value = f64;

    #[inline]
    fn sample(&self, random: &mut Random) -> f64 {
        (random.exponential() / self.rate.raw()).min(f64::MAX)
    }

    by_density!();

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
    by_tails_in!();

    fn log_ratio(&self, x: f64, from: f64) -> f64 {
        self.rate.value() * (from - x)
    }
}
