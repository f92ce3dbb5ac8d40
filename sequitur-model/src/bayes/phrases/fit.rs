//! Chooses the prior's parameters for an input.

use std::collections::BTreeMap;

use ppl_infer::prelude::{Context, Normal, Real, infer};

use super::Prior;
use crate::bayes::Error;
use crate::{Grammar, Symbol, TokenId};

impl Prior {
    /// The parameters that give `grammar` about the fewest bits. They are drawn toward those of
    /// [`Prior::new`], which matters only for a small grammar.
    pub(super) fn fitted(alphabet: usize, grammar: &Grammar<TokenId>) -> Result<Self, Error> {
        let mut token_uses = vec![0; alphabet];
        for symbol in grammar.rules().flatten() {
            if let Symbol::Token(token) = *symbol {
                token_uses[token as usize] += 1;
            }
        }
        let tokens = histogram(token_uses);
        let reuses = histogram((1..grammar.rule_count()).map(|rule| grammar.uses(rule) - 1));

        let (ends, usual) = (grammar.sequences().len() as f64, Self::new(alphabet));
        let stop = ends / (ends + grammar.rule(0).len() as f64 + 1.0);
        let (phrases, symbols) = (grammar.rule_count() as f64 - 1.0, grammar.size() as f64);
        let sum = |uses: &[(f64, f64)], first: Real| -> Real {
            uses.iter().map(|&(uses, symbols)| symbols * first.ln_rising(uses)).sum()
        };
        let model = |cx: &mut Context| {
            let mut factor = || cx.sample_real(Normal::new(0.0, 1.0)).map(Real::exp);
            let (concentration, odds) = (usual.concentration * factor()?, factor()?);
            let (discount, token_weight) = (odds / (1.0 + odds), usual.token_weight * factor()?);
            // The order of the draws is left out, which changes the sum by a few bits.
            let openings = phrases * discount.ln() + (concentration / discount).ln_rising(phrases);
            let totals = (concentration + token_weight * alphabet as f64).ln_rising(symbols);
            cx.factor(
                sum(&tokens, token_weight) + sum(&reuses, 1.0 / (1.0 + odds)) + openings - totals,
            )?;
            let [concentration, discount, token_weight] =
                [concentration, discount, token_weight].map(Real::value);
            Ok(Self { alphabet, concentration, discount, token_weight, stop })
        };
        let mode = infer(&model, "map samples=0 starts=1 threads=1")?;
        Ok(mode.iter().next().map_or(usual, |(&prior, _)| prior))
    }
}

/// Each distinct count, with how many symbols have it.
fn histogram(counts: impl IntoIterator<Item = usize>) -> Vec<(f64, f64)> {
    let mut symbols = BTreeMap::<usize, f64>::new();
    counts.into_iter().for_each(|count| *symbols.entry(count).or_default() += 1.0);
    symbols.into_iter().map(|(count, symbols)| (count as f64, symbols)).collect()
}
