//! Particle Gibbs (Andrieu, Doucet and Holenstein, 2010), with ancestor sampling (Lindsten, Jordan
//! and Schön, 2014) and Metropolis-Hastings moves on the parameters.

use ppl_core::{Failure, Fault, Value};

use super::limits::{MOST_ATTEMPTS, MOST_CHAINS, MOST_MOVES, MOST_PARTICLES, MOST_SAMPLES};
use crate::algorithm::{
    Acceptance, Algorithm, Chains, Conditional, Cycle, Error, Execution, Key, Length, Moved, OPEN,
    Problem, Runner, Selection, Started, Stats, Target, Transition, Tuned, find_start,
    require_room,
};

const USUAL_SWEEPS: u64 = 1000;

/// Particle Gibbs: a chain of conditional SMC sweeps. Their evidence is biased upward, so none is
/// reported.
#[derive(Clone, Debug, PartialEq)]
pub struct Pg {
    /// The size of each sweep's population, the reference included.
    pub particles: usize,
    /// Sweeps after warm-up, in each chain. By default 1,000, or as many more as it takes for the
    /// chains to agree.
    pub sweeps: u64,
    /// Sweeps that are not kept. By default at least 100.
    pub warmup: Option<u64>,
    /// Independent chains.
    pub chains: usize,
    /// Whether the reference draws a new ancestor at each resampling.
    pub ancestors: bool,
    /// Resamples when the effective share of particles is at or below this.
    pub ess: f64,
    /// MH proposals after each sweep, on the choices outside any `fold`.
    pub rejuvenate: u64,
    /// Whether each sweep gives all of its final particles, weighted, and not only the one that it
    /// keeps. The result then has no chains to diagnose.
    pub population: bool,
    /// The most executions to try in the search for each chain's start.
    pub attempts: Option<u64>,
}

impl Default for Pg {
    fn default() -> Self {
        Self {
            particles: 100,
            sweeps: OPEN,
            warmup: None,
            chains: 4,
            ancestors: false,
            ess: 0.5,
            rejuvenate: 10,
            population: false,
            attempts: None,
        }
    }
}

impl Algorithm for Pg {
    const NAME: &'static str = "pg";

    fn keys(&mut self) -> Vec<Key<'_>> {
        vec![
            Key::new("particles", &mut self.particles).within(2.0, MOST_PARTICLES),
            Key::new("sweeps", &mut self.sweeps).within(1.0, MOST_SAMPLES).open(USUAL_SWEEPS),
            Key::new("warmup", &mut self.warmup).within(0.0, MOST_SAMPLES).scales(),
            Key::new("chains", &mut self.chains).within(1.0, MOST_CHAINS),
            Key::new("ancestors", &mut self.ancestors),
            Key::new("ess", &mut self.ess).within(0.0, 1.0),
            Key::new("rejuvenate", &mut self.rejuvenate).within(0.0, MOST_MOVES),
            Key::new("population", &mut self.population),
            Key::new("attempts", &mut self.attempts).within(1.0, MOST_ATTEMPTS),
        ]
    }

    fn start<'a>(&self, problem: Problem<'a>, runner: &mut Runner) -> Started<'a> {
        let &Self { particles, chains, warmup, sweeps: samples, .. } = self;
        require_room(
            chains.saturating_mul(particles),
            Conditional::bytes_for(problem.size),
            "particles",
        )?;
        let on_parameters =
            Tuned::new(Some(0.0), warmup.map(|sweeps| sweeps.saturating_mul(self.rejuvenate)))
                .on(Selection::parameters());
        let moves = problem.transition(on_parameters).times(self.rejuvenate);
        let start = |runner: &mut Runner| {
            let mut sweep = Conditional::new(particles);
            (sweep.ess, sweep.draws_ancestors) = (self.ess, self.ancestors);
            // An unconditional sweep starts nearer to the posterior than a run from the prior does.
            let is_given = problem.start.names().len() > 0;
            let drawn = if is_given { None } else { sweep.run(problem.model, None, runner)? };
            let at = match drawn {
                Some(values) => replay(&values, &mut problem.target(), runner)?,
                None => find_start(problem, self.attempts, runner)?,
            };
            let (sweeps, renewals) = (1, Acceptance::default());
            Ok((at, Gibbs { problem, sweep, moves: moves.clone(), sweeps, particles, renewals }))
        };
        let (usual, unit, line) = (USUAL_SWEEPS, "sweeps", "pg sweeps");
        let length = Length {
            chains,
            warmup,
            samples,
            usual,
            least_warmup: 100,
            thin: 1,
            effective: problem.effective,
            unit,
            line,
        };
        let mut chains =
            Chains::new(problem, length, runner, start)?.advising(match self.ancestors {
                true => "Try more `sweeps` or `particles`.",
                false => "Try `ancestors=true`, or more `sweeps` or `particles`.",
            });
        if self.population {
            chains = chains
                .giving(|own, batch| own.sweep.give_particles(batch, own.problem.keeps_choices));
        }
        Ok(Box::new(chains))
    }
}

/// A sweep, and then moves that the sweep cannot make well.
#[derive(Clone)]
struct Gibbs<'a> {
    problem: Problem<'a>,
    sweep: Conditional,
    moves: Cycle<'a>,
    sweeps: u64,
    particles: usize,
    renewals: Acceptance,
}

impl Gibbs<'_> {
    /// Gives whether there is anything for the moves to do.
    fn sweep(&mut self, target: &mut Target, at: &mut Execution, runner: &mut Runner) -> Moved {
        let values = self.sweep.run(target.model(), Some(at.values()), runner)?.unwrap_or_default();
        let new = replay(&values, target, runner)?;
        self.sweeps += 1;
        if let Some(old) = origin(at) {
            self.renewals.count(origin(&new) != Some(old));
        }
        *at = new;
        Ok(!at.parameters().is_empty() || self.problem.has_own_moves())
    }
}

impl Transition for Gibbs<'_> {
    fn step(&mut self, target: &mut Target, at: &mut Execution, runner: &mut Runner) -> Moved {
        if self.sweep(target, at, runner)? {
            self.moves.step(target, at, runner)?;
        }
        Ok(true)
    }

    fn warm_up(
        &mut self,
        progress: f64,
        target: &mut Target,
        at: &mut Execution,
        runner: &mut Runner,
    ) -> Moved {
        Ok(self.sweep(target, at, runner)? && self.moves.warm_up(progress, target, at, runner)?)
    }

    fn settle(&mut self, target: &mut Target, at: &Execution) {
        self.moves.settle(target, at);
    }

    fn report(&mut self, stats: &mut Stats) {
        self.moves.report(stats);
        stats.renewals += std::mem::take(&mut self.renewals);
        stats.executions += self.sweeps * self.particles as u64;
        stats.replayed_stages = stats.replayed_stages.max(self.sweep.replayed_stages());
        // Each sweep starts its other particles from the prior.
        stats.has_scouted |= stats.renewals.rate().is_none_or(|rate| rate > 0.05);
    }
}

fn replay(values: &[Value], target: &mut Target, runner: &mut Runner) -> Result<Execution, Error> {
    Ok(target.replay(values, runner)?.ok_or_else(|| Failure::new(Fault::NotRepeatable, None))?)
}

/// The start of a path, which is what a sweep finds hardest to renew: its first uncertain choice in
/// a fold, or else its first of all.
fn origin(at: &Execution) -> Option<&Value> {
    let mut uncertain =
        at.choices().filter(|(_, own)| own.log_prob != 0.0 || own.support.dimension() > 0);
    let in_a_fold = uncertain.clone().find(|(place, _)| place.fold.is_some());
    in_a_fold.or_else(|| uncertain.next()).map(|(_, own)| &own.value)
}
