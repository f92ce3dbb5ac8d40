use super::counts::{Logged, ln_binomial, ln_share};
use super::density::by_density;
use super::gamma::sample_log;
use super::incomplete::beta_tails;
use super::require::{self, Checked};
use super::special::{ln_rising_between, steps};
use super::tails::{by_tails_in, differenced};
use super::{Poisson, Tails, Truncatable};
use crate::real::{Number, Real};
use crate::{Distribution, Point, Random, Support};

/// The number of **failures** before a number of successes, which need not be whole. Its mean is
/// `successes · (1 − p) / p`.
///
/// ```
/// # use ppl_core::{Distribution, distributions::NegativeBinomial};
/// assert_eq!(NegativeBinomial::new(3.0, 1.0).log_prob(&0), 0.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NegativeBinomial {
    successes: Real,
    /// The probability of success, or the mean.
    given: Real,
    is_mean: bool,
}

impl NegativeBinomial {
    /// Needs `successes` > 0 and 0 < `p` ≤ 1, the probability of success.
    #[inline]
    pub fn new(successes: impl Into<Real>, p: impl Into<Real>) -> Self {
        Self { successes: successes.into(), given: p.into(), is_mean: false }
    }

    /// With the variance `mean` + `mean`² / `dispersion`. Needs `mean` ≥ 0 and `dispersion` > 0.
    #[inline]
    pub fn from_mean(mean: impl Into<Real>, dispersion: impl Into<Real>) -> Self {
        Self { successes: dispersion.into(), given: mean.into(), is_mean: true }
    }

    /// The probabilities of success and of failure.
    #[inline]
    fn shares<N: Number>(&self, successes: N, given: N) -> [Logged<N>; 2] {
        if !self.is_mean {
            return Logged::shares(given);
        }
        let log_odds = successes.ln() - given.ln();
        [log_odds, -log_odds].map(|logit| Logged::from_ln(-(-logit).softplus()))
    }

    #[inline]
    fn density<N: Number>(&self, at: Point<usize>) -> N {
        if *at.value == usize::MAX {
            return self.tails_in((&(usize::MAX - 1)).into()).log_above;
        }
        let (successes, failures) = (N::of(self.successes), N::from(*at.value as f64));
        let shares = self.shares(successes, N::of(self.given));
        ln_binomial(successes, failures, shares) + ln_share(successes, failures)
    }

    fn tails_in<N: Number>(&self, at: Point<usize>) -> Tails<N> {
        let (successes, given) = (N::of(self.successes), N::of(self.given));
        if *at.value == 0 {
            return Tails::from_log_above(successes * self.shares(successes, given)[0].ln)
                .mirrored();
        }
        differenced([successes, given], |[successes, given]| {
            beta_tails(successes, *at.value as f64 + 1.0, self.shares(successes, given))
        })
    }
}

impl Distribution for NegativeBinomial {
    type Value = usize;

    #[inline]
    fn sample(&self, random: &mut Random) -> usize {
        let [p, rest] = self.shares(self.successes.raw(), self.given.raw());
        let log_rate = sample_log(self.successes.raw(), random) + rest.ln - p.ln;
        Poisson::from_log_rate(log_rate).sample(random)
    }

    by_density!();

    #[inline]
    fn support(&self) -> Support {
        let never = if self.is_mean { 0.0 } else { 1.0 };
        if self.given.raw() == never { Support::first(1) } else { Support::COUNTS }
    }

    #[inline]
    fn outcome(&self, index: u64) -> Option<usize> {
        index.try_into().ok()
    }

    #[inline]
    fn check(&self) -> Checked {
        let given = self.given.raw();
        if self.is_mean {
            require::positive("NegativeBinomial's dispersion", self.successes)?;
            let fits = (0.0..f64::INFINITY).contains(&given);
            return require::that(
                fits,
                "NegativeBinomial's mean",
                "finite and not negative",
                given,
            );
        }
        require::positive("NegativeBinomial's successes", self.successes)?;
        require::that(
            given > 0.0 && given <= 1.0,
            "NegativeBinomial's p",
            "above 0 and at most 1",
            given,
        )
    }
}

impl Truncatable for NegativeBinomial {
    by_tails_in!();

    fn log_ratio(&self, k: usize, from: usize) -> f64 {
        let successes = self.successes.value();
        let log_ways = ln_rising_between(successes, from, k) - ln_rising_between(1.0, from, k);
        log_ways + steps(from, k) * self.shares(successes, self.given.value())[1].ln
    }
}
