use super::require::{self, Checked};
use super::special::{steps, times_ln};
use super::{Tails, Truncatable};
use crate::{Distribution, Random, Support};

/// The number of **failures** before the first success: 0, 1, 2 and so on.
///
/// ```
/// # use ppl_core::{Distribution, distributions::Geometric};
/// assert_eq!(Geometric::new(0.25).log_prob(&0), 0.25_f64.ln());
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Geometric {
    p: f64,
}

impl Geometric {
    /// Needs 10⁻¹⁷ ≤ `p` ≤ 1, the probability of success.
    #[inline]
    pub fn new(p: f64) -> Self {
        Self { p }
    }
}

impl Distribution for Geometric {
    type Value = usize;

    #[inline]
    fn sample(&self, random: &mut Random) -> usize {
        (random.exponential() / -(-self.p).ln_1p()) as usize
    }

    #[inline]
    fn log_prob(&self, &k: &usize) -> f64 {
        self.p.ln() + times_ln(k as f64, (-self.p).ln_1p())
    }

    #[inline]
    fn support(&self) -> Support {
        if self.p < 1.0 { Support::COUNTS } else { Support::first(1) }
    }

    #[inline]
    fn outcome(&self, index: u64) -> Option<usize> {
        index.try_into().ok()
    }

    #[inline]
    fn check(&self) -> Checked {
        require::that(
            (1e-17..=1.0).contains(&self.p),
            "Geometric's p",
            "between 1e-17 and 1",
            self.p,
        )
    }
}

impl Truncatable for Geometric {
    fn tails(&self, k: usize) -> Tails {
        Tails::from_log_above((k as f64 + 1.0) * (-self.p).ln_1p())
    }

    fn log_ratio(&self, k: usize, from: usize) -> f64 {
        steps(from, k) * (-self.p).ln_1p()
    }
}
