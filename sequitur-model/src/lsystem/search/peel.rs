//! A short cut: guesses all the rules from the last generation alone.
//!
//! A recursive system's generations resemble one another, so a stretch of the last but one is
//! usually a substring of the text too. Walking through the text's substrings gives its symbols, and
//! leaves only the length of each rule to guess, whatever the depth.

use super::{Likeness, MAX_DEPTH, Method, Role, Unifier};
use crate::lsystem::factors::{EMPTY, Factor};

/// The walk gives up if it goes this many symbols without meeting a variable that it still lacks.
pub(super) const PATIENCE: usize = 100;

/// Once it has them all, rules that fit this many more symbols are tried on the whole text.
const CONFIRMATION: usize = 20;

impl Unifier<'_> {
    /// Tries every way on, for `left` more symbols, where `factor` grew the text before `position`.
    pub(super) fn peel(&mut self, factor: Factor, left: usize, position: usize) {
        let rest = &self.text[position.min(self.text.len())..];
        if left == 0 || rest.is_empty() {
            return self.find_axiom();
        }
        for index in 0.. {
            let Some((next, longer)) = self.factors.extension(factor, index) else { return };
            let Some(steps_left) = self.steps_left.checked_sub(1) else { return };
            self.steps_left = steps_left;
            let (symbol, role) = (next as usize, self.roles[next as usize]);
            if role == Role::Closed && rest.starts_with(&self.bodies[symbol]) {
                self.peel(longer, left - 1, position + self.bodies[symbol].len());
            }
            if role != Role::Closed && rest[0] == next {
                self.roles[symbol] = Role::Constant;
                if role == Role::Constant
                    || self.has_room_for_variables() && self.keeps_neighbours(next)
                {
                    self.peel(longer, left - 1, position + 1);
                }
            }
            if role == Role::Unknown && self.scope.variables > 0 {
                self.peel_rule(next, longer, position);
            }
            self.roles[symbol] = role;
        }
    }

    /// Tries each stretch that starts at `position` as the rule of `variable`, which ends `factor`.
    fn peel_rule(&mut self, variable: u32, factor: Factor, position: usize) {
        let symbol = variable as usize;
        let is_strict = self.is_strict();
        let must_fork = is_strict
            && self.factors.extended(EMPTY, &[variable]).is_some_and(|it| self.factors.forks(it));
        self.roles[symbol] = Role::Closed;
        (self.scope.variables, self.size) = (self.scope.variables - 1, self.size + 1);
        for (end, &part) in (position + 1..).zip(&self.text[position..]) {
            let rule = self.factors.extended(self.spelled[symbol], &[part]);
            let Some(rule) = rule.filter(|_| self.write(symbol, part)) else { break };
            self.spelled[symbol] = rule;
            self.steps_left = self.steps_left.saturating_sub(1);
            if (!must_fork || self.factors.forks(rule))
                && self.bodies[symbol] != [variable]
                && (self.scope.variables > 0 || self.rules_write_every_variable())
                && self.keeps_neighbours(variable)
            {
                let left = if self.scope.variables == 0 { CONFIRMATION } else { PATIENCE };
                self.peel(factor, left, end);
            }
        }
        while self.unwrite(symbol) {}
        self.spelled[symbol] = EMPTY;
        (self.scope.variables, self.size) = (self.scope.variables + 1, self.size - 1);
    }

    fn is_strict(&self) -> bool {
        matches!(self.scope.method, Method::Peel { likeness: Likeness::Close, .. })
    }

    /// Whether each common pair in the text of `symbol` and one whose role is known grows into a stretch
    /// that the text has too. Only a strict search asks for that.
    fn keeps_neighbours(&mut self, symbol: u32) -> bool {
        if !self.is_strict() {
            return true;
        }
        let Self { roles, bodies, spelled, factors, mentions, steps_left, .. } = self;
        let known = (0..mentions.len() as u32).filter(|&it| roles[it as usize] != Role::Unknown);
        known.flat_map(|other| [[other, symbol], [symbol, other]]).all(|pair| {
            let [first, second] = pair.map(|it| it as usize);
            *steps_left = steps_left.saturating_sub(1);
            let Some(both) = factors.extended(EMPTY, &pair).filter(|&it| factors.is_common(it))
            else {
                return true;
            };
            *steps_left = steps_left.saturating_sub(bodies[second].len() as u64 / 2);
            let Some(alone) = factors.extended(EMPTY, &pair[..1]) else { return true };
            // A variable that does not fork passes that duty on to the pair.
            let must_fork = !factors.forks(alone) && factors.forks(both);
            let start = if roles[first] == Role::Closed { spelled[first] } else { alone };
            let rest = if roles[second] == Role::Closed { &bodies[second][..] } else { &pair[1..] };
            factors.extended(start, rest).is_some_and(|grown| !must_fork || factors.forks(grown))
        })
    }

    fn has_room_for_variables(&self) -> bool {
        self.roles.iter().filter(|&&role| role == Role::Unknown).count() >= self.scope.variables
    }

    /// Every variable stands in the text, where only a rule can have put it.
    fn rules_write_every_variable(&self) -> bool {
        self.mentions
            .iter()
            .zip(&self.roles)
            .all(|(&mentions, &role)| mentions > 0 || role != Role::Closed)
    }

    fn find_axiom(&mut self) {
        if self.scope.variables == 0 {
            (2..=MAX_DEPTH).for_each(|depth| self.unify(depth));
        }
    }
}
