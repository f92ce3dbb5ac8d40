use rand::RngExt;

use super::require::{self, Checked};
use super::special::{ln_factorial, ln_rising, times_ln};
use super::{Beta, Poisson, Tails, Truncatable};
use crate::{Distribution, Random, Support};

/// The number of successes in `trials` tries, each with probability `p`.
///
/// ```
/// # use ppl_core::{Distribution, distributions::Binomial};
/// assert_eq!(Binomial::new(5, 0.0).log_prob(&0), 0.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Binomial {
    trials: usize,
    p: f64,
}

impl Binomial {
    /// Needs at most 10¹⁸ `trials` and 0 ≤ `p` ≤ 1.
    #[inline]
    pub fn new(trials: usize, p: f64) -> Self {
        Self { trials, p }
    }
}

impl Distribution for Binomial {
    type Value = usize;

    #[inline]
    fn sample(&self, random: &mut Random) -> usize {
        // `rand_distr` raises 1 − p to the power of the trials, and its rounding error with it. The
        // Poisson limit is nearer: it is within p in total variation.
        if self.p > 0.0 && self.p < 1e-9 {
            return Poisson::new(self.trials as f64 * self.p).sample(random).min(self.trials);
        }
        let binomial = rand_distr::Binomial::new(self.trials as u64, self.p);
        binomial.map_or(0, |binomial| random.sample(binomial) as usize)
    }

    #[inline]
    fn log_prob(&self, &k: &usize) -> f64 {
        let Some(failures) = self.trials.checked_sub(k) else { return f64::NEG_INFINITY };
        let (fewer, more) = (k.min(failures), k.max(failures));
        let log_ways = ln_rising(more as f64 + 1.0, fewer as f64) - ln_factorial(fewer);
        log_ways + times_ln(k as f64, self.p.ln()) + times_ln(failures as f64, (-self.p).ln_1p())
    }

    #[inline]
    fn support(&self) -> Support {
        let key = u64::from(self.p <= 0.0) + 2 * u64::from(self.p >= 1.0);
        Support::Finite { count: (self.trials as u64).saturating_add(1), key }
    }

    #[inline]
    fn outcome(&self, index: u64) -> Option<usize> {
        index.try_into().ok()
    }

    #[inline]
    fn check(&self) -> Checked {
        require::that(
            self.trials as f64 <= 1e18,
            "Binomial's trials",
            "at most 1e18",
            self.trials as f64,
        )?;
        require::probability("Binomial's p", self.p)
    }
}

impl Truncatable for Binomial {
    fn tails(&self, k: usize) -> Tails {
        if k >= self.trials {
            return Tails::new(1.0, 0.0);
        }
        Beta::new(k as f64 + 1.0, (self.trials - k) as f64).tails(self.p).mirrored()
    }
}
