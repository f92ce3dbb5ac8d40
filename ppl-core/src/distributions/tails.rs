//! The mass on either side of a point.

use super::counts::Logged;
use crate::real::{Number, Real};
use crate::{Datum, Distribution, Point, Support};

/// A distribution over numbers that knows its cumulative probabilities.
pub trait Truncatable: Distribution<Value: Ordered> {
    /// The mass up to and including `value`, and the mass above it. `value` is within the support.
    fn tails(&self, value: Self::Value) -> Tails;

    /// The same with their derivatives; see [`log_prob_real`](Distribution::log_prob_real).
    fn tails_real(&self, at: Point<Self::Value>) -> Tails<Real> {
        self.tails(*at.get()).map(Real::from)
    }

    /// ln p(`value`) − ln p(`from`). A law with light tails should work it out in one piece: far
    /// from the mode the two are huge and cancel.
    fn log_ratio(&self, value: Self::Value, from: Self::Value) -> f64 {
        self.log_prob(&value) - self.log_prob(&from)
    }
}

/// The mass on either side of a point, in logarithms. Both are kept, since the small one cannot be
/// had from the large one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tails<N = f64> {
    /// ln P(X ≤ x).
    pub log_below: N,
    /// ln P(X > x).
    pub log_above: N,
}

/// Implements `tails` and `tails_real` by the type's own generic `tails_in`.
macro_rules! by_tails_in {
    () => {
        fn tails(&self, value: Self::Value) -> Tails {
            self.tails_in((&value).into())
        }

        fn tails_real(&self, at: $crate::Point<Self::Value>) -> Tails<$crate::Real> {
            self.tails_in(at)
        }
    };
}

pub(super) use by_tails_in;

impl<N: Number> Tails<N> {
    /// From the two probabilities.
    pub fn new(below: N, above: N) -> Self {
        Self { log_below: below.ln(), log_above: above.ln() }
    }

    pub(super) fn from_log_above(log_above: N) -> Self {
        // Rounding may leave a certainty just above one.
        let log_above =
            if log_above.raw() > 0.0 { log_above.smaller(0.0.into()) } else { log_above };
        Self { log_below: log_above.ln_complement(), log_above }
    }

    /// For a waiting time that has met the cumulative `hazard`.
    pub(super) fn from_hazard(hazard: Logged<N>) -> Self {
        let is_tiny = hazard.value.raw() < 1e-17 && hazard.value < 1e-17;
        let log_below = if is_tiny { hazard.ln } else { (-hazard.value).ln_complement() };
        Self { log_below, log_above: -hazard.value }
    }

    /// For a point `z` from the centre of a symmetric law, with `log_beyond` farther out.
    pub(super) fn symmetric(z: N, log_beyond: N) -> Self {
        let tails = Self::from_log_above(log_beyond);
        if z < 0.0 { tails.mirrored() } else { tails }
    }

    pub(super) fn mirrored(self) -> Self {
        Self { log_below: self.log_above, log_above: self.log_below }
    }

    fn map<M>(self, convert: impl Fn(N) -> M) -> Tails<M> {
        Tails { log_below: convert(self.log_below), log_above: convert(self.log_above) }
    }
}

/// Tails that an iteration works out, with their derivatives by central differences.
pub(super) fn differenced<N: Number, const K: usize>(
    operands: [N; K],
    tails: impl Fn([f64; K]) -> Tails,
) -> Tails<N> {
    let (reals, centre) = (operands.map(N::into), operands.map(N::raw));
    let here = tails(centre);
    if reals.iter().all(|real| real.is_constant()) {
        return here.map(N::from);
    }
    let smaller =
        |tails: Tails| if here.log_below < here.log_above { tails.mirrored() } else { tails };
    let slope = |index: usize| {
        let step = 1e-6 * if centre[index] == 0.0 { 1.0 } else { centre[index].abs() };
        let at = |offset: f64| {
            let mut moved = centre;
            moved[index] += offset;
            smaller(tails(moved)).log_above
        };
        let slope =
            if reals[index].is_constant() { 0.0 } else { (at(step) - at(-step)) / (2.0 * step) };
        if slope.is_finite() { slope } else { 0.0 }
    };
    let log_smaller =
        Real::through(reals, |_| (smaller(here).log_above, std::array::from_fn(slope)));
    let found = Tails::from_log_above(N::of(log_smaller));
    if here.log_below < here.log_above { found.mirrored() } else { found }
}

/// `f64` or `usize`: a type whose values can be bisected.
pub trait Ordered: Datum + Copy + PartialOrd {
    /// Whether the values stand for the real line, and not for themselves alone.
    const IS_CONTINUOUS: bool;
    /// Zero.
    const ZERO: Self;
    /// The value that no other is below.
    const LEAST: Self;
    /// The value that no other is above.
    const MOST: Self;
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
    const ZERO: Self = 0;
    const LEAST: Self = 0;
    const MOST: Self = Self::MAX;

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
    const ZERO: Self = 0.0;
    const LEAST: Self = Self::NEG_INFINITY;
    const MOST: Self = Self::INFINITY;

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

/// The tails of another distribution, at a point inside its support.
pub(super) fn tails_of<N: Number, D: Truncatable>(law: &D, at: Point<D::Value>) -> Tails<N> {
    if N::RECORDS { law.tails_real(at).map(N::of) } else { law.tails(*at.value).map(N::from) }
}

/// The tails at any point, inside the support or not.
pub(super) fn tails_at<N: Number, D: Truncatable>(law: &D, at: Point<D::Value>) -> Tails<N> {
    let (below_all, above_all) = match law.support() {
        Support::Interval { low, high } => {
            let [low, high] = law.bounds().map_or([low, high].map(N::from), |ends| ends.map(N::of));
            let x = at.part::<N>(0, at.value.real());
            (x <= low, x >= high)
        }
        _ => (false, *at.value == D::Value::MOST),
    };
    match (below_all, above_all) {
        (true, _) => Tails::new(0.0.into(), 1.0.into()),
        (_, true) => Tails::new(1.0.into(), 0.0.into()),
        _ => tails_of(law, at),
    }
}
