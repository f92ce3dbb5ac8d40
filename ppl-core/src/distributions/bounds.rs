//! The two ends of a truncation or a censoring.

use std::cmp::Ordering;

use super::tails::tails_at;
use super::{Ordered, Tails, Truncatable};
use crate::real::{Number, Real};
use crate::{Point, Support};

/// An end of a range of `V`: a `V`, or a [`Real`] for an `f64`.
pub trait Bound<V> {
    /// The end, and the same as a `Real`.
    fn split(self) -> (V, Real);
}

impl<V: Ordered> Bound<V> for V {
    fn split(self) -> (V, Real) {
        (self, self.real().into())
    }
}

impl Bound<f64> for Real {
    fn split(self) -> (f64, Real) {
        (self.raw(), self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Bounds<V> {
    pub low: V,
    pub high: V,
    pub reals: [Real; 2],
}

impl<V: Ordered> Bounds<V> {
    pub fn new(low: impl Bound<V>, high: impl Bound<V>) -> Self {
        let ((low, real_low), (high, real_high)) = (low.split(), high.split());
        Self { low, high, reals: [real_low, real_high] }
    }

    /// How a value compares with each.
    pub fn compare<N: Number>(&self, at: Point<V>) -> [Option<Ordering>; 2] {
        if !V::IS_CONTINUOUS {
            return [self.low, self.high].map(|end| at.value.partial_cmp(&end));
        }
        self.reals.map(|end| at.part::<N>(0, at.value.real()).partial_cmp(&N::of(end)))
    }

    pub fn tails_at_low<N: Number, D: Truncatable<Value = V>>(&self, law: &D) -> Tails<N> {
        tails_at(law, Point::new(&self.low, &self.reals[..usize::from(V::IS_CONTINUOUS)]))
    }

    pub fn tails_at_high<N: Number, D: Truncatable<Value = V>>(&self, law: &D) -> Tails<N> {
        tails_at(law, Point::new(&self.high, &self.reals[1..][..usize::from(V::IS_CONTINUOUS)]))
    }

    /// With `low` itself in the upper tail.
    pub fn tails_before_low<N: Number, D: Truncatable<Value = V>>(&self, law: &D) -> Tails<N> {
        if V::IS_CONTINUOUS { self.tails_at_low(law) } else { tails_before(law, self.low) }
    }

    /// With `high` itself in the upper tail.
    pub fn tails_before_high<N: Number, D: Truncatable<Value = V>>(&self, law: &D) -> Tails<N> {
        if V::IS_CONTINUOUS { self.tails_at_high(law) } else { tails_before(law, self.high) }
    }

    /// The part of a support of counts that lies between them, listed from `low` on.
    pub fn counts(&self, support: Support) -> Support {
        let (first, last) = (self.low.rank(), self.high.rank());
        let up_to =
            |last: u64| Support::Finite { count: last.saturating_sub(first) + 1, key: first };
        match support {
            Support::Finite { count, .. } => up_to(last.min(count.saturating_sub(1))),
            Support::Countable { .. } if self.high == V::MOST => Support::Countable { key: first },
            Support::Countable { .. } => up_to(last),
            other => other,
        }
    }
}

fn tails_before<N: Number, D: Truncatable>(law: &D, count: D::Value) -> Tails<N> {
    match count.rank().checked_sub(1) {
        Some(before) => tails_at(law, (&D::Value::from_rank(before)).into()),
        None => Tails::new(0.0.into(), 1.0.into()),
    }
}
