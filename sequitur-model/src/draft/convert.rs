//! Between a [`Draft`] and a [`Grammar`].

use super::{BREAK, Draft};
use crate::{Grammar, Symbol};

impl Draft {
    /// The same rules as `grammar`, whose tokens are numbered below `terminals`.
    pub fn from_grammar(grammar: &Grammar<u32>, terminals: u32) -> Self {
        let mut draft = Self::without_rules(terminals);
        let number = |symbol: &Symbol<u32>| match *symbol {
            Symbol::Token(token) => token,
            Symbol::Rule(rule) => terminals + rule as u32,
        };
        for sequence in grammar.sequences() {
            draft.symbols.extend(sequence.iter().map(number).chain([BREAK]));
        }
        draft.offsets.push(draft.symbols.len());
        for body in grammar.rules().skip(1) {
            draft.symbols.extend(body.iter().map(number));
            draft.end_body();
        }
        draft
    }

    /// The same rules, numbered in order of first mention, with `token` for each terminal.
    pub fn to_grammar<T>(&self, token: impl Fn(u32) -> T) -> Grammar<T> {
        let symbol = |&number: &u32| match number.checked_sub(self.terminals) {
            Some(rule) => Symbol::Rule(rule as usize),
            None => Symbol::Token(token(number)),
        };
        let body = |rule: usize| {
            let body = self.body(self.terminals + rule as u32);
            body.iter().filter(|&&number| number != BREAK).map(&symbol)
        };
        let mut end = 0;
        let sequences = self.body(self.start()).split(|&number| number == BREAK);
        let ends = sequences.map(|sequence| {
            end += sequence.len();
            end
        });
        Grammar::by_first_mention(self.rules().len(), body, ends.collect())
    }
}
