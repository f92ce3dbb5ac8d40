//! The rules that matter most.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::Grammar;

/// A rule, with what it saves and where it occurs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Phrase {
    /// The rule's number.
    pub rule: usize,
    /// See [`Grammar::saving`].
    pub saving: u64,
    /// Where its first occurrences start, in tokens from the start of the input.
    pub offsets: Vec<u64>,
}

impl<T> Grammar<T> {
    /// How many symbols a rule saves: its length for each use but the first, less one symbol for
    /// each use. No saving is counted twice, so if every rule is used at least twice and has at
    /// least two symbols, they add up to the input's length less the grammar's size.
    #[must_use]
    pub fn saving(&self, rule: usize) -> u64 {
        let uses = self.uses(rule) as u64;
        uses.saturating_sub(1).saturating_mul(self.length(rule)).saturating_sub(uses)
    }

    /// The `count` rules that save the most, best first, each with up to `max_offsets` offsets.
    ///
    /// ```
    /// let words = "10 11 12 14 15 20 11 12 14 25".split(' ');
    /// let grammar = words.collect::<sequitur_model::Sequitur<_>>().grammar();
    /// let best = &grammar.top_phrases(1, 10)[0];
    /// assert!(grammar.expand(best.rule).eq(&["11", "12", "14"]));
    /// assert_eq!(best.offsets, [1, 6]);
    /// ```
    #[must_use]
    pub fn top_phrases(&self, count: usize, max_offsets: usize) -> Vec<Phrase> {
        let rank = |rule| (Reverse(self.saving(rule)), Reverse(self.length(rule)), rule);
        let mut ranks: Vec<_> = (1..self.rule_count()).map(rank).collect();
        ranks.sort_unstable();
        ranks.truncate(count);
        let phrase = |(Reverse(saving), _, rule)| Phrase { rule, saving, offsets: Vec::new() };
        let mut phrases: Vec<_> = ranks.into_iter().map(phrase).collect();
        let ranks: FxHashMap<_, usize> =
            phrases.iter().map(|phrase| phrase.rule).zip(0..).collect();
        for (rule, offset) in self.places(|rule| ranks.contains_key(&rule), max_offsets) {
            ranks.get(&rule).into_iter().for_each(|&rank| phrases[rank].offsets.push(offset));
        }
        phrases
    }
}
