//! The incomplete gamma and beta functions, as the logarithms of both tails.
//!
//! statrs' are not in logarithms, so far tails underflow, and its beta stops short of converging
//! for shapes past about 10⁴. The expansions are those of the DLMF, §8.7, §8.9 and §8.17.

use super::Tails;
use super::counts::{Logged, deviance, expected, ln_binomial, ln_poisson, ln_share};
use super::normal::standard_tails;
use crate::real::Number;

/// Past this shape the expansions are slow, and the saddle point is within 10⁻⁹.
const NEARLY_NORMAL: f64 = 1e6;
/// Far more than any shape below that needs.
const MOST_TERMS: u32 = 1_000_000;

/// The tails of `Gamma(shape, 1)` at `x` ≥ 0.
pub(super) fn gamma_tails(shape: f64, x: Logged) -> Tails {
    if x.value == f64::INFINITY {
        return Tails::new(1.0, 0.0);
    }
    if shape > NEARLY_NORMAL {
        let z = (x.value - shape) / shape.sqrt();
        return saddle_point(deviance(shape, x), z, 2.0 / shape.sqrt(), shape);
    }
    let (log_front, Logged { value: x, ln: ln_x }) = (ln_poisson(shape, x), x);
    if x > shape + 1.0 {
        // Each level is divided by x, so that none overflows.
        let term = |n: f64| (n * (shape - n) / x / x, (x - shape + 2.0 * n + 1.0) / x);
        let fraction = continued_fraction((x - shape + 1.0) / x, term);
        return Tails::from_log_above(log_front + shape.ln() - ln_x - fraction.ln());
    }
    let log_below = if shape < 1.0 {
        // Every part is of the order of the shape, so the upper tail keeps its digits too.
        let sum = series(|n| -x / n, |n| shape / (shape + n));
        shape * ln_x - 1.0_f64.ln_rising(shape) + sum.ln_1p()
    } else {
        log_front + series(|n| x / (shape + n), |_| 1.0).ln_1p()
    };
    Tails::from_log_above(log_below).mirrored()
}

/// The tails of `Beta(a, b)` at the first of two shares.
pub(super) fn beta_tails(a: f64, b: f64, [x, rest]: [Logged; 2]) -> Tails {
    if a.min(b) > NEARLY_NORMAL {
        let [mean_a, mean_b] = expected(a, b, [x, rest]);
        let precision = 1.0 / a + 1.0 / b;
        let z = (b * x.value - a * rest.value) * precision.sqrt();
        let skew = 2.0 * (1.0 / a - 1.0 / b) / precision.sqrt();
        return saddle_point(deviance(a, mean_a) + deviance(b, mean_b), z, skew, a.min(b));
    }
    // The expansions converge quickly only below the mean.
    if x.value * (b + 1.0) < rest.value * (a + 1.0) {
        beta_tails_below_mean(a, b, [x, rest])
    } else {
        beta_tails_below_mean(b, a, [rest, x]).mirrored()
    }
}

fn beta_tails_below_mean(a: f64, b: f64, shares: [Logged; 2]) -> Tails {
    let Logged { value: x, ln: ln_x } = shares[0];
    if (b + 1.0) * ln_x * ln_x < 1e-9 {
        // So near 1 the fraction cancels, and −ln x follows a gamma law.
        return gamma_tails(b, Logged::new(-ln_x * (a + 0.5 * (b - 1.0)))).mirrored();
    }
    let log_below = if a < 1.0 {
        let sum = series(|n| (n - b) * x / n, |n| a / (a + n));
        a * ln_x - 1.0_f64.ln_rising(a) + b.ln_rising(a) + sum.ln_1p()
    } else {
        let term = |n: f64| {
            let m = (n / 2.0).floor();
            let (left, right) = if n > 2.0 * m { (-a - m, a + b + m) } else { (m, b - m) };
            (left / (a + n - 1.0) * (right * x / (a + n)), 1.0)
        };
        ln_binomial(a, b, shares) + ln_share(b, a) - continued_fraction(1.0, term).ln()
    };
    Tails::from_log_above(log_below).mirrored()
}

/// Barndorff-Nielsen's r*, at `z` standard deviations from the mean of a law of shape `size`.
fn saddle_point(deviance: f64, z: f64, skew: f64, size: f64) -> Tails {
    let root = (2.0 * deviance).sqrt().copysign(z);
    // Near the mean the correction is 0 / 0, and its limit is nearer than its rounding error.
    let is_central = root.abs() < 1e-9 * size || root.is_infinite() || z == 0.0;
    standard_tails(root + if is_central { skew / 6.0 } else { (z / root).ln() / root })
}

/// The sum over n ≥ 1 of `weight(n)` × `ratio(1)` × … × `ratio(n)`.
fn series(ratio: impl Fn(f64) -> f64, weight: impl Fn(f64) -> f64) -> f64 {
    let (mut product, mut sum) = (1.0, 0.0);
    for n in (1..MOST_TERMS).map(f64::from) {
        product *= ratio(n);
        let term = product * weight(n);
        sum += term;
        if sum.is_nan() || term.abs() <= sum.abs() * f64::EPSILON {
            return sum;
        }
    }
    f64::NAN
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
