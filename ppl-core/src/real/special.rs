//! Special functions, in the forms that stay accurate at the edges.

use std::cell::Cell;
use std::f64::consts::{PI, SQRT_2};

/// ln √(2π).
pub(crate) const LN_SQRT_TAU: f64 = 0.918_938_533_204_672_8;

/// ln(1 − exp(x)), for x ≤ 0.
pub(super) fn ln_complement(x: f64) -> f64 {
    if x > -std::f64::consts::LN_2 { (-x.exp_m1()).ln() } else { (-x.exp()).ln_1p() }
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
pub(crate) fn ln_recurring(x: f64) -> f64 {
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

/// ln P(Z > z). Where the probability would underflow, the asymptotic series takes over.
pub(super) fn ln_normal_tail(z: f64) -> f64 {
    if z < 0.0 {
        return (-0.5 * libm::erfc(-z / SQRT_2)).ln_1p();
    }
    if z < 35.0 {
        return (0.5 * libm::erfc(z / SQRT_2)).ln();
    }
    let series = [9.0, 7.0, 5.0, 3.0, 1.0].iter().fold(1.0, |rest, odd| 1.0 - odd * rest / (z * z));
    -0.5 * z * z - LN_SQRT_TAU - z.ln() + series.ln()
}

/// x − ln(1 + x).
pub(super) fn less_ln_1p(x: f64) -> f64 {
    if x.abs() < 0.01 {
        return x * x * (2..11).rev().fold(0.0, |rest, n| 1.0 / f64::from(n) - x * rest);
    }
    x - x.ln_1p()
}

/// The derivative of ln Γ, to about 10⁻¹².
pub(super) fn digamma(mut x: f64) -> f64 {
    if x < 0.0 {
        return digamma(1.0 - x) - PI / (PI * x).tan();
    }
    let mut steps = 0.0;
    while x < 9.0 {
        steps += 1.0 / x;
        x += 1.0;
    }
    let terms = [-1.0 / 240.0, 1.0 / 252.0, -1.0 / 120.0, 1.0 / 12.0];
    x.ln() - 0.5 / x - terms.iter().fold(0.0, |rest, term| (rest + term) / (x * x)) - steps
}
