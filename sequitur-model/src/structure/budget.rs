//! How much work a search may still do.

/// Steps of work, each of a few nanoseconds. Counting them, not time, keeps results repeatable.
#[derive(Debug)]
pub(crate) struct Budget(pub u64);

impl Budget {
    pub fn unlimited() -> Self {
        Self(u64::MAX)
    }

    pub fn spend(&mut self, steps: usize) {
        self.0 = self.0.saturating_sub(steps as u64);
    }

    pub fn is_spent(&self) -> bool {
        self.0 == 0
    }

    /// Runs `job` on at most this share of what is left.
    pub fn lend<R>(&mut self, share: f64, job: impl FnOnce(&mut Self) -> R) -> R {
        let mut loan = Self(((self.0 as f64 * share) as u64).min(self.0));
        self.0 -= loan.0;
        let result = job(&mut loan);
        self.0 += loan.0;
        result
    }
}
