//! Gathers a grammar from choices that are made left to right.

use crate::TokenId;
use crate::{Grammar, Symbol};

/// Rules are numbered from 1 as they are completed.
#[derive(Default)]
pub(super) struct Derivation {
    /// The symbols of the start rule, followed by those of each open phrase.
    pending: Vec<Symbol<TokenId>>,
    /// Where each open phrase starts in `pending`.
    open: Vec<usize>,
    complete: Vec<Vec<Symbol<TokenId>>>,
    sequence_ends: Vec<usize>,
}

impl Derivation {
    pub fn open(&mut self) {
        self.open.push(self.pending.len());
    }

    pub fn push(&mut self, symbol: Symbol<TokenId>) {
        self.pending.push(symbol);
    }

    pub fn close(&mut self) {
        let start = self.open.pop().expect("a phrase is open");
        self.complete.push(self.pending.split_off(start));
        self.pending.push(Symbol::Rule(self.complete.len()));
    }

    pub fn end_sequence(&mut self) {
        self.sequence_ends.push(self.pending.len());
    }

    pub fn finish(self) -> Grammar<TokenId> {
        let body = |rule: usize| {
            rule.checked_sub(1).map_or(&self.pending, |it| &self.complete[it]).iter().copied()
        };
        Grammar::by_first_mention(self.complete.len() + 1, body, self.sequence_ends)
    }
}
