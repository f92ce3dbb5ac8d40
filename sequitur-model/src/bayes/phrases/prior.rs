//! The prior over grammars: its parameters, its weights, and a grammar's probability.

use super::derivation::{Step, steps};
use crate::bayes::Error;
use crate::{Grammar, TokenId};

/// Before any phrase is complete, the odds that a phrase ends and that it takes another part.
pub(super) const CLOSING_ODDS: (f64, f64) = (2.0, 1.0);

/// A Pitman-Yor process over tokens and phrases, whose new phrases are made of its own draws.
///
/// Each symbol is a token, a complete phrase or a new phrase, in proportion to these weights:
///
/// | symbol | weight |
/// |---|---|
/// | a token that was drawn n times | n + `token_weight` |
/// | a phrase that was drawn n times | n − `discount` |
/// | a new phrase, after k complete ones | `concentration` + k × `discount` |
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Prior {
    /// The tokens are `0..alphabet`.
    pub alphabet: usize,
    /// How readily it makes new phrases. Positive.
    pub concentration: f64,
    /// How heavy the tail of rare phrases is. At least 0 and below 1.
    pub discount: f64,
    /// How evenly it uses the tokens. Positive.
    pub token_weight: f64,
    /// The probability that a sequence ends, before each of its symbols. Between 0 and 1.
    pub stop: f64,
}

/// What the weights depend on, besides each symbol's own uses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Counts {
    /// The complete symbols in all right-hand sides.
    pub symbols: u32,
    /// The complete phrases.
    pub phrases: u32,
    /// How often a phrase with two parts or more has taken another.
    pub extensions: u32,
}

impl Counts {
    pub fn add(&mut self, step: Step) {
        self.symbols += u32::from(!matches!(step, Step::Open | Step::Ends(false)));
        self.phrases += u32::from(step == Step::Ends(true));
        self.extensions += u32::from(step == Step::Ends(false));
    }

    /// The probability that a phrase with two parts or more ends.
    pub fn closing(self) -> f64 {
        let ends = f64::from(self.phrases) + CLOSING_ODDS.0;
        ends / (ends + f64::from(self.extensions) + CLOSING_ODDS.1)
    }
}

impl Prior {
    /// Parameters that suit a few dozen tokens.
    #[must_use]
    pub fn new(alphabet: usize) -> Self {
        Self { alphabet, concentration: 2.0, discount: 0.5, token_weight: 1.0, stop: 0.1 }
    }

    /// Checks that each parameter is in its range.
    ///
    /// # Errors
    /// Names the first that is not.
    pub fn check(&self) -> Result<(), Error> {
        let weights = 1e-6..=1e9;
        let requirements = [
            (
                (1..=crate::bayes::MAX_TOKENS).contains(&self.alphabet),
                "an alphabet of 1 to 2^22 tokens",
            ),
            (weights.contains(&self.concentration), "a concentration from 1e-6 to 1e9"),
            ((0.0..1.0).contains(&self.discount), "a discount of at least 0 and below 1"),
            (weights.contains(&self.token_weight), "a token weight from 1e-6 to 1e9"),
            (self.stop > 0.0 && self.stop < 1.0, "a stopping probability between 0 and 1"),
        ];
        requirements
            .into_iter()
            .try_for_each(|(met, what)| met.then_some(()).ok_or(Error::Prior(what)))
    }

    pub(super) fn token(&self, uses: u32) -> f64 {
        f64::from(uses) + self.token_weight
    }

    pub(super) fn phrase(&self, uses: u32) -> f64 {
        f64::from(uses) - self.discount
    }

    pub(super) fn new_phrase(&self, phrases: u32) -> f64 {
        self.concentration + self.discount * f64::from(phrases)
    }

    /// The sum of all weights, after so many complete symbols.
    pub(super) fn total(&self, symbols: u32) -> f64 {
        f64::from(symbols) + self.concentration + self.token_weight * self.alphabet as f64
    }

    /// A grammar's description length: −log₂ of the probability that
    /// [`generate`](Self::generate) makes it. That is infinite if a rule has fewer than two parts,
    /// or a token is not in the alphabet.
    #[must_use]
    pub fn bits(&self, grammar: &Grammar<TokenId>) -> f64 {
        let is_short = |rule| grammar.occurrences(rule) > 0 && grammar.rule(rule).len() < 2;
        if (1..grammar.rule_count()).any(is_short) {
            return f64::INFINITY;
        }
        let (mut token_uses, mut rule_uses) =
            (vec![0; self.alphabet], vec![1; grammar.rule_count()]);
        let count = |uses: &mut u32| std::mem::replace(uses, *uses + 1);
        let mut counts = Counts::default();
        let mut sum = grammar.sequences().len() as f64 * self.stop.ln()
            + grammar.rule(0).len() as f64 * (-self.stop).ln_1p();
        for step in steps(grammar) {
            let total = self.total(counts.symbols);
            sum += f64::ln(match step {
                Step::Open => self.new_phrase(counts.phrases) / total,
                Step::Token(token) => {
                    token_uses.get_mut(token as usize).map_or(0.0, |it| self.token(count(it)))
                        / total
                }
                Step::Reuse(phrase) => self.phrase(count(&mut rule_uses[phrase as usize])) / total,
                Step::Ends(true) => counts.closing(),
                Step::Ends(false) => 1.0 - counts.closing(),
            });
            counts.add(step);
        }
        -sum / std::f64::consts::LN_2
    }
}
