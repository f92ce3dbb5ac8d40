//! `exp` and `ln` with no branch, call or table, so that loops over them vectorise.
//!
//! They are within 10⁻¹⁴ of the true value, relative to it. They fuse no multiplication with an
//! addition, so every processor gives the same bits.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, SQRT_2};

/// Adding it rounds to an integer, and leaves that in the low bits.
const ROUNDER: f64 = 1.5 * (1_u64 << 52) as f64;
/// ln 2 in two parts. The first has so few bits that its multiples are exact.
const LN_2_PARTS: [f64; 2] = [0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10];

#[inline(always)]
pub(super) fn exp(x: f64) -> f64 {
    let rounded = x * LOG2_E + ROUNDER;
    let twos = rounded - ROUNDER;
    let r = x - twos * LN_2_PARTS[0] - twos * LN_2_PARTS[1];
    let (r2, r4) = (r * r, r * r * (r * r));
    // Four terms of the series, from the one that is divided by `first`, which is `n`!.
    let four = |n: f64, first: f64| {
        let (second, third) = (first * (n + 1.0), first * (n + 1.0) * (n + 2.0));
        (1.0 / first + r * (1.0 / second)) + r2 * (1.0 / third + r * (1.0 / (third * (n + 3.0))))
    };
    let series = four(0.0, 1.0) + r4 * four(4.0, 24.0) + r4 * r4 * four(8.0, 40_320.0);
    let power = series * f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52);
    let power = if x > 709.0 { f64::INFINITY } else { power };
    if x < -708.0 { 0.0 } else { power }
}

#[inline(always)]
pub(super) fn ln(x: f64) -> f64 {
    let [term, factor] = split(x);
    term + twice_atanh((factor - 1.0) / (factor + 1.0))
}

/// ln `x` as a term plus the logarithm of a factor between √½ and √2.
#[inline(always)]
pub(super) fn split(x: f64) -> [f64; 2] {
    let shifted = x.to_bits().wrapping_add(1.0_f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let twos = f64::from_bits(ROUNDER.to_bits() + (shifted >> 52)) - (ROUNDER + 1023.0);
    let factor = f64::from_bits((shifted & ((1 << 52) - 1)) + FRAC_1_SQRT_2.to_bits());
    let elsewhere = if x == 0.0 { f64::NEG_INFINITY } else { f64::NAN };
    [if (f64::MIN_POSITIVE..=f64::MAX).contains(&x) { twos * LN_2 } else { elsewhere }, factor]
}

#[inline(always)]
pub(super) fn ln_1p(x: f64) -> f64 {
    let sum = 1.0 + x;
    ln(sum) + if sum > 0.0 { (x - (sum - 1.0)) / sum } else { 0.0 }
}

/// `ln_1p` for 0 ≤ `x` ≤ 1, to the last digit or so. It is quicker than the system's even alone.
#[inline(always)]
pub(super) fn ln_1p_of_fraction(x: f64) -> f64 {
    let twos = if x > SQRT_2 - 1.0 { 1.0 } else { 0.0 };
    twos * LN_2 + twice_atanh((x - twos) / (x + 2.0 + twos))
}

/// For |`s`| < 0.172.
#[inline(always)]
fn twice_atanh(s: f64) -> f64 {
    let (s2, s4) = (s * s, s * s * (s * s));
    let two = |odd: f64| 2.0 / odd + s2 * (2.0 / (odd + 2.0));
    let s8 = s4 * s4;
    s * (two(1.0) + s4 * two(5.0) + s8 * (two(9.0) + s4 * two(13.0) + s8 * two(17.0)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn they_match_the_standard_library() {
        let near = |found: f64, right: f64| found == right || (found / right - 1.0).abs() < 1e-14;
        for x in (-7000..7000).map(|step| f64::from(step) * 0.101) {
            let (power, fraction) = (x.exp(), (-x.abs() / 20.0).exp());
            assert!(near(exp(x), power), "exp {x}");
            assert!(near(ln(power), power.ln()), "ln {power}");
            assert!(near(ln_1p(power), power.ln_1p()), "ln_1p {power}");
            assert!(near(ln_1p_of_fraction(fraction), fraction.ln_1p()), "{fraction}");
        }
        assert_eq!([exp(f64::NEG_INFINITY), exp(1e9)], [0.0, f64::INFINITY]);
        assert!(exp(f64::NAN).is_nan() && ln(-1.0).is_nan());
    }
}
