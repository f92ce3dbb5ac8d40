//! The two terms from which the gamma, beta and counting densities are all made.
//!
//! As usually written they subtract numbers of the size n ln n. For large n they take the
//! saddle-point form instead (Loader, "Fast and accurate computation of binomial probabilities").

use super::special::{LN_SQRT_TAU, ln_gamma, ln_rising, times_ln};

/// From here on, one term of Stirling's series is exact to rounding.
pub(super) const LARGE: f64 = 1e4;

/// A positive number with its logarithm, which stays right where the number over- or underflows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Logged {
    pub value: f64,
    pub ln: f64,
}

impl Logged {
    #[inline]
    pub fn new(value: f64) -> Self {
        Self { value, ln: value.ln() }
    }

    #[inline]
    pub fn times(self, other: Self) -> Self {
        Self { value: self.value * other.value, ln: self.ln + other.ln }
    }

    /// `p` and 1 − `p`.
    #[inline]
    pub fn shares(p: f64) -> [Self; 2] {
        [Self::new(p), Self { value: 1.0 - p, ln: (-p).ln_1p() }]
    }
}

/// k ln(k / mean) + mean − k, for `k` > 0.
pub(super) fn deviance(k: f64, mean: Logged) -> f64 {
    let excess = (mean.value - k) / k;
    if excess.abs() < 0.01 {
        let series = (2..11).rev().fold(0.0, |rest, n| 1.0 / f64::from(n) - excess * rest);
        return k * excess * excess * series;
    }
    let log_ratio = if excess.abs() < 0.9 { excess.ln_1p() } else { mean.ln - k.ln() };
    k * (excess - log_ratio)
}

/// What `a` and `b` would be if their sum were split by `shares`.
pub(super) fn expected(a: f64, b: f64, shares: [Logged; 2]) -> [Logged; 2] {
    let log_total = a.max(b).ln() + (a.min(b) / a.max(b)).ln_1p();
    shares
        .map(|share| Logged { value: a * share.value + b * share.value, ln: log_total + share.ln })
}

/// ln(meanᵏ exp(−mean) / k!), for any real `k` ≥ 0.
#[inline]
pub(super) fn ln_poisson(k: f64, mean: Logged) -> f64 {
    if k < LARGE {
        return times_ln(k, mean.ln) - mean.value - ln_gamma(k + 1.0);
    }
    -deviance(k, mean) - LN_SQRT_TAU - 0.5 * k.ln() - 1.0 / (12.0 * k)
}

/// ln(pᵃ qᵇ (a + b)! / (a! b!)), for any real `a` ≥ 0 and `b` ≥ 0.
#[inline]
pub(super) fn ln_binomial(a: f64, b: f64, [p, q]: [Logged; 2]) -> f64 {
    let (fewer, more) = (a.min(b), a.max(b));
    if fewer < LARGE {
        let log_ways = ln_rising(more + 1.0, fewer) - ln_gamma(fewer + 1.0);
        return log_ways + times_ln(a, p.ln) + times_ln(b, q.ln);
    }
    let [mean_a, mean_b] = expected(a, b, [p, q]);
    let spread = 1.0 / a + 1.0 / b;
    let log_peak = 0.5 * spread.ln() - LN_SQRT_TAU + (1.0 / (a + b) - spread) / 12.0;
    log_peak - deviance(a, mean_a) - deviance(b, mean_b)
}

/// ln(a / (a + b)).
#[inline]
pub(super) fn ln_share(a: f64, b: f64) -> f64 {
    if b < a { -(b / a).ln_1p() } else { a.ln() - b.ln() - (a / b).ln_1p() }
}
