//! Tempering (Del Moral, Doucet and Jasra, 2006): moves whole executions from the prior to the
//! posterior through prior × likelihood^β.

use crate::algorithm::{Error, Execution, Runner, Swarm, Weights, Word};

/// How SMC raises the power of the likelihood from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tempering {
    /// `temper=false`: it does not, and takes the observations in order.
    Off,
    /// `temper=true`: in steps that each lower the effective share of particles to `ess`.
    Adaptive,
    /// `temper=N`: in N steps, to the powers (k / N)⁴.
    Steps(u32),
}

impl Word for Tempering {
    fn parse(text: &str) -> Result<Self, String> {
        match text {
            "false" => Ok(Self::Off),
            "true" => Ok(Self::Adaptive),
            _ => u32::parse(text)
                .map(Self::Steps)
                .map_err(|_| "true, false or a number of steps".to_owned()),
        }
    }

    fn print(&self) -> String {
        match self {
            Self::Steps(steps) => steps.to_string(),
            other => (*other == Self::Adaptive).to_string(),
        }
    }

    fn number(&self) -> Option<f64> {
        if let Self::Steps(steps) = self { Some(f64::from(*steps)) } else { None }
    }
}

impl Tempering {
    /// Raises β from `power`, which weights each particle by its likelihood to the power of the rise.
    /// Gives the new β.
    pub(super) fn raise(
        self,
        power: f64,
        ess: f64,
        swarm: &mut Swarm,
        runner: &Runner,
    ) -> Result<f64, Error> {
        let log_likelihood =
            |slot: &Option<_>| slot.as_ref().map_or(f64::NEG_INFINITY, Execution::log_weight);
        let log_likelihoods: Vec<f64> = swarm.executions().iter().map(log_likelihood).collect();
        let next_power = match self {
            Self::Steps(steps) => ((swarm.stages_done() + 1) as f64 / f64::from(steps)).powi(4),
            _ => next_power(power, ess, &log_likelihoods, &mut swarm.weights),
        };
        raise(&mut swarm.weights, &log_likelihoods, next_power - power);
        swarm.weigh(runner).map(|()| next_power)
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
