//! Sequential Monte Carlo (Wood, van de Meent and Mansinghka, 2014).
//!
//! All particles run one stage, and are resampled when few carry the weight. A particle that has
//! finished stays in the population with a weight of one for each later stage.

use super::limits::{MOST_MOVES, MOST_PARTICLES};
use super::temper::Tempering;
use crate::algorithm::{
    Algorithm, Batch, Error, Key, Ladder, OPEN, Problem, Program, Progress, Resampling, Round,
    Runner, Sampler, Size, Started, Stats, Swarm, Transition, Tuned,
};

const USUAL_PARTICLES: usize = 10_000;

/// Sequential Monte Carlo.
#[derive(Clone, Debug, PartialEq)]
pub struct Smc {
    /// The size of the population. By default 10,000, or more if too few survive.
    pub particles: usize,
    /// Resamples when the effective share of particles is at or below this.
    pub ess: f64,
    /// How to resample.
    pub resampling: Resampling,
    /// MH proposals for each particle after each resampling. By default 0, or when tempering 4
    /// for each choice of the model, from 20 to 2,000.
    pub rejuvenate: Option<u64>,
    /// Whether to bring in all of the data gradually, in place of one observation after another.
    pub temper: Tempering,
    /// The share of those proposals that redraw every choice. By default it suits the model.
    pub redraw: Option<f64>,
}

impl Default for Smc {
    fn default() -> Self {
        Self {
            particles: OPEN as usize,
            ess: 0.5,
            resampling: Resampling::Systematic,
            rejuvenate: None,
            temper: Tempering::Off,
            redraw: None,
        }
    }
}

impl Algorithm for Smc {
    const NAME: &'static str = "smc";

    fn keys(&mut self) -> Vec<Key<'_>> {
        vec![
            Key::new("particles", &mut self.particles)
                .within(1.0, MOST_PARTICLES)
                .open(USUAL_PARTICLES as u64),
            Key::new("ess", &mut self.ess).within(0.0, 1.0),
            Key::new("resampling", &mut self.resampling),
            Key::new("rejuvenate", &mut self.rejuvenate).within(0.0, MOST_MOVES),
            Key::new("temper", &mut self.temper).within(1.0, MOST_MOVES),
            Key::new("redraw", &mut self.redraw).within(0.0, 1.0),
        ]
    }

    fn start<'a>(&self, problem: Problem<'a>, _: &mut Runner) -> Started<'a> {
        let settings = self.clone();
        let ladder = Ladder::new(self.first_size(), move |particles| {
            let Problem { size, seed, keeps_choices, .. } = problem;
            let transition = problem.transition(Tuned::with_redraws(settings.redraw));
            let run =
                Run::new(Self { particles, ..settings }, size, seed, keeps_choices, transition)?;
            Ok(Box::new(Running(problem, run)))
        });
        let is_open = self.particles == OPEN as usize;
        Ok(Box::new(if is_open { ladder.until(256.0, 32 * USUAL_PARTICLES) } else { ladder }))
    }
}

impl Smc {
    fn first_size(&self) -> usize {
        if self.particles == OPEN as usize { USUAL_PARTICLES } else { self.particles }
    }
}

/// One population on its way through a model.
#[derive(Clone)]
pub(crate) struct Run<'a> {
    pub settings: Smc,
    pub swarm: Swarm<'a>,
    /// The proposals for each particle after each resampling.
    moves: u64,
    power: f64,
}

impl<'a> Run<'a> {
    pub fn new(
        settings: Smc,
        size: Size,
        seed: u64,
        keeps_choices: bool,
        transition: Box<dyn Transition + 'a>,
    ) -> Result<Self, Error> {
        // Tempering relies on the proposals alone, and each moves one choice.
        let tempers = settings.temper != Tempering::Off;
        let usual_moves = if tempers { (4 * size.choices as u64).clamp(20, 2000) } else { 0 };
        let moves = settings.rejuvenate.unwrap_or(usual_moves);
        let transition = (tempers || moves > 0).then_some(transition);
        let swarm = Swarm::new((settings.first_size(), size), seed, keeps_choices, transition)?;
        Ok(Self { settings, swarm, moves, power: 0.0 })
    }

    /// Takes the particles through one stage, or to the next power. True once that was the last.
    pub fn step(&mut self, model: &dyn Program, runner: &mut Runner) -> Result<bool, Error> {
        let (Smc { ess, resampling, temper, .. }, swarm) = (self.settings.clone(), &mut self.swarm);
        if temper == Tempering::Off {
            if swarm.ess() <= ess {
                swarm.resample(resampling);
                swarm.rejuvenate(model, 1.0, self.moves, runner)?;
            }
            swarm.advance(model, runner)?;
            return swarm.weigh(runner).map(|()| swarm.is_finished());
        }
        if swarm.stages_done() == 0 {
            swarm.complete(model, runner)?;
        }
        self.power = temper.raise(self.power, ess, swarm, runner)?;
        swarm.resample(resampling);
        swarm.rejuvenate(model, self.power, self.moves, runner)?;
        Ok(self.power >= 1.0)
    }

    pub fn conclude(self, model: &dyn Program, keeps_choices: bool) -> (Batch, Stats) {
        let (batch, stats) = self.swarm.conclude(model, keeps_choices);
        let remedy = match self.moves {
            0 => "Try more `particles`, a guide, `rejuvenate=5`, `temper=true`, or `auto`.",
            _ => "Try more `particles`, or a larger `rejuvenate`.",
        };
        // Every particle began as a draw of the prior, and not too many lines have died out.
        let has_scouted = stats.effective.is_some_and(|effective| effective >= 100.0);
        (batch, Stats { remedy: remedy.into(), has_scouted, ..stats })
    }
}

struct Running<'a>(Problem<'a>, Run<'a>);

impl Sampler for Running<'_> {
    fn advance(
        &mut self,
        round: Round,
        runner: &mut Runner,
        _: &mut Vec<Batch>,
    ) -> Result<Progress, Error> {
        let Self(problem, run) = self;
        let particles = run.settings.particles as u64;
        run.swarm.parallel = round.shares(particles);
        let mut is_finished = false;
        for _ in 0..round.work.div_ceil(particles) {
            is_finished = run.step(problem.model, runner)?;
            if is_finished {
                break;
            }
        }
        let done = run.swarm.stages_done() * particles;
        Ok(Progress { done, total: is_finished.then_some(done), unit: Ladder::UNIT })
    }

    fn finish(self: Box<Self>, _: &mut Runner, out: &mut Vec<Batch>) -> Result<Stats, Error> {
        let (batch, stats) = self.1.conclude(self.0.model, self.0.keeps_choices);
        out.push(batch);
        Ok(stats)
    }
}
