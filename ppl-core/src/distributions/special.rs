//! Special functions, in the forms that stay accurate at the edges.

use std::cell::Cell;

/// ln √(2π).
pub(super) const LN_SQRT_TAU: f64 = 0.918_938_533_204_672_8;

/// ln Σ exp(term), without overflow. It is -∞ for no terms, and for terms that are all -∞.
///
/// ```
/// use ppl_core::distributions::log_sum_exp;
/// assert!((log_sum_exp([-1000.0, -1000.0]) - (2.0_f64.ln() - 1000.0)).abs() < 1e-12);
/// ```
#[inline]
pub fn log_sum_exp(terms: impl IntoIterator<Item = f64>) -> f64 {
    let mut terms = terms.into_iter().filter(|&term| term != f64::NEG_INFINITY);
    let Some(mut largest) = terms.next() else { return f64::NEG_INFINITY };
    let mut others = 0.0;
    for term in terms {
        let ratio = (-(term - largest).abs()).exp();
        (largest, others) =
            if term > largest { (term, (others + 1.0) * ratio) } else { (largest, others + ratio) };
    }
    largest + f64::ln_1p(others)
}

/// ln(1 − exp(x)), for x ≤ 0.
pub(super) fn ln_complement(x: f64) -> f64 {
    if x > -std::f64::consts::LN_2 { (-x.exp_m1()).ln() } else { (-x.exp()).ln_1p() }
}

/// `factor` × `logarithm`, where 0 × ln 0 is 0.
#[inline]
pub(super) fn times_ln(factor: f64, logarithm: f64) -> f64 {
    if factor == 0.0 { 0.0 } else { factor * logarithm }
}

/// ln(1 + x²), also where the square overflows.
#[inline]
pub(super) fn ln_one_plus_square(x: f64) -> f64 {
    if x.abs() > 1e150 { 2.0 * x.abs().ln() } else { (x * x).ln_1p() }
}

/// Recent arguments and results of a function with f(1) = 0. Models ask for the same few over and
/// over, often where the compiler cannot see that they are constant.
struct Recent([Cell<(f64, f64)>; 256]);

impl Recent {
    const fn new() -> Self {
        Self([const { Cell::new((1.0, 0.0)) }; 256])
    }

    #[inline]
    fn get(&self, x: f64, compute: fn(f64) -> f64) -> f64 {
        let slot = &self.0[(x.to_bits().wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 56) as usize];
        if slot.get().0.to_bits() != x.to_bits() {
            slot.set((x, compute(x)));
        }
        slot.get().1
    }
}

thread_local! {
    static LOGARITHMS: Recent = const { Recent::new() };
    static LOG_GAMMAS: Recent = const { Recent::new() };
}

/// ln x, for a probability or a count that is likely to come up again.
#[inline]
pub(super) fn ln_recurring(x: f64) -> f64 {
    LOGARITHMS.with(|recent| recent.get(x, f64::ln))
}

/// ln Γ(x).
#[inline]
pub(super) fn ln_gamma(x: f64) -> f64 {
    LOG_GAMMAS.with(|recent| recent.get(x, libm::lgamma))
}

/// ln n!.
#[inline]
pub(super) fn ln_factorial(n: usize) -> f64 {
    ln_gamma(n as f64 + 1.0)
}

/// ln Γ(x + n) − ln Γ(x). For large x it uses Stirling's series, where the two would cancel.
#[inline]
pub(super) fn ln_rising(x: f64, n: f64) -> f64 {
    if x < 1e4 {
        return ln_gamma(x + n) - ln_gamma(x);
    }
    (x - 0.5) * (n / x).ln_1p() + n * ((x + n).ln() - 1.0) + (1.0 / (x + n) - 1.0 / x) / 12.0
}

/// ln B(a, b).
#[inline]
pub(super) fn ln_beta(a: f64, b: f64) -> f64 {
    ln_gamma(a.min(b)) - ln_rising(a.max(b), a.min(b))
}

/// The nearest number to `x` at which a density on the positive reals is finite. A draw of
/// `Gamma(0.001, 1)` rounds to zero about half of the time.
#[inline]
pub(super) fn nearest_positive(x: f64) -> f64 {
    x.clamp(f64::MIN_POSITIVE, f64::MAX)
}

/// ln x^(shape − 1). A draw that was rounded up to the smallest positive number stands for all the
/// mass below it, which is the density there times x / shape. Leaving out the constant x keeps the
/// ratios between different shapes right.
#[inline]
pub(super) fn ln_power_near_zero(x: f64, shape: f64) -> f64 {
    let log_density = times_ln(shape - 1.0, x.ln());
    if x == f64::MIN_POSITIVE { log_density - shape.ln() } else { log_density }
}

/// Whether `x` is one of the positive reals.
#[inline]
pub(super) fn is_positive(x: f64) -> bool {
    x > 0.0 && x < f64::INFINITY
}

/// The log density of a value outside the support. NaN is nowhere, and stays NaN to be reported.
#[inline]
pub(super) fn outside(x: f64) -> f64 {
    if x.is_nan() { x } else { f64::NEG_INFINITY }
}
