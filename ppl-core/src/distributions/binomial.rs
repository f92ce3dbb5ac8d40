use rand::RngExt;

use super::counts::{Logged, ln_binomial};
use super::require::{self, Checked};
use super::special::{ln_rising_between, steps};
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

    fn sample(&self, random: &mut Random) -> usize {
        let Self { trials, p } = *self;
        // `rand_distr` raises 1 − p to the power of the trials, and its rounding error with it. The
        // Poisson limit is nearer: it is within p in total variation.
        if p > 0.0 && p < 1e-9 {
            return Poisson::new(trials as f64 * p).sample(random).min(trials);
        }
        if trials > 1 << 26 && p > 0.0 {
            if p > 0.5 {
                return trials - Self::new(trials, 1.0 - p).sample(random);
            }
            // Its test cancels too. The median of the trials' uniform draws settles half of them.
            let (lower, upper) = (trials / 2, trials - trials / 2 - 1);
            let median = Beta::new(lower as f64 + 1.0, upper as f64 + 1.0).sample(random);
            if p < median {
                return Self::new(lower, p / median).sample(random);
            }
            return lower + 1 + Self::new(upper, (p - median) / (1.0 - median)).sample(random);
        }
        let binomial = rand_distr::Binomial::new(trials as u64, p);
        binomial.map_or(0, |binomial| random.sample(binomial) as usize)
    }

    #[inline]
    fn log_prob(&self, &k: &usize) -> f64 {
        let Some(failures) = self.trials.checked_sub(k) else { return f64::NEG_INFINITY };
        ln_binomial(k as f64, failures as f64, Logged::shares(self.p))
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

    fn log_ratio(&self, k: usize, from: usize) -> f64 {
        let Some(failures) = self.trials.checked_sub(k) else { return f64::NEG_INFINITY };
        let [p, q] = Logged::shares(self.p);
        steps(from, k) * (p.ln - q.ln)
            - ln_rising_between(1.0, from, k)
            - ln_rising_between(1.0, self.trials.saturating_sub(from), failures)
    }
}
