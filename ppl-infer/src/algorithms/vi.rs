//! Variational inference with normal families (Kucukelbir and others, 2017), on fixed draws
//! (Giordano, Ingram and Broderick, 2024), and corrected by importance weights (Yao and others, 2018).

use super::limits::{MOST_SAMPLES, MOST_STARTS};
use crate::algorithm::{Algorithm, Approximation, Family, Fit, Key, Problem, Runner, Started};

/// Fits the normal that is nearest to the posterior, and weights its draws.
#[derive(Clone, Debug, PartialEq)]
pub struct Vi {
    /// Draws from the fitted approximation.
    pub samples: u64,
    /// By default full up to 100 coordinates, and diagonal beyond.
    pub family: Option<Family>,
    /// Fits from this many starts, and mixes those that differ.
    pub starts: usize,
}

impl Default for Vi {
    fn default() -> Self {
        Self { samples: 10_000, family: None, starts: 4 }
    }
}

impl Algorithm for Vi {
    const NAME: &'static str = "vi";

    fn keys(&mut self) -> Vec<Key<'_>> {
        vec![
            Key::new("samples", &mut self.samples).within(1.0, MOST_SAMPLES).scales(),
            Key::new("family", &mut self.family),
            Key::new("starts", &mut self.starts).within(1.0, MOST_STARTS),
        ]
    }

    fn start<'a>(&self, problem: Problem<'a>, runner: &mut Runner) -> Started<'a> {
        let fit = Approximation::fit(problem, Fit::Variational(self.family), self.starts, runner)?;
        fit.sampler(problem, self.samples)
    }
}
