//! The generative closure.

use std::ops::Range;

use ppl_infer::prelude::{Bernoulli, Categorical, Context, Halt};

use super::derivation::{Step, assemble};
use super::prior::Counts;
use super::{PhraseModel, Prior};
use crate::bayes::text::Text;
use crate::{Grammar, TokenId};

impl Prior {
    /// Draws a grammar of `sequences` sequences, and of one if that is 0.
    ///
    /// ```
    /// use ppl_infer::prelude::*;
    /// use sequitur_model::{Grammar, bayes::Prior};
    ///
    /// let prior = Prior { stop: 0.02, ..Prior::new(4) };
    /// let grammars = infer(&|cx: &mut Context| prior.generate(cx, 1), "rejection samples=100")?;
    /// let has_a_nested_repeat = |grammar: &Grammar<u32>| {
    ///     (1..grammar.rule_count()).any(|rule| grammar.uses(rule) > 1 && grammar.depth(rule) > 1)
    /// };
    /// assert!(grammars.probability(has_a_nested_repeat) > 0.2);
    /// # Ok::<(), ppl_infer::Error>(())
    /// ```
    ///
    /// # Errors
    /// Halts as any effect does, or because a parameter is out of range.
    pub fn generate(&self, cx: &mut Context, sequences: usize) -> Result<Grammar<TokenId>, Halt> {
        self.check()?;
        Generator::new(self, None).run(cx, sequences.max(1))
    }
}

impl PhraseModel {
    /// [`Prior::generate`], conditioned on making this model's sequences. It halts at its first
    /// mismatch, or once it owes more parts than there are tokens left, so it can be enumerated.
    ///
    /// # Errors
    /// Halts as any effect does.
    pub fn generate(&self, cx: &mut Context) -> Result<Grammar<TokenId>, Halt> {
        Generator::new(&self.prior, Some(&self.text)).run(cx, self.text.sequences.len())
    }
}

struct Generator<'a> {
    prior: &'a Prior,
    target: Option<&'a Text>,
    /// The part of the target that the current sequence has yet to make.
    wanted: Range<usize>,
    /// Those of the tokens, then of the complete phrases, then of a new phrase.
    weights: Vec<f64>,
    counts: Counts,
    /// Where in the target each complete phrase was made.
    stretches: Vec<Range<usize>>,
    /// Each open phrase's start in the target, and its complete parts.
    open: Vec<(usize, usize)>,
    steps: Vec<Step>,
}

impl<'a> Generator<'a> {
    fn new(prior: &'a Prior, target: Option<&'a Text>) -> Self {
        let mut weights = vec![prior.token(0); prior.alphabet];
        weights.push(prior.new_phrase(0));
        let (wanted, counts, stretches, open, steps) = Default::default();
        Self { prior, target, wanted, weights, counts, stretches, open, steps }
    }

    fn run(mut self, cx: &mut Context, sequences: usize) -> Result<Grammar<TokenId>, Halt> {
        let (mut symbols, mut ends) = (0, Vec::new());
        for index in 0..sequences {
            self.wanted = self.target.map_or(0..0, |text| text.sequences[index].clone());
            while !self.open.is_empty() || !cx.sample(Bernoulli::new(self.prior.stop))? {
                symbols += usize::from(self.open.is_empty());
                self.draw_symbol(cx)?;
            }
            cx.condition(self.wanted.is_empty())?;
            ends.push(symbols);
        }
        Ok(assemble(self.steps).with_sequence_ends(ends)?)
    }

    fn draw_symbol(&mut self, cx: &mut Context) -> Result<(), Halt> {
        if self.target.is_some() {
            let owed = self.open.iter().filter(|&&(_, parts)| parts == 0).count();
            cx.condition(owed < self.wanted.len())?;
        }
        let index = cx.sample(Categorical::new(&self.weights))?;
        if index + 1 == self.weights.len() {
            self.open.push((self.wanted.start, 0));
            self.steps.push(Step::Open);
            return Ok(());
        }
        let phrase = index.checked_sub(self.prior.alphabet);
        if let Some(Text { tokens, .. }) = self.target {
            let token = [index as TokenId];
            let made = phrase.map_or(&token[..], |phrase| &tokens[self.stretches[phrase].clone()]);
            cx.condition(tokens[self.wanted.clone()].starts_with(made))?;
            self.wanted.start += made.len();
        }
        self.steps.push(phrase.map_or(Step::Token(index as _), |it| Step::Reuse(it as u32 + 1)));
        self.weights[index] += 1.0;
        self.close_phrases(cx)
    }

    /// Gives a complete symbol to the innermost open phrase, which may then be complete in turn.
    fn close_phrases(&mut self, cx: &mut Context) -> Result<(), Halt> {
        while let Some((start, parts)) = self.open.last_mut() {
            *parts += 1;
            if *parts < 2 {
                break;
            }
            let ends = cx.sample(Bernoulli::new(self.counts.closing()))?;
            self.counts.add(Step::Ends(ends));
            self.steps.push(Step::Ends(ends));
            if !ends {
                break;
            }
            self.stretches.push(*start..self.wanted.start);
            self.weights.pop();
            self.weights.extend([self.prior.phrase(1), self.prior.new_phrase(self.counts.phrases)]);
            self.open.pop();
        }
        Ok(())
    }
}
