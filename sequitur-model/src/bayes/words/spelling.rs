//! The distribution of new words.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::TokenId;
use crate::bayes::maths::log_rising;

/// Before any counts, a word that may end does so with this probability.
const ENDING: f64 = 0.3;

/// What the next token of a word depends on: the last one, and whether there has been a vowel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spelt(u32);

impl Spelt {
    pub const START: Self = Self(0);

    pub fn new(last: TokenId, has_vowel: bool) -> Self {
        Self(2 * (last + 1) + u32::from(has_vowel))
    }

    pub fn has_vowel(self) -> bool {
        self.0 % 2 == 1
    }
}

/// A Markov chain over tokens, learnt from the words in the lexicon, in which a word can end only
/// after a vowel. `None` stands for the end.
#[derive(Clone, Debug, PartialEq)]
pub struct Spelling {
    /// How many counts the tokens' overall frequencies are worth in each context.
    pub smoothing: f64,
    frequencies: Arc<[f64]>,
    vowels: Arc<[bool]>,
    counts: FxHashMap<(Spelt, Option<TokenId>), u32>,
    totals: Vec<u32>,
}

impl Spelling {
    /// With no `vowels`, every token counts as one.
    pub fn new(frequencies: Vec<f64>, vowels: Option<&[bool]>) -> Self {
        Self {
            smoothing: 20.0,
            totals: vec![0; 2 * (frequencies.len() + 1)],
            vowels: vowels.map_or_else(|| vec![true; frequencies.len()].into(), Arc::from),
            frequencies: frequencies.into(),
            counts: FxHashMap::default(),
        }
    }

    pub fn is_vowel(&self, token: TokenId) -> bool {
        self.vowels[token as usize]
    }

    fn base(&self, context: Spelt, next: Option<TokenId>) -> f64 {
        let ending = if context.has_vowel() { ENDING } else { 0.0 };
        next.map_or(ending, |token| (1.0 - ending) * self.frequencies[token as usize])
    }

    pub fn probability(&self, context: Spelt, next: Option<TokenId>) -> f64 {
        let count = self.counts.get(&(context, next)).copied().unwrap_or(0);
        (f64::from(count) + self.smoothing * self.base(context, next))
            / (f64::from(self.totals[context.0 as usize]) + self.smoothing)
    }

    /// The logarithm of the product of what `visit` gives for each step of a word.
    fn walk(
        &mut self,
        word: &[TokenId],
        visit: impl Fn(&mut Self, Spelt, Option<TokenId>) -> f64,
    ) -> f64 {
        const NEAR_UNDERFLOW: f64 = 1e-200;
        let (mut context, mut product, mut sum) = (Spelt::START, 1.0, 0.0);
        for &token in word {
            product *= visit(self, context, Some(token));
            context = Spelt::new(token, context.has_vowel() || self.is_vowel(token));
            if product < NEAR_UNDERFLOW {
                sum += std::mem::replace(&mut product, 1.0_f64).ln();
            }
        }
        sum + (product * visit(self, context, None)).ln()
    }

    /// A word's log probability with the counts held still.
    pub fn peek(&mut self, word: &[TokenId]) -> f64 {
        self.walk(word, |spelling, context, next| spelling.probability(context, next))
    }

    /// Counts a word, and gives the log probability that it had.
    pub fn add(&mut self, word: &[TokenId]) -> f64 {
        self.walk(word, Self::count)
    }

    /// Counts one step of a word, and gives the probability that it had.
    pub fn count(&mut self, context: Spelt, next: Option<TokenId>) -> f64 {
        let probability = self.probability(context, next);
        *self.counts.entry((context, next)).or_default() += 1;
        self.totals[context.0 as usize] += 1;
        probability
    }

    /// The reverse of [`add`](Self::add).
    pub fn remove(&mut self, word: &[TokenId]) -> f64 {
        self.walk(word, |spelling, context, next| {
            *spelling.counts.entry((context, next)).or_default() -= 1;
            spelling.totals[context.0 as usize] -= 1;
            spelling.probability(context, next)
        })
    }

    /// The log probability of all the words counted.
    pub fn log_probability(&self) -> f64 {
        let used = self.counts.iter().filter(|(_, count)| **count > 0);
        let above = used.map(|(&(context, next), &count)| {
            log_rising(self.smoothing * self.base(context, next), count.into())
        });
        let used = self.totals.iter().filter(|&&total| total > 0);
        above.sum::<f64>()
            - used.map(|&total| log_rising(self.smoothing, total.into())).sum::<f64>()
    }
}
