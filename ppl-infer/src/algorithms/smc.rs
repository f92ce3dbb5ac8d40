//! Sequential Monte Carlo (Wood, van de Meent and Mansinghka, 2014).
//!
//! All particles run one stage, and are resampled when few carry the weight. A particle that has
//! finished stays in the population with a weight of one for each later stage.

use super::limits::{MOST_CHAINS, MOST_MOVES, MOST_PARTICLES};
use super::temper::{Heat, Tempering, bridged};
use crate::algorithm::{
    Algorithm, Batch, Error, Execution, Key, Ladder, OPEN, Problem, Program, Progress, Replicas,
    Resampling, Round, Runner, Sampler, SecondOpinion, Size, Started, Stats, Swarm, Target,
    Transition, Tuned,
};

const USUAL_PARTICLES: usize = 10_000;
/// A tempered particle takes hundreds of moves, and is worth more for them.
const USUAL_TEMPERED: usize = 2500;
/// The particles that one chain gives, at the end of tempering among structures.
const RELAY: usize = 16;
/// A line with no size grows no further than this many choices in all.
const MOST_KEPT: usize = 1 << 25;

/// Sequential Monte Carlo.
#[derive(Clone, Debug, PartialEq)]
pub struct Smc {
    /// The size of the population. By default 10,000, or 2,500 when tempering, or more if too few
    /// survive.
    pub particles: usize,
    /// Independent runs, each of that size, which are weighted by their evidence. Their spread is a
    /// check on every error.
    pub populations: usize,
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
            populations: 1,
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
        let usual = self.first_size() as u64;
        vec![
            Key::new("particles", &mut self.particles).within(1.0, MOST_PARTICLES).open(usual),
            Key::new("populations", &mut self.populations).within(1.0, MOST_CHAINS),
            Key::new("ess", &mut self.ess).within(0.0, 1.0),
            Key::new("resampling", &mut self.resampling),
            Key::new("rejuvenate", &mut self.rejuvenate).within(0.0, MOST_MOVES),
            Key::new("temper", &mut self.temper).within(1.0, MOST_MOVES),
            Key::new("redraw", &mut self.redraw).within(0.0, 1.0),
        ]
    }

    fn start<'a>(&self, problem: Problem<'a>, _: &mut Runner) -> Started<'a> {
        let settings = self.clone();
        let run = move |particles, seed| -> Started<'a> {
            let transition = problem.transition(Tuned::new(settings.redraw, None));
            let settings = Self { particles, ..settings };
            Ok(Box::new(Running(
                problem,
                Run::new(settings, problem.size, seed, problem.keeps_choices, transition)?,
            )))
        };
        let populations = self.populations;
        let ladder = Ladder::new(self.first_size(), move |particles| {
            if populations == 1 {
                return run(particles, problem.seed);
            }
            Ok(Box::new(Replicas::new(populations, problem.seed, move |seed| run(particles, seed))))
        });
        // Each particle's result may hold its whole path.
        let most = (MOST_KEPT / problem.size.choices.max(1)).min(32 * USUAL_PARTICLES);
        let is_sized = self.particles != OPEN as usize;
        let ladder = if is_sized { ladder } else { ladder.until(256.0, most) };
        Ok(Box::new(SecondOpinion::on(ladder, problem, is_sized)))
    }
}

impl Smc {
    fn first_size(&self) -> usize {
        match self.temper {
            _ if self.particles != OPEN as usize => self.particles,
            Tempering::Off => USUAL_PARTICLES,
            _ => USUAL_TEMPERED,
        }
    }
}

/// One population on its way through a model.
#[derive(Clone)]
pub(crate) struct Run<'a> {
    pub settings: Smc,
    pub swarm: Swarm<'a>,
    heat: Heat,
    /// Of a typical execution, as known before the run.
    choices: usize,
    bridged: Option<(f64, f64)>,
}

impl<'a> Run<'a> {
    pub fn new(
        settings: Smc,
        size: Size,
        seed: u64,
        keeps_choices: bool,
        transition: Box<dyn Transition + 'a>,
    ) -> Result<Self, Error> {
        let has_moves = settings.temper != Tempering::Off || settings.rejuvenate > Some(0);
        let transition = has_moves.then_some(transition);
        let swarm = Swarm::new((settings.first_size(), size), seed, keeps_choices, transition)?;
        Ok(Self { settings, swarm, heat: Heat::default(), choices: size.choices, bridged: None })
    }

    /// Takes the particles through one stage, or to the next power. True once that was the last.
    pub fn step(&mut self, model: &dyn Program, runner: &mut Runner) -> Result<bool, Error> {
        let (Smc { ess, resampling, rejuvenate, temper, .. }, swarm) =
            (self.settings.clone(), &mut self.swarm);
        if temper == Tempering::Off {
            if swarm.ess() <= ess {
                swarm.resample(resampling);
                swarm.rejuvenate(&Target::new(model), rejuvenate.unwrap_or(0), runner)?;
            }
            swarm.advance(model, runner)?;
            return swarm.weigh(runner).map(|()| swarm.is_finished());
        }
        let target = self.heat.raise((temper, ess), model, swarm, runner)?;
        swarm.resample(resampling);
        // Tempering relies on the proposals alone, and most move one choice.
        let choices = swarm.executions().iter().flatten().map(Execution::count).sum::<usize>();
        // Few of those between structures are accepted.
        let least = if target.tilt.is_some() { 40 } else { 20 };
        let choices = if temper == Tempering::Adaptive {
            choices / swarm.executions().len()
        } else {
            self.choices
        };
        let usual = (4 * choices).clamp(least, 2000) as u64;
        if target.power >= 1.0 && target.tilt.is_some() && rejuvenate.is_none() {
            // Structures settle slowly, so the posterior itself gets as much work as the way there.
            swarm.relay(&target, usual * swarm.stages_done(), RELAY, runner)?;
        } else {
            swarm.rejuvenate(&target, rejuvenate.unwrap_or(usual), runner)?;
        }
        self.heat.review(swarm);
        let is_finished = self.heat.finish(swarm);
        if is_finished && temper == Tempering::Adaptive {
            self.bridged = bridged(model, swarm, runner)?;
        }
        Ok(is_finished)
    }

    pub fn conclude(self, model: &dyn Program, keeps_choices: bool) -> (Batch, Stats) {
        let (batch, mut stats) = self.swarm.conclude(model, keeps_choices);
        let unseen = self.heat.unseen_variance.sqrt();
        stats.evidence_error = stats.evidence_error.map(|own| own.hypot(unseen));
        if let (Some(bridged), Some(own), Some(error)) =
            (self.bridged, stats.log_evidence, stats.evidence_error)
        {
            // A bridge leaves out the modes that the particles have lost, and their own evidence does not.
            // But that may be high by luck, so the gap only widens the error, past a tenth of the mass.
            let lost = (own - bridged.0 - 0.1).max(0.0);
            if bridged.1 < error / 2.0 {
                (stats.log_evidence, stats.evidence_error) =
                    (Some(bridged.0), Some(bridged.1.hypot(lost / 2.0)));
            }
        }
        let remedy = match stats.moves.total().proposed {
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
