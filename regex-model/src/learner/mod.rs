//! The default learner: a probabilistic program over regexes, with a model of the person who wrote
//! the examples.
//!
//! - `language`: the regexes that it considers, and how they match.
//! - `score`: the prior and the likelihood.
//! - `search`: the program that the engine runs, with its guide and its proposal.
//! - `answer`: the ranked list and the question.
//! - [`fit`]: where the weights come from.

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
use rustc_hash::FxHashSet;

use self::answer::Belief;
use self::language::{Alphabet, Classes, Pattern};
use self::sample::Sample;
pub use self::score::{UserKind, Weights};
use self::search::Pool;
use crate::{Answer, Candidate, Error, Examples, Language};

/// How many times a sample of the examples is widened by those that its best regex gets wrong.
const MAX_WIDENINGS: usize = 4;
/// How many of a widened sample's patterns join the ranking.
const CARRIED: usize = 12;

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

    let languages = |beliefs: &[Belief]| {
        answer::languages(beliefs, &classes.alphabet, &sample, examples, options.top)
    };
    let mut beliefs = answer::posterior(&pool);
    let mut entries = languages(&beliefs);
    if sample.left_out() > 0 {
        let listed =
            entries.iter().take(options.top).map(|entry| Arc::clone(&entry.belief.pattern));
        let mut kept: FxHashSet<Arc<Pattern>> = listed.collect();
        if let Some(best) = entries.first() {
            kept.extend(rare_forms(&best.language, sample.clone(), &pool, options)?);
        }
        // All are scored on the first sample, in which rare forms have no more than their share.
        for pattern in &kept {
            pool.score(Pattern::clone(pattern));
        }
        beliefs = answer::posterior(&pool);
        beliefs.retain(|belief| kept.contains(&belief.pattern));
        entries = languages(&beliefs);
        beliefs = entries.iter().map(|entry| entry.belief.clone()).collect();
    }
    let question = answer::best_question(&beliefs, &evidence, examples);
    let candidates = answer::candidates(entries, &classes.alphabet, examples, options.top);
    Ok(Answer { candidates, question })
}

/// Patterns that also fit what `best` gets wrong outside the sample. It adds counterexamples to the
/// sample and infers again, until none is left.
fn rare_forms(
    best: &Language,
    mut sample: Sample,
    first: &Pool,
    options: &Options,
) -> Result<Vec<Arc<Pattern>>, Error> {
    let classes = &first.evidence.classes;
    let (mut found, mut best) = (Vec::new(), Some(best.clone()));
    for _ in 0..MAX_WIDENINGS {
        if !best.is_some_and(|best| sample.widen(&best)) {
            break;
        }
        let evidence = sample.evidence(classes);
        let pool = Pool::new(&evidence, first.weights);
        search::explore(&pool, options.infer.as_ref())?;
        let beliefs = answer::posterior(&pool);
        let (fitting, doubting): (Vec<_>, Vec<_>) = beliefs.iter().partition(|it| it.mistakes == 0);
        best = fitting
            .first()
            .and_then(|it| Language::of(&it.pattern.to_regex(&classes.alphabet)).ok());
        let carried = fitting.iter().take(CARRIED).chain(doubting.iter().take(CARRIED / 4));
        found.extend(carried.map(|belief| Arc::clone(&belief.pattern)));
    }
    Ok(found)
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
