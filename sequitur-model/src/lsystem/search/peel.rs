//! A short cut: guesses all the rules from the last generation alone.
//!
//! A recursive system's generations resemble one another, so a stretch of the last but one is
//! usually a substring of the text too. Walking through the text's substrings gives its symbols, and
//! leaves only the length of each rule to guess, whatever the depth.

use super::{Role, Search};
use crate::lsystem::factors::Factor;
use crate::lsystem::schedule::MAX_DEPTH;

/// The walk gives up if it goes this many symbols without meeting a variable that it still lacks.
pub(super) const PATIENCE: usize = 100;

/// Once it has them all, rules that fit this many more symbols are tried on the whole text.
const CONFIRMATION: usize = 20;

impl Search<'_> {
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
                if role == Role::Constant || self.has_room_for_variables() {
                    self.peel(longer, left - 1, position + 1);
                }
            }
            if role == Role::Unknown && self.scope.variables > 0 {
                self.roles[symbol] = Role::Closed;
                (self.scope.variables, self.size) = (self.scope.variables - 1, self.size + 1);
                for (taken, &part) in (1..).zip(rest) {
                    if !self.write(symbol, part) {
                        break;
                    }
                    self.steps_left = self.steps_left.saturating_sub(1);
                    if self.bodies[symbol] != [next]
                        && (self.scope.variables > 0 || self.rules_write_every_variable())
                    {
                        let left = if self.scope.variables == 0 { CONFIRMATION } else { PATIENCE };
                        self.peel(longer, left, position + taken);
                    }
                }
                while self.unwrite(symbol) {}
                (self.scope.variables, self.size) = (self.scope.variables + 1, self.size - 1);
            }
            self.roles[symbol] = role;
        }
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
