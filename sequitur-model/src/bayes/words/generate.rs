//! The generative closure, whose posterior the chains of [`WordModel::segment`] sample.

use std::ops::Range;

use ppl_infer::prelude::{Bernoulli, Categorical, Context, Halt, LogNormal, Uniform};

use super::seating::{Habits, VAGUE};
use super::spelling::{Spelling, Spelt};
use super::{LEVELS, WordModel};
use crate::TokenId;

impl WordModel {
    /// Generates sequences from four levels of phrases, conditioned on making this model's. For each
    /// level from the words up, it gives the offsets at which its phrases end.
    ///
    /// It runs under every algorithm, but past a dozen tokens only [`segment`](Self::segment) has
    /// the moves to find the words.
    ///
    /// # Errors
    /// Halts as any effect does.
    pub fn generate(&self, cx: &mut Context) -> Result<[Vec<u32>; LEVELS], Halt> {
        let (vague, share) = (LogNormal::new(VAGUE.0, VAGUE.1), Uniform::new(0.0, 1.0));
        let habits = cx.repeat(LEVELS, |cx| {
            let concentration = cx.sample(vague)?;
            Ok(Habits { concentration, discount: cx.sample(share)?, more: cx.sample(share)? })
        })?;
        let smoothing = cx.sample(vague)?;
        self.generate_with(cx, &habits, smoothing)
    }

    pub(super) fn generate_with(
        &self,
        cx: &mut Context,
        habits: &[Habits],
        smoothing: f64,
    ) -> Result<[Vec<u32>; LEVELS], Halt> {
        let mut spelling = Spelling::new(self.text.frequencies(), self.vowels.as_deref());
        spelling.smoothing = smoothing;
        let (tokens, (wanted, known, ends)) = (&self.text.tokens[..], Default::default());
        let mut writer = Writer { tokens, habits, spelling, wanted, known, ends };
        for sequence in self.text.sequences.iter().filter(|sequence| !sequence.is_empty()) {
            writer.wanted = sequence.clone();
            if tokens[sequence.clone()].iter().any(|&token| writer.spelling.is_vowel(token)) {
                writer.row(cx, LEVELS - 1)?;
                cx.condition(writer.wanted.is_empty())?;
            } else {
                // No word could be spelt here, so it is passed over as one.
                writer.ends.iter_mut().for_each(|ends| ends.push(sequence.end as u32));
            }
        }
        Ok(writer.ends)
    }
}

struct Writer<'a> {
    tokens: &'a [TokenId],
    habits: &'a [Habits],
    spelling: Spelling,
    /// The part of the text that the current sequence has yet to make.
    wanted: Range<usize>,
    /// Each level's phrases: where each was made, and its uses.
    known: [Vec<(Range<usize>, f64)>; LEVELS],
    ends: [Vec<u32>; LEVELS],
}

impl Writer<'_> {
    /// One phrase of a level, or more.
    fn row(&mut self, cx: &mut Context, level: usize) -> Result<(), Halt> {
        loop {
            self.phrase(cx, level)?;
            if !cx.sample(Bernoulli::new(self.habits[level].more))? {
                return Ok(());
            }
        }
    }

    /// A draw from the level's Pitman-Yor process. A new phrase is a row of the level below.
    fn phrase(&mut self, cx: &mut Context, level: usize) -> Result<(), Halt> {
        let (Habits { concentration, discount, .. }, known) =
            (self.habits[level], &self.known[level]);
        let new = concentration + discount * known.len() as f64;
        let weights: Vec<_> = known.iter().map(|(_, uses)| uses - discount).chain([new]).collect();
        let (index, start) = (cx.sample(Categorical::new(&weights))?, self.wanted.start);
        if let Some((made, uses)) = self.known[level].get_mut(index) {
            cx.condition(self.tokens[self.wanted.clone()].starts_with(&self.tokens[made.clone()]))?;
            *uses += 1.0;
            self.wanted.start += made.len();
            // It brings the cuts that it was made with.
            for ends in &mut self.ends[..level] {
                let inside = ends.iter().filter(|&&end| made.contains(&(end as usize - 1)));
                ends.extend(Vec::from_iter(inside.map(|end| end + (start - made.start) as u32)));
            }
        } else {
            if level == 0 {
                self.spell(cx)?
            } else {
                self.row(cx, level - 1)?
            }
            self.known[level].push((start..self.wanted.start, 1.0));
        }
        self.ends[level].push(self.wanted.start as u32);
        Ok(())
    }

    /// A new word, from the Markov chain over tokens.
    fn spell(&mut self, cx: &mut Context) -> Result<(), Halt> {
        let mut spelt = Spelt::START;
        loop {
            let ending = self.spelling.probability(spelt, None);
            if cx.sample(Bernoulli::new(ending))? {
                self.spelling.count(spelt, None);
                return Ok(());
            }
            cx.condition(!self.wanted.is_empty())?;
            let token = self.tokens[self.wanted.start];
            cx.factor((self.spelling.count(spelt, Some(token)) / (1.0 - ending)).ln())?;
            self.wanted.start += 1;
            spelt = Spelt::new(token, spelt.has_vowel() || self.spelling.is_vowel(token));
        }
    }
}
