//! Checks of parameters. Each fails for NaN.

use crate::InvalidParameter;
use crate::real::Number;

pub(super) type Checked = Result<(), InvalidParameter>;

#[inline(always)]
pub(super) fn that(
    holds: bool,
    parameter: &'static str,
    requirement: &'static str,
    value: f64,
) -> Checked {
    if holds { Ok(()) } else { Err(InvalidParameter { parameter, requirement, value }) }
}

#[inline(always)]
pub(super) fn finite(parameter: &'static str, value: impl Number) -> Checked {
    let value = value.raw();
    that(value.abs() < f64::INFINITY, parameter, "finite", value)
}

#[inline(always)]
pub(super) fn positive(parameter: &'static str, value: impl Number) -> Checked {
    let value = value.raw();
    that(value > 0.0 && value < f64::INFINITY, parameter, "positive and finite", value)
}

#[inline(always)]
pub(super) fn trials(parameter: &'static str, trials: usize) -> Checked {
    that(trials as f64 <= 1e18, parameter, "at most 1e18", trials as f64)
}

/// The sum of `weights`, or else the first that is negative, for [`weights`] to report.
#[inline]
pub(super) fn total_of<N: Number>(weights: &[N]) -> N {
    let negative = weights.iter().copied().find(|weight| weight.raw() < 0.0);
    negative.unwrap_or_else(|| weights.iter().copied().sum())
}

#[inline(always)]
pub(super) fn weights(parameter: &'static str, total: f64) -> Checked {
    let requirement = "a list with no negative entry and a positive, finite sum";
    that(total > 0.0 && total < f64::INFINITY, parameter, requirement, total)
}

#[inline]
pub(super) fn length(parameter: &'static str, found: usize, expected: usize) -> Checked {
    that(found == expected, parameter, "the same as the number of weights", found as f64)
}
