//! Draws a parse of a short stretch, at all levels at once, with the counts held still.

use ppl_infer::prelude::Random;

use super::LEVELS;
use super::seating::Seating;
use super::spelling::Spelt;
use crate::TokenId;
use crate::bayes::forest::{Forest, NodeId, SymbolId, WIDEST};

/// A parse is a list of these, each phrase before its parts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Piece {
    Reuse(SymbolId),
    New { level: u8, start: u32, length: u32 },
}

type Row = [f64; WIDEST + 1];

/// For each position, the probability of the rest of the stretch.
pub struct Chart<'a> {
    forest: &'a Forest,
    seating: &'a Seating,
    tokens: &'a [TokenId],
    top: usize,
    /// Given that a phrase of each level starts there.
    starting: [Row; LEVELS],
    /// Given that a phrase of each level has just ended.
    ended: [Row; LEVELS],
    /// Given that a new word is under way, without and with a vowel so far.
    spelling: [Row; 2],
}

impl<'a> Chart<'a> {
    /// For a parse of `tokens` into phrases of level `top`. `None` if there is no such parse.
    pub fn new(
        forest: &'a Forest,
        seating: &'a Seating,
        tokens: &'a [TokenId],
        top: usize,
    ) -> Option<Self> {
        const EMPTY: Row = [0.0; WIDEST + 1];
        let (starting, ended, spelling) = ([EMPTY; LEVELS], [EMPTY; LEVELS], [EMPTY; 2]);
        let mut chart = Self { forest, seating, tokens, top, starting, ended, spelling };
        let shares = seating.levels.each_ref().map(super::seating::Level::shares);
        for position in (0..=tokens.len()).rev() {
            if position < tokens.len() {
                chart.fill_starting(position, &shares);
            }
            if position > 0 {
                chart.fill_ended(position);
            }
        }
        chart.starting[top][0].is_normal().then_some(chart)
    }

    fn fill_starting(&mut self, position: usize, shares: &[(f64, f64); LEVELS]) {
        let mut reused = [0.0; LEVELS];
        for (end, node) in self.matches(position) {
            for (level, sum) in reused.iter_mut().enumerate().take(self.top + 1) {
                *sum += self.seating.weight(node, level) * self.ended[level][end];
            }
        }
        let mut below = self.spelt_on(Spelt::START, position);
        for (level, (new, scale)) in shares.iter().enumerate().take(self.top + 1) {
            below = new * below + scale * reused[level];
            self.starting[level][position] = below;
        }
    }

    fn fill_ended(&mut self, position: usize) {
        let mut above = f64::from(position == self.tokens.len());
        for level in (0..=self.top).rev() {
            let more = self.seating.levels[level].habits.more;
            above = more * self.starting[level][position] + (1.0 - more) * above;
            self.ended[level][position] = above;
        }
        let last = self.tokens[position - 1];
        if !self.seating.spelling.is_vowel(last) {
            self.spelling[0][position] = self.spelt_on(Spelt::new(last, false), position);
        }
        let context = Spelt::new(last, true);
        self.spelling[1][position] = self.spelt_on(context, position)
            + self.seating.spelling.probability(context, None) * above;
    }

    /// The ends and nodes of the known strings that start at `position`.
    fn matches(&self, position: usize) -> impl Iterator<Item = (usize, NodeId)> + use<'a> {
        (position + 1..).zip(self.forest.lexicon.prefixes(&self.tokens[position..]))
    }

    /// The probability of the rest, with the token at `position` next in a new word.
    fn spelt_on(&self, context: Spelt, position: usize) -> f64 {
        let spelling = &self.seating.spelling;
        self.tokens.get(position).map_or(0.0, |&token| {
            let has_vowel = context.has_vowel() || spelling.is_vowel(token);
            spelling.probability(context, Some(token))
                * self.spelling[usize::from(has_vowel)][position + 1]
        })
    }

    pub fn draw(&self, random: &mut Random) -> Vec<Piece> {
        let mut pieces = Vec::with_capacity(WIDEST);
        self.draw_parts(self.top, 0, &mut pieces, random);
        pieces
    }

    /// Draws phrases of one level until the phrase above them ends, and says where that is.
    fn draw_parts(
        &self,
        level: usize,
        mut position: usize,
        pieces: &mut Vec<Piece>,
        random: &mut Random,
    ) -> usize {
        let more = self.seating.levels[level].habits.more;
        loop {
            position = self.draw_phrase(level, position, pieces, random);
            if !random.flip(more * self.starting[level][position] / self.ended[level][position]) {
                return position;
            }
        }
    }

    fn draw_phrase(
        &self,
        level: usize,
        start: usize,
        pieces: &mut Vec<Piece>,
        random: &mut Random,
    ) -> usize {
        let (new, scale) = self.seating.levels[level].shares();
        let below = match level {
            0 => self.spelt_on(Spelt::START, start),
            _ => self.starting[level - 1][start],
        };
        let (mut weights, mut nodes, mut longest) = ([0.0; WIDEST + 1], [0; WIDEST + 1], 0);
        weights[0] = new * below;
        for (end, node) in self.matches(start) {
            longest = end - start;
            weights[longest] = scale * self.seating.weight(node, level) * self.ended[level][end];
            nodes[longest] = node;
        }
        let length = random.pick(&weights[..=longest]);
        if length > 0 {
            pieces.push(Piece::Reuse(self.draw_known(nodes[length], level, random)));
            return start + length;
        }
        let place = pieces.len();
        let end = match level {
            0 => self.draw_word(start, random),
            _ => self.draw_parts(level - 1, start, pieces, random),
        };
        let (level, start, length) = (level as u8, start as u32, (end - start) as u32);
        pieces.insert(place, Piece::New { level, start, length });
        end
    }

    /// One of a level's phrases with the same expansion, in proportion to its weight.
    fn draw_known(&self, node: NodeId, level: usize, random: &mut Random) -> SymbolId {
        let discount = self.seating.levels[level].habits.discount;
        let total = self.seating.weight(node, level);
        let shares = || {
            let phrases = self.forest.lexicon.phrases(node).iter().copied();
            let known = phrases.filter(|&phrase| {
                usize::from(self.forest.entry(phrase).level) == level
                    && self.seating.uses(phrase) > 0
            });
            known.scan(0.0, |sum, phrase| {
                *sum += (f64::from(self.seating.uses(phrase)) - discount) / total;
                Some((phrase, *sum))
            })
        };
        let point = random.uniform_among(|| shares().map(|(_, sum)| sum).collect());
        let drawn = shares().find(|&(_, sum)| point < sum).or_else(|| shares().last());
        drawn.expect("a string with weight has a phrase").0
    }

    fn draw_word(&self, start: usize, random: &mut Random) -> usize {
        let mut has_vowel = false;
        let ends = |&end: &usize| {
            let last = self.tokens[end - 1];
            has_vowel |= self.seating.spelling.is_vowel(last);
            let onward = self.spelt_on(Spelt::new(last, true), end);
            has_vowel && !random.flip(onward / self.spelling[1][end])
        };
        (start + 1..self.tokens.len()).find(ends).unwrap_or(self.tokens.len())
    }
}
