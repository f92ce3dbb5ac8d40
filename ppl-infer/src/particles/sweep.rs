//! One run of conditional SMC.

use ppl_core::handler::Runner;
use ppl_core::{Failure, Fault, Random, Value};

use super::group::Stage;
use super::history::History;
use super::population::Population;
use super::reference::{Future, Pinned, Reference};
use super::swarm::check_for_an_end;
use crate::contract::program::{Batch, Program};
use crate::error::Error;
use crate::resample::Resampler;
use crate::sampler::Size;
use crate::weights::Weights;

/// Conditional SMC, with the particles of its last run.
#[derive(Clone)]
pub struct Conditional {
    /// It resamples when the effective share of particles is at or below this.
    pub ess: f64,
    /// Whether the reference draws a new ancestor at each resampling.
    pub draws_ancestors: bool,
    population: Population,
    weights: Weights,
    history: History,
    resampler: Resampler,
    /// Whether any particle so far has had an effect after a `scan`.
    outputs_matter: bool,
}

#[expect(clippy::missing_errors_doc, reason = "each reports a fault of the model")]
impl Conditional {
    /// Sweeps of this many particles, the reference included.
    pub fn new(particles: usize) -> Self {
        let (population, weights) = (Population::new(particles), Weights::equal(particles));
        let (draws_ancestors, history, resampler, outputs_matter) = Default::default();
        Self { ess: 0.5, draws_ancestors, population, weights, history, resampler, outputs_matter }
    }

    /// About the memory that each particle takes.
    pub fn bytes_for(size: Size) -> usize {
        Population::bytes_for(size) + History::bytes_for(size)
    }

    /// Runs SMC with one particle held to the choices of any `reference`. Gives those of a final
    /// particle, drawn by weight, or `None` if they all die.
    ///
    /// Resampling is multinomial: pinning one slot of a systematic draw is not its conditional law.
    pub fn run(
        &mut self,
        model: &dyn Program,
        reference: Option<Vec<Value>>,
        runner: &mut Runner,
    ) -> Result<Option<Vec<Value>>, Error> {
        let follow = |values| Reference::of(model, values, self.draws_ancestors, runner);
        let reference = reference.map(follow).transpose()?;
        self.outputs_matter |= reference.as_ref().is_some_and(|own| own.outputs_matter);
        // Ancestor sampling takes a `scan` for a `fold` until some effect is seen to follow it. That
        // is exact if none ever can, and otherwise ends for good, with the sweep that shows it.
        let ignores_outputs = self.draws_ancestors && !self.outputs_matter && reference.is_some();
        let drawn = self.sweep(model, reference.as_ref(), runner);
        if ignores_outputs && (self.outputs_matter || drawn.is_err()) {
            self.outputs_matter = true;
            return self.sweep(model, reference.as_ref(), runner);
        }
        drawn
    }

    fn sweep(
        &mut self,
        model: &dyn Program,
        reference: Option<&Reference>,
        runner: &mut Runner,
    ) -> Result<Option<Vec<Value>>, Error> {
        let count = self.weights.log.len();
        (self.population, self.weights) = (Population::new(count), Weights::equal(count));
        self.history.clear();
        let seed = runner.random.seed();
        let mut pinned = reference.map(|_| 0);
        let mut ess = f64::INFINITY;
        for index in 0.. {
            let stage = Stage::new(seed, index, false);
            if reference.is_none() {
                check_for_an_end(model, index, count, runner)?;
            }
            if ess <= self.ess {
                let random = &mut Random::stream(stage.seed, u64::MAX);
                if let Some(reference) = reference.filter(|_| self.draws_ancestors) {
                    pinned = Some(self.draw_ancestor(model, reference, stage, random, runner)?);
                }
                let ancestors = self.resampler.multinomial(pinned, &self.weights, random);
                pinned =
                    pinned.map(|own| ancestors.partition_point(|&other| (other as usize) < own));
                self.population.resample(ancestors);
                self.history.resample(ancestors);
                self.weights.reset();
            }

            let values = reference.map_or(&[][..], |own| own.values_from(index));
            let particle = pinned.unwrap_or(usize::MAX);
            let (history, outputs_matter) = (self.history.next_stage(), &mut self.outputs_matter);
            let mut source = Pinned { history, particle, values: values.iter(), outputs_matter };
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
                None => return Ok(None),
            }
        }
        runner.random = Random::stream(seed, u64::MAX);
        Ok(Some(self.history.path(runner.random.pick(&self.weights.linear))))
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
        let mut alike_stages = 0;
        let scored_stages = loop {
            population.advance(model, stage, &mut weights.log, Some(&mut future), runner)?;
            stage.index += 1;
            let needed = population.merged(self.outputs_matter);
            alike_stages = needed.map_or(0, |_| alike_stages + 1);
            if population.is_finished() {
                break u64::MAX;
            } else if needed == Some(alike_stages) {
                break stage.index;
            }
        };
        future.add_scores(scored_stages, &mut weights.log);
        weights.refresh().ok_or_else(|| Failure::new(Fault::NotRepeatable, None))?;
        Ok(random.pick(&weights.linear))
    }

    /// Adds every final particle to `batch`, with weights that sum to one.
    pub fn give_particles(&self, batch: &mut Batch, keeps_choices: bool) {
        for (particle, value) in self.population.results() {
            let log_weight = (self.weights.linear[particle] / self.weights.total).ln();
            batch.add(value, Some(log_weight), keeps_choices.then(|| self.history.path(particle)));
        }
    }

    /// The most stages outside any fold that a particle has replayed.
    pub fn replayed_stages(&self) -> u64 {
        self.population.replayed_stages
    }
}
