use super::require::{self, Checked};
use super::special::outside;
use super::{Tails, Truncatable};
use crate::{Distribution, Random, Support};

/// Any real between `low` and `high`, each as likely as any other.
///
/// ```
/// # use ppl_core::{Distribution, distributions::Uniform};
/// assert_eq!(Uniform::new(0.0, 2.0).log_prob(&1.5), 0.5_f64.ln());
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Uniform {
    low: f64,
    high: f64,
}

impl Uniform {
    /// Needs finite bounds with `low` < `high`.
    #[inline]
    pub fn new(low: f64, high: f64) -> Self {
        Self { low, high }
    }
}

impl Distribution for Uniform {
    type Value = f64;

    #[inline]
    fn sample(&self, random: &mut Random) -> f64 {
        (self.low + (self.high - self.low) * random.uniform()).min(self.high)
    }

    #[inline]
    fn log_prob(&self, &x: &f64) -> f64 {
        if self.low <= x && x <= self.high { -(self.high - self.low).ln() } else { outside(x) }
    }

    #[inline]
    fn support(&self) -> Support {
        Support::Interval { low: self.low, high: self.high }
    }

    #[inline]
    fn check(&self) -> Checked {
        require::positive("Uniform's width (high - low)", self.high - self.low)
    }
}

impl Truncatable for Uniform {
    fn tails(&self, x: f64) -> Tails {
        let log_share = |part: f64| part.ln() - (self.high - self.low).ln();
        let (below, above) = (x - self.low, self.high - x);
        Tails::symmetric(below - above, log_share(below.min(above)))
    }
}
