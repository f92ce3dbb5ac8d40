//! Special functions, in the forms that stay accurate at the edges.

use std::borrow::Borrow;
use std::cell::Cell;

/// ln √(2π).
pub(super) const LN_SQRT_TAU: f64 = 0.918_938_533_204_672_8;

/// ln Σ exp(term), without overflow. It is -∞ for no terms, and for terms that are all -∞.
///
/// ```
/// use ppl_core::distributions::log_sum_exp;
/// assert!((log_sum_exp([-1000.0, -1000.0]) - (2.0_f64.ln() - 1000.0)).abs() < 1e-12);
/// let terms = vec![0.0, f64::NEG_INFINITY];
/// assert_eq!(log_sum_exp(&terms), 0.0);
/// ```
#[inline]
pub fn log_sum_exp(terms: impl IntoIterator<Item: Borrow<f64>>) -> f64 {
    let mut terms =
        terms.into_iter().map(|term| *term.borrow()).filter(|&term| term != f64::NEG_INFINITY);
    let Some(mut largest) = terms.next() else { return f64::NEG_INFINITY };
    let mut others = 0.0;
    for term in terms {
        let ratio = if term == largest { 1.0 } else { (-(term - largest).abs()).exp() };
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

/// ln(1 + (`gap` / `scale`)² / `df`), also where the square overflows.
#[inline]
pub(super) fn ln_one_plus_square(gap: f64, scale: f64, df: f64) -> f64 {
    let square = (gap / scale / df.sqrt()).powi(2);
    if square > 1e300 {
        return log_sum_exp([0.0, 2.0 * (gap.abs().ln() - scale.ln()) - df.ln()]);
    }
    square.ln_1p()
}

/// ln(`x` / `from`), with all its digits when they are close.
pub(super) fn ln_ratio(x: f64, from: f64) -> f64 {
    let excess = (x - from) / from;
    if excess.abs() < 0.5 { excess.ln_1p() } else { x.ln() - from.ln() }
}

/// `location` + `offset`, or the [`farthest`] draw if that overflows.
#[inline(always)]
pub(super) fn shifted(location: f64, offset: f64) -> f64 {
    let x = location + offset;
    if x.abs() < f64::INFINITY { x } else { farthest(location, offset) }
}

/// The farthest number toward `side` whose distance from `location` is finite.
#[cold]
pub(super) fn farthest(location: f64, side: f64) -> f64 {
    let end = f64::MAX.next_down().copysign(side);
    if location * side < 0.0 { end + location } else { end }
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

/// ln Γ(x + n) − ln Γ(x). Where the two would cancel, it uses Stirling's series.
#[inline]
pub(super) fn ln_rising(mut x: f64, n: f64) -> f64 {
    if x < 1e4 && (n >= 1e-3 || n == 0.0) {
        return ln_gamma(x + n) - ln_gamma(x);
    }
    let mut steps = 0.0;
    while x > 0.0 && x < 50.0 {
        steps += if n < x { (n / x).ln_1p() } else { (x + n).ln() - x.ln() };
        x += 1.0;
    }
    let series = n / (120.0 * (x * (x + n)).powi(2)) - n / (12.0 * x * (x + n));
    (x - 0.5) * (n / x).ln_1p() + n * ((x + n).ln() - 1.0) + series - steps
}

/// `to` − `from`.
pub(super) fn steps(from: usize, to: usize) -> f64 {
    (to as i128 - from as i128) as f64
}

/// ln Γ(`base` + `to`) − ln Γ(`base` + `from`).
pub(super) fn ln_rising_between(base: f64, from: usize, to: usize) -> f64 {
    ln_rising(base + from.min(to) as f64, from.abs_diff(to) as f64) * steps(from, to).signum()
}

/// The nearest number to `x` at which a density on the positive reals is finite. A draw of
/// `Gamma(0.001, 1)` rounds to zero about half of the time.
#[inline]
pub(super) fn nearest_positive(x: f64) -> f64 {
    x.clamp(f64::MIN_POSITIVE, f64::MAX)
}

/// What turns ln x^shape into ln(shape · x^(shape − 1)). A draw that was rounded up to the smallest
/// positive number stands for all the mass below it, which is the density there times x / shape.
/// Leaving out the constant x keeps the ratios between different shapes right.
#[inline]
pub(super) fn ln_slope(x: f64, ln_x: f64, shape: f64) -> f64 {
    if x == f64::MIN_POSITIVE { -ln_x } else { ln_recurring(shape) - ln_x }
}

/// The log density at 0 of a law that starts as exp(`log_scale`) · x^(shape − 1).
pub(super) fn at_zero(shape: f64, log_scale: f64) -> f64 {
    if shape == 1.0 { log_scale } else { (1.0 - shape) * f64::INFINITY }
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
