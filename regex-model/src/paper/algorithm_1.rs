//! The paper's Algorithm 1, line for line. `recognition` is the same model, arranged for speed.

use ppl_infer::prelude::*;

use super::prior::weight;
use super::{Grammar, Keyboard, Nonterminal, Rule, Symbol};
use crate::Examples;

/// Samples a grammar that derives every positive but the empty string, and no negative. The numbers
/// in its comments are the paper's lines.
///
/// ```
/// use ppl_infer::prelude::*;
/// use regex_model::Examples;
/// use regex_model::paper::{Alphas, Keyboard, algorithm_1};
///
/// let examples = Examples::new(["ab"], ["b"])?;
/// let keyboard = Keyboard::new(&examples);
/// let model = |cx: &mut Context| algorithm_1(cx, &examples, &keyboard, Alphas::default());
/// assert!(infer(&model, "enumerate")?.iter().all(|(grammar, _)| grammar.derives("ab")));
/// # Ok::<(), regex_model::Error>(())
/// ```
///
/// # Errors
/// Only those of the engine's effects.
pub fn algorithm_1(
    cx: &mut Context,
    examples: &Examples,
    keyboard: &Keyboard,
    alphas: Alphas,
) -> Result<Grammar, Halt> {
    let (alpha_r, alpha_n) = alphas.draw(cx)?;
    let mut grammar = Grammar::default(); // 1
    for text in examples.positive() {
        // 19
        let mut from = 0; // 20
        for (at, c) in text.char_indices() {
            // 21
            let is_last = at + c.len_utf8() == text.len();
            let fits = |rule: &&Rule| rule.symbol.contains(c) && rule.to.is_none() == is_last;
            let existing: Vec<Rule> = grammar.rules_of(from).iter().filter(fits).copied().collect(); // 22
            let rule = if !existing.is_empty() && cx.sample(Bernoulli::new(alpha_r))? {
                *cx.choose(&existing)? // 23 and 24
            } else {
                sample_rule(cx, &mut grammar, (from, c), is_last, alpha_n)? // 26 and 27
            };
            cx.factor(keyboard.chance(rule.symbol).ln())?; // 29
            from = rule.to.unwrap_or(0); // 30
        }
        cx.condition(!examples.negative().iter().any(|text| grammar.derives(text)))?; // 32
    }
    Ok(grammar) // 34
}

/// Lines 8 to 18.
fn sample_rule(
    cx: &mut Context,
    grammar: &mut Grammar,
    (from, c): (Nonterminal, char),
    is_last: bool,
    alpha_n: f64,
) -> Result<Rule, Halt> {
    let classes = Symbol::CLASSES.into_iter().filter(|class| class.contains(c)); // 9
    let symbols: Vec<Symbol> = classes.chain([Symbol::Char(c)]).collect();
    let weights: Vec<f64> = symbols.iter().copied().map(weight).collect();
    let symbol = symbols[cx.sample(Categorical::new(&weights))?]; // 10
    let to = if is_last { None } else { Some(sample_nonterminal(cx, grammar, alpha_n)?) }; // 11 to 16
    let rule = Rule { from, symbol, to };
    grammar.add(rule); // 17
    Ok(rule)
}

/// Lines 2 to 7. A new nonterminal joins the grammar with the rule that leads to it.
pub(super) fn sample_nonterminal(
    cx: &mut Context,
    grammar: &Grammar,
    alpha_n: f64,
) -> Result<Nonterminal, Halt> {
    let count = grammar.nonterminals();
    let is_new = cx.sample(Bernoulli::new(alpha_n))?;
    let number = if is_new { count } else { cx.sample(DiscreteUniform::new(0, count - 1))? };
    Ok(Nonterminal::try_from(number)?)
}

/// The priors on `α_R`, the chance of reusing a rule, and `α_N`, that of making a new nonterminal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Alphas {
    /// `α_R` ∈ {0.99, 1} and `α_N` ∈ {0.1, …, 0.9}, which finds the intended regex far more often.
    #[default]
    Swapped,
    /// The other way round, as the paper prints them.
    Printed,
}

impl Alphas {
    /// `α_R` and `α_N`, as in the paper's section 5.1.
    pub(super) fn draw(self, cx: &mut Context) -> Result<(f64, f64), Halt> {
        let spread = *cx.choose(&[0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9])?;
        let high = *cx.choose(&[0.99, 1.0])?;
        Ok(if self == Self::Swapped { (high, spread) } else { (spread, high) })
    }
}
