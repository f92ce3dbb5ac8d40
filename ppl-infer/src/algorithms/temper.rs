//! Tempering (Del Moral, Doucet and Jasra, 2006): moves whole executions from the prior to the
//! posterior through prior × likelihood^β.

use std::collections::BTreeMap;
use std::sync::Arc;

use ppl_core::Random;
use ppl_core::distributions::log_sum_exp;

use crate::algorithm::{
    Error, Execution, Program, Runner, Structures, Swarm, Target, Tilt, Weights, Word, bridge,
};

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

/// Where a population is on its way from the prior to the posterior.
#[derive(Clone, Default)]
pub(super) struct Heat {
    power: f64,
    /// A structure with more choices pays for their spread at small powers, and would be lost before
    /// it wins. So the target is tilted to give half of the particles to all structures alike.
    tilt: Option<Arc<Tilt>>,
    /// The steps of a set schedule that have been taken.
    steps: u32,
    /// The last rise, and for each class what turns rise × log-likelihood into a log share of the weight.
    last_rise: (f64, Vec<f64>),
    /// The variance of the log evidence that the weights themselves cannot show.
    pub unseen_variance: f64,
}

impl Heat {
    /// Raises β, which weights each particle by its likelihood to the power of the rise, and gives the
    /// new target.
    pub fn raise<'a>(
        &mut self,
        (schedule, ess): (Tempering, f64),
        model: &'a dyn Program,
        swarm: &mut Swarm,
        runner: &mut Runner,
    ) -> Result<Target<'a>, Error> {
        let mut starts_tilted = false;
        if swarm.stages_done() == 0 {
            swarm.complete(model, runner)?;
            let structures =
                Structures::of(&swarm.executions().iter().flatten().collect::<Vec<_>>());
            let log_weights = vec![0.0; structures.count()];
            // A set schedule learns nothing from its particles, which keeps its evidence unbiased.
            starts_tilted = structures.count() > 1 && schedule == Tempering::Adaptive;
            self.tilt = starts_tilted.then(|| Arc::new(Tilt { structures, log_weights }));
        }
        let mut tilt = self.tilt.as_deref().cloned();
        let untilted = self.untilted(swarm);
        let particles: Vec<(f64, usize)> = self.read(swarm).collect();
        let mut weigh = |rise: f64, weights: &mut Weights| {
            for ((own, &(log_likelihood, _)), before) in
                weights.log.iter_mut().zip(&particles).zip(&untilted)
            {
                *own = if log_likelihood.is_finite() {
                    rise * log_likelihood + before
                } else {
                    log_likelihood
                };
            }
            tilt.iter_mut()
                .for_each(|tilt| level(&particles, &mut weights.log, &mut tilt.log_weights));
            weights.refresh().unwrap_or(1.0)
        };
        let power = match schedule {
            // Rare structures are filled out from their prior before any data is weighed.
            _ if starts_tilted => 0.0,
            Tempering::Steps(steps) => {
                self.steps += 1;
                (f64::from(self.steps) / f64::from(steps)).powi(4)
            }
            _ => next_power(self.power, ess, |rise| weigh(rise, &mut swarm.weights)),
        };
        weigh(power - self.power, &mut swarm.weights);
        swarm.weigh(runner)?;
        let (rise, log_total) = (power - self.power, log_sum_exp(&swarm.weights.log));
        let mut offsets = vec![f64::NAN; tilt.as_ref().map_or(1, |own| own.log_weights.len())];
        for (&(log_likelihood, class), own) in particles.iter().zip(&swarm.weights.log) {
            offsets[class] = offsets[class].max(own - log_total - rise * log_likelihood);
        }
        self.unseen_variance += variance_between_classes(&particles, &untilted, rise);
        self.last_rise = (rise, offsets);
        (self.power, self.tilt) = (power, tilt.map(Arc::new));
        let mut target = Target::new(model);
        (target.power, target.tilt) = (power, self.tilt.clone());
        Ok(target)
    }

    /// Each particle's log-likelihood and class.
    fn read(&self, swarm: &Swarm) -> impl Iterator<Item = (f64, usize)> {
        swarm.executions().iter().map(|slot| match slot {
            Some(own) => {
                (own.log_weight(), self.tilt.as_ref().map_or(0, |tilt| tilt.structures.class(own)))
            }
            None => (f64::NEG_INFINITY, 0),
        })
    }

    /// The moves may have found a rare place that no particle was in when they were weighed. The
    /// evidence is then uncertain by the share that one particle there would have had.
    pub fn review(&mut self, swarm: &Swarm) {
        let (rise, offsets) = &self.last_rise;
        let shares = self.read(swarm).map(|(own, class)| (rise * own + offsets[class]).exp());
        self.unseen_variance += shares.fold(0.0, f64::max).ln_1p().powi(2);
    }

    /// Takes the tilt out of the weights, once β has reached 1. Says whether it has.
    pub fn finish(&self, swarm: &mut Swarm) -> bool {
        if self.power >= 1.0 {
            swarm.weights.log = self.untilted(swarm);
        }
        self.power >= 1.0
    }

    /// The log weights that undo the tilt, with a mean weight of one. The tilt was fitted to the
    /// particles, so leaving that mean to chance would bias the evidence low at every step.
    fn untilted(&self, swarm: &Swarm) -> Vec<f64> {
        let undo = |slot: &Option<Execution>| {
            let both = self.tilt.as_ref().zip(slot.as_ref());
            both.map_or(0.0, |(tilt, own)| -tilt.log_weights[tilt.structures.class(own)])
        };
        let log_weights: Vec<f64> = swarm.executions().iter().map(undo).collect();
        let log_mean = log_sum_exp(&log_weights) - (log_weights.len() as f64).ln();
        log_weights.iter().map(|own| own - log_mean).collect()
    }
}

/// The log evidence and its error by [`bridge`], from a population that has reached the posterior. It
/// does not depend on how well the particles kept up on the way.
pub(super) fn bridged(
    model: &dyn Program,
    swarm: &mut Swarm,
    runner: &mut Runner,
) -> Result<Option<(f64, f64)>, Error> {
    swarm.weights.refresh();
    let Weights { linear, total, .. } = &swarm.weights;
    let (mut owed, mut draws) = (0.5, Vec::new());
    for (own, weight) in swarm.executions().iter().flatten().zip(linear) {
        owed += weight / total * linear.len() as f64;
        draws.extend(std::iter::repeat_n(own, owed as usize));
        owed = owed.fract();
    }
    runner.random = Random::stream(swarm.stage().seed, 0);
    bridge(&mut Target::new(model), &draws, runner)
}

/// What chance in the size of each class adds to the variance of a rise's log evidence. Levelling takes
/// that out of the weights.
fn variance_between_classes(particles: &[(f64, usize)], untilted: &[f64], rise: f64) -> f64 {
    let living = || particles.iter().zip(untilted).filter(|own| own.0.0.is_finite());
    let total =
        |rise: f64| log_sum_exp(Vec::from_iter(living().map(|(own, by)| rise * own.0 + by)));
    let (total_before, total_after) = (total(0.0), total(rise));
    let mut classes = BTreeMap::<usize, (f64, f64)>::new();
    for (&(log_likelihood, class), before) in living() {
        let (gain, count) = classes.entry(class).or_default();
        *gain +=
            (rise * log_likelihood + before - total_after).exp() - (before - total_before).exp();
        *count += 1.0;
    }
    classes.values().map(|(gain, count)| gain * gain / count).sum()
}

/// Sets each class's `tilt` so that it has half of its own share and an equal part of the other half,
/// and adds that to the weights. A rare class only grows by steps, or its few particles would carry
/// all of its noise into the others.
fn level(particles: &[(f64, usize)], log_weights: &mut [f64], tilt: &mut [f64]) {
    let (mut largest, mut sums) = (vec![f64::NEG_INFINITY; tilt.len()], vec![0.0; tilt.len()]);
    let living = || particles.iter().zip(&*log_weights).filter(|(_, own)| own.is_finite());
    living().for_each(|(&(_, class), &own)| largest[class] = largest[class].max(own));
    living().for_each(|(&(_, class), own)| sums[class] += (own - largest[class]).exp());
    let masses: Vec<f64> =
        largest.iter().zip(&sums).map(|(largest, sum)| largest + sum.ln()).collect();
    let (total, classes) = (log_sum_exp(&masses), sums.iter().filter(|&&sum| sum > 0.0).count());
    let mut counts = vec![0.0; tilt.len()];
    living().for_each(|(&(_, class), _)| counts[class] += 1.0 / particles.len() as f64);
    let share = |(mass, count): (&f64, f64)| {
        (mass - total).exp().midpoint((classes as f64).recip()).min(3.0 * count)
    };
    let shares: Vec<f64> = masses.iter().zip(counts).map(share).collect();
    let all: f64 = shares.iter().sum();
    for ((tilt, mass), share) in tilt.iter_mut().zip(&masses).zip(shares) {
        *tilt = if mass.is_finite() { (share / all).ln() - (mass - total) } else { 0.0 };
    }
    particles.iter().zip(log_weights).for_each(|(&(_, class), own)| *own += tilt[class]);
}

/// The largest power at which the effective share of particles after a rise is still `ess` of what it
/// is with none.
fn next_power(power: f64, ess: f64, mut after: impl FnMut(f64) -> f64) -> f64 {
    // An `ess` of 1 would allow no rise at all.
    const HIGHEST_ESS: f64 = 0.99;
    let wanted = ess.min(HIGHEST_ESS) * after(0.0);
    if after(1.0 - power) >= wanted {
        return 1.0;
    }
    // The rise can be of any order of magnitude, so the bisection is geometric.
    let (mut low, mut high) = ((power * 1e-9).max(1e-300), 1.0 - power);
    while high > 1.01 * low {
        let middle = low.sqrt() * high.sqrt();
        (low, high) = if after(middle) >= wanted { (middle, high) } else { (low, middle) };
    }
    (power + low).min(1.0)
}
