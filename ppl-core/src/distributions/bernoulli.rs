use super::require::{self, Checked};
use crate::{Distribution, Random, Support};

/// A coin: `true` with probability `p`.
///
/// ```
/// # use ppl_core::{Distribution, distributions::Bernoulli};
/// assert_eq!(Bernoulli::new(0.25).log_prob(&true), 0.25_f64.ln());
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bernoulli {
    p: f64,
}

impl Bernoulli {
    /// Needs 0 ≤ `p` ≤ 1.
    #[inline(always)]
    pub fn new(p: f64) -> Self {
        Self { p }
    }
}

impl Distribution for Bernoulli {
    type Value = bool;

    #[inline(always)]
    fn sample(&self, random: &mut Random) -> bool {
        random.flip(self.p)
    }

    #[inline(always)]
    fn log_prob(&self, &value: &bool) -> f64 {
        if value { self.p.ln() } else { (-self.p).ln_1p() }
    }

    #[inline]
    fn support(&self) -> Support {
        Support::Finite { count: 2, key: u64::from(self.p <= 0.0) + 2 * u64::from(self.p >= 1.0) }
    }

    #[inline]
    fn outcome(&self, index: u64) -> Option<bool> {
        (index < 2).then_some(index == 1)
    }

    #[inline(always)]
    fn check(&self) -> Checked {
        require::probability("Bernoulli's p", self.p)
    }
}
