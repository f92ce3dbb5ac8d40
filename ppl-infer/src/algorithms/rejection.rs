//! Rejection sampling (von Neumann, 1951).

use super::limits::{MOST_ATTEMPTS, MOST_SAMPLES};
use crate::algorithm::{Algorithm, Independent, Key, Problem, Runner, Started};

/// Without a bound on attempts, it gives up after this many effects with no acceptance.
const PATIENCE: u64 = 200_000_000;

/// Draws exact, independent samples by keeping each run with probability exp(weight − bound). The
/// evidence is exp(bound) times the share kept.
#[derive(Clone, Debug, PartialEq)]
pub struct Rejection {
    /// How many to accept.
    pub samples: u64,
    /// The largest total log weight that an execution can have.
    pub bound: f64,
    /// Stops after about this many executions, with the samples accepted so far.
    pub attempts: Option<u64>,
}

impl Default for Rejection {
    fn default() -> Self {
        Self { samples: 10_000, bound: 0.0, attempts: None }
    }
}

impl Algorithm for Rejection {
    const NAME: &'static str = "rejection";
    const REPLAYS: bool = false;

    fn keys(&mut self) -> Vec<Key<'_>> {
        vec![
            Key::new("samples", &mut self.samples).within(1.0, MOST_SAMPLES).scales(),
            Key::new("bound", &mut self.bound),
            Key::new("attempts", &mut self.attempts).within(1.0, MOST_ATTEMPTS),
        ]
    }

    fn start<'a>(&self, problem: Problem<'a>, _: &mut Runner) -> Started<'a> {
        let &Self { samples, bound, attempts } = self;
        Ok(Box::new(Independent::in_blocks(problem, samples, move |runs, batch, runner| {
            let share = |all| (u128::from(all) * u128::from(runs.wanted)).div_ceil(samples.into());
            (runs.allowed, runs.patience) =
                attempts.map_or((u64::MAX, PATIENCE), |all| (share(all) as u64, u64::MAX));
            runs.bound = Some(bound);
            problem.model.fill(runs, batch, runner)
        })))
    }
}
