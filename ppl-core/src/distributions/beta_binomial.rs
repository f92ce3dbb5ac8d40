use super::counts::{LARGE, Logged, ln_binomial};
use super::density::{by_density, score};
use super::require::{self, Checked};
use super::{Beta, Binomial};
use crate::real::{Number, Real};
use crate::{Distribution, Point, Random, Support};

/// The number of successes in `trials` tries whose common probability is `Beta(a, b)`.
///
/// ```
/// # use ppl_core::{Distribution, distributions::BetaBinomial};
/// assert!((BetaBinomial::new(4, 1.0, 1.0).log_prob(&3).exp() - 0.2).abs() < 1e-12);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BetaBinomial {
    trials: usize,
    a: Real,
    b: Real,
}

impl BetaBinomial {
    /// Needs at most 10¹⁸ `trials`, `a` > 0 and `b` > 0.
    #[inline]
    pub fn new(trials: usize, a: impl Into<Real>, b: impl Into<Real>) -> Self {
        Self { trials, a: a.into(), b: b.into() }
    }

    fn density<N: Number>(&self, at: Point<usize>) -> N {
        let Some(failures) = self.trials.checked_sub(*at.value) else {
            return f64::NEG_INFINITY.into();
        };
        let (k, failures, trials) = (*at.value as f64, failures as f64, self.trials as f64);
        let (a, b) = (N::of(self.a), N::of(self.b));
        if trials < LARGE {
            let log_ways = ln_binomial(k, failures, [Logged::new(1.0); 2]);
            let log_order = a.ln_rising(k.into()) + b.ln_rising(failures.into());
            return log_order - (a + b).ln_rising(trials.into()) + log_ways;
        }
        // Likelihood × prior / posterior is the same at every p, and nothing cancels near the mean.
        let p = ((a.raw() + k) / (a.raw() + b.raw() + trials)).clamp(1e-300, 1.0 - f64::EPSILON);
        let beta = |a: N, b: N| score::<N, _>(&Beta::new(a, b), (&p).into());
        beta(a, b) - beta(a + k, b + failures) + ln_binomial(k, failures, Logged::shares(p))
    }
}

impl Distribution for BetaBinomial {
    type Value = usize;

    fn sample(&self, random: &mut Random) -> usize {
        // The rarer side is drawn, since a probability near 1 has lost the digits of the other.
        let (a, b) = (self.a.raw(), self.b.raw());
        let rarer = Binomial::new(self.trials, Beta::new(a.min(b), a.max(b)).sample(random));
        if a <= b { rarer.sample(random) } else { self.trials - rarer.sample(random) }
    }

    by_density!();

    #[inline]
    fn support(&self) -> Support {
        Support::first(self.trials.saturating_add(1))
    }

    #[inline]
    fn outcome(&self, index: u64) -> Option<usize> {
        index.try_into().ok()
    }

    #[inline]
    fn check(&self) -> Checked {
        require::trials("BetaBinomial's trials", self.trials)?;
        require::positive("BetaBinomial's a", self.a)?;
        require::positive("BetaBinomial's b", self.b)
    }
}
