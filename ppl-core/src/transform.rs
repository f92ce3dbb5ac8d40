//! Maps each continuous support to free coordinates, in which every point is allowed.

use std::f64::consts::LN_2;

use crate::Support;
use crate::real::Number;

impl Support {
    /// Appends to `value` the numbers of the value whose coordinates are `free`, and returns the
    /// log Jacobian: what to add to the value's log density to get that of the coordinates.
    ///
    /// `free` has [`dimension`](Self::dimension) coordinates. `bounds` are the support's own, if
    /// they have derivatives.
    #[inline]
    pub fn constrain<N: Number>(self, bounds: Option<[N; 2]>, free: &[N], value: &mut Vec<N>) -> N {
        let mut log_jacobian = N::from(0.0);
        match self {
            Self::Interval { low, high } | Self::Sorted { low, high, .. } => {
                let [mut low, high] = bounds.unwrap_or([low.into(), high.into()]);
                for &coordinate in free {
                    let (number, log_slope) = between(low, high, coordinate);
                    log_jacobian += log_slope;
                    value.push(number);
                    low = number;
                }
            }
            // Each part is broken off what is left of a stick. All zeros give equal parts.
            Self::Simplex(_) => {
                let mut log_rest = N::from(0.0);
                for (index, &coordinate) in free.iter().enumerate() {
                    let logit = coordinate - ((free.len() - index) as f64).ln();
                    let log_part = log_rest - (-logit).softplus();
                    log_rest -= logit.softplus();
                    log_jacobian += log_part - logit.softplus();
                    value.push(log_part.exp());
                }
                value.push(log_rest.exp());
            }
            // Each entry is a partial correlation times the length that is left in its row.
            Self::Correlation(size) => {
                let mut free = free.iter();
                for row in 0..size {
                    let mut log_rest = N::from(0.0);
                    for &coordinate in free.by_ref().take(row) {
                        value.push(coordinate.tanh() * log_rest.exp());
                        let log_sech = coordinate - (coordinate * 2.0).softplus() + LN_2;
                        log_jacobian += log_rest + log_sech * 2.0;
                        log_rest += log_sech;
                    }
                    value.push(log_rest.exp());
                    value.extend((row + 1..size).map(|_| N::from(0.0)));
                }
            }
            _ => value.extend(free),
        }
        log_jacobian
    }

    /// Appends to `free` the coordinates of `value`, which undoes [`constrain`](Self::constrain).
    /// A value on the edge of the support has an infinite one.
    pub fn unconstrain(self, value: &[f64], free: &mut Vec<f64>) {
        match self {
            Self::Interval { mut low, high } | Self::Sorted { mut low, high, .. } => {
                for &number in value {
                    let log_gap = |gap: f64| if gap < f64::INFINITY { gap.ln() } else { 0.0 };
                    let is_free = low == f64::NEG_INFINITY && high == f64::INFINITY;
                    free.push(if is_free {
                        number
                    } else {
                        log_gap(number - low) - log_gap(high - number)
                    });
                    low = number;
                }
            }
            Self::Simplex(_) => {
                let (start, mut rest) = (free.len(), 0.0);
                for (later, &part) in value.iter().rev().enumerate() {
                    free.extend((later > 0).then(|| part.ln() - f64::ln(rest / later as f64)));
                    rest += part;
                }
                free[start..].reverse();
            }
            Self::Correlation(size) => {
                for (index, row) in value.chunks(size.max(1)).enumerate() {
                    let length = |part: &[f64]| part.iter().map(|x| x * x).sum::<f64>().sqrt();
                    free.extend((0..index).map(|at| (row[at] / length(&row[at + 1..])).asinh()));
                }
            }
            _ => free.extend(value),
        }
    }
}

/// The number between the bounds that has this coordinate, and the logarithm of its slope.
#[inline]
fn between<N: Number>(low: N, high: N, coordinate: N) -> (N, N) {
    match (low.raw() > f64::NEG_INFINITY, high.raw() < f64::INFINITY) {
        (false, false) => (coordinate, 0.0.into()),
        (true, false) => (low + coordinate.exp(), coordinate),
        (false, true) => (high - (-coordinate).exp(), -coordinate),
        (true, true) => {
            let width = high - low;
            let log_slope = width.ln() + coordinate - coordinate.softplus() * 2.0;
            (low + width * coordinate.logistic(), log_slope)
        }
    }
}
