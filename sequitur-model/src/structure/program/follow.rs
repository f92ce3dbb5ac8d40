//! Follows a sequence through a model, token by token.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use ordered_float::OrderedFloat;
use rustc_hash::FxHashSet;

use super::Model;
use super::machine::{Op, Place, Stacks};

/// A place that the tokens so far lead to, with the bits of the cheapest way there.
pub(crate) type Reading = (Place, f64);

/// Every way of reading the tokens so far.
#[derive(Clone, Debug)]
pub(crate) struct Follower {
    stacks: Stacks,
    /// Each stands just past the last token. The cheapest is first.
    pub readings: Vec<Reading>,
    /// The most places that are tried between one token and the next.
    limit: usize,
}

/// A follower reached its limit.
#[derive(Debug)]
pub(crate) struct TooAmbiguous;

/// Which ways on are wanted. `None` is the end of the sequence.
#[derive(Clone, Copy)]
enum Goal {
    Only(Option<u32>),
    Any,
}

impl Follower {
    pub fn new(model: &Model, limit: usize) -> Self {
        Self { stacks: Stacks::default(), readings: vec![(model.machine.start(), 0.0)], limit }
    }

    pub fn restart(&mut self, model: &Model) {
        self.readings = vec![(model.machine.start(), 0.0)];
    }

    /// Moves past `token`, and says whether it could. If not, the readings stay as they were.
    pub fn read(&mut self, model: &Model, token: u32) -> Result<bool, TooAmbiguous> {
        let mut after = Vec::new();
        self.spread(model, Goal::Only(Some(token)), |next, reading| {
            after.extend((next == Some(token)).then_some(reading));
        })?;
        let fits = !after.is_empty();
        if fits {
            self.readings = after;
        }
        Ok(fits)
    }

    /// The bits of the cheapest reading that can end here.
    pub fn ending(&mut self, model: &Model) -> Result<Option<f64>, TooAmbiguous> {
        let mut ending = None;
        self.spread(model, Goal::Only(None), |next, (_, bits)| {
            ending = ending.or(next.is_none().then_some(bits));
        })?;
        Ok(ending)
    }

    /// What may come next (`None` is the end) with its probability, likeliest first.
    pub fn expected(&mut self, model: &Model) -> Result<Vec<(Option<u32>, f64)>, TooAmbiguous> {
        let (mut weights, mut cheapest) = (BTreeMap::new(), None);
        self.spread(model, Goal::Any, |next, (_, bits)| {
            *weights.entry(next).or_insert(0.0) += (*cheapest.get_or_insert(bits) - bits).exp2();
        })?;
        let total: f64 = weights.values().sum();
        let mut expected: Vec<_> = weights.into_iter().map(|(next, w)| (next, w / total)).collect();
        expected.sort_by(|left, right| right.1.total_cmp(&left.1));
        Ok(expected)
    }

    /// Follows decisions, cheapest first, and reports each token or end that they `reach`, with the
    /// reading just past it.
    fn spread(
        &mut self,
        model: &Model,
        goal: Goal,
        mut reach: impl FnMut(Option<u32>, Reading),
    ) -> Result<(), TooAmbiguous> {
        let Model { machine, lookahead, .. } = model;
        let entry = |(place, bits)| Reverse((OrderedFloat(bits), place));
        let mut queue: BinaryHeap<_> = self.readings.iter().copied().map(entry).collect();
        let (mut seen, mut options, mut room) = (FxHashSet::default(), Vec::new(), self.limit);
        while let Some(Reverse((OrderedFloat(bits), place))) = queue.pop() {
            if !seen.insert(place) {
                continue;
            }
            let op = machine.op(place);
            match (op, goal) {
                (Op::Fork { .. } | Op::Test { .. }, Goal::Only(next)) => {
                    let offer = |option| options.push(option);
                    lookahead.options_in_reverse(machine, place, &self.stacks, next, offer);
                }
                _ => options.extend(0..op.options()),
            }
            room = room.checked_sub(options.len()).ok_or(TooAmbiguous)?;
            for option in options.drain(..) {
                let odds = model.odds(place, &self.stacks, option);
                if odds == 0.0 {
                    continue;
                }
                match (op, machine.step(place, option, &mut self.stacks)) {
                    (&Op::Token { token, .. }, Some(after)) => reach(Some(token), (after, bits)),
                    (_, Some(after)) => queue.push(entry((after, bits - odds.log2()))),
                    (_, None) => reach(None, (place, bits)),
                }
            }
        }
        Ok(())
    }
}
