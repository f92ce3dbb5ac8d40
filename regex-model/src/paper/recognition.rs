//! Algorithm 1 arranged for speed, with the same posterior: one `fold` over the characters in any
//! order, a guide for each new symbol, and the negatives checked at each new rule.

use std::sync::Arc;

use ppl_infer::prelude::*;

use super::algorithm_1::sample_nonterminal;
use super::prior::{log_prior, log_rule, weight};
use super::{Alphas, Grammar, Keyboard, Nonterminal, Rule, Symbol};

/// The share of a rule's log prior that is paid when the rule is made. At the full price, resampling
/// kills a grammar for its new rule before the examples that repay it have been read.
const PAID_EARLY: f64 = 0.5;

/// One character of a positive example, as the model meets it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    pub character: char,
    pub is_last: bool,
    /// Which of the derivations under way it belongs to. There is one, unless they run in parallel.
    pub lane: usize,
}

/// The grammar so far, and the nonterminal that each derivation under way has reached.
#[derive(Clone, PartialEq)]
struct Growth {
    grammar: Arc<Grammar>,
    lanes: Vec<Nonterminal>,
}

/// The chances `α_R` of reusing a rule, and `α_N` of making a new nonterminal.
#[derive(Clone, Copy)]
struct Chances {
    reuse_rule: f64,
    new_nonterminal: f64,
}

/// What the model needs beside the characters.
pub(super) struct Recognition<'a> {
    pub negatives: &'a [String],
    pub keyboard: &'a Keyboard,
    pub alphas: Alphas,
    /// How many derivations can be under way at once.
    pub lanes: usize,
    /// Whether the regex prior is an importance weight.
    pub weighs_by_prior: bool,
}

impl Recognition<'_> {
    /// Grows `grammar` until it derives the strings that `steps` spell, and no negative example.
    pub fn grow<'s>(
        &self,
        cx: &mut Context,
        grammar: Arc<Grammar>,
        steps: impl Iterator<Item = &'s Step> + Clone + Sync,
    ) -> Result<Arc<Grammar>, Halt> {
        let (reuse_rule, new_nonterminal) = self.alphas.draw(cx)?;
        let chances = Chances { reuse_rule, new_nonterminal };
        let start = Growth { grammar, lanes: vec![0; self.lanes] };
        let grown = cx.fold(start, steps, |cx, mut growth, step| {
            let rule = self.choose_rule(cx, &growth, step, chances)?;
            // "Condition on sampling c from that class."
            cx.factor(self.keyboard.chance(rule.symbol).ln())?;
            if !growth.grammar.rules_of(rule.from).contains(&rule) {
                if self.weighs_by_prior {
                    let earlier = growth.grammar.rules_of(rule.from).len();
                    cx.factor(PAID_EARLY * log_rule(rule.symbol, earlier))?;
                }
                Arc::make_mut(&mut growth.grammar).add(rule);
                // A rule never takes a string away, so a grammar can be dropped as soon as it errs.
                cx.condition(!self.negatives.iter().any(|text| growth.grammar.derives(text)))?;
            }
            growth.lanes[step.lane] = rule.to.unwrap_or(0);
            Ok(growth)
        })?;
        Ok(grown.grammar)
    }

    /// Trades the estimate of the prior that was paid rule by rule for the regex's true prior.
    pub fn settle(&self, cx: &mut Context, grammar: Arc<Grammar>) -> Result<Arc<Grammar>, Halt> {
        if self.weighs_by_prior {
            let prior = grammar.to_regex().map_or(f64::NEG_INFINITY, |regex| log_prior(&regex));
            cx.factor(prior - PAID_EARLY * grammar.log_prior_estimate())?;
        }
        Ok(grammar)
    }

    /// A rule that rewrites `from` to the step's character: one that exists, or a new one.
    fn choose_rule(
        &self,
        cx: &mut Context,
        growth: &Growth,
        step: &Step,
        chances: Chances,
    ) -> Result<Rule, Halt> {
        let from = growth.lanes[step.lane];
        let fits = |rule: &&Rule| {
            rule.symbol.contains(step.character) && rule.to.is_none() == step.is_last
        };
        let mut existing = growth.grammar.rules_of(from).iter().filter(fits);
        let count = existing.clone().count();
        if count > 0 && cx.sample(Bernoulli::new(chances.reuse_rule))? {
            let index = if count == 1 { 0 } else { cx.sample(DiscreteUniform::new(0, count - 1))? };
            return Ok(*existing.nth(index).ok_or("the rule drawn does not exist")?);
        }
        let symbol = self.choose_symbol(cx, step.character)?;
        let to = (!step.is_last)
            .then(|| sample_nonterminal(cx, &growth.grammar, chances.new_nonterminal));
        Ok(Rule { from, symbol, to: to.transpose()? })
    }

    /// The character itself with weight 1, or a class that holds it with weight ξ.
    fn choose_symbol(&self, cx: &mut Context, character: char) -> Result<Symbol, Halt> {
        let [any, letter, digit] = Symbol::CLASSES;
        let symbols = [Symbol::Char(character), any, letter, digit];
        let prior =
            symbols.map(|symbol| if symbol.contains(character) { weight(symbol) } else { 0.0 });
        // The guide foresees that a class must then write the character. The prior alone would try
        // a letter as itself once in 21 times, though that is the likeliest rule.
        let guide: [f64; 4] =
            std::array::from_fn(|at| prior[at] * self.keyboard.chance(symbols[at]));
        Ok(symbols[cx.guided(Categorical::new(&prior), Categorical::new(&guide))?])
    }
}
