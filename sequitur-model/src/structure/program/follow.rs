//! A program with probabilities: it follows a sequence token by token, or generates one.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use ordered_float::OrderedFloat;
use rustc_hash::FxHashSet;

use super::machine::{Op, Place, Stacks};
use super::{Count, Machine, Tally, Usage};

/// The most ways of reading one prefix that are followed at once.
const MAX_READINGS: usize = 1_000_000;

#[derive(Clone, Debug)]
pub(crate) struct Model {
    machine: Machine,
    /// For a choice, the probability of each arm. For a loop, that of another turn after each count.
    odds: Vec<Vec<f64>>,
}

impl Model {
    pub fn new(mut machine: Machine, usage: &Usage) -> Self {
        let mut odds = vec![Vec::new(); machine.sites];
        for op in &mut machine.ops {
            match *op {
                Op::Fork { site, ref arms } => {
                    let total = f64::from(usage[site].values().sum::<u32>().max(1));
                    let share = |arm| usage[site].get(&arm).map_or(0.0, |&n| f64::from(n) / total);
                    odds[site] = (0..arms.len() as u32).map(share).collect();
                }
                Op::Test { site, count, ref mut memory, .. } => {
                    odds[site] = odds_of_going_on(&usage[site], count);
                    *memory = odds[site].len() as u32 - 1;
                }
                _ => {}
            }
        }
        Self { machine, odds }
    }

    /// Calls `use_odds` with the probability of each option at `place`.
    fn with_odds<R>(&self, place: Place, stacks: &Stacks, use_odds: impl FnOnce(&[f64]) -> R) -> R {
        match *self.machine.op(place) {
            Op::Fork { site, .. } => use_odds(&self.odds[site]),
            Op::Test { site, .. } => {
                let turns = stacks.pop(place.stack).map_or(0, |(_, turns)| turns);
                let again = self.odds[site][turns as usize];
                use_odds(&[again, 1.0 - again])
            }
            _ => use_odds(&[1.0]),
        }
    }

    /// Runs the program once, asking `choose` wherever more than one option is possible.
    pub fn generate<E>(
        &self,
        mut choose: impl FnMut(&[f64]) -> Result<usize, E>,
        mut emit: impl FnMut(u32) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut stacks = Stacks::default();
        let mut next = Some(self.machine.start());
        while let Some(place) = next {
            if let Op::Token { token, .. } = *self.machine.op(place) {
                emit(token)?;
            }
            let option = self.with_odds(place, &stacks, |odds| {
                odds.iter().position(|&odds| odds >= 1.0).map_or_else(|| choose(odds), Ok)
            })?;
            next = self.machine.step(place, option, &mut stacks);
        }
        Ok(())
    }
}

/// The probability of another turn after 0, 1, 2… turns; the last entry stands for all later ones.
/// Counts follow those seen, plus one imagined run spread geometrically over all that are allowed.
fn odds_of_going_on(tally: &Tally, count: Count) -> Vec<f64> {
    let mut odds = vec![1.0; count.least() as usize];
    let Count::AtLeast(least) = count else {
        odds.push(0.0);
        return odds;
    };
    let mut runs_left = f64::from(tally.values().sum::<u32>());
    let extra_turns =
        f64::from(tally.iter().map(|(turns, runs)| (turns - least) * runs).sum::<u32>());
    let coin = (extra_turns + 1.0) / (extra_turns + runs_left + 2.0);
    let mut imagined = 1.0;
    for turns in least..=tally.keys().next_back().copied().unwrap_or(0) {
        let arriving = runs_left + imagined;
        runs_left -= tally.get(&turns).copied().map_or(0.0, f64::from);
        // The floor keeps longer runs possible where the product would underflow.
        imagined = (imagined * coin).max(1e-9);
        odds.push(((runs_left + imagined) / arriving).min(1.0 - 1e-9));
    }
    odds.push(coin);
    odds
}

/// Every way of reading the tokens so far, each with the bits of its cheapest derivation.
#[derive(Clone, Debug, Default)]
pub(crate) struct Follower {
    stacks: Stacks,
    /// The readings that wait for a token.
    waiting: Vec<(u32, Place, f64)>,
    /// The bits of the cheapest reading that can end here.
    pub ending: Option<f64>,
}

/// More than [`MAX_READINGS`] readings were open at once.
#[derive(Debug)]
pub(crate) struct TooAmbiguous;

impl Follower {
    pub const LIMIT: usize = MAX_READINGS;

    pub fn new(model: &Model) -> Result<Self, TooAmbiguous> {
        let mut follower = Self::default();
        follower.restart(model).map(|()| follower)
    }

    pub fn restart(&mut self, model: &Model) -> Result<(), TooAmbiguous> {
        self.spread(model, vec![(model.machine.start(), 0.0)])
    }

    /// Gives up every reading.
    pub fn clear(&mut self) {
        self.waiting.clear();
        self.ending = None;
    }

    /// The readings that wait for `token`, cheapest first, each with its bits.
    pub fn expecting(&self, token: Option<u32>) -> impl Iterator<Item = (Place, f64)> {
        let readings = self.waiting.iter().filter(move |reading| Some(reading.0) == token);
        readings.map(|&(_, place, bits)| (place, bits))
    }

    /// Keeps only these readings, and takes each past the token that it waits for.
    pub fn read_from(
        &mut self,
        model: &Model,
        mut readings: Vec<(Place, f64)>,
    ) -> Result<(), TooAmbiguous> {
        for (place, _) in &mut readings {
            *place = model.machine.step(*place, 0, &mut self.stacks).unwrap_or(*place);
        }
        self.spread(model, readings)
    }

    /// Follows decisions, cheapest first, until each reading wants a token or ends.
    fn spread(&mut self, model: &Model, from: Vec<(Place, f64)>) -> Result<(), TooAmbiguous> {
        self.clear();
        let entry = |(place, bits)| Reverse((OrderedFloat(bits), place));
        let mut queue: BinaryHeap<_> = from.into_iter().map(entry).collect();
        let mut seen = FxHashSet::default();
        let mut options = Vec::new();
        while let Some(Reverse((OrderedFloat(bits), place))) = queue.pop() {
            if !seen.insert(place) {
                continue;
            }
            if seen.len() > MAX_READINGS {
                return Err(TooAmbiguous);
            }
            if let Op::Token { token, .. } = *model.machine.op(place) {
                self.waiting.push((token, place, bits));
                continue;
            }
            model.with_odds(place, &self.stacks, |odds| odds.clone_into(&mut options));
            for (option, odds) in options.iter().enumerate().filter(|&(_, &odds)| odds > 0.0) {
                match model.machine.step(place, option, &mut self.stacks) {
                    Some(next) => queue.push(entry((next, bits - odds.log2()))),
                    None => self.ending = self.ending.or(Some(bits)),
                }
            }
        }
        Ok(())
    }

    /// What may come next (`None` is the end) with its probability, likeliest first.
    pub fn expected(&self) -> Vec<(Option<u32>, f64)> {
        let tokens = self.waiting.iter().map(|&(token, _, bits)| (Some(token), bits));
        let readings = tokens.chain(self.ending.map(|bits| (None, bits)));
        let cheapest = readings.clone().map(|(_, bits)| bits).fold(f64::INFINITY, f64::min);
        let mut weights = BTreeMap::new();
        for (next, bits) in readings {
            *weights.entry(next).or_insert(0.0) += (cheapest - bits).exp2();
        }
        let total: f64 = weights.values().sum();
        let mut expected: Vec<_> = weights.into_iter().map(|(next, w)| (next, w / total)).collect();
        expected.sort_by(|left, right| right.1.total_cmp(&left.1));
        expected
    }
}
