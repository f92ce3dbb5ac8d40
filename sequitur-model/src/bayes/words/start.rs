//! The random parse that a chain starts from.

use std::ops::Range;

use ppl_infer::prelude::Random;

use super::LEVELS;
use super::layers::Layers;
use super::seating::Seating;
use super::spelling::Spelling;
use crate::bayes::forest::{Forest, SymbolId, WIDEST};
use crate::bayes::text::Text;

impl Layers {
    /// A parse that cuts the text at random. With no `vowels`, every token counts as one. A
    /// sequence that has no vowel is left without parts.
    pub fn random(text: &Text, vowels: Option<&[bool]>, random: &mut Random) -> Self {
        let frequencies = text.frequencies();
        let cutting = if vowels.is_some() { 1.0 } else { cutting(&frequencies) };
        let spelling = Spelling::new(frequencies, vowels);
        let mut forest = Forest::new(text, LEVELS as u8);
        let mut parsed = 0;
        for (sequence, range) in forest.sequences().zip(&text.sequences) {
            let vowels = range.clone().filter(|&place| spelling.is_vowel(text.tokens[place]));
            let words = random_words(range.clone(), vowels, cutting, random);
            parsed += usize::from(!words.is_empty());
            fill(&mut forest, sequence, &words, random);
            forest.settle();
        }
        let mut seating = Seating::new(spelling, parsed);
        for phrase in forest.sequences().flat_map(|sequence| forest.parts(sequence)) {
            seating.seat(&forest, phrase);
        }
        Self { forest, seating }
    }
}

/// The chance of a cut between two tokens, for pieces of about a syllable's information: four
/// letters, or one sign of a script that has thousands. A chain that starts from single letters
/// never leaves them.
fn cutting(frequencies: &[f64]) -> f64 {
    const SYLLABLE_NATS: f64 = 6.5;
    let entropy: f64 =
        frequencies.iter().filter(|&&share| share > 0.0).map(|share| -share * share.ln()).sum();
    (entropy / SYLLABLE_NATS).powi(2).clamp(0.15, 1.0)
}

/// Between each vowel and the next, cuts at a random place with probability `cutting`.
fn random_words(
    sequence: Range<usize>,
    mut vowels: impl Iterator<Item = usize>,
    cutting: f64,
    random: &mut Random,
) -> Vec<Range<usize>> {
    let Some(mut last) = vowels.next() else { return Vec::new() };
    let (mut words, mut start) = (Vec::new(), sequence.start);
    for place in vowels {
        if place - start > WIDEST / 4 || random.flip(cutting) {
            let end = last + 1 + random.below(place - last);
            words.push(std::mem::replace(&mut start, end)..end);
        }
        last = place;
    }
    words.push(start..sequence.end);
    words
}

/// Gives `owner` random groups of its words as parts. Equal groups share a phrase.
fn fill(forest: &mut Forest, owner: SymbolId, words: &[Range<usize>], random: &mut Random) {
    const JOINING: f64 = 0.3;
    let level = forest.entry(owner).level - 1;
    let (mut gap, mut rest) = (forest.start_of(owner), words);
    while let [first, others @ ..] = rest {
        let joins = |word: &&Range<usize>| {
            level > 0 && word.end - first.start <= WIDEST / 2 && random.flip(JOINING)
        };
        let group;
        (group, rest) = rest.split_at(1 + others.iter().take_while(joins).count());
        let length = (group[group.len() - 1].end - first.start) as u32;
        let node =
            forest.lexicon.prefixes(forest.stretch(gap.offset, length)).nth(length as usize - 1);
        let alike = node.map_or(&[][..], |node| forest.lexicon.phrases(node));
        let known = alike.iter().copied().find(|&phrase| forest.entry(phrase).level == level);
        let phrase = known.unwrap_or_else(|| {
            let phrase = forest.create(gap.offset, length, level);
            if level > 0 {
                fill(forest, phrase, group, random);
            }
            phrase
        });
        gap = forest.insert(gap, phrase);
    }
}
