use super::counts::{Logged, ln_binomial, ln_share};
use super::require::{self, Checked};
use super::special::{ln_rising_between, steps};
use super::{Beta, Gamma, Poisson, Tails, Truncatable};
use crate::{Distribution, Random, Support};

/// The number of **failures** before a number of successes, which need not be whole. Its mean is
/// `successes · (1 − p) / p`.
///
/// ```
/// # use ppl_core::{Distribution, distributions::NegativeBinomial};
/// assert_eq!(NegativeBinomial::new(3.0, 1.0).log_prob(&0), 0.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NegativeBinomial {
    successes: f64,
    p: f64,
}

impl NegativeBinomial {
    /// Needs `successes` > 0 and 0 < `p` ≤ 1, the probability of success.
    #[inline]
    pub fn new(successes: f64, p: f64) -> Self {
        Self { successes, p }
    }
}

impl Distribution for NegativeBinomial {
    type Value = usize;

    #[inline]
    fn sample(&self, random: &mut Random) -> usize {
        let rate = Gamma::new(self.successes, self.p).sample(random) * (1.0 - self.p);
        Poisson::new(rate).sample(random)
    }

    #[inline]
    fn log_prob(&self, &k: &usize) -> f64 {
        if k == usize::MAX {
            return self.tails(k - 1).log_above;
        }
        let failures = k as f64;
        ln_binomial(self.successes, failures, Logged::shares(self.p))
            + ln_share(self.successes, failures)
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
        require::positive("NegativeBinomial's successes", self.successes)?;
        require::that(
            self.p > 0.0 && self.p <= 1.0,
            "NegativeBinomial's p",
            "above 0 and at most 1",
            self.p,
        )
    }
}

impl Truncatable for NegativeBinomial {
    fn tails(&self, k: usize) -> Tails {
        Beta::new(self.successes, k as f64 + 1.0).tails(self.p)
    }

    fn log_ratio(&self, k: usize, from: usize) -> f64 {
        let log_ways = ln_rising_between(self.successes, from, k) - ln_rising_between(1.0, from, k);
        log_ways + steps(from, k) * (-self.p).ln_1p()
    }
}
