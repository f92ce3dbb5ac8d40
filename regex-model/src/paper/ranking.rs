//! From sampled grammars to ranked regexes: prior times likelihood, one entry for each language.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Grammar, Keyboard, log_prior};
use crate::{Candidate, CharSet, Examples, Language, Regex};

/// How many grammars are converted to regexes, the best by a quick estimate of their score.
const MAX_CONVERTED: usize = 1000;
/// How many languages get the slow search for a shorter spelling.
const CONTENDERS: usize = 40;
/// That search passes over a regex with more nodes than this, or a language with more states.
const MAX_RESPELLED: usize = 40;

/// A regex with its log prior plus log likelihood.
struct Scored {
    regex: Regex,
    score: f64,
}

/// The best `top` languages, with their scores normalised over all that were found.
pub(super) fn rank(
    grammars: impl IntoIterator<Item = Arc<Grammar>>,
    examples: &Examples,
    keyboard: &Keyboard,
    top: usize,
) -> Vec<Candidate> {
    let log_likelihood = |grammar: &Grammar| -> f64 {
        examples.positive().iter().map(|text| grammar.log_likelihood(text, keyboard)).sum()
    };
    // The likelihood is that of the regex's own grammar. The sampled one may hold redundant rules
    // that fit the examples, for which the simplified regex would not pay.
    let scored = |regex: Regex| {
        Some(Scored {
            score: log_prior(&regex) + log_likelihood(&Grammar::of(&regex).ok()?),
            regex,
        })
    };
    let mut grammars: Vec<(f64, Arc<Grammar>)> = (grammars.into_iter())
        .map(|grammar| (grammar.log_prior_estimate() + log_likelihood(&grammar), grammar))
        .collect();
    grammars.sort_by(|a, b| b.0.total_cmp(&a.0));
    let promising = grammars.iter().take(MAX_CONVERTED);
    let mut regexes: Vec<Regex> =
        promising.filter_map(|(_, grammar)| grammar.to_regex().ok()).collect();
    regexes.sort_unstable();
    regexes.dedup();
    let mut found: Vec<Scored> = regexes.into_iter().filter_map(scored).collect();
    found.sort_by(|a, b| b.score.total_cmp(&a.score));

    let alphabet = examples.alphabet().cloned().unwrap_or_else(CharSet::all);
    let mut languages = IndexMap::<Language, Scored, FxBuildHasher>::default();
    for entry in found {
        // Beyond this, an entry can change neither the list nor the sum.
        if languages.len() >= top.max(CONTENDERS)
            && entry.score < languages[0].score + f64::EPSILON.ln()
        {
            break;
        }
        if let Ok(language) = Language::over(&entry.regex, &alphabet) {
            languages.entry(language).or_insert(entry);
        }
    }
    for (language, entry) in languages.iter_mut().take(CONTENDERS) {
        if let Some(shorter) = shorter_spelling(&entry.regex, language).and_then(scored) {
            *entry = shorter;
        }
    }
    let mut ranked: Vec<Scored> = languages.into_values().collect();
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score));

    let weight = |entry: &Scored| (entry.score - ranked[0].score).exp();
    let total: f64 = ranked.iter().map(weight).sum();
    let candidate =
        |entry: &Scored| Candidate::new(entry.regex.clone(), weight(entry) / total, examples);
    ranked.iter().take(top).map(candidate).collect()
}

/// The regex with its needless parts pruned, if it has any.
fn shorter_spelling(regex: &Regex, language: &Language) -> Option<Regex> {
    let is_small = regex.size().max(language.state_count()) <= MAX_RESPELLED;
    is_small.then(|| regex.pruned()).filter(|pruned| pruned != regex)
}
