//! Unbounded coordinates for continuous values: the scale on which they take steps.
//!
//! A positive value has its logarithm, a bounded one the log odds of its place between the bounds,
//! and a vector those of [`Support::constrain`].

use ppl_core::{Support, Value};

/// Whether a value of one support has a counterpart in the other, at the same coordinates.
#[inline]
pub fn correspond(old: Support, new: Support) -> bool {
    match (Bounds::of(old), Bounds::of(new)) {
        (Some(old), Some(new)) => old.are_finite() == new.are_finite(),
        _ => old == new,
    }
}

/// Writes the coordinates of `value`, and gives the log of how fast it changes with them. `None` if it
/// has none.
#[inline]
pub fn read(support: Support, value: &Value, coordinates: &mut [f64]) -> Option<f64> {
    if let Some(bounds) = Bounds::of(support) {
        let log_slope;
        (coordinates[0], log_slope) = bounds.coordinate(value.get()?)?;
        return Some(log_slope);
    }
    let free = of_vector(support, value)?;
    coordinates.iter_mut().zip(&free).for_each(|(to, own)| *to = *own);
    Some(support.constrain(None, &free, &mut Vec::new()))
}

/// The value at `coordinates`, if a float can hold it.
pub fn value_at(support: Support, coordinates: &[f64]) -> Option<Value> {
    if let Some(bounds) = Bounds::of(support) {
        return bounds.value(coordinates[0]).map(|(value, _)| Value::new(value));
    }
    let mut parts = Vec::new();
    support.constrain(None, coordinates, &mut parts);
    Some(Value::new(parts)).filter(|value| of_vector(support, value).is_some())
}

/// As for a number, a vector at the very edge of its support has none.
fn of_vector(support: Support, value: &Value) -> Option<Vec<f64>> {
    let mut free = Vec::new();
    let is_inside = value.with(|parts: &Vec<f64>| {
        support.unconstrain(parts, &mut free);
        !matches!(support, Support::Simplex(_))
            || parts.iter().all(|&part| part > f64::MIN_POSITIVE)
    })?;
    (is_inside && free.iter().all(|own| own.is_finite())).then_some(free)
}

/// Adds `step(k)` to coordinate k of `value`, and gives the value there under the `new` support,
/// with the log Jacobian of the whole map. `None` if either value has no coordinates.
#[inline]
pub fn shift(
    value: &Value,
    (old, new): (Support, Support),
    mut step: impl FnMut(usize) -> f64,
) -> Option<(Value, f64)> {
    if let (Some(old), Some(new)) = (Bounds::of(old), Bounds::of(new)) {
        let (coordinate, old_log_slope) = old.coordinate(value.get()?)?;
        let (moved, log_slope) = new.value(coordinate + step(0))?;
        return Some((Value::new(moved), log_slope - old_log_slope));
    }
    let (mut free, mut parts) = (of_vector(old, value)?, Vec::new());
    let before = old.constrain(None, &free, &mut parts);
    free.iter_mut().enumerate().for_each(|(index, own)| *own += step(index));
    parts.clear();
    let after = new.constrain(None, &free, &mut parts);
    let moved = Value::new(parts);
    of_vector(new, &moved).map(|_| (moved, after - before))
}

#[derive(Clone, Copy)]
struct Bounds {
    low: f64,
    high: f64,
}

impl Bounds {
    #[inline]
    fn of(support: Support) -> Option<Self> {
        let Support::Interval { low, high } = support else { return None };
        Some(Self { low, high })
    }

    #[inline]
    fn are_finite(self) -> (bool, bool) {
        (self.low.is_finite(), self.high.is_finite())
    }

    /// Samplers pile the mass that underflows onto the values at the very edge. Those are atoms, not
    /// points of a density, so steps neither start nor end there; fresh draws reach them.
    #[inline]
    fn surround(self, x: f64) -> bool {
        x - self.low > f64::MIN_POSITIVE && x < self.high.next_down() && x.abs() < 1e307
    }

    /// The coordinate of `x`, and the log of how fast `x` changes with it.
    #[inline]
    fn coordinate(self, x: f64) -> Option<(f64, f64)> {
        self.surround(x).then(|| match self.are_finite() {
            (false, false) => (x, 0.0),
            (true, false) => [(x - self.low).ln(); 2].into(),
            (false, true) => [(self.high - x).ln(); 2].into(),
            (true, true) => {
                let (above, below) = ((x - self.low).ln(), (self.high - x).ln());
                (above - below, above + below - (self.high - self.low).ln())
            }
        })
    }

    /// The inverse of [`coordinate`](Self::coordinate), with the same slope.
    #[inline]
    fn value(self, coordinate: f64) -> Option<(f64, f64)> {
        let (x, log_slope) = match self.are_finite() {
            (false, false) => (coordinate, 0.0),
            (true, false) => (self.low + coordinate.exp(), coordinate),
            (false, true) => (self.high - coordinate.exp(), coordinate),
            (true, true) => {
                // Measured from the nearer bound, where the precision is.
                let gap = (self.high - self.low) / (1.0 + coordinate.abs().exp());
                let x = if coordinate < 0.0 { self.low + gap } else { self.high - gap };
                (x, self.coordinate(x)?.1)
            }
        };
        self.surround(x).then_some((x, log_slope))
    }
}
