//! Rows read off the smallest automata that fit every label, after Biermann and Feldman (1972).
//!
//! Over a few symbols, as in "an even number of zeros", the texts have no parts to line up.

use super::agenda::Search;
use crate::learner::pattern::{Row, row_of};
use crate::{CharSet, Language, Regex};

const MAX_SYMBOLS: usize = 4;
const MAX_STATES: usize = 7;
const MAX_FOUND: usize = 6;
const MAX_STEPS: usize = 60_000;

/// An automaton of which some moves, and some verdicts, are still open.
#[derive(Clone, Copy, Default)]
struct Machine {
    moves: [[Option<u8>; MAX_SYMBOLS]; MAX_STATES],
    accepts: [Option<bool>; MAX_STATES],
    last: u8,
}

impl Search<'_> {
    /// For the texts as symbols of three kinds: keys, blocks of keys, and any key at all.
    pub(super) fn automata(&self) -> Vec<Row> {
        let typed: CharSet = self.text.iter().copied().collect();
        let keys = typed.chars().take(MAX_SYMBOLS + 1).map(CharSet::single).collect();
        let blocks = self.model.repertoire.blocks.iter().filter(|it| it.intersects(&typed));
        let alphabets: [Vec<CharSet>; 3] = [keys, blocks.cloned().collect(), vec![CharSet::dot()]];
        // The automaton of the positives alone finds what their starts and their ends share.
        let exact = (self.text.len() < 100)
            .then(|| Language::of(&self.model.listing()).ok()?.to_regex().ok());
        let mut regexes = Vec::from_iter(exact.flatten());
        for symbols in alphabets.iter().filter(|it| it.len() <= MAX_SYMBOLS) {
            regexes.extend([false, true].into_iter().flat_map(|back| self.smallest(symbols, back)));
        }
        regexes.iter().map(|it| row_of(it, &|set| self.model.prior.sort_of(set))).collect()
    }

    /// A rule about how texts end has a far smaller automaton if they are read `backwards`.
    fn smallest(&self, symbols: &[CharSet], backwards: bool) -> Vec<Regex> {
        let symbol = |c| symbols.iter().position(|it| it.contains(c)).unwrap_or(0);
        let mut texts = Vec::new();
        for (text, label) in self.model.texts.iter().zip(&self.model.labels) {
            let forwards = text.chars().map(symbol);
            let text: Vec<_> =
                if backwards { forwards.rev().collect() } else { forwards.collect() };
            texts.push((text, !label.is_negative));
        }
        texts.sort_by_key(|it| it.0.len());
        let (mut found, mut steps) = (Vec::new(), 0);
        // An automaton with as many moves as there are texts can fit any labels.
        for last in (0..MAX_STATES).take_while(|last| last * symbols.len() < texts.len()) {
            Machine::default().complete(&texts, last as u8, &mut steps, &mut found);
        }
        let regex = |Machine { moves, accepts, .. }| {
            let step = |&at: &u8, c| Ok(moves[usize::from(at)][symbol(c)]);
            let is_match = |&at: &u8| accepts[usize::from(at)] == Some(true);
            let regex = Language::explore(symbols, 0, step, is_match).ok()?.to_regex().ok()?;
            Some(if backwards { regex.reversed() } else { regex }.simplified())
        };
        found.into_iter().filter_map(regex).collect()
    }
}

impl Machine {
    /// Adds to `found` the ways to make it fit `texts` whose last state is `last`.
    fn complete(
        mut self,
        texts: &[(Vec<usize>, bool)],
        last: u8,
        steps: &mut usize,
        found: &mut Vec<Self>,
    ) {
        for (done, (text, is_match)) in texts.iter().enumerate() {
            *steps += 1 + text.len() / 8;
            if *steps > MAX_STEPS || found.len() == MAX_FOUND {
                return;
            }
            let mut at = 0;
            for &symbol in text {
                let Some(next) = self.moves[at][symbol] else {
                    for next in 0..=last.min(self.last + 1) {
                        self.moves[at][symbol] = Some(next);
                        let grown = Self { last: self.last.max(next), ..self };
                        grown.complete(&texts[done..], last, steps, found);
                    }
                    return;
                };
                at = next.into();
            }
            if self.accepts[at].replace(*is_match) == Some(!is_match) {
                return;
            }
        }
        found.extend((self.last == last).then_some(self));
    }
}
