//! What lets a density be written once, for `f64` and for `Real`.
//!
//! A formula may look at `raw` numbers to choose between two ways of writing one function, since a
//! replay of either is right. Any other branch must compare the numbers themselves.

use crate::real::special::ln_recurring;
use crate::real::{Number, Real};
use crate::{Distribution, Point};

/// Implements `log_prob` and `log_prob_real` by the type's own generic `density`.
macro_rules! by_density {
    () => {
        #[inline(always)]
        fn log_prob(&self, value: &Self::Value) -> f64 {
            self.density(value.into())
        }

        fn log_prob_real(&self, at: $crate::Point<Self::Value>) -> $crate::Real {
            self.density(at)
        }
    };
}

pub(super) use by_density;

/// The log probability under another distribution.
#[inline(always)]
pub(super) fn score<N: Number, D: Distribution + ?Sized>(law: &D, at: Point<D::Value>) -> N {
    if N::RECORDS { N::of(law.log_prob_real(at)) } else { law.log_prob(at.value).into() }
}

#[inline(always)]
pub(super) fn cast<N: Number>(number: impl Into<Real>) -> N {
    N::of(number.into())
}

/// Whether `x` is exactly `edge`. Only then must a replay check it: the general formula gives no
/// finite result at an edge.
#[inline(always)]
pub(super) fn is_at<N: Number>(x: N, edge: f64) -> bool {
    x.raw() == edge && x == edge
}

/// ln `x`, for a probability or a parameter that is likely to come up again.
#[inline(always)]
pub(super) fn ln_again<N: Number>(x: N) -> N {
    if N::RECORDS { x.ln() } else { ln_recurring(x.raw()).into() }
}

/// `factor` × `logarithm`, where 0 × ln 0 is 0.
#[inline(always)]
pub(super) fn times_ln<N: Number>(factor: N, logarithm: N) -> N {
    if is_at(factor, 0.0) { factor } else { factor * logarithm }
}

/// The log density of a value outside the support. NaN is nowhere, and stays NaN to be reported.
#[inline]
pub(super) fn outside<N: Number>(x: N) -> N {
    if x.raw().is_nan() { x } else { f64::NEG_INFINITY.into() }
}
