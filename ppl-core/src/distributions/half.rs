use std::f64::consts::LN_2;

use super::density::{by_density, outside, score};
use super::panels::Panels;
use super::require::Checked;
use super::tails::{by_tails_in, tails_of};
use super::{Cauchy, Normal, Tails, Truncatable};
use crate::real::{Number, Real, Recording};
use crate::{Distribution, Point, Random, Support};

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
    pub fn new(scale: impl Into<Real>) -> Self {
        Self(Normal::new(0.0, scale))
    }
}

impl HalfCauchy {
    /// Needs `scale` > 0.
    #[inline]
    pub fn new(scale: impl Into<Real>) -> Self {
        Self(Cauchy::new(0.0, scale))
    }
}

impl<D: Distribution<Value = f64>> Half<D> {
    #[inline]
    fn density<N: Number>(&self, at: Point<f64>) -> N {
        let x = at.number::<N>();
        if x >= 0.0 { score::<N, _>(&self.0, at) + LN_2 } else { outside(x) }
    }
}

impl<D: Truncatable<Value = f64>> Half<D> {
    fn tails_in<N: Number>(&self, at: Point<f64>) -> Tails<N> {
        let tails = Tails::from_log_above(tails_of::<N, _>(&self.0, at).log_above + LN_2);
        if tails.log_below.raw() > -7.0 {
            return tails;
        }
        // Near zero the mass below is the small difference of two halves.
        let below = Panels { law: &self.0, anchor: 0.0, other_end: *at.value, falls: false };
        let log_peak = self.density::<N>((&0.0).into());
        let log_below = log_peak.raw() + Recording::overlooking(|| below.log_mass());
        let nearly: Real = (log_peak + at.number::<N>().ln()).into();
        Tails::from_log_above(N::of(nearly.pinned_at(log_below))).mirrored()
    }
}

impl<D: Distribution<Value = f64>> Distribution for Half<D> {
    type Value = f64;

    #[inline]
    fn sample(&self, random: &mut Random) -> f64 {
        self.0.sample(random).abs()
    }

    by_density!();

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
    by_tails_in!();

    fn log_ratio(&self, x: f64, from: f64) -> f64 {
        self.0.log_ratio(x, from)
    }
}
