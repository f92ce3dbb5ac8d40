use super::chance::Chance;
use super::density::{by_density, ln_again};
use super::require::Checked;
use crate::real::{Number, Real};
use crate::{Distribution, Point, Random, Support};

/// A coin: `true` with probability `p`.
///
/// ```
/// # use ppl_core::{Distribution, distributions::Bernoulli};
/// assert_eq!(Bernoulli::new(0.25).log_prob(&true), 0.25_f64.ln());
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bernoulli(Chance);

impl Bernoulli {
    /// Needs 0 ≤ `p` ≤ 1.
    #[inline(always)]
    pub fn new(p: impl Into<Real>) -> Self {
        Self(Chance::new(p.into(), false))
    }

    /// By its log odds. Unlike a `p` that is worked out from them, they never round to certainty.
    #[inline(always)]
    pub fn from_logit(logit: impl Into<Real>) -> Self {
        Self(Chance::new(logit.into(), true))
    }

    #[inline(always)]
    fn density<N: Number>(&self, at: Point<bool>) -> N {
        let (given, value) = (N::of(self.0.given()), *at.value);
        if self.0.is_logit {
            return -(given * if value { -1.0 } else { 1.0 }).softplus();
        }
        // `ln_1p` is slow, and adds nothing unless `p` is small.
        if !value && (N::RECORDS || given.raw() < 0.01) {
            return (-given).ln_1p();
        }
        ln_again(if value { given } else { -given + 1.0 })
    }
}

impl Distribution for Bernoulli {
    type Value = bool;

    #[inline(always)]
    fn sample(&self, random: &mut Random) -> bool {
        if self.0.is_logit { random.flip(self.0.raw()[0]) } else { random.flip_bits(self.0.bits) }
    }

    by_density!();

    #[inline]
    fn support(&self) -> Support {
        Support::Finite { count: 2, key: self.0.key() }
    }

    #[inline]
    fn outcome(&self, index: u64) -> Option<bool> {
        (index < 2).then_some(index == 1)
    }

    #[inline(always)]
    fn check(&self) -> Checked {
        self.0.check(["Bernoulli's p", "Bernoulli's logit"])
    }
}
