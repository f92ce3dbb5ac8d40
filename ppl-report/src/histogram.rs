//! Histograms, for the terminal and for plots.

use std::fmt::{self, Display};

use ppl_infer::Posterior;
use ppl_infer::summary::text::percent;

use crate::scale::Scale;

/// The histogram of `quantity`, which prints as bars over an axis.
///
/// ```
/// use ppl_infer::prelude::*;
///
/// let posterior = infer(&|cx: &mut Context| cx.sample(Gamma::new(3.0, 1.0)), "rejection")?;
/// println!("{}", ppl_report::histogram(&posterior, |&value| value));
/// # Ok::<(), ppl_infer::Error>(())
/// ```
pub fn histogram<T>(posterior: &Posterior<T>, quantity: impl Fn(&T) -> f64) -> Histogram {
    Histogram::for_terminal(&Points::new(
        posterior.iter().map(|(value, weight)| (quantity(value), weight)),
    ))
}

/// Finite values in order, with their weights.
pub(crate) struct Points(Vec<(f64, f64)>);

impl Points {
    pub fn new(points: impl Iterator<Item = (f64, f64)>) -> Self {
        let mut points: Vec<_> = points.filter(|(value, _)| value.is_finite()).collect();
        points.sort_unstable_by(|left, right| left.0.total_cmp(&right.0));
        Self(points)
    }

    pub fn of_column(column: &Posterior<Option<f64>>) -> Self {
        Self::new(column.iter().filter_map(|(&value, weight)| Some((value?, weight))))
    }

    pub fn quantile(&self, level: f64) -> Option<f64> {
        let mut left = level * self.0.iter().map(|(_, weight)| weight).sum::<f64>();
        let reached = self.0.iter().find(|(_, weight)| {
            left -= weight;
            left <= 0.0
        });
        Some(reached.or(self.0.last())?.0)
    }

    /// The range worth showing: nearly all of the weight, but not the whole of a heavy tail.
    pub fn range(&self) -> Option<(f64, f64)> {
        let (least, most) = (self.quantile(0.001)?, self.quantile(0.999)?);
        let (low, high) = (self.quantile(0.05)?, self.quantile(0.95)?);
        let reach = if high > low { high - low } else { f64::INFINITY };
        Some((least.max(low - reach), most.min(high + reach)))
    }

    pub fn are_whole(&self) -> bool {
        self.0.iter().all(|(value, _)| value.fract() == 0.0 && value.abs() < 1e15)
    }
}

/// The weight in each of a row of equal bins; see [`histogram`].
#[derive(Clone, Debug, PartialEq)]
pub struct Histogram {
    pub(crate) low: f64,
    pub(crate) width: f64,
    pub(crate) weights: Vec<f64>,
}

const COLUMNS: usize = 60;
const ROWS: usize = 6;

impl Histogram {
    /// At most `bins` bins over `range`. Those for whole numbers each hold equally many.
    pub(crate) fn new(
        points: &Points,
        (low, high): (f64, f64),
        bins: usize,
        are_whole: bool,
    ) -> Self {
        let (low, width, bins) = if are_whole {
            let count = high.floor() - low.ceil() + 1.0;
            let width = (count / bins as f64).ceil();
            (low.ceil() - 0.5, width, (count / width).ceil() as usize)
        } else {
            let scale = Scale::linear(low, high);
            (scale.low, (scale.high - scale.low) / bins as f64, bins)
        };
        let mut weights = vec![0.0; bins];
        for &(value, weight) in points.0.iter().filter(|&&(value, _)| low <= value && value <= high)
        {
            weights[(((value - low) / width) as usize).min(bins - 1)] += weight;
        }
        Self { low, width, weights }
    }

    pub(crate) fn for_terminal(points: &Points) -> Self {
        Self::new(points, points.range().unwrap_or((0.0, 0.0)), COLUMNS, points.are_whole())
    }

    pub(crate) fn high(&self) -> f64 {
        self.low + self.width * self.weights.len() as f64
    }
}

impl Display for Histogram {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const LEVELS: [&str; 9] = [" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];
        let cells = COLUMNS / self.weights.len();
        let tallest = self.weights.iter().copied().fold(0.0, f64::max);
        for row in (0..ROWS).rev() {
            let bar = |weight: &f64| {
                let eighths = (weight / tallest * (8 * ROWS) as f64).round() as usize;
                LEVELS[eighths.saturating_sub(8 * row).min(8)].repeat(cells)
            };
            writeln!(f, "{}", self.weights.iter().map(bar).collect::<String>().trim_end())?;
        }

        let length = cells * self.weights.len();
        let scale = Scale::linear(self.low, self.high());
        let (mut axis, mut labels) = (vec!['─'; length], String::new());
        for (value, label) in scale.ticks(length / 10) {
            let column = ((scale.share(value) * length as f64) as usize).min(length - 1);
            let start = column.saturating_sub(label.len() / 2);
            if labels.is_empty() || start > labels.len() {
                axis[column] = '┬';
                labels = format!("{labels:start$}{label}");
            }
        }
        write!(f, "{}\n{labels}", String::from_iter(axis))?;
        match 1.0 - self.weights.iter().sum::<f64>() {
            missing if missing >= 0.01 => write!(f, "  ({} not shown)", percent(missing)),
            _ => Ok(()),
        }
    }
}
