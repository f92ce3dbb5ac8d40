//! The No-U-Turn Sampler (Hoffman and Gelman, 2014), with Metropolis-Hastings between its
//! trajectories for whatever they cannot move.

use std::cell::RefCell;
use std::slice::Iter;

use super::limits::{MOST_ATTEMPTS, MOST_CHAINS, MOST_SAMPLES};
use crate::algorithm::{
    Algorithm, Chains, Error, Execution, Key, Length, Moved, NoUTurn, OPEN, On, Problem, Runner,
    Saved, Selection, Started, Stats, Target, Transition, Tuned, find_start, require_room,
};

const USUAL_SAMPLES: u64 = 1000;
const USUAL_WARMUP: u64 = 400;
/// The most proposals of discrete choices between two trajectories.
const MOST_PROPOSALS: usize = 10_000;

/// Hamiltonian Monte Carlo, which finds its own start, step and metric.
#[derive(Clone, Debug, PartialEq)]
pub struct Nuts {
    /// Trajectories after warm-up, in each chain. By default 1,000, or as many more as it takes for
    /// the chains to agree.
    pub samples: u64,
    /// Trajectories that tune each chain and are not kept. By default at least 400.
    pub warmup: Option<u64>,
    /// Independent chains.
    pub chains: usize,
    /// Keeps one draw in this many.
    pub thin: u64,
    /// The mean acceptance to tune the step for; 0.82 by default.
    pub accept: Option<f64>,
    /// The most times that a trajectory may double.
    pub depth: u32,
    /// The most executions to try in the search for each chain's start.
    pub attempts: Option<u64>,
}

impl Default for Nuts {
    fn default() -> Self {
        Self {
            samples: OPEN,
            warmup: None,
            chains: 4,
            thin: 1,
            accept: None,
            depth: 10,
            attempts: None,
        }
    }
}

impl Algorithm for Nuts {
    const NAME: &'static str = "nuts";

    fn keys(&mut self) -> Vec<Key<'_>> {
        vec![
            Key::new("samples", &mut self.samples).within(1.0, MOST_SAMPLES).open(USUAL_SAMPLES),
            Key::new("warmup", &mut self.warmup).within(0.0, MOST_SAMPLES).scales(),
            Key::new("chains", &mut self.chains).within(1.0, MOST_CHAINS),
            Key::new("thin", &mut self.thin).within(1.0, MOST_SAMPLES),
            Key::new("accept", &mut self.accept).within(0.1, 0.9999),
            Key::new("depth", &mut self.depth).within(1.0, 20.0),
            Key::new("attempts", &mut self.attempts).within(1.0, MOST_ATTEMPTS),
        ]
    }

    fn start<'a>(&self, problem: Problem<'a>, runner: &mut Runner) -> Started<'a> {
        let &Self { samples, warmup, chains, thin, attempts, .. } = self;
        // Beside two executions, a chain holds the draws of its warm-up and its trajectory.
        let bytes = 2 * Execution::bytes_for(problem.size.choices) + 4096 * problem.size.choices;
        require_room(chains, bytes, "chains")?;
        let length = Length {
            chains,
            warmup,
            samples,
            usual: USUAL_SAMPLES,
            least_warmup: USUAL_WARMUP,
            thin,
            effective: problem.effective,
            unit: "trajectories",
            line: "nuts samples",
        };
        let is_free_to_start = problem.start.names().len() == 0;
        let (mut peaks, mut hybrid) = (Vec::new(), self.hybrid(false));
        if is_free_to_start && warmup != Some(0) {
            let first = find_start(problem, attempts, runner)?;
            peaks = hybrid.trajectories.find_peaks(&first, &mut problem.target(), runner)?;
        }
        hybrid.trajectories.seeks_start = is_free_to_start && peaks.is_empty();
        let transition = problem.transition(hybrid);
        let peaks = RefCell::new(peaks.iter().cycle());
        let start = |runner: &mut Runner| {
            let peak = peaks.borrow_mut().next().cloned();
            Ok((
                peak.map_or_else(|| find_start(problem, attempts, runner), Ok)?,
                transition.clone(),
            ))
        };
        Ok(Box::new(Chains::new(problem, length, runner, start)?))
    }
}

impl Nuts {
    /// One step of its chains. If it `seeks_start`, its warm-up begins by looking for a better one.
    pub fn transition(&self, seeks_start: bool) -> impl Transition + Clone + use<> {
        self.hybrid(seeks_start)
    }

    fn hybrid(&self, seeks_start: bool) -> Hybrid {
        let mut trajectories = NoUTurn::default();
        (trajectories.accept, trajectories.depth) = (self.accept, self.depth);
        trajectories.seeks_start = seeks_start;
        let discrete = (0, Tuned::default().on(Selection::discrete()));
        Hybrid { trajectories, discrete, any: (0, Tuned::default()) }
    }
}

/// A trajectory, and then as many proposals of each kind as the model has been seen to need. Those
/// numbers must not follow the execution at hand, so they only ever grow, and soon stop.
#[derive(Clone)]
struct Hybrid {
    trajectories: NoUTurn,
    discrete: (usize, On<Tuned>),
    /// For jumps over walls and between branches, and for the model's own proposals.
    any: (usize, Tuned),
}

type Move<'a> = dyn FnMut(&mut dyn Transition, &mut Target, &mut Execution) -> Moved + 'a;

impl Hybrid {
    fn take(
        &mut self,
        learns: bool,
        target: &mut Target,
        at: &mut Execution,
        step: &mut Move,
    ) -> Moved {
        let mut has_moved = step(&mut self.trajectories, target, at)?;
        if learns {
            self.count(at);
        }
        for _ in 0..self.discrete.0 {
            has_moved |= step(&mut self.discrete.1, target, at)?;
        }
        for _ in 0..self.any.0.max(self.trajectories.has_met_wall().into()) {
            has_moved |= step(&mut self.any.1, target, at)?;
        }
        Ok(has_moved)
    }

    fn count(&mut self, at: &Execution) {
        let (mut discrete, mut has_proposal) = (0, false);
        at.choices().for_each(|(_, choice)| {
            discrete += usize::from(choice.support.dimension() == 0);
            has_proposal |= choice.has_proposal;
        });
        self.discrete.0 = self.discrete.0.max(discrete.min(MOST_PROPOSALS));
        // A discrete choice may be tied to the value of a continuous one, and move only with it.
        if discrete > 0 || has_proposal {
            self.any.0 = 4;
        }
    }

    fn parts(&mut self) -> [&mut dyn Transition; 3] {
        [&mut self.trajectories, &mut self.discrete.1, &mut self.any.1]
    }
}

impl Transition for Hybrid {
    fn step(&mut self, target: &mut Target, at: &mut Execution, runner: &mut Runner) -> Moved {
        self.take(false, target, at, &mut |part, target, at| part.step(target, at, runner))
    }

    fn warm_up(
        &mut self,
        progress: f64,
        target: &mut Target,
        at: &mut Execution,
        runner: &mut Runner,
    ) -> Moved {
        self.take(true, target, at, &mut |part, target, at| {
            part.warm_up(progress, target, at, runner)
        })
    }

    fn settle(&mut self, target: &mut Target, at: &Execution) {
        // There may have been no warm-up to count the choices.
        self.count(at);
        self.parts().into_iter().for_each(|part| part.settle(target, at));
    }

    fn fit(
        &mut self,
        target: &mut Target,
        population: &[&Execution],
        runner: &mut Runner,
    ) -> Result<(), Error> {
        population.iter().for_each(|at| self.count(at));
        self.parts().into_iter().try_for_each(|part| part.fit(target, population, runner))
    }

    fn save(&mut self, saved: &mut Vec<Saved>) {
        self.trajectories.save(saved);
    }

    fn restore(&mut self, saved: &mut Iter<Saved>) -> Result<(), Error> {
        self.trajectories.restore(saved)
    }

    fn report(&mut self, stats: &mut Stats) {
        self.parts().into_iter().for_each(|part| part.report(stats));
    }
}
