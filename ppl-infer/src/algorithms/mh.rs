//! Metropolis-Hastings over executions (Wingate, Stuhlmüller and Goodman, 2011), with adaptive
//! joint moves and incremental folds.

use super::limits::{MOST_ATTEMPTS, MOST_CHAINS, MOST_SAMPLES};
use crate::algorithm::{
    Algorithm, Chains, Error, Execution, Key, Length, OPEN, Problem, Runner, Started, Transition,
    Tuned, find_start, require_room,
};

const USUAL_SAMPLES: u64 = 10_000;

/// Metropolis-Hastings, which tunes its moves during warm-up.
#[derive(Clone, Debug, PartialEq)]
pub struct Mh {
    /// Proposals after warm-up, in each chain. By default 10,000, or as many more as it takes for the
    /// chains to agree.
    pub samples: u64,
    /// Proposals that tune each chain and are not kept. By default at least 10,000.
    pub warmup: Option<u64>,
    /// Independent chains.
    pub chains: usize,
    /// Keeps one draw in this many.
    pub thin: u64,
    /// The share of proposals that redraw every choice. By default it suits the model's size.
    pub redraw: Option<f64>,
    /// The most executions to try in the search for each chain's start.
    pub attempts: Option<u64>,
}

impl Default for Mh {
    fn default() -> Self {
        Self { samples: OPEN, warmup: None, chains: 4, thin: 1, redraw: None, attempts: None }
    }
}

impl Algorithm for Mh {
    const NAME: &'static str = "mh";

    fn keys(&mut self) -> Vec<Key<'_>> {
        vec![
            Key::new("samples", &mut self.samples).within(1.0, MOST_SAMPLES).open(USUAL_SAMPLES),
            Key::new("warmup", &mut self.warmup).within(0.0, MOST_SAMPLES).scales(),
            Key::new("chains", &mut self.chains).within(1.0, MOST_CHAINS),
            Key::new("thin", &mut self.thin).within(1.0, MOST_SAMPLES),
            Key::new("redraw", &mut self.redraw).within(0.0, 1.0),
            Key::new("attempts", &mut self.attempts).within(1.0, MOST_ATTEMPTS),
        ]
    }

    fn start<'a>(&self, problem: Problem<'a>, runner: &mut Runner) -> Started<'a> {
        Self { redraw: None, ..self.clone() }.start_with(
            Tuned::new(self.redraw, self.warmup),
            problem,
            runner,
        )
    }
}

impl Mh {
    /// Begins these chains with `transition` as their usual one.
    ///
    /// # Errors
    /// Says that `redraw` is set, that they would not fit in memory, or that no start was found.
    pub fn start_with<'a>(
        &self,
        transition: impl Transition + 'a,
        problem: Problem<'a>,
        runner: &mut Runner,
    ) -> Started<'a> {
        let &Self { samples, warmup, chains, thin, attempts, .. } = self;
        if self.redraw.is_some() {
            Err(Error::Unsupported(
                "`redraw` is a key of the engine's own moves, which are not in use",
            ))?;
        }
        // A chain holds its execution and a proposed one.
        require_room(chains, 2 * Execution::bytes_for(problem.size.choices), "chains")?;
        let length = Length {
            chains,
            warmup,
            samples,
            usual: USUAL_SAMPLES,
            least_warmup: USUAL_SAMPLES,
            thin,
            effective: problem.effective,
            unit: "proposals",
            line: "mh samples",
        };
        let transition = problem.transition(transition);
        let start =
            |runner: &mut Runner| Ok((find_start(problem, attempts, runner)?, transition.clone()));
        Ok(Box::new(Chains::new(problem, length, runner, start)?))
    }
}
