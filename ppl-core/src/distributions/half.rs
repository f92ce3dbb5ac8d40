use std::f64::consts::LN_2;

use super::panels::Panels;
use super::require::Checked;
use super::special::outside;
use super::{Cauchy, Normal, Tails, Truncatable};
use crate::{Distribution, Random, Support};

/// The absolute value of a distribution that is symmetric about zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Half<D>(D);

/// The absolute value of `Normal(0, scale)`.
///
/// ```
/// # use ppl_core::{Distribution, distributions::HalfNormal};
/// assert_eq!(HalfNormal::new(1.0).log_prob(&-1.0), f64::NEG_INFINITY);
/// ```
pub type HalfNormal = Half<Normal>;

/// The absolute value of `Cauchy(0, scale)`.
pub type HalfCauchy = Half<Cauchy>;

impl HalfNormal {
    /// Needs `scale` > 0.
    #[inline]
    pub fn new(scale: f64) -> Self {
        Self(Normal::new(0.0, scale))
    }
}

impl HalfCauchy {
    /// Needs `scale` > 0.
    #[inline]
    pub fn new(scale: f64) -> Self {
        Self(Cauchy::new(0.0, scale))
    }
}

impl<D: Distribution<Value = f64>> Distribution for Half<D> {
    type Value = f64;

    #[inline]
    fn sample(&self, random: &mut Random) -> f64 {
        self.0.sample(random).abs()
    }

    #[inline]
    fn log_prob(&self, &x: &f64) -> f64 {
        if x >= 0.0 { self.0.log_prob(&x) + LN_2 } else { outside(x) }
    }

    #[inline]
    fn support(&self) -> Support {
        Support::POSITIVE
    }

    #[inline]
    fn check(&self) -> Checked {
        self.0.check()
    }
}

impl<D: Truncatable<Value = f64>> Truncatable for Half<D> {
    fn tails(&self, x: f64) -> Tails {
        let tails = Tails::from_log_above(self.0.tails(x).log_above + LN_2);
        if tails.log_below > -7.0 {
            return tails;
        }
        // Near zero the mass below is the small difference of two halves.
        let below = Panels { law: &self.0, anchor: 0.0, other_end: x, falls: false };
        Tails::from_log_above(self.log_prob(&0.0) + below.log_mass()).mirrored()
    }

    fn log_ratio(&self, x: f64, from: f64) -> f64 {
        self.0.log_ratio(x, from)
    }
}
