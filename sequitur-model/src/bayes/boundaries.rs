//! The probability of a boundary after each token.

/// A weighted mean over draws.
pub(super) struct Boundaries {
    /// The weights are relative to this log weight, the largest so far.
    scale: f64,
    total: f64,
    sums: Vec<f64>,
}

impl Boundaries {
    pub fn new(tokens: usize) -> Self {
        Self { scale: f64::MIN, total: 0.0, sums: vec![0.0; tokens] }
    }

    /// Adds a draw whose pieces end at these offsets.
    pub fn add(&mut self, ends: impl IntoIterator<Item = u32>, log_weight: f64) {
        if log_weight > self.scale {
            let shrink = (std::mem::replace(&mut self.scale, log_weight) - log_weight).exp();
            self.sums.iter_mut().chain([&mut self.total]).for_each(|sum| *sum *= shrink);
        }
        let weight = (log_weight - self.scale).exp();
        self.total += weight;
        ends.into_iter().for_each(|end| self.sums[end as usize - 1] += weight);
    }

    pub fn finish(self) -> Vec<f64> {
        self.sums.iter().map(|sum| sum / self.total).collect()
    }
}
