//! Looks for two mistakes that no algorithm would notice: a guide that leaves out what the model
//! allows, and a point mass that is weighed against a density.

use ppl_core::handler::{AnyDistribution, Handler, Outcome, Plan, Runner, Site, Stop, Weight};
use ppl_core::{Failure, Fault, Location, Random, Support, Value};
use rustc_hash::FxHashMap;

use crate::contract::program::Program;

/// How many outcomes or draws are tried in search of a gap.
const TRIES: u64 = 32;

#[derive(Default)]
pub(super) struct Probe {
    runs: u64,
    effects: u64,
    /// How many gaps in guides this run passes before it strays into one, and has passed.
    gaps_to_pass: u64,
    gaps_passed: u64,
    strayed: Option<(Location, Value)>,
    /// How many more choices this run may take from all outcomes alike, which finds rare branches.
    even_choices: u32,
    /// Whether a real that was observed at a stage met a point mass.
    is_mass: FxHashMap<(u64, u64), bool>,
    clash: Option<(Location, Value)>,
}

impl Probe {
    /// Makes a few runs, and more as the effects that the inference has `spent` allow.
    pub fn catch_up(
        &mut self,
        model: &dyn Program,
        spent: u64,
        runner: &Runner,
    ) -> Result<(), Failure> {
        const MOST_RUNS: u64 = 256;
        let least = if runner.environment().depth > 0 { 32 } else { 4096 };
        while self.runs < MOST_RUNS && self.effects < least + spent / 32 {
            self.runs += 1;
            let gaps = std::mem::take(&mut self.gaps_passed);
            self.gaps_to_pass = if self.strayed.is_some() || gaps == 0 { gaps } else { 0 };
            self.even_choices = if self.runs.is_multiple_of(2) { 16 } else { 0 };
            self.strayed = None;
            let mut runner = runner.fork(Random::stream(u64::MAX, self.runs));
            let outcome = runner.run_with(|cx| model.run(cx, &mut None), Plan::handled_by(self));
            self.effects += runner.tally.effects;
            if let (Ok(Outcome::Finished { .. }), Some((location, value))) =
                (outcome, &self.strayed)
            {
                return Err(Failure::new(Fault::NarrowGuide(value.clone()), Some(location)));
            }
            if let Some((location, value)) = self.clash.take() {
                return Err(Failure::new(Fault::MassAndDensity(value), Some(location)));
            }
        }
        Ok(())
    }
}

impl Handler for Probe {
    fn choose(&mut self, site: &Site, random: &mut Random) -> Result<Value, Stop> {
        if let Support::Finite { count: count @ 1..=TRIES, .. } = site.distribution.support()
            && self.even_choices > 0
            && let Some((value, log_prob)) = site.distribution.outcome(random.seed() % count)
            && log_prob.is_finite()
        {
            self.even_choices -= 1;
            return Ok(value);
        }
        Ok(site.distribution.draw(random))
    }

    fn watches(&self) -> bool {
        true
    }

    fn weigh(&mut self, weight: &Weight, _: &mut Random) -> f64 {
        if let Some((distribution, value)) = &weight.observed
            && let Some(real) = value.get::<f64>().filter(|_| weight.log_weight.is_finite())
        {
            let is_mass = distribution.is_atom(value);
            if *self.is_mass.entry((weight.position.stage, real.to_bits())).or_insert(is_mass)
                != is_mass
            {
                self.clash = Some((weight.position.location, value.clone()));
            }
        }
        weight.log_weight
    }

    fn stray(
        &mut self,
        prior: &Site,
        guide: &dyn AnyDistribution,
        random: &mut Random,
    ) -> Option<Value> {
        let value = self.strayed.is_none().then(|| gap(prior.distribution, guide, random))??;
        self.gaps_passed += 1;
        (self.gaps_passed > self.gaps_to_pass)
            .then(|| self.strayed.insert((prior.position.location, value)).1.clone())
    }
}

/// A value that `prior` can take and `guide` cannot: one of its draws or first outcomes, or a point
/// just past the guide's bounds.
fn gap(
    prior: &dyn AnyDistribution,
    guide: &dyn AnyDistribution,
    random: &mut Random,
) -> Option<Value> {
    let is_possible =
        |own: &dyn AnyDistribution, value: &Value| own.score(value) > Some(f64::NEG_INFINITY);
    let is_gap = |value: &Value| is_possible(prior, value) && !is_possible(guide, value);
    let first = random.seed();
    let count = match prior.support() {
        Support::Finite { count, .. } => count,
        Support::Countable { .. } => TRIES,
        _ => 0,
    };
    let outcomes =
        (0..count.min(TRIES)).filter_map(|step| prior.outcome(first.wrapping_add(step) % count));
    let edges = match guide.support() {
        Support::Interval { low, high } => vec![(low, -1.0), (high, 1.0)],
        _ => Vec::new(),
    };
    let past_edges = edges.into_iter().map(|(edge, side)| edge + side * 1e-6 * (1.0 + edge.abs()));
    let past_edges = past_edges.filter(|point| point.is_finite()).map(Value::new);
    let is_listed = matches!(prior.support(), Support::Finite { count: ..=TRIES, .. });
    let draws = (0..if is_listed { 0 } else { 4 }).map(|_| prior.draw(random));
    draws.chain(outcomes.map(|(value, _)| value)).chain(past_edges).find(is_gap)
}
