//! The text of rules, cut short.

use std::ops::Range;

use ppl_input::visible;

use super::Grammar;
use crate::{TokenId, TokenKind, Vocabulary};

/// How many characters are shown of a rule's start.
const LENGTH: usize = 60;
/// How many are shown on each side of a place where two rules part.
const AROUND: usize = 20;
/// How many rules on each side, in the order of their texts, a rule is told apart from.
const NEIGHBOURS: usize = 20;

impl Grammar<TokenId> {
    /// A rule's text in quotes, safe to print. After 60 characters it is cut off with `…`.
    #[must_use]
    pub fn excerpt(&self, rule: usize, vocabulary: &Vocabulary) -> String {
        self.stretches(rule, vocabulary, std::iter::once(0..LENGTH))
    }

    /// An [excerpt](Self::excerpt) of each rule. Those that start alike also show where they part.
    #[must_use]
    pub fn excerpts(&self, rules: &[usize], vocabulary: &Vocabulary) -> Vec<String> {
        let text = |index: usize| self.characters(rules[index], vocabulary);
        let mut order: Vec<usize> = (0..rules.len()).collect();
        order.sort_by(|&one, &other| text(one).cmp(text(other)));
        let in_common =
            |pair: &[usize]| text(pair[0]).zip(text(pair[1])).take_while(|(a, b)| a == b);
        let shared: Vec<usize> = order.windows(2).map(|pair| in_common(pair).count()).collect();
        let mut excerpts = vec![String::new(); rules.len()];
        for (place, &index) in order.iter().enumerate() {
            let (before, after) = shared.split_at(place);
            let mut forks: Vec<_> = forks(before.iter().rev()).chain(forks(after.iter())).collect();
            forks.sort_unstable();
            let is_plain = forks.last().is_none_or(|&fork| fork + AROUND / 2 < LENGTH);
            excerpts[index] = if is_plain {
                self.excerpt(rules[index], vocabulary)
            } else {
                let around = forks.iter().map(|fork| fork.saturating_sub(AROUND)..fork + AROUND);
                self.stretches(rules[index], vocabulary, std::iter::once(0..AROUND).chain(around))
            };
        }
        excerpts
    }

    fn characters<'a>(
        &'a self,
        rule: usize,
        vocabulary: &'a Vocabulary,
    ) -> impl Iterator<Item = char> + 'a {
        self.expand(rule).enumerate().flat_map(move |(index, &token)| {
            let separator = if index == 0 { "" } else { vocabulary.separator() };
            separator.chars().chain(vocabulary.text(token).chars())
        })
    }

    /// Quotes these stretches of a rule's characters, which are in order but may overlap.
    fn stretches(
        &self,
        rule: usize,
        vocabulary: &Vocabulary,
        stretches: impl Iterator<Item = Range<usize>>,
    ) -> String {
        let (mut characters, mut done) = (self.characters(rule, vocabulary), 0);
        let mut text = String::from('"');
        for Range { start, end } in stretches {
            if start > done {
                characters.nth(start - done - 1);
                text.push_str("\"…\"");
            }
            for character in characters.by_ref().take(end.saturating_sub(start.max(done))) {
                match character {
                    '"' | '\\' => text.extend(['\\', character]),
                    '\u{80}'.. if vocabulary.kind() == TokenKind::Bytes => {
                        text.extend((character as u8).escape_ascii().map(char::from));
                    }
                    _ => text.push(character),
                }
            }
            done = done.max(end);
        }
        text.push_str(if characters.next().is_some() { "\"…" } else { "\"" });
        visible(&text).into_owned()
    }
}

/// Where a text parts from its neighbours on one side, given what each shares with the next.
fn forks<'a>(shared: impl Iterator<Item = &'a usize>) -> impl Iterator<Item = usize> {
    shared.take(NEIGHBOURS).scan(usize::MAX, |least, &length| {
        *least = length.min(*least);
        Some(*least)
    })
}
