//! The default learner: a probabilistic program over regexes, with a model of the person who wrote
//! the examples.
//!
//! - `language`: the regexes that it considers, and how they match.
//! - `score`: the prior and the likelihood.
//! - `search`: the program that the engine runs, with its guide and its proposal.
//! - `dirt` and `sample`: which of many examples the model reads.
//! - `answer`: the ranked list and the question.
//! - [`fit`]: where the weights come from.

mod answer;
mod dirt;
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
use crate::{Answer, Candidate, Error, Examples, Language, Regex};

/// How many times a sample of the examples is widened by those that its best regex gets wrong.
const MAX_WIDENINGS: usize = 4;
/// How many of a widened sample's patterns join the ranking.
const CARRIED: usize = 12;
/// The probability that what looks like dirt is meant to match.
const DIRT_IS_MEANT: f64 = 0.03;
/// Up to this many values are then spelled out. More get a regex of their own.
const DIRT_LISTED: usize = 6;

/// What [`learn`](crate::learn()) does by default, with any `weights`: the `top` candidates by
/// `infer`, or else by SMC with a budget that suits the examples.
///
/// # Errors
/// When the algorithm cannot run the model.
pub fn learn_with(
    weights: &Weights,
    examples: &Examples,
    top: usize,
    infer: Option<&Config>,
) -> Result<Answer, Error> {
    let (regexes, question) = match dirt::find(examples) {
        None => rank(weights, examples, top, infer)?,
        Some(is_dirt) => {
            let clean = examples.keeping(|at| !is_dirt[at]);
            let (mut regexes, question) = rank(weights, &clean, top, infer)?;
            if let Some((best, _)) = regexes.first().filter(|_| top > 1) {
                let is_left_out =
                    |at: usize| is_dirt[at] && !best.matches(&examples.positive()[at]);
                if let Some(branch) = cover(weights, &examples.keeping(is_left_out), infer)? {
                    offer_a_branch(&mut regexes, branch, top);
                }
            }
            (regexes, question.filter(|question| !examples.knows(question)))
        }
    };
    let candidate = |(regex, probability)| Candidate::new(regex, probability, examples);
    Ok(Answer { candidates: regexes.into_iter().map(candidate).collect(), question })
}

/// A regex for the positives of `dirt`, if it has any.
fn cover(
    weights: &Weights,
    dirt: &Examples,
    infer: Option<&Config>,
) -> Result<Option<Regex>, Error> {
    Ok(match dirt.positive() {
        [] => None,
        few if few.len() <= DIRT_LISTED => Some(Regex::listing(few)),
        _ => rank(weights, dirt, 1, infer)?.0.pop().map(|(regex, _)| regex),
    })
}

/// Lists the first regex again with a `branch` for the dirt, for whoever wants every value matched.
fn offer_a_branch(regexes: &mut Vec<(Regex, f64)>, branch: Regex, top: usize) {
    let (best, share) = (regexes[0].0.clone(), DIRT_IS_MEANT * regexes[0].1);
    regexes.truncate(top - 1);
    for (_, probability) in regexes.iter_mut() {
        *probability *= 1.0 - DIRT_IS_MEANT;
    }
    let place = regexes.partition_point(|&(_, other)| other >= share);
    regexes.insert(place, (Regex::alt([best, branch]).simplified(), share));
}

/// Regexes with their probabilities, best first, and the question.
type Ranking = (Vec<(Regex, f64)>, Option<String>);

fn rank(
    weights: &Weights,
    examples: &Examples,
    top: usize,
    infer: Option<&Config>,
) -> Result<Ranking, Error> {
    let classes = Arc::new(Classes::new(Alphabet::new(examples)));
    let sample = Sample::new(examples);
    let evidence = sample.evidence(&classes);
    let pool = Pool::new(&evidence, weights);
    search::explore(&pool, infer)?;

    let mut beliefs = answer::posterior(&pool);
    let mut widened = sample.clone();
    if sample.left_out() > 0 {
        let kept = contenders(&beliefs, &mut widened, &pool, top, infer)?;
        // All are scored on the first sample, in which rare forms have no more than their share.
        for pattern in &kept {
            pool.score(Pattern::clone(pattern));
        }
        beliefs = answer::posterior(&pool);
        beliefs.retain(|belief| kept.contains(&belief.pattern));
    }
    let rare = &widened.positives()[sample.positives().len()..];
    let entries = answer::languages(&beliefs, &classes.alphabet, &sample, rare, examples, top);
    if sample.left_out() > 0 {
        beliefs = entries.iter().map(|entry| entry.belief.clone()).collect();
    }
    let question = answer::best_question(&beliefs, &evidence, examples);
    Ok((answer::shortlist(entries, &classes.alphabet, examples, top), question))
}

/// The patterns worth checking against every example: the likeliest `beliefs`, and some for the rare
/// forms. It adds examples that the best gets wrong to the sample and infers again, until none is left.
fn contenders(
    beliefs: &[Belief],
    sample: &mut Sample,
    first: &Pool,
    top: usize,
    infer: Option<&Config>,
) -> Result<FxHashSet<Arc<Pattern>>, Error> {
    let classes = &first.evidence.classes;
    let mut found = FxHashSet::default();
    let mut carry = |beliefs: &[Belief], count: usize| {
        let (fitting, doubting): (Vec<_>, Vec<_>) = beliefs.iter().partition(|it| it.mistakes == 0);
        let carried = fitting.iter().take(count).chain(doubting.iter().take(CARRIED / 4));
        found.extend(carried.map(|belief| Arc::clone(&belief.pattern)));
        Language::of(&fitting.first()?.pattern.to_regex(&classes.alphabet)).ok()
    };
    let mut best = carry(beliefs, top.saturating_add(CARRIED));
    for _ in 0..MAX_WIDENINGS {
        if !best.is_some_and(|best| sample.widen(&best)) {
            break;
        }
        let evidence = sample.evidence(classes);
        let pool = Pool::new(&evidence, first.weights);
        search::explore(&pool, infer)?;
        best = carry(&answer::posterior(&pool), CARRIED);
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
