//! Every pattern that inference has met, scored once.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::revise::Alignment;
use crate::learner::language::Pattern;
use crate::learner::score::{self, Evidence, KindScores, Scorer, Weights, softmax};

/// Bounds the memory of a very long run. The default budget stays far below it.
const MAX_KEPT: usize = 500_000;
const USUALLY_KEPT: usize = 7000;

/// A pattern with its log joint probability.
pub(crate) struct Hypothesis {
    pub pattern: Arc<Pattern>,
    /// For each kind of user, up to a constant.
    pub scores: KindScores,
    /// Averaged over the kinds of user.
    pub score: f32,
    /// How many labels it contradicts.
    pub mistakes: usize,
    pub(super) alignment: OnceLock<Alignment>,
}

/// A memo of the scores. It is only a cache while inference runs, so executions stay independent.
pub(crate) struct Pool<'a> {
    pub evidence: &'a Evidence,
    pub weights: &'a Weights,
    /// The probability of each kind of user.
    pub kinds: KindScores,
    scored: Mutex<FxHashMap<Arc<Pattern>, Option<Arc<Hypothesis>>>>,
}

impl<'a> Pool<'a> {
    pub fn new(evidence: &'a Evidence, weights: &'a Weights) -> Self {
        let mut habits = Scorer::new(weights);
        evidence.habits(&mut habits);
        Self {
            evidence,
            weights,
            kinds: softmax(habits.scores),
            scored: Mutex::new(FxHashMap::with_capacity_and_hasher(USUALLY_KEPT, FxBuildHasher)),
        }
    }

    /// `None` for a pattern that has no probability.
    pub fn score(&self, pattern: Pattern) -> Option<Arc<Hypothesis>> {
        let scored = || self.scored.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = scored().get(&pattern) {
            return known.clone();
        }
        let (pattern, mut scorer) = (Arc::new(pattern), Scorer::new(self.weights));
        let hypothesis = score::assess(&pattern, self.evidence, &mut scorer).map(|mistakes| {
            let (pattern, scores) = (Arc::clone(&pattern), scorer.scores);
            let score = scores.iter().zip(self.kinds).map(|(score, share)| score * share).sum();
            Arc::new(Hypothesis { pattern, scores, score, mistakes, alignment: OnceLock::new() })
        });
        let mut scored = scored();
        if scored.len() < MAX_KEPT {
            scored.insert(pattern, hypothesis.clone());
        }
        hypothesis
    }

    /// The hypotheses so far, best first, in an order that does not depend on when each was met.
    pub fn ranked(&self) -> Vec<Arc<Hypothesis>> {
        let scored = self.scored.lock().unwrap_or_else(PoisonError::into_inner);
        let mut ranked: Vec<_> = scored.values().flatten().cloned().collect();
        ranked.sort_unstable_by(|a, b| {
            b.score.total_cmp(&a.score).then_with(|| a.pattern.cmp(&b.pattern))
        });
        ranked
    }
}
