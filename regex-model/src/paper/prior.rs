//! The prior on regexes: a factor γ·w for each token (the paper's section 3.1).

use super::Symbol;
use crate::Regex;

/// γ, the cost of a token.
const GAMMA: f64 = 0.0002;
/// ξ, the weight of a class against 1 for any other token.
const XI: f64 = 10.0;

pub(super) fn weight(symbol: Symbol) -> f64 {
    if matches!(symbol, Symbol::Char(_)) { 1.0 } else { XI }
}

/// What a new rule is likely to add to the log prior: its symbol and, if its nonterminal has
/// `earlier` rules, the `|` or `*` that sets it beside them.
pub(super) fn log_rule(symbol: Symbol, earlier: usize) -> f64 {
    (GAMMA * weight(symbol)).ln() + if earlier > 0 { GAMMA.ln() } else { 0.0 }
}

/// The unnormalised log prior of `regex`, spelled in the paper's syntax. Its tokens are characters,
/// classes, `|`, `*` and parentheses, so `a+` counts as `aa*`, and `[ab]?` as `(a|b|)`. What must
/// come three times or more may take a count instead, which is two tokens.
///
/// ```
/// let prior = regex_model::paper::log_prior(&".*s".parse()?).exp();
/// assert!((prior / (10.0 * 0.0002_f64.powi(3)) - 1.0).abs() < 1e-9);
/// # Ok::<(), regex_model::Error>(())
/// ```
#[must_use]
pub fn log_prior(regex: &Regex) -> f64 {
    let token = GAMMA.ln();
    match regex {
        Regex::Set(set) => {
            let symbols = Symbol::spell(set).into_iter().enumerate();
            symbols.map(|(earlier, symbol)| log_rule(symbol, earlier)).sum()
        }
        Regex::Concat(parts) => parts.iter().map(log_in_row).sum(),
        Regex::Alt(branches) => {
            branches.iter().map(|branch| log_prior(branch) + token).sum::<f64>() - token
        }
        Regex::Repeat { body, min, max } => {
            let once = log_in_row(body);
            let operand = if body.parts().len() > 1 { once + 2.0 * token } else { once };
            let optional = match max {
                None => operand + token,
                Some(max) => f64::from(max - min) * (log_prior(body) + 3.0 * token),
            };
            let written = f64::from(*min) * once + optional;
            if *min > 2 { written.max(operand + 2.0 * token) } else { written }
        }
    }
}

/// Beside other parts, a choice needs parentheses.
fn log_in_row(part: &Regex) -> f64 {
    let is_choice = match part {
        Regex::Set(set) => Symbol::spell(set).len() > 1,
        _ => part.branches().len() > 1,
    };
    log_prior(part) + if is_choice { 2.0 * GAMMA.ln() } else { 0.0 }
}
