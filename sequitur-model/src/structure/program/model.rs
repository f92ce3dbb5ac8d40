//! A program with probabilities, and how it generates a sequence.

use super::lookahead::Lookahead;
use super::machine::{AGAIN, LEAVE, Op, Place, Stacks};
use super::{Count, Machine, Tally, Usage};

/// An arm of a wider choice is drawn in two steps: a group of this many, then one of those.
const GROUP: usize = 128;

#[derive(Clone, Debug)]
pub(crate) struct Model {
    pub(super) machine: Machine,
    pub(super) lookahead: Lookahead,
    /// For a choice, the probability of each arm. For a loop, that of another turn after each count.
    odds: Vec<Vec<f64>>,
    /// Their sums over each [`GROUP`].
    group_odds: Vec<Vec<f64>>,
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
        let sums = |odds: &Vec<f64>| odds.chunks(GROUP).map(|group| group.iter().sum()).collect();
        let group_odds = odds.iter().map(sums).collect();
        Self { lookahead: Lookahead::new(&machine), machine, odds, group_odds }
    }

    /// The probability of an option at `place`.
    pub(super) fn odds(&self, place: Place, stacks: &Stacks, option: usize) -> f64 {
        match *self.machine.op(place) {
            Op::Fork { site, .. } => self.odds[site][option],
            Op::Test { site, .. } => {
                let again = self.odds[site][stacks.turns(place) as usize];
                if option == AGAIN { again } else { 1.0 - again }
            }
            _ => 1.0,
        }
    }

    /// Runs the program once, asking `choose` wherever more than one option is possible.
    pub fn generate<E>(
        &self,
        mut choose: impl FnMut(&[f64]) -> Result<usize, E>,
        mut emit: impl FnMut(u32) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut choose = |odds: &[f64]| {
            odds.iter().position(|&odds| odds >= 1.0).map_or_else(|| choose(odds), Ok)
        };
        let mut stacks = Stacks::default();
        let mut next = Some(self.machine.start());
        while let Some(place) = next {
            let option = match *self.machine.op(place) {
                Op::Token { token, .. } => emit(token).map(|()| 0)?,
                Op::Fork { site, ref arms } if arms.len() > GROUP => {
                    let first = GROUP * choose(&self.group_odds[site])?;
                    first + choose(&self.odds[site][first..arms.len().min(first + GROUP)])?
                }
                Op::Fork { site, .. } => choose(&self.odds[site])?,
                Op::Test { .. } => choose(&[AGAIN, LEAVE].map(|it| self.odds(place, &stacks, it)))?,
                _ => 0,
            };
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
