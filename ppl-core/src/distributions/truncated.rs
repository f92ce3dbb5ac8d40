use super::require::{self, Checked};
use super::special::{ln_complement, log_sum_exp, outside};
use crate::{Datum, Distribution, Random, Support};

/// A distribution restricted to `low..=high`, and normalised again.
///
/// ```
/// # use ppl_core::{Distribution, Random, distributions::{Normal, Poisson, Truncated}};
/// let far_tail = Truncated::new(Normal::new(0.0, 1.0), 50.0, f64::INFINITY);
/// assert!((50.0..51.0).contains(&far_tail.sample(&mut Random::new(1))));
///
/// let never_zero = Truncated::new(Poisson::new(0.1), 1, usize::MAX);
/// assert_eq!(never_zero.log_prob(&0), f64::NEG_INFINITY);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Truncated<D: Truncatable> {
    inner: D,
    low: D::Value,
    high: D::Value,
    /// On either side of the boundary just below `low`.
    outside_low: Tails,
    outside_high: Tails,
    log_mass: f64,
}

/// A distribution over numbers that knows its cumulative probabilities.
pub trait Truncatable: Distribution<Value: Ordered> {
    /// The mass up to and including `value`, and the mass above it. `value` is within the support.
    fn tails(&self, value: Self::Value) -> Tails;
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
    /// The value's place among all values of the type.
    fn rank(self) -> u64;
    /// The value at a place.
    fn from_rank(rank: u64) -> Self;
    /// The value as a real.
    fn real(self) -> f64;
}

impl Ordered for usize {
    fn rank(self) -> u64 {
        self as u64
    }

    fn from_rank(rank: u64) -> Self {
        rank as Self
    }

    fn real(self) -> f64 {
        self as f64
    }
}

impl Ordered for f64 {
    fn rank(self) -> u64 {
        if self.is_sign_negative() { !self.to_bits() } else { self.to_bits() | 1 << 63 }
    }

    fn from_rank(rank: u64) -> Self {
        Self::from_bits(if rank >> 63 == 0 { !rank } else { rank ^ 1 << 63 })
    }

    fn real(self) -> f64 {
        self
    }
}

/// The tails at any point, inside the support or not.
fn tails_at<D: Truncatable>(inner: &D, value: D::Value) -> Tails {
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

impl<D: Truncatable> Truncated<D> {
    /// Needs some mass between the bounds, which are both included and may be infinite.
    pub fn new(inner: D, low: D::Value, high: D::Value) -> Self {
        let outside_low = match low.rank().checked_sub(1) {
            _ if inner.support().dimension() > 0 => tails_at(&inner, low),
            Some(before) => tails_at(&inner, Ordered::from_rank(before)),
            None => Tails::new(0.0, 1.0),
        };
        let outside_high = tails_at(&inner, high);
        let (larger, smaller) = if outside_low.log_above < outside_high.log_below {
            (outside_low.log_above, outside_high.log_above)
        } else {
            (outside_high.log_below, outside_low.log_below)
        };
        let log_mass = larger + ln_complement(smaller - larger);
        Self { inner, low, high, outside_low, outside_high, log_mass }
    }

    fn contains(&self, value: D::Value) -> bool {
        self.low <= value && value <= self.high
    }

    /// The first value with at least `share` of the remaining mass up to it.
    fn quantile(&self, share: f64) -> D::Value {
        let log_below = log_sum_exp([self.outside_low.log_below, self.log_mass + share.ln()]);
        let log_above =
            log_sum_exp([self.outside_high.log_above, self.log_mass + (-share).ln_1p()]);
        let (mut first, mut last) = (self.low.rank(), self.high.rank());
        while first < last {
            let middle = first.midpoint(last);
            let tails = tails_at(&self.inner, Ordered::from_rank(middle));
            let reached = if log_below < log_above {
                tails.log_below >= log_below
            } else {
                tails.log_above <= log_above
            };
            (first, last) = if reached { (first, middle) } else { (middle + 1, last) };
        }
        Ordered::from_rank(first)
    }
}

impl<D: Truncatable> Distribution for Truncated<D> {
    type Value = D::Value;

    fn sample(&self, random: &mut Random) -> D::Value {
        // Bisection takes 64 steps, so drawing until a value fits wins unless few do.
        const WORTH_TRYING: f64 = -5.0;
        const TRIES: usize = 1000;
        let tries = if self.log_mass > WORTH_TRYING { TRIES } else { 0 };
        let drawn =
            (0..tries).map(|_| self.inner.sample(random)).find(|&value| self.contains(value));
        drawn.unwrap_or_else(|| self.quantile(random.uniform().max(f64::EPSILON / 4.0)))
    }

    fn log_prob(&self, value: &D::Value) -> f64 {
        if !self.contains(*value) {
            return outside(value.real());
        }
        self.inner.log_prob(value) - self.log_mass
    }

    fn support(&self) -> Support {
        let (first, last) = (self.low.rank(), self.high.rank());
        let up_to =
            |last: u64| Support::Finite { count: last.saturating_sub(first) + 1, key: first };
        match self.inner.support() {
            Support::Interval { low, high } => Support::Interval {
                low: low.max(self.low.real()),
                high: high.min(self.high.real()),
            },
            Support::Finite { count, .. } => up_to(last.min(count.saturating_sub(1))),
            Support::Countable { .. } if last == usize::MAX.rank() => {
                Support::Countable { key: first }
            }
            Support::Countable { .. } => up_to(last),
            other => other,
        }
    }

    fn outcome(&self, index: u64) -> Option<D::Value> {
        self.inner.outcome(self.low.rank().checked_add(index)?)
    }

    fn check(&self) -> Checked {
        self.inner.check()?;
        let has_mass = self.log_mass > f64::NEG_INFINITY && self.low <= self.high;
        require::that(has_mass, "the mass between Truncated's bounds", "positive", 0.0)
    }
}
