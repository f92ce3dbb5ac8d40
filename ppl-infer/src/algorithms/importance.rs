//! Importance sampling from the prior: likelihood weighting (Fung and Chang, 1989).

use super::limits::MOST_SAMPLES;
use crate::algorithm::{
    Algorithm, Independent, Key, OPEN, Problem, Runner, SecondOpinion, Started,
};

/// Runs the model forward, and weights each run.
#[derive(Clone, Debug, PartialEq)]
pub struct Importance {
    /// How many runs. By default 100,000, or as many more as the weights call for.
    pub samples: u64,
}

impl Default for Importance {
    fn default() -> Self {
        Self { samples: OPEN }
    }
}

impl Algorithm for Importance {
    const NAME: &'static str = "importance";
    const REPLAYS: bool = false;

    fn keys(&mut self) -> Vec<Key<'_>> {
        vec![
            Key::new("samples", &mut self.samples)
                .within(1.0, MOST_SAMPLES)
                .open(Independent::USUAL),
        ]
    }

    fn start<'a>(&self, problem: Problem<'a>, _: &mut Runner) -> Started<'a> {
        let sampler = Independent::in_blocks(problem, self.samples, move |runs, batch, runner| {
            problem.model.fill(runs, batch, runner)
        });
        let sampler = sampler.advising("Try `auto`, or more `samples`.");
        Ok(Box::new(SecondOpinion::on(sampler, problem, self.samples != OPEN)))
    }
}
