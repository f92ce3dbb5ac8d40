//! Parts of densities and samplers, in the forms that stay accurate at the edges.

use super::Tails;
use super::density::{is_at, ln_again};
use crate::real::Number;

/// ln(1 + (`gap` / `scale`)² / `df`), also where the square overflows.
#[inline]
pub(super) fn ln_one_plus_square<N: Number>(gap: N, scale: N, df: N) -> N {
    let square = (gap / scale / df.sqrt()).square();
    if square.raw() > 1e300 {
        return ((gap.abs().ln() - scale.ln()) * 2.0 - df.ln()).softplus();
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

/// `to` − `from`.
pub(super) fn steps(from: usize, to: usize) -> f64 {
    (to as i128 - from as i128) as f64
}

/// ln Γ(`base` + `to`) − ln Γ(`base` + `from`).
pub(super) fn ln_rising_between(base: f64, from: usize, to: usize) -> f64 {
    (base + from.min(to) as f64).ln_rising(from.abs_diff(to) as f64) * steps(from, to).signum()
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
pub(super) fn ln_slope<N: Number>(x: N, ln_x: N, shape: N) -> N {
    if is_at(x, f64::MIN_POSITIVE) { -ln_x } else { ln_again(shape) - ln_x }
}

/// The log density at 0 of a law that starts as exp(`log_scale`) · x^(shape − 1).
pub(super) fn at_zero<N: Number>(shape: N, log_scale: N) -> N {
    if shape == 1.0 { log_scale } else { ((1.0 - shape.raw()) * f64::INFINITY).into() }
}

/// Whether `x` is one of the positive reals.
#[inline]
pub(super) fn is_positive<N: Number>(x: N) -> bool {
    x > 0.0 && x.raw() < f64::INFINITY
}

/// The log mass that a draw stands for, if it was rounded into the range of positive numbers.
#[inline]
pub(super) fn rounded<N: Number>(x: N, tails: impl Fn() -> Tails<N>) -> Option<N> {
    let least = is_at(x, f64::MIN_POSITIVE).then(|| tails().log_below);
    least.or_else(|| is_at(x, f64::MAX).then(|| tails().log_above))
}
