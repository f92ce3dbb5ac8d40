//! Sums up a stream of grammars.

use std::f64::consts::LN_2;

use ppl_infer::prelude::log_sum_exp;
use ppl_infer::{Posterior, Report};

use super::Prior;
use super::derivation::boundaries;
use crate::bayes::boundaries::Boundaries;
use crate::bayes::engine::warnings;
use crate::{Grammar, TokenId};

/// The evidence is measured against this many of the best grammars, however many are listed.
const ANCHORS: usize = 10;
/// The largest relative error with which chains give probabilities.
const TOLERANCE: f64 = 0.15;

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
    /// Reasons to doubt the probabilities and the evidence. Bits are always exact.
    pub warnings: Vec<String>,
}

/// One grammar of the input.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// Its rules, numbered as by [`Grammar::canonical`].
    pub grammar: Grammar<TokenId>,
    /// Its probability under the prior, divided by the evidence. `None` if the run gave no estimate
    /// of the evidence, or one that the grammars it met prove to be far too low.
    pub probability: Option<f64>,
    /// Its description length; see [`Prior::bits`].
    pub bits: f64,
}

/// What the engine sees of a draw.
#[derive(serde::Serialize)]
pub(super) struct Digest {
    bits: f64,
}

/// Keeps the best grammars and the boundaries, and no other part of the draws.
pub(super) struct Shortlist<'a> {
    prior: &'a Prior,
    top: usize,
    /// With their bits, fewest first.
    listed: Vec<(f64, Grammar<TokenId>)>,
    /// The fewest bits of any draw.
    pub best_drawn: f64,
    boundaries: Boundaries,
}

impl<'a> Shortlist<'a> {
    pub fn new(prior: &'a Prior, tokens: usize, top: usize) -> Self {
        let boundaries = Boundaries::new(tokens);
        Self { prior, top, listed: Vec::new(), best_drawn: f64::INFINITY, boundaries }
    }

    pub fn add(&mut self, grammar: &Grammar<TokenId>, log_weight: f64) -> Digest {
        self.boundaries.add(boundaries(grammar), log_weight);
        let bits = self.consider(grammar);
        self.best_drawn = self.best_drawn.min(bits);
        Digest { bits }
    }

    /// Lists a grammar if it is among the best, whether or not it was drawn, and gives its bits.
    pub fn consider(&mut self, grammar: &Grammar<TokenId>) -> f64 {
        let bits = self.prior.bits(grammar);
        let place = self.listed.partition_point(|listed| listed.0 <= bits);
        let mut ties = self.listed[..place].iter().rev().take_while(|listed| listed.0 >= bits);
        if place < self.top.max(ANCHORS) && !ties.any(|listed| listed.1 == *grammar) {
            self.listed.insert(place, (bits, grammar.clone()));
            self.listed.truncate(self.top.max(ANCHORS));
        }
        bits
    }

    pub fn finish(self, report: Report, digests: Option<Posterior<Digest>>) -> Findings {
        // A sequence of two tokens can be a phrase, so only shorter ones have a single grammar.
        let best = &self.listed[0].1;
        let is_certain = best.rule_count() == 1 && best.sequences().all(|parts| parts.len() < 2);
        let digests = digests.filter(|_| !is_certain);
        let log_evidence = match is_certain {
            true => Some(-self.listed[0].0 * LN_2),
            false => self.log_evidence(&report, digests.as_ref()),
        };
        let explain = |(bits, grammar): (f64, _)| Explanation {
            grammar,
            probability: log_evidence.map(|log_evidence| (-bits * LN_2 - log_evidence).exp()),
            bits,
        };
        Findings {
            grammars: self.listed.into_iter().take(self.top).map(explain).collect(),
            boundaries: self.boundaries.finish(),
            report,
            warnings: warnings(digests.as_ref()),
        }
    }

    /// The algorithm's own estimate. Chains have none, but the best grammars' share of their draws
    /// is those grammars' share of the evidence.
    fn log_evidence(&self, report: &Report, digests: Option<&Posterior<Digest>>) -> Option<f64> {
        // Grammars that tie for last place may not all be listed, so none of them counts.
        let cutoff = self.listed.get(ANCHORS - 1).map_or(f64::INFINITY, |last| last.0 - 1e-9);
        let anchors = self.listed.iter().take_while(|listed| listed.0 < cutoff);
        let known = log_sum_exp(anchors.map(|listed| -listed.0 * LN_2));
        match report.log_evidence {
            _ if report.unexplored.is_some() => None,
            // The evidence is at least that of the anchors, and far less means that it missed them.
            Some(estimate) => (estimate > known - LN_2).then(|| estimate.max(known)),
            None => Some(known - share_below(digests?, cutoff)?.ln()),
        }
    }
}

/// The share of draws with fewer bits than `cutoff`, if the chains agree and have measured it.
fn share_below(digests: &Posterior<Digest>, cutoff: f64) -> Option<f64> {
    let agree = digests.summary().ok()?.estimate("bits")?.rhat? < 1.05;
    let summary = digests.map(|digest| f64::from(digest.bits < cutoff)).summary().ok()?;
    let share = summary.estimate("value")?.mean;
    let is_measured = share.error.is_some_and(|error| error < TOLERANCE * share.value);
    (agree && (is_measured || cutoff == f64::INFINITY)).then_some(share.value)
}
