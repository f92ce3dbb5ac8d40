//! Sums of probabilities that may be too small for a float.

/// A branch this far below the evidence, in logarithms, cannot change an `f64`.
pub(super) const VANISHING: f64 = -745.0;

/// A running sum of probabilities, as a multiple of the largest.
#[derive(Clone, Copy)]
pub(super) struct Evidence {
    pub log_scale: f64,
    scaled: f64,
}

impl Evidence {
    pub const NONE: Self = Self { log_scale: f64::NEG_INFINITY, scaled: 0.0 };

    #[inline]
    pub fn log(&self) -> f64 {
        self.log_scale + self.scaled.ln()
    }

    /// Adds a term, and gives its share of the sum so far.
    #[inline]
    pub fn add(&mut self, log_joint: f64) -> f64 {
        let gap = log_joint - self.log_scale;
        let ratio = if self.scaled == 0.0 { 0.0 } else { (-gap.abs()).exp() };
        let (kept, term) =
            if gap > 0.0 { (self.scaled * ratio, 1.0) } else { (self.scaled, ratio) };
        (self.log_scale, self.scaled) = (self.log_scale.max(log_joint), kept + term);
        term / self.scaled
    }
}
