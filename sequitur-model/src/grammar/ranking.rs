//! The rules that matter most.

use std::cmp::Reverse;

use super::{Grammar, Symbol};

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
        self.find_offsets(&mut phrases, max_offsets);
        phrases
    }

    fn find_offsets(&self, phrases: &mut [Phrase], max_offsets: usize) {
        let mut places = vec![None; self.rule_count()];
        for (place, phrase) in phrases.iter().enumerate() {
            places[phrase.rule] = Some(place);
        }
        let leads_there = self.reaching(|rule| places[rule].is_some());
        // Once a rule has been met often enough, so has every rule inside it.
        let mut visits = vec![0; self.rule_count()];
        let (mut stack, mut offset) = (vec![self.rule(0).iter()], 0);
        while let Some(symbols) = stack.last_mut() {
            match symbols.next() {
                Some(&Symbol::Rule(rule)) if leads_there[rule] && visits[rule] < max_offsets => {
                    visits[rule] += 1;
                    if let Some(place) = places[rule] {
                        phrases[place].offsets.push(offset);
                    }
                    stack.push(self.rule(rule).iter());
                }
                Some(other) => offset += self.symbol_length(other),
                None => drop(stack.pop()),
            }
        }
    }
}
