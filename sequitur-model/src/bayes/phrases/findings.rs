//! Sums up a stream of grammars.

use std::sync::Arc;

use ppl_infer::Report;
use ppl_infer::prelude::log_sum_exp;

use super::Prior;
use crate::Grammar;
use crate::bayes::boundaries::Boundaries;
use crate::tokens::TokenId;

/// What [`PhraseModel::infer`](super::PhraseModel::infer) found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Findings {
    /// The most probable grammars that it met, best first.
    pub grammars: Vec<Explanation>,
    /// For each token, the probability that a symbol of the start rule ends with it.
    pub boundaries: Vec<f64>,
    /// How the algorithm fared, with the evidence if it gives one.
    pub report: Report,
}

/// One grammar of the input.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// Its rules, numbered as by [`Grammar::canonical`].
    pub grammar: Grammar<TokenId>,
    /// Its posterior probability: the share of all draws that fell on the listed grammars, divided
    /// among them in their exact ratios. On a long input, where no grammar is drawn twice, only the
    /// ratios mean anything.
    pub probability: f64,
    /// Its description length; see [`Prior::bits`].
    pub bits: f64,
}

/// Keeps the best grammars and the boundaries, so that its memory does not grow with the draws.
pub(super) struct Shortlist<'a> {
    prior: &'a Prior,
    length: usize,
    /// By bits. One that is pushed off never comes back, so each has all of its weight.
    listed: Vec<Listed>,
    boundaries: Boundaries,
}

struct Listed {
    grammar: Arc<Grammar<TokenId>>,
    bits: f64,
    log_weight: f64,
}

impl<'a> Shortlist<'a> {
    pub fn new(prior: &'a Prior, tokens: usize, length: usize) -> Self {
        Self { prior, length, listed: Vec::new(), boundaries: Boundaries::new(tokens) }
    }

    pub fn add(&mut self, grammar: &Arc<Grammar<TokenId>>, log_weight: f64) {
        let ends = grammar.rule(0).iter().scan(0, |end, symbol| {
            *end += grammar.symbol_length(symbol) as u32;
            Some(*end)
        });
        self.boundaries.add(ends, log_weight);
        self.consider(grammar, log_weight);
    }

    /// Lists a grammar if it is among the best, whether or not it was drawn.
    pub fn consider(&mut self, grammar: &Arc<Grammar<TokenId>>, log_weight: f64) {
        let bits = self.prior.bits(grammar);
        let place = self.listed.partition_point(|listed| listed.bits <= bits);
        let mut ties =
            self.listed[..place].iter_mut().rev().take_while(|listed| listed.bits >= bits);
        if let Some(listed) = ties.find(|listed| listed.grammar == *grammar) {
            listed.log_weight = log_sum_exp([listed.log_weight, log_weight]);
        } else {
            self.listed.insert(place, Listed { grammar: Arc::clone(grammar), bits, log_weight });
            self.listed.truncate(self.length);
        }
    }

    pub fn finish(self, report: Report) -> Findings {
        let Self { listed, boundaries, .. } = self;
        // If none of them was drawn, they get what one draw would have given.
        let log_weight = log_sum_exp(listed.iter().map(|listed| listed.log_weight));
        let share = boundaries.share_of(if log_weight.is_finite() { log_weight } else { 0.0 });
        let fewest = listed.first().map_or(0.0, |best| best.bits);
        let total: f64 = listed.iter().map(|listed| (fewest - listed.bits).exp2()).sum();
        let explain = |Listed { grammar, bits, .. }| Explanation {
            grammar: Arc::unwrap_or_clone(grammar),
            probability: share * (fewest - bits).exp2() / total,
            bits,
        };
        let grammars = listed.into_iter().map(explain).collect();
        Findings { grammars, boundaries: boundaries.finish(), report }
    }
}
