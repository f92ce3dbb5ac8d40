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
        let inner = self.places(move |other| other == rule, usize::MAX);
        let own = inner.filter_map(move |(other, offset)| (other == rule).then_some(offset));
        (rule == 0).then_some(0).into_iter().chain(own)
    }

    /// The first `most` occurrences of each rule that is wanted or holds one that is, in order.
    pub(super) fn places<F: Fn(usize) -> bool>(
        &self,
        is_wanted: F,
        most: usize,
    ) -> impl Iterator<Item = (usize, u64)> + use<'_, T, F> {
        // Once a rule has been met often enough, so has every rule inside it.
        let mut left = vec![0; self.rule_count()];
        for &rule in &self.bottom_up {
            let mut parts = self.rule(rule).iter().filter_map(Symbol::rule);
            left[rule] = if is_wanted(rule) || parts.any(|it| left[it] > 0) { most } else { 0 };
        }
        let (mut stack, mut offset) = (vec![self.rule(0).iter()], 0);
        iter::from_fn(move || {
            loop {
                match stack.last_mut()?.next() {
                    Some(&Symbol::Rule(rule)) if left[rule] > 0 => {
                        left[rule] -= 1;
                        stack.push(self.rule(rule).iter());
                        return Some((rule, offset));
                    }
                    Some(other) => offset += self.symbol_length(other),
                    None => drop(stack.pop()),
                }
            }
        })
    }
}
