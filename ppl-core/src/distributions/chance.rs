//! A probability, given as itself or as its logit.

use super::counts::Logged;
use super::require::{self, Checked};
use crate::real::{Number, Real};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Chance {
    /// The number as bits, which order as a probability does. A model's `if` between two then
    /// compiles to a conditional move, where one between floats is a branch to mispredict.
    pub bits: u64,
    tag: u64,
    pub is_logit: bool,
}

impl Chance {
    #[inline(always)]
    pub fn new(number: Real, is_logit: bool) -> Self {
        let (number, tag) = number.into_parts();
        // Adding zero turns -0.0, whose bits are large, into 0.0.
        Self { bits: (number + 0.0).to_bits(), tag, is_logit }
    }

    /// The number that was given.
    #[inline(always)]
    pub fn given(self) -> Real {
        Real::from_parts(f64::from_bits(self.bits), self.tag)
    }

    /// The probability and its complement, for sampling.
    #[inline]
    pub fn raw(self) -> [f64; 2] {
        let x = f64::from_bits(self.bits);
        if self.is_logit { [x.logistic(), (-x).logistic()] } else { [x, 1.0 - x] }
    }

    #[inline(always)]
    pub fn shares<N: Number>(self) -> [Logged<N>; 2] {
        let x = N::of(self.given());
        if !self.is_logit {
            return Logged::shares(x);
        }
        [x, -x].map(|logit| Logged::from_ln(-(-logit).softplus()))
    }

    /// Tells apart the cases of one possible outcome.
    #[inline]
    pub fn key(self) -> u64 {
        let x = f64::from_bits(self.bits);
        let (never, always) = if self.is_logit { (f64::MIN, f64::MAX) } else { (0.0, 1.0) };
        u64::from(x <= never) + 2 * u64::from(x >= always)
    }

    #[inline(always)]
    pub fn check(self, [as_p, as_logit]: [&'static str; 2]) -> Checked {
        let x = f64::from_bits(self.bits);
        if self.is_logit {
            return require::that(!x.is_nan(), as_logit, "a number", x);
        }
        require::that(self.bits <= 1.0_f64.to_bits(), as_p, "between 0 and 1", x)
    }
}
