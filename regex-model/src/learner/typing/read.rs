//! The chance that the typist writes a given string: the forward algorithm, over every parse.

use std::ops::Range;

use super::habit::Span;
use super::plan::{AFTER, Body, Decision, END, Fault, Node, OTHER, WHOLE, bit, same};
use super::{Manner, Typist};
use crate::learner::odds::{Chance, Topic};

/// A pattern that takes more steps than this on one string is too ambiguous to weigh.
const MAX_STEPS: usize = 200_000;

/// The parses that have come to one place.
#[derive(Clone, Copy)]
pub(super) struct Progress<C> {
    at: usize,
    /// How many rules are still to be broken.
    faults: u8,
    pub chance: C,
    /// The last step of the likeliest parse.
    trail: Option<usize>,
}

/// Something to remember of a parse.
pub(super) enum Note {
    Used(usize, Span, usize),
    Took(usize),
}

impl<C: Chance> Typist<C> {
    /// The chance of typing `span` as `rows` with that many faults, or `None` if no parse gives it.
    pub(super) fn read(&mut self, span: &Span, (rows, faults): Manner) -> Option<Progress<C>> {
        self.steps.clear();
        (self.end, self.limit) = (span.end, self.work + MAX_STEPS);
        let mut ends =
            self.only(Progress { at: span.start, faults, chance: C::certain(), trail: None });
        for &row in rows {
            self.may_end = row == WHOLE && rows.contains(&AFTER);
            ends = self.row(row, ends);
        }
        self.has_given_up |= self.work > self.limit;
        let whole = ends.drain(..).find(|state| state.at == span.end && state.faults == 0);
        self.spares.push(ends);
        whole
    }

    /// Remembers the likeliest parse of the string just read.
    pub(super) fn remember(&mut self, state: &Progress<C>) {
        let mut trail = std::mem::take(&mut self.trail);
        trail.extend(std::iter::successors(state.trail, |&step| self.steps[step].0));
        while let Some(step) = trail.pop() {
            match &self.steps[step].1 {
                Note::Used(node, span, times) => {
                    self.plan.remember(*node, span.clone(), *times, &self.habit.text)
                }
                Note::Took(row) => self.plan.taken[*row] += 1,
            }
        }
        self.trail = trail;
    }

    fn only(&mut self, state: Progress<C>) -> Vec<Progress<C>> {
        let mut states = self.spares.pop().unwrap_or_default();
        states.push(state);
        states
    }

    /// Where parses of `row` can end. The list should go back to the spares.
    fn row(&mut self, row: usize, mut states: Vec<Progress<C>>) -> Vec<Progress<C>> {
        let mut next = self.spares.pop().unwrap_or_default();
        for node in self.plan.rows[row].clone() {
            // A fixed character, which is most of a long pattern, needs no weighing.
            if let Node { body: Body::Char(c), is_spelling: true, .. } = self.plan.nodes[node]
                && let [Progress { at, faults: 0, .. }] = &mut states[..]
                && self.habit.text[..self.end].get(*at) == Some(&c)
            {
                *at += 1;
                continue;
            }
            for state in states.drain(..) {
                self.item(node, state, &mut next);
            }
            if next.is_empty() || self.work > self.limit {
                break;
            }
            std::mem::swap(&mut states, &mut next);
        }
        next.clear();
        self.spares.push(next);
        states
    }

    fn item(&mut self, node: usize, mut from: Progress<C>, out: &mut Vec<Progress<C>>) {
        self.work += 1;
        if self.work > self.limit {
            return;
        }
        let Node { count, is_rule, .. } = self.plan.nodes[node];
        if from.faults > 0 && is_rule {
            let chance = from.chance * C::from_log(self.plan.hazard.ln());
            self.faults(node, Progress { faults: from.faults - 1, chance, ..from }, out);
            from.chance *= C::from_log((-self.plan.hazard).ln_1p());
        }
        if count.is_optional {
            if self.can_go_on(node, &from) {
                let chance = from.chance * self.decide(self.plan.skip(node, true));
                self.arrive(node, from.at, 0, Progress { chance, ..from }, out);
            }
            from.chance *= self.decide(self.plan.skip(node, false));
        }
        if !self.plan.memories[node].values.is_empty() {
            let [fresh, again, often] = self.plan.reuse_opens(node);
            let situation = self.plan.reuse(node);
            for value in 0..self.plan.memories[node].values.len() {
                let (memory, text) = (&self.plan.memories[node], &self.habit.text);
                let (span, times, uses) = memory.values[value].clone();
                let to = Progress { at: from.at + span.len(), ..from };
                if to.at <= self.end
                    && same(&text[from.at..to.at], &text[span])
                    && self.can_go_on(node, &to)
                {
                    let share = uses as f32 / memory.filled as f32;
                    let ways = [(0.0, fresh), (share * again, again), (share * often, often)];
                    let chance = from.chance * self.decide((Topic::Reuse, situation, ways));
                    self.arrive(node, from.at, times, Progress { chance, ..to }, out);
                }
            }
            let ways = [(fresh, fresh), (0.0, again), (0.0, often)];
            from.chance *= self.decide((Topic::Reuse, situation, ways));
        }
        self.rounds(node, from, count.min..count.most().saturating_add(1), out, |typist, times| {
            (count.max != Some(count.min)).then(|| typist.decide(typist.plan.times(node, times)))
        });
    }

    /// Reads the node's body each number of `times`, which has the chance that `weigh` gives.
    fn rounds(
        &mut self,
        node: usize,
        from: Progress<C>,
        times: Range<usize>,
        out: &mut Vec<Progress<C>>,
        weigh: impl Fn(&Self, usize) -> Option<C>,
    ) {
        let mut leave = |typist: &mut Self, done: usize, mut to: Progress<C>, keys: Option<C>| {
            if done >= times.start && typist.can_go_on(node, &to) {
                let weight = weigh(typist, done);
                if let Some(factor) = keys.into_iter().chain(weight).reduce(|a, b| a * b) {
                    to.chance *= factor;
                }
                typist.arrive(node, from.at, done, to, out);
            }
        };
        leave(self, 0, from, None);
        let rounds = 1..times.end.min(self.end - from.at + 2);
        if let Body::Rows(rows) = self.plan.nodes[node].body.clone() {
            let mut states = self.only(from);
            for done in rounds {
                states = self.round(node, &rows, states);
                for &state in &states {
                    leave(self, done, state, None);
                }
                if states.is_empty() {
                    break;
                }
            }
            states.clear();
            self.spares.push(states);
        } else {
            let mut keys = None;
            for done in rounds {
                if !self.press(node, from.at + done - 1, &mut keys) {
                    break;
                }
                leave(self, done, Progress { at: from.at + done, ..from }, keys);
            }
        }
    }

    fn round(
        &mut self,
        node: usize,
        rows: &Range<usize>,
        mut starts: Vec<Progress<C>>,
    ) -> Vec<Progress<C>> {
        let mut ends = self.spares.pop().unwrap_or_default();
        for (start, row) in starts.drain(..).flat_map(|it| rows.clone().map(move |row| (it, row))) {
            let start = self.only(start);
            let mut own = self.row(row, start);
            for mut end in own.drain(..) {
                if rows.len() > 1 {
                    end.chance *= self.decide(self.plan.branch(node, rows, row));
                    end.trail = self.note(end.trail, Note::Took(row));
                }
                merge(&mut ends, end);
            }
            self.spares.push(own);
        }
        self.spares.push(starts);
        ends
    }

    /// Whether the key at `at` is one of the node's own. If so, its chance joins `keys`.
    fn press(&mut self, node: usize, at: usize, keys: &mut Option<C>) -> bool {
        self.work += 1;
        let Some(&c) = self.habit.text[..self.end].get(at) else { return false };
        match self.plan.nodes[node].body {
            Body::Char(own) => c == own,
            Body::Class(class) if self.plan.classes[class].set.contains(c) => {
                let key = self.key(class, at);
                *keys = Some(keys.map_or(key, |keys| keys * key));
                true
            }
            _ => false,
        }
    }

    fn faults(&mut self, node: usize, from: Progress<C>, out: &mut Vec<Progress<C>>) {
        let count = self.plan.nodes[node].count;
        let weigh = |typist: &Self, times| {
            Some(typist.decide(typist.plan.fault(node, Fault::Times(times))))
        };
        if count.min > usize::from(count.is_optional) {
            self.rounds(node, from, count.is_optional.into()..count.min, out, weigh);
        }
        if let Some(max) = count.max {
            self.rounds(node, from, max + 1..usize::MAX, out, weigh);
        }
        if self.plan.may_swap(node) {
            let chance = from.chance * self.decide(self.plan.fault(node, Fault::Replace));
            let start = self.only(Progress { chance, ..from });
            let mut ends = self.row(OTHER, start);
            ends.drain(..).filter(|it| self.can_go_on(node, it)).for_each(|it| merge(out, it));
            return self.spares.push(ends);
        }
        // A stray key can only be the first that is not the node's own.
        let (mut at, mut keys) = (from.at, None);
        while self.press(node, at, &mut keys) {
            at += 1;
        }
        if at == self.end || matches!(self.plan.nodes[node].body, Body::Rows(_)) {
            return;
        }
        let (stray, mut stray_key) = (at, None);
        while at - from.at <= count.most() {
            at += 1;
            let (length, to) = (at - from.at, Progress { at, ..from });
            for (fault, times) in [(Fault::Replace, length), (Fault::Insert, length - 1)] {
                if times > 0 && count.allows(times) && self.can_go_on(node, &to) {
                    let key = *stray_key
                        .get_or_insert_with(|| self.stray(node, stray, self.habit.text[stray]));
                    let place = C::from_log(-(length as f32).ln());
                    let how = self.decide(self.plan.fault(node, fault))
                        * self.decide(self.plan.times(node, times));
                    let chance =
                        from.chance * (keys.map_or(key, |keys| keys * key) * (how * place));
                    merge(out, Progress { chance, ..to });
                }
            }
            if !self.press(node, at, &mut keys) {
                break;
            }
        }
    }

    /// A look at the next key, which ends most parses before they are weighed.
    fn can_go_on(&self, node: usize, state: &Progress<C>) -> bool {
        let next = self.habit.text[..self.end].get(state.at).map_or(END, |&c| bit(c));
        state.faults > 0
            || self.plan.nodes[node].next & (next | if self.may_end { END } else { 0 }) != 0
    }

    fn arrive(
        &mut self,
        node: usize,
        start: usize,
        times: usize,
        mut to: Progress<C>,
        out: &mut Vec<Progress<C>>,
    ) {
        if !self.plan.nodes[node].is_spelling {
            self.work += 4;
            to.trail = self.note(to.trail, Note::Used(node, start..to.at, times));
        }
        merge(out, to);
    }

    #[expect(clippy::unnecessary_wraps, reason = "it is the new trail")]
    fn note(&mut self, trail: Option<usize>, step: Note) -> Option<usize> {
        self.steps.push((trail, step));
        Some(self.steps.len() - 1)
    }

    pub(super) fn decide<const WAYS: usize>(&self, (topic, situation, ways): Decision<WAYS>) -> C {
        C::choice(&self.odds, self.odds.table(topic, situation), &ways)
    }
}

/// Adds `new` to states that are kept in order, one for each place.
fn merge<C: Chance>(states: &mut Vec<Progress<C>>, new: Progress<C>) {
    match states.binary_search_by_key(&(new.at, new.faults), |it| (it.at, it.faults)) {
        Ok(place) => {
            let old = &mut states[place];
            if new.chance.logs().best() > old.chance.logs().best() {
                old.trail = new.trail;
            }
            old.chance = old.chance.or(new.chance);
        }
        Err(place) => states.insert(place, new),
    }
}
