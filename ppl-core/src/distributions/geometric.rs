use super::density::{by_density, times_ln};
use super::require::{self, Checked};
use super::special::steps;
use super::tails::by_tails_in;
use super::{Tails, Truncatable};
use crate::real::{Number, Real};
use crate::{Distribution, Point, Random, Support};

/// The number of **failures** before the first success: 0, 1, 2 and so on.
///
/// ```
/// # use ppl_core::{Distribution, distributions::Geometric};
/// assert_eq!(Geometric::new(0.25).log_prob(&0), 0.25_f64.ln());
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Geometric {
    p: Real,
}

impl Geometric {
    /// Needs 10⁻¹⁷ ≤ `p` ≤ 1, the probability of success.
    #[inline]
    pub fn new(p: impl Into<Real>) -> Self {
        Self { p: p.into() }
    }

    #[inline]
    fn density<N: Number>(&self, at: Point<usize>) -> N {
        let p = N::of(self.p);
        p.ln() + times_ln(N::from(*at.value as f64), (-p).ln_1p())
    }

    fn tails_in<N: Number>(&self, at: Point<usize>) -> Tails<N> {
        Tails::from_log_above((-N::of(self.p)).ln_1p() * (*at.value as f64 + 1.0))
    }
}

impl Distribution for Geometric {
    type Value = usize;

    #[inline]
    fn sample(&self, random: &mut Random) -> usize {
        (random.exponential() / -(-self.p.raw()).ln_1p()) as usize
    }

    by_density!();

    #[inline]
    fn support(&self) -> Support {
        if self.p.raw() < 1.0 { Support::COUNTS } else { Support::first(1) }
    }

    #[inline]
    fn outcome(&self, index: u64) -> Option<usize> {
        index.try_into().ok()
    }

    #[inline]
    fn check(&self) -> Checked {
        let p = self.p.raw();
        require::that((1e-17..=1.0).contains(&p), "Geometric's p", "between 1e-17 and 1", p)
    }
}

impl Truncatable for Geometric {
    by_tails_in!();

    fn log_ratio(&self, k: usize, from: usize) -> f64 {
        steps(from, k) * (-self.p.value()).ln_1p()
    }
}
