//! A parse into words and the phrases above them.

use super::LEVELS;
use super::chart::Piece;
use super::seating::Seating;
use crate::bayes::forest::{Entry, Forest, Gap, SymbolId};

#[derive(Clone, Debug, PartialEq)]
pub struct Layers {
    pub forest: Forest,
    pub seating: Seating,
}

impl Layers {
    /// For each level, where its phrases end in the text.
    pub fn ends(&self) -> [Vec<u32>; LEVELS] {
        let mut ends = Default::default();
        for sequence in self.forest.sequences().filter(|&it| self.forest.entry(it).length > 0) {
            self.add_ends(sequence, self.forest.entry(sequence).offset, &mut ends);
        }
        ends
    }

    fn add_ends(&self, symbol: SymbolId, offset: u32, ends: &mut [Vec<u32>; LEVELS]) -> u32 {
        let Entry { length, parts, level, .. } = *self.forest.entry(symbol);
        self.forest.parts(symbol).fold(offset, |at, part| self.add_ends(part, at, ends));
        // A sequence with no parts is one phrase at every level.
        let lowest = if parts == 0 { 0 } else { level.into() };
        for ends in ends.iter_mut().take(usize::from(level) + 1).skip(lowest) {
            ends.push(offset + length);
        }
        offset + length
    }

    pub fn seat(&mut self, phrases: &[SymbolId]) -> f64 {
        phrases.iter().map(|&phrase| self.seating.seat(&self.forest, phrase)).sum()
    }

    pub fn unseat(&mut self, phrases: &[SymbolId]) -> f64 {
        phrases.iter().map(|&phrase| self.seating.unseat(&self.forest, phrase)).sum()
    }

    /// The pieces that would build an unseated phrase again. `None` if a phrase is both made and
    /// reused in it, which a chart never draws.
    pub fn describe(&self, phrase: SymbolId, start: u32, pieces: &mut Vec<Piece>) -> Option<u32> {
        let entry = self.forest.entry(phrase);
        if self.seating.uses(phrase) > 0 {
            pieces.push(Piece::Reuse(phrase));
        } else {
            (entry.uses == 1).then_some(())?;
            pieces.push(Piece::New { level: entry.level, start, length: entry.length });
            self.forest
                .parts(phrase)
                .try_fold(start, |at, part| self.describe(part, at, pieces))?;
        }
        Some(start + entry.length)
    }

    /// The log weight with which a chart of the stretch at `offset` draws these pieces.
    pub fn log_weight(&mut self, pieces: &[Piece], offset: u32) -> f64 {
        let Self { forest, seating } = self;
        let weigh = |piece: &Piece| match *piece {
            Piece::Reuse(phrase) => {
                seating.log_use(forest.entry(phrase).level, seating.uses(phrase))
            }
            Piece::New { level: 0, start, length } => {
                seating.log_use(0, 0)
                    + seating.spelling.peek(forest.stretch(offset + start, length))
            }
            Piece::New { level, .. } => seating.log_use(level, 0),
        };
        pieces.iter().map(weigh).sum()
    }

    /// Takes out the part after a gap, and the phrases that only it used.
    pub fn cut(&mut self, gap: Gap) {
        let phrase = self.forest.remove(gap);
        if self.forest.entry(phrase).uses == 0 {
            while self.forest.entry(phrase).parts > 0 {
                self.cut(self.forest.start_of(phrase));
            }
            self.forest.destroy(phrase);
        }
    }

    /// Fills `length` tokens from a gap with the phrases that the next pieces describe.
    pub fn build(&mut self, mut gap: Gap, length: u32, pieces: &mut impl Iterator<Item = Piece>) {
        let end = gap.offset + length;
        while gap.offset < end
            && let Some(piece) = pieces.next()
        {
            let phrase = match piece {
                Piece::Reuse(phrase) => phrase,
                Piece::New { level, length, .. } => {
                    let phrase = self.forest.create(gap.offset, length, level);
                    if level > 0 {
                        self.build(self.forest.start_of(phrase), length, pieces);
                    }
                    phrase
                }
            };
            gap = self.forest.insert(gap, phrase);
        }
    }
}
