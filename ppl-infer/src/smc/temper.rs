//! Tempering (Del Moral, Doucet and Jasra, 2006): moves whole executions from the prior to the
//! posterior through prior × likelihood^β.

use ppl_core::Random;
use ppl_core::handler::Runner;

use super::Weights;
use super::sampler::{Particles, Sampler};
use crate::Error;
use crate::config::Tempering;
use crate::program::Program;

impl Sampler<'_> {
    /// Raises β from `power`, which weights each particle by its likelihood to the power of the
    /// rise. Then it resamples and rejuvenates. Gives the new β.
    pub(super) fn temper(
        &mut self,
        power: f64,
        model: &dyn Program,
        parallel: bool,
        runner: &mut Runner,
    ) -> Result<f64, Error> {
        let stage = self.next_stage(parallel);
        let Particles::Traced(traced) = &mut self.particles else { return Ok(1.0) };
        if stage.index == 0 {
            traced.advance(model, stage, u64::MAX, &mut self.weights.log, runner)?;
        }
        let log_likelihood = |slot: &Option<_>| {
            slot.as_ref().map_or(f64::NEG_INFINITY, crate::Execution::log_weight)
        };
        let log_likelihoods: Vec<f64> = traced.executions.iter().map(log_likelihood).collect();
        let next_power = match self.settings.temper {
            Tempering::Steps(steps) => ((stage.index + 1) as f64 / f64::from(steps)).powi(4),
            _ => next_power(power, self.settings.ess, &log_likelihoods, &mut self.weights),
        };
        raise(&mut self.weights, &log_likelihoods, next_power - power);
        self.end_stage(runner)?;

        let Particles::Traced(traced) = &mut self.particles else { return Ok(1.0) };
        let random = &mut Random::stream(stage.seed, u64::MAX);
        traced.resample(self.resampler.resample(self.settings.resampling, &self.weights, random));
        self.weights.reset();
        self.weights.refresh();
        traced.kernel.power = next_power;
        traced.rejuvenate(model, stage, self.moves, &mut self.weights.log, runner)?;
        Ok(next_power)
    }
}

fn raise(weights: &mut Weights, log_likelihoods: &[f64], rise: f64) {
    for (log_weight, log_likelihood) in weights.log.iter_mut().zip(log_likelihoods) {
        *log_weight = rise * log_likelihood;
    }
}

/// The largest power at which `ess` of the living particles are still effective.
fn next_power(power: f64, ess: f64, log_likelihoods: &[f64], weights: &mut Weights) -> f64 {
    // An `ess` of 1 would allow no rise at all.
    const HIGHEST_ESS: f64 = 0.99;
    let living = log_likelihoods.iter().filter(|log_likelihood| log_likelihood.is_finite()).count();
    let wanted = ess.min(HIGHEST_ESS) * living as f64 / log_likelihoods.len() as f64;
    let mut is_small_enough = |rise| {
        raise(weights, log_likelihoods, rise);
        weights.refresh().is_none_or(|ess| ess >= wanted)
    };
    if is_small_enough(1.0 - power) {
        return 1.0;
    }
    // The rise can be of any order of magnitude, so the bisection is geometric.
    let (mut low, mut high) = ((power * 1e-9).max(1e-300), 1.0 - power);
    while high > 1.001 * low {
        let middle = low.sqrt() * high.sqrt();
        (low, high) = if is_small_enough(middle) { (middle, high) } else { (low, middle) };
    }
    (power + low).min(1.0)
}
