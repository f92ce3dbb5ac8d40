//! The range and ticks of an axis.

use ppl_infer::summary::text::{count, significant};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Scale {
    pub low: f64,
    pub high: f64,
    is_logarithmic: bool,
}

impl Scale {
    /// A range that is empty, or too narrow for floats to divide, is widened.
    pub fn linear(low: f64, high: f64) -> Self {
        const LARGEST: f64 = 1e300;
        let (low, high) = (low.clamp(-LARGEST, LARGEST), high.clamp(-LARGEST, LARGEST));
        let is_wide = high - low > (1e-12 * low.abs()).max(LARGEST.recip());
        let margin = if is_wide { 0.0 } else { (0.1 * low.abs()).max(0.5) };
        Self { low: low - margin, high: high + margin, is_logarithmic: false }
    }

    /// The same, with some room at each end.
    pub fn around(low: f64, high: f64) -> Self {
        let margin = 0.04 * high - 0.04 * low;
        Self::linear(low - margin, high + margin)
    }

    /// A scale with some room around `values`, which must be positive.
    pub fn logarithmic(values: impl Iterator<Item = f64>) -> Option<Self> {
        let (low, high) = hull(values.map(|value| (value, value)))?;
        Some(Self { low: low / 1.8, high: high * 1.8, is_logarithmic: true })
    }

    /// How far along the axis `value` is, from 0 to 1.
    pub fn share(self, value: f64) -> f64 {
        let place = |value: f64| if self.is_logarithmic { value.ln() } else { value };
        (place(value) - place(self.low)) / (place(self.high) - place(self.low))
    }

    /// About `wanted` round values, with their labels.
    pub fn ticks(self, wanted: usize) -> Vec<(f64, String)> {
        let is_inside = |value: &f64| (-1e-9..=1.0 + 1e-9).contains(&self.share(*value));
        if self.is_logarithmic {
            let decades = self.low.log10().floor() as i32..=self.high.log10().ceil() as i32;
            let leads: &[f64] = if self.high < 300.0 * self.low { &[1.0, 3.0] } else { &[1.0] };
            let values =
                decades.flat_map(|power| leads.iter().map(move |lead| lead * 10_f64.powi(power)));
            return values
                .filter(is_inside)
                .map(|value| (value, significant(value.next_up().next_up(), 1)))
                .collect();
        }
        let rough = (self.high - self.low) / wanted.max(1) as f64;
        let power = (rough / 0.75).log10().floor();
        let unit = 10_f64.powf(power);
        let step =
            [1.0, 2.0].into_iter().find(|lead| 1.6 * lead * unit > rough).unwrap_or(5.0) * unit;
        let label = |value: f64| match power as i32 {
            _ if value == 0.0 => "0".into(),
            0..=6 if value > 0.0 && self.high >= 1e4 => count(value),
            power @ -5..=6 => format!("{value:.*}", (-power).max(0) as usize),
            _ => format!("{value:.*e}", (value.abs().log10().floor() - power).max(0.0) as usize),
        };
        let first = (self.low / step).floor();
        let values = (0..=2 * wanted + 3).map(|index| (first + index as f64) * step);
        values.filter(is_inside).map(|value| (value, label(value))).collect()
    }
}

/// The smallest range that holds all of `ranges`.
pub fn hull(ranges: impl Iterator<Item = (f64, f64)>) -> Option<(f64, f64)> {
    ranges.reduce(|(low, high), (other_low, other_high)| (low.min(other_low), high.max(other_high)))
}
