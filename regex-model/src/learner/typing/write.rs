//! The typist at work: the process whose probabilities `read` gives.

use ppl_infer::prelude::Random;

use super::plan::{Body, Fault, MISSES, Node, OTHER, WHOLE};
use super::{Aim, MATCH, NEAR, Typist, strays};
use crate::CharSet;
use crate::learner::odds::{Logs, Topic, draw};

/// Far past any length that a draw gives; it ends the lists that have no end.
const LONGEST: usize = 1 << 20;

pub(super) struct Writer<'a> {
    pub typist: &'a mut Typist<Logs>,
    pub user: usize,
    pub random: &'a mut Random,
    /// How many rules are still to be broken.
    pub faults: usize,
}

impl Writer<'_> {
    /// Types one more string. A near miss that has broken too few rules is no string at all.
    pub fn string(&mut self, aim: Aim, is_negative: bool) -> Option<String> {
        self.typist.habit.begin(is_negative);
        self.typist.plan.is_negative = is_negative;
        let miss = self.draw(0..MISSES, |typist, way| typist.decide(typist.plan.miss(way)))?;
        let manner = if aim == Aim::Match { Some(&MATCH) } else { NEAR.get(miss) };
        if let Some(&(rows, faults)) = manner {
            self.faults = faults.into();
            rows.iter().for_each(|&row| self.row(row));
        } else {
            let Typist { plan, repertoire, .. } = &mut *self.typist;
            let own = std::mem::take(plan);
            plan.lay_out(&strays(repertoire)[miss - NEAR.len()..][..1], repertoire);
            self.row(WHOLE);
            self.typist.plan = own;
        }
        let span = self.typist.habit.strings.last()?.clone();
        if let Some(parse) = self.typist.read(&span, MATCH).filter(|_| aim == Aim::Match) {
            self.typist.remember(&parse);
        }
        (self.faults == 0).then(|| self.typist.habit.text[span].iter().collect())
    }

    fn row(&mut self, row: usize) {
        for node in self.typist.plan.rows[row].clone() {
            self.item(node);
        }
    }

    fn draw<T: Copy>(
        &mut self,
        outcomes: impl IntoIterator<Item = T>,
        chance: impl Fn(&Typist<Logs>, T) -> Logs,
    ) -> Option<T> {
        draw(outcomes, self.user, self.random, |outcome| chance(self.typist, outcome))
    }

    fn item(&mut self, node: usize) -> Option<()> {
        let Node { count, is_rule, .. } = self.typist.plan.nodes[node];
        let mut fault = None;
        if self.faults > 0 && is_rule && self.random.flip(self.typist.plan.hazard.into()) {
            self.faults -= 1;
            let faults =
                [Fault::Replace, Fault::Insert].into_iter().chain((0..LONGEST).map(Fault::Times));
            fault =
                self.draw(faults, |typist, fault| typist.decide(typist.plan.fault(node, fault)));
        } else if count.is_optional
            && self
                .draw([true, false], |typist, skips| typist.decide(typist.plan.skip(node, skips)))?
        {
            return None;
        } else if self.typist.plan.has_values(node) {
            let Typist { plan, habit, odds, .. } = &mut *self.typist;
            let (values, opens) = (&plan.memories[node].values, plan.reuse_opens(node));
            if odds.pick(odds.table(Topic::Reuse, plan.reuse(node)), self.user, &opens, self.random)
                > 0
            {
                let shares: Vec<f64> = values.iter().map(|value| value.2 as f64).collect();
                values[self.random.pick(&shares)]
                    .0
                    .clone()
                    .for_each(|at| habit.push(habit.text[at]));
                return None;
            }
        }
        if fault == Some(Fault::Replace) && self.typist.plan.may_swap(node) {
            self.row(OTHER);
            return None;
        }
        let mut times = match fault {
            Some(Fault::Times(times)) => times,
            _ => self.draw(count.min..=count.most().min(LONGEST), |typist, times| {
                typist.decide(typist.plan.times(node, times))
            })?,
        };
        times += usize::from(fault == Some(Fault::Insert));
        let has_stray = matches!(fault, Some(Fault::Replace | Fault::Insert));
        let stray = has_stray.then(|| self.random.below(times));
        (0..times).try_for_each(|round| self.round(node, stray == Some(round)))
    }

    fn round(&mut self, node: usize, is_stray: bool) -> Option<()> {
        let at = self.typist.habit.text.len();
        let own = match self.typist.plan.nodes[node].body.clone() {
            Body::Char(c) => CharSet::single(c),
            Body::Class(class) => self.typist.plan.classes[class].set.clone(),
            Body::Rows(rows) => {
                let chance = |typist: &Typist<Logs>, row| {
                    typist.decide(typist.plan.branch(node, &rows, row))
                };
                let row = self.draw(rows.clone(), chance)?;
                self.row(row);
                return Some(());
            }
        };
        let repertoire = &self.typist.repertoire;
        let keys = if is_stray {
            repertoire.keys.difference(&own)
        } else {
            own.intersection(&repertoire.keys)
        };
        let shares = repertoire.shares(&keys);
        let key = self.draw(keys.chars(), |typist, c| {
            typist.habit.key(&typist.odds, at, c, |key| keys.contains(key), |block| shares[block])
        });
        // What needs a key that the repertoire lacks cannot be typed.
        self.faults += usize::from(key.is_none()) << 16;
        self.typist.habit.push(key?);
        Some(())
    }
}
