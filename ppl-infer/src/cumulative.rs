//! Draws an index by its weight, many times over.

use ppl_core::Random;

/// Running totals of weights, to draw an index from by bisection.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cumulative(Vec<f64>);

impl FromIterator<f64> for Cumulative {
    fn from_iter<I: IntoIterator<Item = f64>>(weights: I) -> Self {
        let mut cumulative = Self::default();
        cumulative.refill(weights);
        cumulative
    }
}

impl Cumulative {
    pub fn refill(&mut self, weights: impl IntoIterator<Item = f64>) {
        self.0.clear();
        self.0.extend(weights);
        let mut total = 0.0;
        for weight in &mut self.0 {
            total += *weight;
            *weight = total;
        }
    }

    #[inline]
    pub fn pick(&self, random: &mut Random) -> usize {
        let total = self.0.last().copied().unwrap_or(0.0);
        let point = random.uniform_among(|| self.0.iter().map(|sum| sum / total).collect()) * total;
        // A draw below 1 times the total rounds to below the total, so the index is in range. The
        // bits of numbers that are not negative order as the numbers do, and compare faster.
        self.0.partition_point(|sum| sum.to_bits() <= point.to_bits())
    }
}
