//! The default learner: a probabilistic program over regexes, with a model of the person who wrote
//! the examples.

mod answer;
pub mod fit;
mod language;
mod sample;
mod score;
mod search;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use ppl_infer::Config;

use self::answer::Belief;
use self::language::{Alphabet, Classes, Pattern};
use self::sample::Sample;
pub use self::score::{UserKind, Weights};
use self::search::Pool;
use crate::{Answer, Candidate, Error, Examples};

/// How many times a sample of the examples is widened by those that its best regex gets wrong.
const MAX_WIDENINGS: usize = 4;
/// How many of a widened sample's patterns join the ranking.
const CARRIED: usize = 30;

/// How to run the learner.
#[derive(Clone, Debug)]
pub struct Options {
    /// The most candidates to return.
    pub top: usize,
    /// The inference algorithm; by default, SMC with a budget that suits the examples.
    pub infer: Option<Config>,
}

impl Default for Options {
    fn default() -> Self {
        Self { top: 10, infer: None }
    }
}

/// Ranks regexes by how well they explain `examples`, and picks the next question.
///
/// ```
/// use regex_model::Examples;
/// use regex_model::learner::{Options, learn};
///
/// let examples = Examples::new(["AB-1234", "XY-0071", "QT-5520"], ["AB-123", "A-1234"])?;
/// let answer = learn(&examples, &Options::default())?;
/// assert_eq!(answer.candidates[0].regex.to_string(), "[A-Z]{2}-[0-9]{4}");
/// # Ok::<(), regex_model::Error>(())
/// ```
///
/// # Errors
/// When the algorithm in `options` cannot run the model.
pub fn learn(examples: &Examples, options: &Options) -> Result<Answer, Error> {
    learn_with(Weights::fitted(), examples, options)
}

/// As [`learn`], with other weights.
///
/// # Errors
/// As [`learn`].
pub fn learn_with(
    weights: &Weights,
    examples: &Examples,
    options: &Options,
) -> Result<Answer, Error> {
    let classes = Arc::new(Classes::new(Alphabet::new(examples)));
    let sample = Sample::new(examples);
    let evidence = sample.evidence(&classes);
    let pool = Pool::new(&evidence, weights);
    search::explore(&pool, options.infer.as_ref())?;

    let languages = |beliefs: &[Belief], sample: &Sample, top: usize| {
        answer::languages(beliefs, &classes.alphabet, sample, examples, top)
    };
    let mut beliefs = answer::posterior(&pool);
    let mut entries = languages(&beliefs, &sample, options.top);
    // A rare form may be missing from the sample. Every pattern is still scored on the first
    // sample, in which such forms have no more than their share.
    let mut wider = sample.clone();
    let mut best = entries.first().map(|entry| entry.language.clone());
    for _ in 0..MAX_WIDENINGS {
        if !best.is_some_and(|best| wider.widen(&best)) {
            break;
        }
        let evidence = wider.evidence(&classes);
        let wider_pool = Pool::new(&evidence, weights);
        search::explore(&wider_pool, options.infer.as_ref())?;
        let mut found = answer::posterior(&wider_pool);
        found.retain(|belief| belief.mistakes == 0);
        found.truncate(CARRIED);
        best = languages(&found, &wider, 0).into_iter().next().map(|entry| entry.language);
        let carried: Vec<_> =
            found.iter().filter_map(|belief| pool.score(Pattern::clone(&belief.pattern))).collect();
        let is_kept = |belief: &Belief| {
            carried.iter().any(|it| it.pattern == belief.pattern)
                || entries.iter().take(options.top).any(|it| it.belief.pattern == belief.pattern)
        };
        beliefs = answer::posterior(&pool);
        beliefs.retain(is_kept);
        entries = languages(&beliefs, &sample, beliefs.len());
    }
    if sample.left_out() > 0 {
        beliefs = entries.iter().map(|entry| entry.belief.clone()).collect();
    }
    let question = answer::best_question(&beliefs, &evidence, examples);
    Ok(Answer {
        candidates: answer::candidates(entries, &classes.alphabet, examples, options.top),
        question,
    })
}

/// The string whose label would tell the most about any learner's `candidates`.
#[must_use]
pub fn question(candidates: &[Candidate], examples: &Examples) -> Option<String> {
    let classes = Arc::new(Classes::new(Alphabet::new(examples)));
    let belief = |candidate: &Candidate| Belief {
        pattern: Arc::new(Pattern::from_regex(&candidate.regex, &classes.alphabet)),
        log_prob: candidate.probability.max(f64::MIN_POSITIVE).ln() as f32,
        mistakes: candidate.contradicts.len(),
    };
    let beliefs: Vec<Belief> = candidates.iter().map(belief).collect();
    answer::best_question(&beliefs, &Sample::new(examples).evidence(&classes), examples)
}
