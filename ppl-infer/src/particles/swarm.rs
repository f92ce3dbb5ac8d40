//! Weighted particles between two stages, and the operations that SMC is made of.

use ppl_core::handler::Runner;
use ppl_core::{Fault, Random};

use super::entry::Source;
use super::families::Families;
use super::group::Stage;
use super::history::History;
use super::population::Population;
use super::traced::Traced;
use crate::contract::program::{Batch, Program};
use crate::contract::stats::Stats;
use crate::error::Error;
use crate::execution::record::Execution;
use crate::resample::{Resampler, Resampling};
use crate::sampler::{Size, require_room};
use crate::transition::{Target, Transition};
use crate::weights::Weights;

/// The particles of a run of SMC.
#[derive(Clone)]
pub struct Swarm<'a> {
    /// Their weights since the last resampling.
    pub weights: Weights,
    /// Whether the next operation spreads them over threads.
    pub parallel: bool,
    particles: Particles<'a>,
    resampler: Resampler,
    families: Families,
    seed: u64,
    stages_done: u64,
    ess: f64,
    stats: Stats,
}

#[derive(Clone)]
enum Particles<'a> {
    /// With a history only where choices are wanted.
    Light(Population, Option<History>),
    Traced(Box<Traced<'a>>),
}

impl<'a> Swarm<'a> {
    /// `count` particles that have not begun. Without a `transition` to rejuvenate them, they keep
    /// no executions and are much faster.
    ///
    /// # Errors
    /// Says that they would not fit in memory, with executions of `size`.
    pub fn new(
        (count, size): (usize, Size),
        seed: u64,
        keeps_choices: bool,
        transition: Option<Box<dyn Transition + 'a>>,
    ) -> Result<Self, Error> {
        let history = if keeps_choices { History::bytes_for(size) } else { 0 };
        let light = Population::bytes_for(size) + history;
        let bytes = if transition.is_some() { Execution::bytes_for(size.choices) } else { light };
        require_room(count, 2 * bytes, "particles")?;
        Ok(Self {
            weights: Weights::equal(count),
            parallel: false,
            particles: match transition {
                Some(transition) => Particles::Traced(Box::new(Traced::new(count, transition))),
                None => {
                    Particles::Light(Population::new(count), keeps_choices.then(History::default))
                }
            },
            resampler: Resampler::default(),
            families: Families::new(count),
            seed,
            stages_done: 0,
            ess: f64::INFINITY,
            stats: Stats::default(),
        })
    }

    /// How often it has been [weighed](Self::weigh).
    pub fn stages_done(&self) -> u64 {
        self.stages_done
    }

    /// The effective share of particles when it was last weighed.
    pub fn ess(&self) -> f64 {
        self.ess
    }

    pub(crate) fn stage(&self) -> Stage {
        Stage::new(self.seed, self.stages_done, self.parallel)
    }

    /// Replaces the particles with copies in proportion to their weights.
    pub fn resample(&mut self, scheme: Resampling) {
        let random = &mut Random::stream(self.stage().seed, u64::MAX);
        let ancestors = self.resampler.resample(scheme, &self.weights, random);
        self.families.resample(ancestors);
        match &mut self.particles {
            Particles::Light(population, history) => {
                population.resample(ancestors);
                history.iter_mut().for_each(|history| history.resample(ancestors));
                let histories = [self.stats.fewest_histories, population.histories()];
                self.stats.fewest_histories = histories.into_iter().flatten().min();
            }
            Particles::Traced(traced) => traced.resample(ancestors),
        }
        self.weights.reset();
    }

    /// Gives each particle `steps` steps of the transition, toward `target`.
    ///
    /// # Errors
    /// Reports a fault of the model.
    pub fn rejuvenate(
        &mut self,
        target: &Target,
        steps: u64,
        runner: &mut Runner,
    ) -> Result<(), Error> {
        self.relay(target, steps, 1, runner)
    }

    /// Replaces each `count` neighbours with the stops of one chain from one of them, `steps` apart
    /// (Dau and Chopin, 2022). That reaches further for the same work. The particles must have just
    /// been resampled, and have run to their end unless `count` is 1.
    ///
    /// # Errors
    /// Reports a fault of the model.
    pub fn relay(
        &mut self,
        target: &Target,
        steps: u64,
        count: usize,
        runner: &mut Runner,
    ) -> Result<(), Error> {
        let stage = self.stage();
        let Particles::Traced(traced) = &mut self.particles else { return Ok(()) };
        traced.rejuvenate(target, stage, (steps, count.max(1)), runner)
    }

    /// Runs each particle through the next stage, and adds that stage's weight to its own.
    ///
    /// # Errors
    /// Reports a fault of the model.
    pub fn advance(&mut self, model: &dyn Program, runner: &mut Runner) -> Result<(), Error> {
        let (stage, log_weights) = (self.stage(), &mut self.weights.log);
        check_for_an_end(model, stage.index, log_weights.len(), runner)?;
        runner.tally.clear_rejections();
        match &mut self.particles {
            Particles::Light(population, history) => {
                let source =
                    history.as_mut().map(|history| history.next_stage() as &mut dyn Source);
                population.advance(model, stage, log_weights, source, runner)
            }
            Particles::Traced(traced) => {
                traced.advance(model, (stage, stage.index + 1), log_weights, runner)
            }
        }
    }

    /// Runs each particle to its end, and leaves the weights alone. It needs a transition.
    ///
    /// # Errors
    /// Reports a fault of the model.
    pub fn complete(&mut self, model: &dyn Program, runner: &mut Runner) -> Result<(), Error> {
        let stage = self.stage();
        let Particles::Traced(traced) = &mut self.particles else { return Ok(()) };
        traced.advance(model, (stage, u64::MAX), &mut [], runner)
    }

    /// Each particle's execution, or `None` for a dead one. It needs a transition.
    pub fn executions(&self) -> &[Option<Execution>] {
        if let Particles::Traced(traced) = &self.particles { &traced.executions } else { &[] }
    }

    /// Ends a stage, once the log weights have changed.
    ///
    /// # Errors
    /// Says that every particle is dead.
    pub fn weigh(&mut self, runner: &Runner) -> Result<(), Error> {
        self.ess = self.weights.refresh().ok_or_else(|| Error::AllParticlesDead {
            particles: self.weights.log.len(),
            step: self.stages_done,
            most_rejecting: runner.tally.most_rejecting(),
        })?;
        self.stats.ess_by_step.push(self.ess);
        self.stages_done += 1;
        Ok(())
    }

    /// Whether every living particle has returned.
    pub fn is_finished(&self) -> bool {
        match &self.particles {
            Particles::Light(population, _) => population.is_finished(),
            Particles::Traced(traced) => {
                traced.executions.iter().flatten().all(|own| own.value().is_some())
            }
        }
    }

    /// The finished particles with their weights, and how the run went.
    pub fn conclude(mut self, model: &dyn Program, keeps_choices: bool) -> (Batch, Stats) {
        self.weights.refresh();
        let (mut batch, log_weights) = (model.batch(), &self.weights.log);
        let mut stats = self.stats;
        match self.particles {
            Particles::Light(population, history) => {
                for (particle, value) in population.results() {
                    let choices = history.as_ref().map(|history| history.path(particle));
                    batch.add(value, Some(log_weights[particle]), choices);
                }
                stats.replayed_stages = population.replayed_stages;
            }
            Particles::Traced(traced) => {
                for (slot, &log_weight) in traced.executions.iter().zip(log_weights) {
                    if let Some((own, value)) =
                        slot.as_ref().and_then(|own| Some((own, own.value()?)))
                    {
                        batch.add(value, Some(log_weight), keeps_choices.then(|| own.values()));
                    }
                }
                stats = Stats { ess_by_step: stats.ess_by_step, ..traced.stats };
            }
        }
        stats.particles = log_weights.len() as u64;
        stats.executions = stats.particles + stats.moves.total().proposed;
        stats.log_evidence = Some(self.weights.log_evidence());
        stats.evidence_error = self.families.error(&self.weights.linear, self.weights.total);
        // A run is worth no more than at its narrowest, and little once its evidence is 40% off.
        let narrowest =
            stats.ess_by_step.lowest().map_or(1.0, |(_, ess)| ess) * stats.particles as f64;
        let histories = stats.fewest_histories.map_or(narrowest, |own| narrowest.min(own as f64));
        stats.effective =
            Some(stats.evidence_error.map_or(1.0, |own| histories.min(16.0 / (own * own))));
        (batch, stats)
    }
}

/// A population would take far too long to reach its limits, so once a model has gone on for many
/// stages, a few particles run ahead to find out whether it ever ends. So few may lose track of a
/// sound model, so no other fault of theirs counts.
pub(crate) fn check_for_an_end(
    model: &dyn Program,
    stage: u64,
    particles: usize,
    runner: &Runner,
) -> Result<(), Error> {
    const SUSPICIOUS_STAGE: u64 = 256;
    const FEW: usize = 12;
    if stage == SUSPICIOUS_STAGE && !run_ahead(model, 1, runner)? && particles >= 8 * FEW {
        run_ahead(model, FEW, runner)?;
    }
    Ok(())
}

/// Whether any of a `few` particles returns.
fn run_ahead(model: &dyn Program, few: usize, runner: &Runner) -> Result<bool, Error> {
    let (mut population, mut weights) = (Population::new(few), Weights::equal(few));
    let (mut resampler, runner) = (Resampler::default(), &mut runner.fork(Random::new(0)));
    for index in 0.. {
        let stage = Stage::new(0, index, false);
        match population.advance(model, stage, &mut weights.log, None, runner) {
            Err(Error::Model(failure)) if !matches!(failure.fault(), Fault::TooLong(_)) => break,
            other => other?,
        }
        if population.is_finished() {
            break;
        }
        // Resampling is only for keeping some of them alive.
        if weights.log.contains(&f64::NEG_INFINITY) && weights.refresh().is_some() {
            population.resample(resampler.resample(
                Resampling::Systematic,
                &weights,
                &mut runner.random,
            ));
            weights.reset();
        }
    }
    Ok(population.results().next().is_some())
}
