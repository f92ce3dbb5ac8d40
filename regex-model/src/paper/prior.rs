//! The prior on regexes: a factor γ·w for each token (the paper's section 3.1).

use super::Symbol;
use crate::{CharSet, Regex};

/// γ, the cost of a token.
const GAMMA: f64 = 0.0002;
/// ξ, the weight of a class against 1 for any other token.
pub(super) const XI: f64 = 10.0;

pub(super) fn log_token(symbol: Symbol) -> f64 {
    if matches!(symbol, Symbol::Char(_)) { GAMMA } else { GAMMA * XI }.ln()
}

/// The unnormalised log prior of `regex`, spelled in the paper's syntax. Its tokens are characters,
/// classes, `|` and `*`, so `a{3,}` counts as `aaaa*`, and `[ab]?` as `(a|b|)`.
///
/// ```
/// let prior = regex_model::paper::log_prior(&".*s".parse()?).exp();
/// assert!((prior / (10.0 * 0.0002_f64.powi(3)) - 1.0).abs() < 1e-9);
/// # Ok::<(), regex_model::Error>(())
/// ```
#[must_use]
pub fn log_prior(regex: &Regex) -> f64 {
    let operator = GAMMA.ln();
    match regex {
        Regex::Set(set) => log_set(set),
        Regex::Concat(parts) => parts.iter().map(log_prior).sum(),
        Regex::Alt(branches) => {
            branches.iter().map(|branch| log_prior(branch) + operator).sum::<f64>() - operator
        }
        Regex::Repeat { body, min, max } => {
            let (body, optional_copies) = (log_prior(body), max.map_or(1, |max| max - min));
            f64::from(*min) * body + f64::from(optional_copies) * (body + operator)
        }
    }
}

/// A set is a choice of the classes that it holds whole, and of the characters left over.
fn log_set(set: &CharSet) -> f64 {
    let (mut left, mut branches) = (set.clone(), 0.0);
    for class in Symbol::CLASSES {
        if class.set().is_subset(&left) {
            left = left.difference(&class.set());
            branches += log_token(class) + GAMMA.ln();
        }
    }
    // A `|` is counted after each branch, which is one too many.
    (branches + 2.0 * left.len() as f64 * GAMMA.ln() - GAMMA.ln()).min(0.0)
}
