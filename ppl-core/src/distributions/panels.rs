//! The mass of an interval from the density alone, for where the tails cannot give it: they cancel
//! when the interval holds little of either, and lose their digits very far from the mode.

use super::{Ordered, Truncatable};
use crate::Random;
use crate::real::{Number, log_sum_exp};

/// The nodes in [0, ½] and the weights of Gauss-Legendre rules. Each node counts at both ends.
const THREE_POINTS: [(f64, f64); 2] = [(0.112_701_665_379_258_3, 5.0 / 18.0), (0.5, 2.0 / 9.0)];
const FIVE_POINTS: [(f64, f64); 3] = [
    (0.046_910_077_030_668, 0.118_463_442_528_094_54),
    (0.230_765_344_947_158_45, 0.239_314_335_249_683_23),
    (0.5, 32.0 / 225.0),
];
/// The most that the log density may vary within a panel.
const FLAT: f64 = 1.0;
/// Enough to follow 1 / x over every power of two. A density that needs more is only noise.
const MOST_PANELS: u32 = 50_000;

/// An interval over which the density is smooth and nearly flat, or which cannot be split.
#[derive(Clone, Copy)]
pub(super) struct Panel<V> {
    low: V,
    high: V,
    log_peak: f64,
    log_mass: f64,
}

/// The density between two finite bounds, relative to that at the denser of them.
pub(super) struct Panels<'a, D: Truncatable> {
    pub law: &'a D,
    pub anchor: D::Value,
    pub other_end: D::Value,
    /// Whether the density only falls from the anchor on.
    pub falls: bool,
}

impl<D: Truncatable> Panels<'_, D> {
    /// The mass, divided by the density at the anchor.
    pub fn log_mass(&self) -> f64 {
        self.walk(|_, _| {})
    }

    /// Visits the middle of each panel, with its mass on the same scale.
    pub fn for_each(&self, mut visit: impl FnMut(D::Value, f64)) {
        self.walk(|panel, _| visit(panel.low.toward(panel.high, 0.5), panel.log_mass));
    }

    pub fn sample(&self, random: &mut Random) -> D::Value {
        let mut chosen = None;
        self.walk(|panel, log_total| {
            if random.accept(panel.log_mass - log_total) {
                chosen = Some(panel);
            }
        });
        let Some(Panel { low, high, log_peak, .. }) = chosen else { return self.anchor };
        if high.rank() - low.rank() <= 1 {
            return if self.height(low) >= self.height(high) { low } else { high };
        }
        // The peak between the nodes is a little higher than at any of them.
        let fits = |value, random: &mut Random| random.accept(self.height(value) - log_peak - 0.1);
        let mut draw = || Some(low.toward(high, random.uniform())).filter(|&at| fits(at, random));
        (0..1000).find_map(|_| draw()).unwrap_or(low)
    }

    fn height(&self, value: D::Value) -> f64 {
        if value == self.anchor { 0.0 } else { self.law.log_ratio(value, self.anchor) }
    }

    /// Visits each panel with the mass so far, from the anchor on, and returns the whole mass.
    fn walk(&self, mut visit: impl FnMut(Panel<D::Value>, f64)) -> f64 {
        let rises = self.anchor < self.other_end;
        let ends = (self.anchor, self.other_end);
        let mut next = Some(if rises { ends } else { (ends.1, ends.0) });
        let (mut later, mut log_total, mut count) = (Vec::new(), f64::NEG_INFINITY, 0);
        while let Some((low, high)) = next.take().or_else(|| later.pop()) {
            count += 1;
            let (panel, is_settled) = self.measure(low, high);
            if self.falls && panel.log_peak + low.log_width(high) < log_total - 40.0 {
                continue;
            }
            if is_settled || count > MOST_PANELS {
                log_total = log_sum_exp([log_total, panel.log_mass]);
                visit(panel, log_total);
                continue;
            }
            let middle = low.rank().midpoint(high.rank());
            let after = middle + u64::from(!D::Value::IS_CONTINUOUS);
            let halves = ((low, Ordered::from_rank(middle)), (Ordered::from_rank(after), high));
            next = Some(if rises { halves.0 } else { halves.1 });
            later.push(if rises { halves.1 } else { halves.0 });
        }
        log_total
    }

    /// A panel, and whether its mass can be trusted.
    fn measure(&self, low: D::Value, high: D::Value) -> (Panel<D::Value>, bool) {
        let ends = [self.height(low), self.height(high)];
        let (mut least, mut most) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
        let (log_width, steps) = (low.log_width(high), high.rank() - low.rank());
        if steps <= u64::from(D::Value::IS_CONTINUOUS) {
            // Between neighbouring numbers the density is taken to fall exponentially.
            let fall = (most - least).min(f64::MAX);
            let log_mean = if fall > 0.0 { (-fall).ln_complement() - fall.ln() } else { 0.0 };
            return (
                Panel { low, high, log_peak: most, log_mass: most + log_mean + log_width },
                true,
            );
        }
        let base = most;
        let mut mean = |rule: &[(f64, f64)]| {
            let mut sum = 0.0;
            for &(share, weight) in rule {
                for at in [low.toward(high, share), high.toward(low, share)] {
                    let height = self.height(at);
                    (least, most) = (least.min(height), most.max(height));
                    sum += weight * (height - base).exp();
                }
            }
            sum.ln()
        };
        let (rough, fine) = (mean(&THREE_POINTS), mean(&FIVE_POINTS));
        let is_settled = steps > 1 && most - least < FLAT && (rough - fine).abs() < 1e-8;
        (Panel { low, high, log_peak: most, log_mass: base + fine + log_width }, is_settled)
    }
}
