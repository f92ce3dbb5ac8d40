//! From rules back to the input: their tokens, and their places in it.

use std::{iter, slice};

use super::{Grammar, Symbol};

/// The tokens that some symbols stand for, produced lazily.
#[derive(Clone, Debug)]
pub struct Expansion<'a, T> {
    grammar: &'a Grammar<T>,
    stack: Vec<slice::Iter<'a, Symbol<T>>>,
}

impl<'a, T> Iterator for Expansion<'a, T> {
    type Item = &'a T;

    fn next(&mut self) -> Option<&'a T> {
        loop {
            match self.stack.last_mut()?.next() {
                Some(Symbol::Token(token)) => return Some(token),
                Some(&Symbol::Rule(rule)) => self.stack.push(self.grammar.rule(rule).iter()),
                None => drop(self.stack.pop()),
            }
        }
    }
}

impl<T> Grammar<T> {
    /// The tokens of a rule. Rule 0 gives the whole input.
    #[must_use]
    pub fn expand(&self, rule: usize) -> Expansion<'_, T> {
        self.expand_symbols(self.rule(rule))
    }

    /// The tokens of any symbols, such as one of the [`sequences`](Self::sequences).
    pub fn expand_symbols<'a>(&'a self, symbols: &'a [Symbol<T>]) -> Expansion<'a, T> {
        Expansion { grammar: self, stack: vec![symbols.iter()] }
    }

    /// Where each occurrence of a rule starts, in tokens from the start of the input, in order.
    pub fn offsets(&self, rule: usize) -> impl Iterator<Item = u64> {
        let leads_there = self.reaching(|other| other == rule);
        let mut stack = vec![self.rule(0).iter()];
        let mut offset = 0;
        let inner = iter::from_fn(move || {
            loop {
                match stack.last_mut()?.next() {
                    Some(&Symbol::Rule(part)) if part == rule => {
                        offset += self.length(rule);
                        return Some(offset - self.length(rule));
                    }
                    Some(&Symbol::Rule(part)) if leads_there[part] => {
                        stack.push(self.rule(part).iter());
                    }
                    Some(other) => offset += self.symbol_length(other),
                    None => drop(stack.pop()),
                }
            }
        });
        (rule == 0).then_some(0).into_iter().chain(inner)
    }

    /// For each rule, whether it is wanted or holds one that is.
    pub(super) fn reaching(&self, is_wanted: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut reaches = vec![false; self.rule_count()];
        for &rule in &self.bottom_up {
            let mut parts = self.rule(rule).iter().filter_map(Symbol::rule);
            reaches[rule] = is_wanted(rule) || parts.any(|part| reaches[part]);
        }
        reaches
    }
}
