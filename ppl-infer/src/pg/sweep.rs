//! One run of conditional SMC.

use ppl_core::handler::Runner;
use ppl_core::{Failure, Fault, Random, Value};

use super::reference::{Future, Pinned, Reference};
use crate::config::Pg;
use crate::program::{Program, Returned};
use crate::smc::{History, Population, Resampler, Stage, Weights, check_for_an_end};
use crate::{Draws, Error};

pub(super) struct Sweep {
    settings: Pg,
    population: Population,
    weights: Weights,
    history: History,
    resampler: Resampler,
}

impl Sweep {
    pub fn new(settings: &Pg) -> Self {
        Self {
            settings: settings.clone(),
            population: Population::new(settings.particles),
            weights: Weights::equal(settings.particles),
            history: History::default(),
            resampler: Resampler::default(),
        }
    }

    /// The choices of one particle from an unconditional sweep, or `None` if they all die.
    pub fn draw_path(
        &mut self,
        model: &dyn Program,
        runner: &mut Runner,
    ) -> Result<Option<Vec<Value>>, Error> {
        Ok(self.run(model, None, runner)?.then(|| self.pick_path(&mut runner.random)))
    }

    /// Runs SMC with one particle held to `reference`. False if all particles die.
    ///
    /// Resampling is multinomial: pinning one slot of a systematic draw is not its conditional law.
    pub fn run(
        &mut self,
        model: &dyn Program,
        reference: Option<&Reference>,
        runner: &mut Runner,
    ) -> Result<bool, Error> {
        let count = self.settings.particles;
        (self.population, self.weights) = (Population::new(count), Weights::equal(count));
        self.history.clear();
        let seed = runner.random.seed();
        let mut pinned = reference.map(|_| 0);
        let mut ess = f64::INFINITY;
        for index in 0.. {
            let stage = Stage { index, seed: Random::derive_seed(seed, index), parallel: false };
            if reference.is_none() {
                check_for_an_end(model, index, count, runner)?;
            }
            if ess <= self.settings.ess {
                let random = &mut Random::stream(stage.seed, u64::MAX);
                if let Some(reference) = reference.filter(|_| self.settings.ancestors) {
                    pinned = Some(self.draw_ancestor(model, reference, stage, random, runner)?);
                }
                let ancestors = self.resampler.multinomial(pinned, &self.weights, random);
                pinned =
                    pinned.map(|own| ancestors.partition_point(|&other| (other as usize) < own));
                self.population.resample(ancestors);
                self.history.begin_stage(Some(ancestors));
                self.weights.reset();
            } else {
                self.history.begin_stage(None);
            }

            let values =
                reference.map_or(&[][..], |own| &own.values()[own.choices_before(index)..]);
            let particle = pinned.unwrap_or(usize::MAX);
            let mut source = Pinned { history: &mut self.history, particle, values: values.iter() };
            self.population.advance(
                model,
                stage,
                &mut self.weights.log,
                Some(&mut source),
                runner,
            )?;
            match self.weights.refresh() {
                Some(_) if self.population.is_finished() => break,
                Some(effective) => ess = effective,
                None if reference.is_some() => Err(Failure::new(Fault::NotRepeatable, None))?,
                None => return Ok(false),
            }
        }
        runner.random = Random::stream(seed, u64::MAX);
        Ok(true)
    }

    /// Draws the reference's ancestor i in proportion to wᵢ · p(the reference's remaining choices
    /// and observations | particle i). That density is never truncated. It is only left unfinished
    /// once the particles have merged, since the rest is then the same for all.
    fn draw_ancestor(
        &self,
        model: &dyn Program,
        reference: &Reference,
        mut stage: Stage,
        random: &mut Random,
        runner: &mut Runner,
    ) -> Result<usize, Error> {
        let (mut population, mut weights) = (self.population.clone(), self.weights.clone());
        let mut future = Future::new(reference, stage.index, weights.log.len());
        let scored_stages = loop {
            population.advance(model, stage, &mut weights.log, Some(&mut future), runner)?;
            stage.index += 1;
            if population.is_finished() {
                break u64::MAX;
            } else if population.has_merged() {
                break stage.index;
            }
        };
        future.add_scores(scored_stages, &mut weights.log);
        weights.refresh().ok_or_else(|| Failure::new(Fault::NotRepeatable, None))?;
        Ok(random.pick(&weights.linear))
    }

    /// The choices of a final particle, drawn by weight.
    pub fn pick_path(&self, random: &mut Random) -> Vec<Value> {
        self.history.path(random.pick(&self.weights.linear))
    }

    /// Gives up every final particle, with weights that sum to one.
    pub fn take_particles(&mut self, draws: &mut Draws<Returned>, keeps_choices: bool) {
        self.population.take_results(|particle, value| {
            draws.values.push(value);
            draws.log_weights.push((self.weights.linear[particle] / self.weights.total).ln());
            draws.choices.extend(keeps_choices.then(|| self.history.path(particle)));
        });
    }

    pub fn replayed_stages(&self) -> u64 {
        self.population.replayed_stages
    }
}
