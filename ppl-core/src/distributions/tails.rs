//! The mass on either side of a point.

use super::counts::Logged;
use super::special::ln_complement;
use crate::{Datum, Distribution, Support};

/// A distribution over numbers that knows its cumulative probabilities.
pub trait Truncatable: Distribution<Value: Ordered> {
    /// The mass up to and including `value`, and the mass above it. `value` is within the support.
    fn tails(&self, value: Self::Value) -> Tails;

    /// ln p(`value`) − ln p(`from`). A law with light tails should work it out in one piece: far
    /// from the mode the two are huge and cancel.
    fn log_ratio(&self, value: Self::Value, from: Self::Value) -> f64 {
        self.log_prob(&value) - self.log_prob(&from)
    }
}

/// The mass on either side of a point, in logarithms. Both are kept, since the small one cannot be
/// had from the large one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tails {
    /// ln P(X ≤ x).
    pub log_below: f64,
    /// ln P(X > x).
    pub log_above: f64,
}

impl Tails {
    /// From the two probabilities.
    pub fn new(below: f64, above: f64) -> Self {
        Self { log_below: below.ln(), log_above: above.ln() }
    }

    pub(super) fn from_log_above(log_above: f64) -> Self {
        // Rounding may leave a certainty just above one.
        let log_above = if log_above > 0.0 { 0.0 } else { log_above };
        Self { log_below: ln_complement(log_above), log_above }
    }

    /// For a waiting time that has met the cumulative `hazard`.
    pub(super) fn from_hazard(hazard: Logged) -> Self {
        let log_below = if hazard.value < 1e-17 { hazard.ln } else { ln_complement(-hazard.value) };
        Self { log_below, log_above: -hazard.value }
    }

    /// For a point `z` from the centre of a symmetric law, with `log_beyond` farther out.
    pub(super) fn symmetric(z: f64, log_beyond: f64) -> Self {
        let tails = Self::from_log_above(log_beyond);
        if z < 0.0 { tails.mirrored() } else { tails }
    }

    pub(super) fn mirrored(self) -> Self {
        Self { log_below: self.log_above, log_above: self.log_below }
    }
}

/// `f64` or `usize`: a type whose values can be bisected.
pub trait Ordered: Datum + Copy + PartialOrd {
    /// Whether the values stand for the real line, and not for themselves alone.
    const IS_CONTINUOUS: bool;
    /// The value's place among all values of the type.
    fn rank(self) -> u64;
    /// The value at a place.
    fn from_rank(rank: u64) -> Self;
    /// The value as a real.
    fn real(self) -> f64;
    /// The value at `share` of the way from this one to `other`.
    fn toward(self, other: Self, share: f64) -> Self;
    /// The logarithm of the length, or of the number of values, from this one up to `high`.
    fn log_width(self, high: Self) -> f64;
}

impl Ordered for usize {
    const IS_CONTINUOUS: bool = false;

    fn rank(self) -> u64 {
        self as u64
    }

    fn from_rank(rank: u64) -> Self {
        rank as Self
    }

    fn real(self) -> f64 {
        self as f64
    }

    fn toward(self, other: Self, share: f64) -> Self {
        let gap = self.abs_diff(other);
        let steps = (((gap as f64 + 1.0) * share) as Self).min(gap);
        if self < other { self + steps } else { self - steps }
    }

    fn log_width(self, high: Self) -> f64 {
        ((high - self) as f64).ln_1p()
    }
}

impl Ordered for f64 {
    const IS_CONTINUOUS: bool = true;

    fn rank(self) -> u64 {
        if self.is_sign_negative() { !self.to_bits() } else { self.to_bits() | 1 << 63 }
    }

    fn from_rank(rank: u64) -> Self {
        Self::from_bits(if rank >> 63 == 0 { !rank } else { rank ^ 1 << 63 })
    }

    fn real(self) -> f64 {
        self
    }

    fn toward(self, other: Self, share: f64) -> Self {
        (self + (other * share - self * share)).max(self.min(other)).min(self.max(other))
    }

    fn log_width(self, high: Self) -> f64 {
        (high - self).min(Self::MAX).ln()
    }
}

/// The tails at any point, inside the support or not.
pub(super) fn tails_at<D: Truncatable>(inner: &D, value: D::Value) -> Tails {
    let (below_all, above_all) = match inner.support() {
        Support::Interval { low, high } => (value.real() <= low, value.real() >= high),
        _ => (false, value.rank() == usize::MAX.rank()),
    };
    match (below_all, above_all) {
        (true, _) => Tails::new(0.0, 1.0),
        (_, true) => Tails::new(1.0, 0.0),
        _ => inner.tails(value),
    }
}
