use super::chance::Chance;
use super::density::{by_density, score};
use super::require::Checked;
use super::{Ordered, Truncatable, Truncated};
use crate::distribution::forward;
use crate::real::{Number, Real};
use crate::{Distribution, InvalidParameter, Point, Random, Support};

/// Zero with probability `p`, and otherwise a draw of another law, which may be zero too.
///
/// ```
/// # use ppl_core::{Distribution, distributions::{Poisson, ZeroInflated}};
/// let catch = ZeroInflated::new(0.5, Poisson::new(2.0_f64.ln()));
/// assert!((catch.log_prob(&0).exp() - 0.75).abs() < 1e-12);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ZeroInflated<D> {
    zero: Chance,
    inner: D,
}

/// Zero with probability `p`, and otherwise a draw of another law, given that it is above zero.
///
/// ```
/// # use ppl_core::{Distribution, distributions::{Gamma, Hurdle}};
/// assert_eq!(Hurdle::new(0.25, Gamma::new(2.0, 1.0)).log_prob(&0.0), 0.25_f64.ln());
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hurdle<D: Truncatable>(ZeroInflated<Truncated<D>>);

impl<D: Distribution<Value: Ordered>> ZeroInflated<D> {
    /// Needs 0 ≤ `p` ≤ 1.
    pub fn new(p: impl Into<Real>, inner: D) -> Self {
        Self { zero: Chance::new(p.into(), false), inner }
    }

    /// By the log odds of the extra zero.
    pub fn from_logit(logit: impl Into<Real>, inner: D) -> Self {
        Self { zero: Chance::new(logit.into(), true), inner }
    }

    #[inline]
    fn density<N: Number>(&self, at: Point<D::Value>) -> N {
        let [zero, other] = self.zero.shares::<N>();
        if *at.value != D::Value::ZERO {
            return other.ln + score::<N, _>(&self.inner, at);
        }
        if D::Value::IS_CONTINUOUS && !self.inner.is_atom(at.value) {
            return zero.ln;
        }
        zero.ln.ln_add_exp(other.ln + score::<N, _>(&self.inner, at))
    }
}

impl<D: Distribution<Value: Ordered>> Distribution for ZeroInflated<D> {
    type Value = D::Value;

    fn sample(&self, random: &mut Random) -> D::Value {
        if random.flip(self.zero.raw()[0]) { D::Value::ZERO } else { self.inner.sample(random) }
    }

    by_density!();

    fn support(&self) -> Support {
        let support = match self.inner.support() {
            Support::Finite { count, key } => {
                Support::Finite { count: count.saturating_add(1), key }
            }
            Support::Interval { .. } => Support::Mixed { key: 0 },
            support => support,
        };
        support.restricted(self.zero.key())
    }

    /// Zero comes first, and has no place among the others.
    fn outcome(&self, index: u64) -> Option<D::Value> {
        let Some(index) = index.checked_sub(1) else { return Some(D::Value::ZERO) };
        self.inner.outcome(index).filter(|value| *value != D::Value::ZERO)
    }

    fn is_atom(&self, value: &D::Value) -> bool {
        D::Value::IS_CONTINUOUS && *value == D::Value::ZERO || self.inner.is_atom(value)
    }

    fn check(&self) -> Checked {
        self.zero.check(["the probability of an extra zero", "the logit of an extra zero"])?;
        self.inner.check()
    }
}

impl<D: Truncatable> Hurdle<D> {
    /// Needs 0 ≤ `p` ≤ 1, and some mass above zero.
    pub fn new(p: impl Into<Real>, inner: D) -> Self {
        Self(ZeroInflated::new(p, positive(inner)))
    }

    /// By the log odds of zero.
    pub fn from_logit(logit: impl Into<Real>, inner: D) -> Self {
        Self(ZeroInflated::from_logit(logit, positive(inner)))
    }
}

fn positive<D: Truncatable>(inner: D) -> Truncated<D> {
    let first = D::Value::from_rank(D::Value::ZERO.rank() + u64::from(!D::Value::IS_CONTINUOUS));
    Truncated::new(inner, first, D::Value::MOST)
}

impl<D: Truncatable> Distribution for Hurdle<D> {
    forward!(self => self.0;);
}
