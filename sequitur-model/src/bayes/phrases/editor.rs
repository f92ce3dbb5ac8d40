//! Edits a grammar in place, and keeps the score.
//!
//! The score is the prior with each phrase counted from its start and not from its end. It then
//! depends on the counts alone, and the engine corrects for the small difference.

use super::Prior;
use super::prior::CLOSING_ODDS;
use crate::TokenId;
use crate::bayes::forest::{Forest, Gap, SymbolId};
use crate::bayes::maths::log_rising;
use crate::bayes::text::Text;
use crate::{Grammar, Symbol};

pub(super) struct Editor<'a> {
    pub forest: &'a mut Forest,
    prior: &'a Prior,
    before: Totals,
    log_gain: f64,
}

#[derive(Clone, Copy)]
struct Totals {
    symbols: u32,
    top_symbols: f64,
    phrases: f64,
    extensions: f64,
}

impl Totals {
    fn of(forest: &Forest) -> Self {
        let (symbols, top_symbols) = (forest.slot_count() as u32, forest.top_slot_count() as f64);
        let phrases = forest.phrase_count() as f64;
        let extensions = f64::from(symbols) - top_symbols - 2.0 * phrases;
        Self { symbols, top_symbols, phrases, extensions }
    }
}

impl<'a> Editor<'a> {
    pub fn new(forest: &'a mut Forest, prior: &'a Prior) -> Self {
        Self { before: Totals::of(forest), forest, prior, log_gain: 0.0 }
    }

    pub fn insert(&mut self, gap: Gap, symbol: SymbolId) -> Gap {
        self.log_gain += weight(self.forest, self.prior, symbol, 0).ln();
        self.forest.insert(gap, symbol)
    }

    pub fn remove(&mut self, gap: Gap) {
        let symbol = self.forest.remove(gap);
        self.log_gain -= weight(self.forest, self.prior, symbol, 0).ln();
    }

    /// Puts `symbols` in place of the `count` parts after a gap.
    pub fn replace(&mut self, gap: Gap, count: usize, symbols: &[SymbolId]) {
        (0..count).for_each(|_| self.remove(gap));
        symbols.iter().fold(gap, |gap, &symbol| self.insert(gap, symbol));
    }

    pub fn create(&mut self, offset: u32, length: u32, parts: &[SymbolId]) -> SymbolId {
        self.log_gain += self.prior.new_phrase(self.forest.phrase_count() as u32).ln();
        let phrase = self.forest.create(offset, length, 0);
        self.replace(self.forest.start_of(phrase), 0, parts);
        phrase
    }

    pub fn destroy(&mut self, phrase: SymbolId) {
        self.replace(self.forest.start_of(phrase), self.forest.entry(phrase).parts as usize, &[]);
        self.forest.destroy(phrase);
        self.log_gain -= self.prior.new_phrase(self.forest.phrase_count() as u32).ln();
    }

    /// What the edits have added to the log score.
    pub fn log_gain(self) -> f64 {
        let (old, new) = (self.before, Totals::of(self.forest));
        let (ends, extensions) = (CLOSING_ODDS.0 + old.phrases, CLOSING_ODDS.1 + old.extensions);
        let (more_ends, more_extensions) =
            (new.phrases - old.phrases, new.extensions - old.extensions);
        self.log_gain
            - log_rising(
                self.prior.total(old.symbols),
                f64::from(new.symbols) - f64::from(old.symbols),
            )
            + (new.top_symbols - old.top_symbols) * (1.0 - self.prior.stop).ln()
            + log_rising(ends, more_ends)
            + log_rising(extensions, more_extensions)
            - log_rising(ends + extensions, more_ends + more_extensions)
    }
}

/// The weight of one more use of a symbol, with `without` of its uses left out.
pub(super) fn weight(forest: &Forest, prior: &Prior, symbol: SymbolId, without: u32) -> f64 {
    match forest.entry(symbol).uses - without {
        uses if !forest.is_phrase(symbol) => prior.token(uses),
        // The first use was paid for when the phrase was made.
        0 => 1.0,
        uses => prior.phrase(uses),
    }
}

/// A grammar of `text` whose rules all have two parts or more, as a forest.
pub(super) fn to_forest(text: &Text, grammar: &Grammar<TokenId>) -> Forest {
    let mut forest = Forest::new(text, 0);
    let mut phrases = vec![None; grammar.rule_count()];
    let mut unfilled: Vec<_> = forest.sequences().zip(grammar.sequences()).collect();
    while let Some((owner, parts)) = unfilled.pop() {
        parts.iter().fold(forest.start_of(owner), |gap, part| {
            let symbol = match *part {
                Symbol::Token(token) => token,
                Symbol::Rule(rule) => *phrases[rule].get_or_insert_with(|| {
                    let phrase = forest.create(gap.offset, grammar.length(rule) as u32, 0);
                    unfilled.push((phrase, grammar.rule(rule)));
                    phrase
                }),
            };
            forest.settle();
            forest.insert(gap, symbol)
        });
    }
    forest.settle();
    forest
}

pub(super) fn to_grammar(forest: &Forest) -> Grammar<TokenId> {
    let symbol =
        |id| if forest.is_phrase(id) { Symbol::Rule(id as usize) } else { Symbol::Token(id) };
    let body = |rule: usize| {
        let owners =
            if rule == 0 { forest.sequences() } else { rule as SymbolId..rule as SymbolId + 1 };
        owners.flat_map(|owner| forest.parts(owner)).map(symbol)
    };
    let ends = forest.sequences().scan(0, |end, sequence| {
        *end += forest.entry(sequence).parts as usize;
        Some(*end)
    });
    Grammar::by_first_mention(forest.symbol_limit(), body, ends.collect())
}
