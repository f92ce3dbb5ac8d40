//! Picks the level of the hierarchy that counts as words.
//!
//! That is usually the lowest. But nothing keeps the lowest levels from settling on single tokens,
//! with the words above them, and a bigram model of such pieces describes the text far worse.

use rustc_hash::FxHashMap;

use super::cut;
use super::spelling::Spelling;
use crate::TokenId;
use crate::bayes::text::Text;

/// A level is passed over if a higher one describes the text in this much less.
const MARGIN: f64 = 0.02;

/// The lowest level whose boundaries describe the text about as briefly as any.
pub fn of_words(text: &Text, levels: &[Vec<f64>]) -> usize {
    let costs: Vec<_> = levels.iter().map(|boundaries| cost(text, boundaries)).collect();
    let least = costs.iter().copied().fold(f64::INFINITY, f64::min);
    costs.iter().position(|cost| cost * (1.0 - MARGIN) <= least).unwrap_or(0)
}

/// The nats that an adaptive bigram code takes for the words, spelling each out at its first use.
fn cost(text: &Text, boundaries: &[f64]) -> f64 {
    let mut spelling = Spelling::new(text.frequencies(), None);
    let mut followers = FxHashMap::<&[TokenId], Urn>::default();
    let mut words = Urn::default();
    let (mut nats, mut last) = (0.0, &[][..]);
    for sequence in &text.sequences {
        // The empty word ends a sequence.
        for word in cut(text, sequence.clone(), boundaries).chain([&[][..]]) {
            let after_last = followers.entry(std::mem::replace(&mut last, word)).or_default();
            let is_known = after_last.code(word, 5.0, 0.7, &mut nats)
                || words.code(word, 100.0, 0.5, &mut nats);
            if !is_known && !word.is_empty() {
                nats -= spelling.add(word);
            }
        }
    }
    nats
}

#[derive(Default)]
struct Urn<'a> {
    uses: FxHashMap<&'a [TokenId], f64>,
    total: f64,
}

impl<'a> Urn<'a> {
    /// Counts a word, adds the cost of naming it or of saying that it is new, and says if it was known.
    fn code(
        &mut self,
        word: &'a [TokenId],
        concentration: f64,
        discount: f64,
        nats: &mut f64,
    ) -> bool {
        let new = concentration + discount * self.uses.len() as f64;
        let uses = self.uses.entry(word).or_default();
        let is_known = *uses > 0.0;
        *nats -=
            (if is_known { *uses - discount } else { new } / (self.total + concentration)).ln();
        *uses += 1.0;
        self.total += 1.0;
        is_known
    }
}
