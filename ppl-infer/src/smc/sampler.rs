//! The state of an SMC run between two stages.

use ppl_core::handler::Runner;
use ppl_core::{Random, Value};

use super::traced::Traced;
use super::{History, Population, Resampler, Stage, Weights};
use crate::config::{Smc, Tempering};
use crate::mh::{NamedProposal, Record};
use crate::program::{Program, Returned};
use crate::survey::Size;
use crate::{Draws, Error, EssByStep, Execution, Kernel, Report, room};

#[derive(Clone)]
pub(crate) struct Sampler<'a> {
    pub(super) settings: Smc,
    /// The proposals for each particle after each resampling.
    pub(super) moves: u64,
    pub(super) particles: Particles<'a>,
    pub(super) weights: Weights,
    pub(super) resampler: Resampler,
    pub(super) ess_by_step: EssByStep,
    seed: u64,
    pub(super) stages_done: u64,
    /// The effective share of particles after the last stage.
    ess: f64,
    fewest_histories: Option<usize>,
}

#[derive(Clone)]
pub(super) enum Particles<'a> {
    /// With a history only where traces are wanted.
    Light(Population, Option<History>),
    Traced(Box<Traced<'a>>),
}

impl<'a> Sampler<'a> {
    /// Fails if the particles would not fit in memory, with executions of `size`.
    pub fn new(
        settings: &Smc,
        size: Size,
        seed: u64,
        keeps_choices: bool,
        proposals: &'a [NamedProposal<'a>],
    ) -> Result<Self, Error> {
        let (count, moves) = (settings.particles, settings.proposals(size.choices));
        let particles = if moves > 0 || settings.temper != Tempering::Off {
            room::require(count, 2 * Record::bytes_for(size), "particles")?;
            Particles::Traced(Box::new(Traced::new(
                count,
                Kernel::with(proposals, settings.redraw),
            )))
        } else {
            let history = if keeps_choices { 2 * History::bytes_for(size) } else { 0 };
            room::require(count, Population::bytes_for(size) + history, "particles")?;
            Particles::Light(Population::new(count), keeps_choices.then(History::default))
        };
        Ok(Self {
            settings: settings.clone(),
            moves,
            particles,
            weights: Weights::equal(count),
            resampler: Resampler::default(),
            ess_by_step: EssByStep::default(),
            seed,
            stages_done: 0,
            ess: f64::INFINITY,
            fewest_histories: None,
        })
    }

    pub(super) fn next_stage(&self, parallel: bool) -> Stage {
        let index = self.stages_done;
        Stage { index, seed: Random::derive_seed(self.seed, index), parallel }
    }

    /// Resamples and rejuvenates if the weights call for it, and runs the next stage.
    pub fn step(
        &mut self,
        model: &dyn Program,
        parallel: bool,
        runner: &mut Runner,
    ) -> Result<(), Error> {
        let stage = self.next_stage(parallel);
        let ancestors = (self.ess <= self.settings.ess).then(|| {
            let random = &mut Random::stream(stage.seed, u64::MAX);
            let ancestors =
                self.resampler.resample(self.settings.resampling, &self.weights, random);
            self.weights.reset();
            ancestors
        });
        runner.tally.clear_rejections();
        let log_weights = &mut self.weights.log;
        match &mut self.particles {
            Particles::Light(population, history) => {
                if let Some(ancestors) = ancestors {
                    population.resample(ancestors);
                    let histories = [self.fewest_histories, population.histories()];
                    self.fewest_histories = histories.into_iter().flatten().min();
                }
                if let Some(history) = history {
                    history.begin_stage(ancestors);
                }
                let source = history.as_mut().map(|history| history as _);
                population.advance(model, stage, log_weights, source, runner)?;
            }
            Particles::Traced(traced) => {
                if let Some(ancestors) = ancestors {
                    traced.resample(ancestors);
                    traced.rejuvenate(model, stage, self.moves, log_weights, runner)?;
                    runner.tally.clear_rejections();
                }
                traced.advance(model, stage, stage.index + 1, log_weights, runner)?;
            }
        }
        self.end_stage(runner)
    }

    pub(super) fn end_stage(&mut self, runner: &Runner) -> Result<(), Error> {
        self.ess = self.weights.refresh().ok_or_else(|| Error::AllParticlesDead {
            particles: self.settings.particles,
            step: self.stages_done,
            most_rejecting: runner.tally.most_rejecting(),
        })?;
        self.ess_by_step.push(self.ess);
        self.stages_done += 1;
        Ok(())
    }

    pub fn is_finished(&self) -> bool {
        match &self.particles {
            Particles::Light(population, _) => population.is_finished(),
            Particles::Traced(traced) => traced.is_finished(),
        }
    }

    /// The finished particles with their weights.
    pub fn conclude(self, keeps_choices: bool, report: &mut Report) -> Draws<Returned> {
        let mut draws = Draws::default();
        draws.values.reserve_exact(self.settings.particles);
        draws.log_weights.reserve_exact(self.settings.particles);
        let mut keep = |particle: usize, value, choices: Option<Vec<Value>>| {
            draws.values.push(value);
            draws.log_weights.push(self.weights.log[particle]);
            if let Some(choices) = choices {
                draws.choices.push(choices);
            }
        };
        match self.particles {
            Particles::Light(mut population, history) => {
                population.take_results(|particle, value| {
                    keep(particle, value, history.as_ref().map(|history| history.path(particle)));
                });
                report.replayed_stages = population.replayed_stages;
            }
            Particles::Traced(traced) => {
                for (particle, slot) in traced.executions.into_iter().enumerate() {
                    if let Some(Execution { record, value: Some(value) }) = slot {
                        keep(particle, value, keeps_choices.then(|| record.values()));
                    }
                }
                report.moves = traced.moves;
            }
        }
        report.particles = self.settings.particles as u64;
        report.executions = report.particles + report.moves.total().proposed;
        report.log_evidence = Some(self.weights.log_evidence());
        report.fewest_histories = self.fewest_histories;
        report.ess_by_step = self.ess_by_step;
        draws
    }
}
