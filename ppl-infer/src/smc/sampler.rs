//! The state of an SMC run between two stages.

use ppl_core::handler::Runner;
use ppl_core::{Model, Random};

use super::traced::Traced;
use super::{History, Population, Resampler, Stage, Weights};
use crate::config::{Smc, Tempering};
use crate::mh::NamedProposal;
use crate::{Draws, Error, EssByStep, Kernel, Report};

#[derive(Clone)]
pub(crate) struct Sampler<'a, T> {
    pub(super) settings: Smc,
    pub(super) particles: Particles<'a, T>,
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
pub(super) enum Particles<'a, T> {
    /// With a history only where traces are wanted.
    Light(Population<T>, Option<History>),
    Traced(Box<Traced<'a, T>>),
}

impl<'a, T: Clone + Send + Sync> Sampler<'a, T> {
    pub fn new(
        settings: &Smc,
        seed: u64,
        keeps_choices: bool,
        proposals: &'a [NamedProposal<'a>],
    ) -> Self {
        let count = settings.particles;
        let particles = if settings.rejuvenate_or_default() > 0 || settings.temper != Tempering::Off
        {
            Particles::Traced(Box::new(Traced::new(
                count,
                Kernel::with(proposals, settings.redraw),
            )))
        } else {
            Particles::Light(Population::new(count), keeps_choices.then(History::default))
        };
        Self {
            settings: settings.clone(),
            particles,
            weights: Weights::equal(count),
            resampler: Resampler::default(),
            ess_by_step: EssByStep::default(),
            seed,
            stages_done: 0,
            ess: f64::INFINITY,
            fewest_histories: None,
        }
    }

    pub(super) fn next_stage(&self, parallel: bool) -> Stage {
        let index = self.stages_done;
        Stage { index, seed: Random::derive_seed(self.seed, index), parallel }
    }

    /// Resamples and rejuvenates if the weights call for it, and runs the next stage.
    pub fn step(
        &mut self,
        model: &Model<T>,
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
                    let proposals = self.settings.rejuvenate_or_default();
                    traced.rejuvenate(model, stage, proposals, log_weights, runner)?;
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
    pub fn conclude(self, keeps_choices: bool, report: &mut Report) -> Draws<T> {
        let mut draws = Draws::default();
        let mut keep = |particle: usize, value: &T| {
            draws.values.push(value.clone());
            draws.log_weights.push(self.weights.log[particle]);
        };
        let mut choices = Vec::new();
        match &self.particles {
            Particles::Light(population, history) => {
                for (particle, value) in population.results() {
                    keep(particle, value);
                    choices.extend(history.as_ref().map(|history| history.path(particle)));
                }
                report.replayed_stages = population.replayed_stages;
            }
            Particles::Traced(traced) => {
                for (particle, slot) in traced.executions.iter().enumerate() {
                    let Some((execution, value)) =
                        slot.as_ref().and_then(|own| Some((own, own.value()?)))
                    else {
                        continue;
                    };
                    keep(particle, value);
                    choices.extend(keeps_choices.then(|| execution.values()));
                }
                report.moves = traced.moves;
            }
        }
        report.executions = self.settings.particles as u64 + report.moves.total().proposed;
        report.log_evidence = Some(self.weights.log_evidence());
        report.fewest_histories = self.fewest_histories;
        report.ess_by_step = self.ess_by_step;
        Draws { choices, ..draws }
    }
}
