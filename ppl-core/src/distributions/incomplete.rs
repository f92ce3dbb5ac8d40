//! The incomplete gamma and beta functions, as the logarithms of both tails.
//!
//! statrs' are not in logarithms, so far tails underflow, and its beta stops short of converging
//! for shapes past about 10⁴. The expansions are those of the DLMF, §8.7, §8.9 and §8.17.

use super::Tails;
use super::special::{ln_beta, ln_gamma};

/// Enough for shapes up to about 10¹⁰. Past that the result is NaN, and is reported.
const MOST_TERMS: u32 = 1_000_000;

/// The tails of `Gamma(shape, 1)` at `x` > 0.
pub(super) fn gamma_tails(shape: f64, x: f64) -> Tails {
    let log_front = shape * x.ln() - x - ln_gamma(shape);
    if x > shape + 1.0 {
        let term = |n: f64| (n * (shape - n), x - shape + 2.0 * n + 1.0);
        return Tails::from_log_above(log_front - continued_fraction(x - shape + 1.0, term).ln());
    }
    let (mut term, mut sum) = (1.0, 1.0);
    let converges = (1..MOST_TERMS).any(|n| {
        term *= x / (shape + f64::from(n));
        sum += term;
        term < sum * f64::EPSILON
    });
    let log_below = if converges { log_front + sum.ln() - shape.ln() } else { f64::NAN };
    Tails::from_log_above(log_below).mirrored()
}

/// The tails of `Beta(a, b)` at `x`, whose complement is given too so that neither loses digits.
pub(super) fn beta_tails(a: f64, b: f64, x: f64, complement: f64) -> Tails {
    let log_below = |a: f64, b: f64, x: f64, complement: f64| {
        let term = |n: f64| {
            let m = (n / 2.0).floor();
            let top = if n > 2.0 * m { -(a + m) * (a + b + m) } else { m * (b - m) };
            (top * x / ((a + n - 1.0) * (a + n)), 1.0)
        };
        let log_front = a * x.ln() + b * complement.ln() - ln_beta(a, b);
        log_front - (a * continued_fraction(1.0, term)).ln()
    };
    // The fraction converges quickly only below the mean.
    if x * (a + b + 2.0) < a + 1.0 {
        Tails::from_log_above(log_below(a, b, x, complement)).mirrored()
    } else {
        Tails::from_log_above(log_below(b, a, complement, x))
    }
}

/// `first` + a₁ / (b₁ + a₂ / (b₂ + …)) for `term(n)` = (aₙ, bₙ), by Lentz's method.
fn continued_fraction(first: f64, term: impl Fn(f64) -> (f64, f64)) -> f64 {
    let not_zero = |x: f64| if x == 0.0 { 1e-300 } else { x };
    let (mut value, mut tops, mut bottoms) = (first, first, 0.0);
    for n in 1..MOST_TERMS {
        let (a, b) = term(f64::from(n));
        (tops, bottoms) = (not_zero(b + a / tops), not_zero(b + a * bottoms).recip());
        value *= tops * bottoms;
        if value.is_nan() || (tops * bottoms - 1.0).abs() <= 2.0 * f64::EPSILON {
            return value;
        }
    }
    f64::NAN
}
