use super::require::{self, Checked};
use super::special::{ln_factorial, ln_rising, times_ln};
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
        let rate = Gamma::new(self.successes, 1.0).sample(random) * (1.0 - self.p) / self.p;
        Poisson::new(rate).sample(random)
    }

    #[inline]
    fn log_prob(&self, &k: &usize) -> f64 {
        let log_ways = ln_rising(self.successes, k as f64) - ln_factorial(k);
        log_ways + self.successes * self.p.ln() + times_ln(k as f64, (-self.p).ln_1p())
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
}
