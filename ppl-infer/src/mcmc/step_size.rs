//! The size of a random walk's steps.

#[derive(Clone, Copy)]
pub(super) struct StepSize {
    pub size: f64,
    updates: u32,
}

impl StepSize {
    pub fn new(size: f64) -> Self {
        Self { size, updates: 0 }
    }

    /// Robbins-Monro: moves toward the acceptance rate that is best in `dimension`, as a share
    /// of the rate that is `attainable` at all.
    pub fn learn_under(&mut self, attainable: f64, log_ratio: f64, dimension: usize) {
        let best_rate = attainable * (0.234 + 0.206 / dimension as f64);
        let rate = if log_ratio.is_nan() { 0.0 } else { log_ratio.min(0.0).exp() };
        let gain = 2.0 / (1.0 + f64::from(self.updates) / 2.0).sqrt();
        self.size = (self.size * (gain * (rate - best_rate)).exp()).clamp(1e-200, 1e200);
        self.updates = self.updates.saturating_add(1);
    }

    /// Lets it learn quickly again, since the chain may have moved on.
    pub fn loosen(&mut self) {
        self.updates = self.updates.min(20);
    }
}
