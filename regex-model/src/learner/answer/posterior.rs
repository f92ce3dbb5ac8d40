//! The posterior over the hypotheses that were met: exact scores, normalised for each kind of user.

use std::array;
use std::sync::Arc;

use crate::learner::language::Pattern;
use crate::learner::score::{Evidence, Feature, KindScores, Scorer, Tally, log_sum_exp};
use crate::learner::search::{Hypothesis, Pool};

/// A pattern with the log of its posterior probability.
#[derive(Clone)]
pub(crate) struct Belief {
    pub pattern: Arc<Pattern>,
    pub log_prob: f32,
    pub mistakes: usize,
}

/// The beliefs, best first. They sum to the probability that the user's regex was met at all.
pub(crate) fn posterior(pool: &Pool) -> Vec<Belief> {
    let hypotheses = pool.ranked();
    let Some(best) = hypotheses.first() else { return Vec::new() };
    let log_shares: KindScores = array::from_fn(|kind| {
        let total = log_sum_exp(hypotheses.iter().map(|hypothesis| hypothesis.scores[kind]));
        let mut odds = Scorer::new(pool.weights);
        coverage_features(best.scores[kind] - total, &best.pattern, pool.evidence, &mut odds);
        let log_coverage = -(-odds.scores[kind]).exp().ln_1p();
        pool.kinds[kind].ln() + log_coverage - total
    });
    let belief = |hypothesis: &Arc<Hypothesis>| Belief {
        pattern: Arc::clone(&hypothesis.pattern),
        log_prob: log_sum_exp(hypothesis.scores.iter().zip(log_shares).map(|(a, b)| a + b)),
        mistakes: hypothesis.mistakes,
    };
    let mut beliefs: Vec<Belief> = hypotheses.iter().map(belief).collect();
    beliefs.sort_by(|a, b| b.log_prob.total_cmp(&a.log_prob));
    beliefs
}

/// What tells whether the user's regex was met, given the `best` pattern and its probability.
pub(crate) fn coverage_features(
    log_prob: f32,
    best: &Pattern,
    evidence: &Evidence,
    tally: &mut impl Tally,
) {
    let values = [
        1.0,
        log_prob.max(-5.0),
        (1.0 + best.size() as f32).ln(),
        f32::from(evidence.positives.is_empty()),
    ];
    for (index, value) in values.into_iter().enumerate() {
        tally.add(Feature::Coverage, index, value);
    }
}
