use rand::RngExt;

use super::chance::Chance;
use super::counts::ln_binomial;
use super::density::by_density;
use super::incomplete::beta_tails;
use super::require::{self, Checked};
use super::special::{ln_rising_between, steps};
use super::tails::{by_tails_in, differenced};
use super::{Beta, Poisson, Tails, Truncatable};
use crate::real::{Number, Real};
use crate::{Distribution, Point, Random, Support};

/// The number of successes in `trials` tries, each with probability `p`.
///
/// ```
/// # use ppl_core::{Distribution, distributions::Binomial};
/// assert_eq!(Binomial::new(5, 0.0).log_prob(&0), 0.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Binomial {
    trials: usize,
    chance: Chance,
}

impl Binomial {
    /// Needs at most 10¹⁸ `trials` and 0 ≤ `p` ≤ 1.
    #[inline]
    pub fn new(trials: usize, p: impl Into<Real>) -> Self {
        Self { trials, chance: Chance::new(p.into(), false) }
    }

    /// By the log odds of a success.
    #[inline]
    pub fn from_logit(trials: usize, logit: impl Into<Real>) -> Self {
        Self { trials, chance: Chance::new(logit.into(), true) }
    }

    #[inline]
    fn density<N: Number>(&self, at: Point<usize>) -> N {
        let Some(failures) = self.trials.checked_sub(*at.value) else {
            return f64::NEG_INFINITY.into();
        };
        ln_binomial(N::from(*at.value as f64), N::from(failures as f64), self.chance.shares())
    }

    fn tails_in<N: Number>(&self, at: Point<usize>) -> Tails<N> {
        let Some(failures @ 1..) = self.trials.checked_sub(*at.value) else {
            return Tails::new(1.0.into(), 0.0.into());
        };
        differenced([N::of(self.chance.given())], |[given]| {
            let shares = Chance::new(given.into(), self.chance.is_logit).shares();
            beta_tails(*at.value as f64 + 1.0, failures as f64, shares).mirrored()
        })
    }
}

impl Distribution for Binomial {
    type Value = usize;

    fn sample(&self, random: &mut Random) -> usize {
        let (trials, [p, rest]) = (self.trials, self.chance.raw());
        // `rand_distr` raises 1 − p to the power of the trials, and its rounding error with it. The
        // Poisson limit is nearer: it is within p in total variation.
        if p > 0.0 && p < 1e-9 {
            return Poisson::new(trials as f64 * p).sample(random).min(trials);
        }
        if trials > 1 << 26 && p > 0.0 {
            if p > 0.5 {
                return trials - Self::new(trials, rest).sample(random);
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

    by_density!();

    #[inline]
    fn support(&self) -> Support {
        Support::Finite { count: (self.trials as u64).saturating_add(1), key: self.chance.key() }
    }

    #[inline]
    fn outcome(&self, index: u64) -> Option<usize> {
        index.try_into().ok()
    }

    #[inline]
    fn check(&self) -> Checked {
        require::trials("Binomial's trials", self.trials)?;
        self.chance.check(["Binomial's p", "Binomial's logit"])
    }
}

impl Truncatable for Binomial {
    by_tails_in!();

    fn log_ratio(&self, k: usize, from: usize) -> f64 {
        let Some(failures) = self.trials.checked_sub(k) else { return f64::NEG_INFINITY };
        let [p, q] = self.chance.shares::<f64>();
        steps(from, k) * (p.ln - q.ln)
            - ln_rising_between(1.0, from, k)
            - ln_rising_between(1.0, self.trials.saturating_sub(from), failures)
    }
}
