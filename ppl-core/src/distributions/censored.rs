use super::bounds::{Bound, Bounds};
use super::density::{by_density, outside, score};
use super::require::{self, Checked};
use super::{Ordered, Truncatable};
use crate::real::Number;
use crate::{Distribution, Point, Random, Support};

/// What an instrument reports when it cannot read below `low` or above `high`: the value, or the
/// bound that it passed. A bound has all the mass beyond it.
///
/// ```
/// # use ppl_core::{Distribution, distributions::{Censored, Exponential}};
/// // The study ended at time 3, with this patient still alive.
/// assert_eq!(Censored::above(Exponential::new(1.0), 3.0).log_prob(&3.0), -3.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Censored<D: Truncatable> {
    inner: D,
    bounds: Bounds<D::Value>,
}

impl<D: Truncatable> Censored<D> {
    /// Needs `low` < `high`. They may be infinite.
    pub fn new(inner: D, low: impl Bound<D::Value>, high: impl Bound<D::Value>) -> Self {
        Self { inner, bounds: Bounds::new(low, high) }
    }

    /// With an upper bound alone, as for a lifetime that has not ended.
    pub fn above(inner: D, high: impl Bound<D::Value>) -> Self {
        Self::new(inner, D::Value::LEAST, high)
    }

    /// With a lower bound alone, as for a limit of detection.
    pub fn below(inner: D, low: impl Bound<D::Value>) -> Self {
        Self::new(inner, low, D::Value::MOST)
    }

    fn density<N: Number>(&self, at: Point<D::Value>) -> N {
        let bounds = &self.bounds;
        match bounds.compare::<N>(at) {
            [Some(low), _] if low.is_eq() => bounds.tails_at_low::<N, D>(&self.inner).log_below,
            [_, Some(high)] if high.is_eq() => {
                bounds.tails_before_high::<N, D>(&self.inner).log_above
            }
            [Some(low), Some(high)] if low.is_gt() && high.is_lt() => score(&self.inner, at),
            _ => outside(N::from(at.value.real())),
        }
    }
}

impl<D: Truncatable> Distribution for Censored<D> {
    type Value = D::Value;

    fn sample(&self, random: &mut Random) -> D::Value {
        let (value, Bounds { low, high, .. }) = (self.inner.sample(random), self.bounds);
        if value < low {
            low
        } else if value > high {
            high
        } else {
            value
        }
    }

    by_density!();

    fn support(&self) -> Support {
        let Bounds { low, high, .. } = self.bounds;
        if D::Value::IS_CONTINUOUS {
            return Support::Mixed { key: Random::derive_seed(low.rank(), high.rank()) };
        }
        self.bounds.counts(self.inner.support())
    }

    fn outcome(&self, index: u64) -> Option<D::Value> {
        self.inner.outcome(self.bounds.low.rank().checked_add(index)?)
    }

    fn is_atom(&self, value: &D::Value) -> bool {
        D::Value::IS_CONTINUOUS && [self.bounds.low, self.bounds.high].contains(value)
    }

    fn check(&self) -> Checked {
        self.inner.check()?;
        let Bounds { low, high, .. } = self.bounds;
        require::that(low < high, "Censored's high", "above low", high.real())
    }
}
