//! Chooses the prior's parameters for an input.

use std::collections::BTreeMap;

use super::Prior;
use crate::TokenId;
use crate::bayes::maths::{log_openings, log_rising};
use crate::{Grammar, Symbol};

impl Prior {
    /// The parameters that give `grammar` about the fewest bits. They are drawn toward those of
    /// [`Prior::new`], which matters only for a small grammar.
    pub(super) fn fitted(alphabet: usize, grammar: &Grammar<TokenId>) -> Self {
        let mut token_uses = vec![0; alphabet];
        for symbol in grammar.rules().flatten() {
            if let Symbol::Token(token) = *symbol {
                token_uses[token as usize] += 1;
            }
        }
        let tokens = histogram(token_uses);
        let reuses = histogram((1..grammar.rule_count()).map(|rule| grammar.uses(rule) - 1));

        let ends = grammar.sequences().len() as f64;
        let usual = Self {
            stop: ends / (ends + grammar.rule(0).len() as f64 + 1.0),
            ..Self::new(alphabet)
        };
        let shifted = |[concentration, discount, token_weight]: [f64; 3]| Self {
            concentration: usual.concentration * concentration.exp(),
            discount: 1.0 / (1.0 + (-discount).exp()),
            token_weight: usual.token_weight * token_weight.exp(),
            ..usual
        };
        // The order of the draws is left out, which changes the sum by a few bits.
        let score = |shifts: [f64; 3]| {
            let prior = shifted(shifts);
            let sum = |uses: &[(f64, f64)], first| -> f64 {
                uses.iter().map(|&(uses, symbols)| symbols * log_rising(first, uses)).sum()
            };
            sum(&tokens, prior.token(0))
                + sum(&reuses, prior.phrase(1))
                + log_openings(
                    prior.concentration,
                    prior.discount,
                    grammar.rule_count() as f64 - 1.0,
                )
                - log_rising(prior.total(0), grammar.size() as f64)
                - shifts.iter().map(|shift| shift * shift / 2.0).sum::<f64>()
        };
        shifted(climb(score))
    }
}

/// Each distinct count, with how many symbols have it.
fn histogram(counts: impl IntoIterator<Item = usize>) -> Vec<(f64, f64)> {
    let mut symbols = BTreeMap::<usize, f64>::new();
    counts.into_iter().for_each(|count| *symbols.entry(count).or_default() += 1.0);
    symbols.into_iter().map(|(count, symbols)| (count as f64, symbols)).collect()
}

/// Compass search from the origin.
fn climb(score: impl Fn([f64; 3]) -> f64) -> [f64; 3] {
    let (mut point, mut best, mut step) = ([0.0; 3], score([0.0; 3]), 1.0);
    while step > 0.01 {
        let neighbours =
            (0..3).flat_map(|axis| [(axis, step), (axis, -step)]).map(|(axis, step)| {
                let mut moved = point;
                moved[axis] += step;
                (moved, score(moved))
            });
        match neighbours.max_by(|one, other| one.1.total_cmp(&other.1)) {
            Some((moved, height)) if height > best => (point, best) = (moved, height),
            _ => step /= 2.0,
        }
    }
    point
}
