//! The two terms from which the gamma, beta and counting densities are all made.
//!
//! As usually written they subtract numbers of the size n ln n. For large n they take the
//! saddle-point form instead (Loader, "Fast and accurate computation of binomial probabilities").

use super::density::times_ln;
use crate::real::Number;
use crate::real::special::LN_SQRT_TAU;

/// From here on, one term of Stirling's series is exact to rounding.
pub(super) const LARGE: f64 = 1e4;

/// A positive number with its logarithm, which stays right where the number over- or underflows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Logged<N = f64> {
    pub value: N,
    pub ln: N,
}

impl<N: Number> Logged<N> {
    #[inline(always)]
    pub fn new(value: N) -> Self {
        Self { value, ln: value.ln() }
    }

    #[inline(always)]
    pub fn from_ln(ln: N) -> Self {
        Self { value: ln.exp(), ln }
    }

    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        Self { value: self.value * other.value, ln: self.ln + other.ln }
    }

    /// `p` and 1 − `p`.
    #[inline(always)]
    pub fn shares(p: N) -> [Self; 2] {
        [Self::new(p), Self { value: -p + 1.0, ln: (-p).ln_1p() }]
    }
}

/// k ln(k / mean) + mean − k, for `k` > 0.
pub(super) fn deviance<N: Number>(k: N, mean: Logged<N>) -> N {
    let excess = (mean.value - k) / k;
    k * if excess.raw().abs() < 0.9 { excess.less_ln_1p() } else { excess - mean.ln + k.ln() }
}

/// What `a` and `b` would be if their sum were split by `shares`.
pub(super) fn expected<N: Number>(a: N, b: N, shares: [Logged<N>; 2]) -> [Logged<N>; 2] {
    let log_total = a.ln() - ln_share(a, b);
    shares
        .map(|share| Logged { value: a * share.value + b * share.value, ln: log_total + share.ln })
}

/// ln(meanᵏ exp(−mean) / k!), for any real `k` ≥ 0.
#[inline(always)]
pub(super) fn ln_poisson<N: Number>(k: N, mean: Logged<N>) -> N {
    if is_small(k) {
        return times_ln(k, mean.ln) - mean.value - (k + 1.0).log_gamma();
    }
    -deviance(k, mean) - LN_SQRT_TAU - k.ln() * 0.5 - k.recip() / 12.0
}

/// ln(pᵃ qᵇ (a + b)! / (a! b!)), for any real `a` ≥ 0 and `b` ≥ 0.
#[inline(always)]
pub(super) fn ln_binomial<N: Number>(a: N, b: N, [p, q]: [Logged<N>; 2]) -> N {
    if is_small(a) || is_small(b) {
        let (fewer, more) = if a.raw() < b.raw() { (a, b) } else { (b, a) };
        let log_ways = (more + 1.0).ln_rising(fewer) - (fewer + 1.0).log_gamma();
        return log_ways + times_ln(a, p.ln) + times_ln(b, q.ln);
    }
    let [mean_a, mean_b] = expected(a, b, [p, q]);
    let spread = a.recip() + b.recip();
    let log_peak = spread.ln() * 0.5 - LN_SQRT_TAU + ((a + b).recip() - spread) / 12.0;
    log_peak - deviance(a, mean_a) - deviance(b, mean_b)
}

/// The plain forms hold everywhere, so only a replay of the others must check the size.
#[inline(always)]
fn is_small<N: Number>(k: N) -> bool {
    k.raw() < LARGE || k < LARGE
}

/// ln(a / (a + b)).
#[inline]
pub(super) fn ln_share<N: Number>(a: N, b: N) -> N {
    if b.raw() < a.raw() { -(b / a).ln_1p() } else { a.ln() - b.ln() - (a / b).ln_1p() }
}
