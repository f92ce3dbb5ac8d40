use super::bounds::{Bound, Bounds};
use super::density::{by_density, outside, score};
use super::panels::Panels;
use super::require::{self, Checked};
use super::tails::tails_at;
use super::{Ordered, Tails, Truncatable};
use crate::real::{Number, Real, Recording, log_sum_exp};
use crate::{Distribution, Point, Random, Support};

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
    bounds: Bounds<D::Value>,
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
    pub fn new(inner: D, low: impl Bound<D::Value>, high: impl Bound<D::Value>) -> Self {
        let bounds = Bounds::new(low, high);
        // A recording works the mass out again, with its derivatives.
        Recording::overlooking(|| {
            let (outside_low, outside_high) =
                (bounds.tails_before_low(&inner), bounds.tails_at_high(&inner));
            let (log_mass, gap) = mass_between(outside_low, outside_high);
            let mut law = Self { inner, bounds, outside_low, outside_high, log_mass, anchor: None };
            let is_plain = gap > CANCELLING && log_mass > REMOTE;
            if !is_plain && law.inner.check().is_ok() {
                law.anchor = law.panels().map(|panels| (panels.anchor, -panels.log_mass()));
                law.log_mass = f64::NEG_INFINITY;
            }
            law
        })
    }

    /// The first and last values that can be drawn: finite, and not at an end of the inner law's
    /// support, where its density may be infinite.
    fn ends(&self) -> (u64, u64) {
        let (first, last) = match self.inner.support() {
            Support::Interval { low: 0.0, high } if self.bounds.high.real() > f64::MIN_POSITIVE => {
                (f64::MIN_POSITIVE.rank(), high.next_down().rank())
            }
            Support::Interval { low, high } => (low.next_up().rank(), high.next_down().rank()),
            Support::Finite { count, .. } => (0, count.saturating_sub(1)),
            _ => (0, u64::MAX),
        };
        (first.max(self.bounds.low.rank()), last.min(self.bounds.high.rank()))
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
        let has_room =
            first <= last && (self.bounds.low < self.bounds.high || !D::Value::IS_CONTINUOUS);
        (has_room && is_possible).then_some(Panels { law: &self.inner, anchor, other_end, falls })
    }

    fn contains(&self, value: D::Value) -> bool {
        self.bounds.low <= value && value <= self.bounds.high
    }

    /// The first value with at least `share` of the remaining mass up to it.
    fn quantile(&self, share: f64) -> D::Value {
        let log_below = log_sum_exp([self.outside_low.log_below, self.log_mass + share.ln()]);
        let log_above =
            log_sum_exp([self.outside_high.log_above, self.log_mass + (-share).ln_1p()]);
        let (mut first, mut last) = self.ends();
        while first < last {
            let middle = first.midpoint(last);
            let tails: Tails = tails_at(&self.inner, (&D::Value::from_rank(middle)).into());
            let reached = if log_below < log_above {
                tails.log_below >= log_below
            } else {
                tails.log_above <= log_above
            };
            (first, last) = if reached { (first, middle) } else { (middle + 1, last) };
        }
        Ordered::from_rank(first)
    }

    fn density<N: Number>(&self, at: Point<D::Value>) -> N {
        let Self { inner, bounds, .. } = self;
        if !matches!(bounds.compare::<N>(at), [Some(low), Some(high)] if low.is_ge() && high.is_le())
        {
            return outside(N::from(at.value.real()));
        }
        match self.anchor {
            None if N::RECORDS => {
                let (low, high) = (bounds.tails_before_low(inner), bounds.tails_at_high(inner));
                score::<N, _>(inner, at) - mass_between::<N>(low, high).0
            }
            None => score::<N, _>(inner, at) - self.log_mass,
            Some((_, log_peak)) if N::RECORDS => N::of(self.anchored_real(at, log_peak)),
            Some((anchor, log_peak)) if anchor == *at.value => log_peak.into(),
            Some((anchor, log_peak)) => (log_peak + inner.log_ratio(*at.value, anchor)).into(),
        }
    }

    /// The derivative of the log mass is the mean of that of the log density, and what the bounds
    /// let in or out.
    fn anchored_real(&self, at: Point<D::Value>, log_peak: f64) -> Real {
        let plain = |value: &D::Value| Recording::overlooking(|| self.log_prob(value));
        let mut parts = Vec::new();
        let add = |value, log_mass: f64| parts.push((value, (log_mass + log_peak).exp()));
        Recording::overlooking(|| self.panels().map(|panels| panels.for_each(add)));
        let weighed =
            |(value, share): &(D::Value, f64)| self.inner.log_prob_real(value.into()) * share;
        let mut change = self.inner.log_prob_real(at) - parts.iter().map(weighed).sum::<Real>();
        let Bounds { low, high, reals } = self.bounds;
        for (end, real) in [(low, reals[0]), (high, -reals[1])] {
            if !real.is_constant() {
                change += real * plain(&end).exp();
            }
        }
        change.pinned_at(plain(at.value))
    }
}

/// The log mass between two points, and the difference of the log tails that it comes from.
fn mass_between<N: Number>(low: Tails<N>, high: Tails<N>) -> (N, f64) {
    let (larger, smaller) = if low.log_above.raw() < high.log_below.raw() {
        (low.log_above, high.log_above)
    } else {
        (high.log_below, low.log_below)
    };
    let gap = larger.raw() - smaller.raw();
    let is_one_tail = smaller.raw() == f64::NEG_INFINITY && smaller.into().is_constant();
    (if is_one_tail { larger } else { larger + (smaller - larger).ln_complement() }, gap)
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

    by_density!();

    fn support(&self) -> Support {
        let Bounds { low: first, high: last, .. } = self.bounds;
        match self.inner.support() {
            Support::Interval { low, high } => {
                Support::Interval { low: low.max(first.real()), high: high.min(last.real()) }
            }
            support => self.bounds.counts(support),
        }
    }

    fn bounds(&self) -> Option<[Real; 2]> {
        let Support::Interval { low, high } = self.inner.support() else { return None };
        let [low, high] = self.inner.bounds().unwrap_or([low.into(), high.into()]);
        Some([low.max(self.bounds.reals[0]), high.min(self.bounds.reals[1])])
    }

    fn outcome(&self, index: u64) -> Option<D::Value> {
        self.inner.outcome(self.bounds.low.rank().checked_add(index)?)
    }

    fn check(&self) -> Checked {
        self.inner.check()?;
        let log_scale = self.anchor.map_or(self.log_mass, |(_, log_peak)| log_peak);
        let has_mass = log_scale.is_finite() && self.bounds.low <= self.bounds.high;
        require::that(has_mass, "the mass between Truncated's bounds", "positive", 0.0)
    }
}
