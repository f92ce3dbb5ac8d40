use super::density::{by_density, outside};
use super::require::{self, Checked};
use super::tails::by_tails_in;
use super::{Tails, Truncatable};
use crate::real::{Number, Real};
use crate::{Distribution, Point, Random, Support};

/// Any real between `low` and `high`, each as likely as any other.
///
/// ```
/// # use ppl_core::{Distribution, distributions::Uniform};
/// assert_eq!(Uniform::new(0.0, 2.0).log_prob(&1.5), 0.5_f64.ln());
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Uniform {
    low: Real,
    high: Real,
}

impl Uniform {
    /// Needs finite bounds with `low` < `high`.
    #[inline]
    pub fn new(low: impl Into<Real>, high: impl Into<Real>) -> Self {
        Self { low: low.into(), high: high.into() }
    }

    #[inline]
    fn density<N: Number>(&self, at: Point<f64>) -> N {
        let (x, low, high) = (at.number::<N>(), N::of(self.low), N::of(self.high));
        if low <= x && x <= high { -(high - low).ln() } else { outside(x) }
    }

    fn tails_in<N: Number>(&self, at: Point<f64>) -> Tails<N> {
        let (x, low, high) = (at.number::<N>(), N::of(self.low), N::of(self.high));
        let log_width = (high - low).ln();
        Tails { log_below: (x - low).ln() - log_width, log_above: (high - x).ln() - log_width }
    }
}

impl Distribution for Uniform {
    type Value = f64;

    #[inline]
    fn sample(&self, random: &mut Random) -> f64 {
        let (low, high) = (self.low.raw(), self.high.raw());
        (low + (high - low) * random.uniform()).min(high)
    }

    by_density!();

    #[inline]
    fn support(&self) -> Support {
        Support::Interval { low: self.low.raw(), high: self.high.raw() }
    }

    fn bounds(&self) -> Option<[Real; 2]> {
        Some([self.low, self.high])
    }

    #[inline]
    fn check(&self) -> Checked {
        require::positive("Uniform's width (high - low)", self.high.raw() - self.low.raw())
    }
}

impl Truncatable for Uniform {
    by_tails_in!();
}
