use super::panels::Panels;
use super::require::{self, Checked};
use super::special::{ln_complement, log_sum_exp, outside};
use super::tails::tails_at;
use super::{Ordered, Tails, Truncatable};
use crate::{Distribution, Random, Support};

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
    /// Where the tails cannot give the mass: the denser bound, and the log density there.
    anchor: Option<(D::Value, f64)>,
}

/// Log tails that are closer than this have lost four digits of their difference.
const CANCELLING: f64 = 1e-4;
/// A log mass below this has six digits fewer after the point.
const REMOTE: f64 = -1e6;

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
        let mut law = Self { inner, low, high, outside_low, outside_high, log_mass, anchor: None };
        let is_plain = larger - smaller > CANCELLING && log_mass > REMOTE;
        if !is_plain && law.inner.check().is_ok() {
            law.anchor = law.panels().map(|panels| (panels.anchor, -panels.log_mass()));
            law.log_mass = f64::NEG_INFINITY;
        }
        law
    }

    /// The first and last values that can be drawn: finite, and not at an end of the inner law's
    /// support, where its density may be infinite.
    fn ends(&self) -> (u64, u64) {
        let (first, last) = match self.inner.support() {
            Support::Interval { low: 0.0, high } if self.high.real() > f64::MIN_POSITIVE => {
                (f64::MIN_POSITIVE.rank(), high.next_down().rank())
            }
            Support::Interval { low, high } => (low.next_up().rank(), high.next_down().rank()),
            Support::Finite { count, .. } => (0, count.saturating_sub(1)),
            _ => (0, u64::MAX),
        };
        (first.max(self.low.rank()), last.min(self.high.rank()))
    }

    fn panels(&self) -> Option<Panels<'_, D>> {
        let (first, last) = self.ends();
        let (low, high) = (Ordered::from_rank(first), Ordered::from_rank(last));
        let beyond = self.outside_low.log_above.min(self.outside_high.log_below);
        let falls = beyond < REMOTE / 2.0;
        let starts_low = if falls {
            self.outside_low.log_above < self.outside_high.log_below
        } else {
            self.inner.log_ratio(high, low) <= 0.0
        };
        let (anchor, other_end) = if starts_low { (low, high) } else { (high, low) };
        let is_possible = D::Value::IS_CONTINUOUS || self.inner.log_prob(&anchor).is_finite();
        let has_room = first <= last && (self.low < self.high || !D::Value::IS_CONTINUOUS);
        (has_room && is_possible).then_some(Panels { law: &self.inner, anchor, other_end, falls })
    }

    fn contains(&self, value: D::Value) -> bool {
        self.low <= value && value <= self.high
    }

    /// The first value with at least `share` of the remaining mass up to it.
    fn quantile(&self, share: f64) -> D::Value {
        let log_below = log_sum_exp([self.outside_low.log_below, self.log_mass + share.ln()]);
        let log_above =
            log_sum_exp([self.outside_high.log_above, self.log_mass + (-share).ln_1p()]);
        let (mut first, mut last) = self.ends();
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
        if let Some(panels) = self.anchor.and_then(|_| self.panels()) {
            return panels.sample(random);
        }
        let tries = if self.log_mass > WORTH_TRYING { TRIES } else { 0 };
        let drawn =
            (0..tries).map(|_| self.inner.sample(random)).find(|&value| self.contains(value));
        drawn.unwrap_or_else(|| self.quantile(random.uniform().max(f64::EPSILON / 4.0)))
    }

    fn log_prob(&self, value: &D::Value) -> f64 {
        if !self.contains(*value) {
            return outside(value.real());
        }
        match self.anchor {
            None => self.inner.log_prob(value) - self.log_mass,
            Some((anchor, log_peak)) if anchor == *value => log_peak,
            Some((anchor, log_peak)) => log_peak + self.inner.log_ratio(*value, anchor),
        }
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
        let log_scale = self.anchor.map_or(self.log_mass, |(_, log_peak)| log_peak);
        let has_mass = log_scale.is_finite() && self.low <= self.high;
        require::that(has_mass, "the mass between Truncated's bounds", "positive", 0.0)
    }
}
