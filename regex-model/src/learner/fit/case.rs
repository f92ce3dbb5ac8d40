//! One task's rival patterns, as features.

use std::hash::BuildHasher;
use std::sync::Arc;

use ppl_infer::Config;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::learner::answer::{coverage_features, posterior};
use crate::learner::language::{Alphabet, Classes, Pattern};
use crate::learner::sample::Sample;
use crate::learner::score::{self, Feature, Tally, log_sum_exp};
use crate::learner::search::{self, Pool};
use crate::learner::{UserKind, Weights};
use crate::{CharSet, Error, Examples, Language, Regex};

/// How many patterns a round keeps: the likeliest overall, and again for the task's kind of user.
const RIVALS: usize = 150;

/// Examples, with the regex that their author had in mind.
#[derive(Clone, Debug)]
pub struct Task {
    /// What the learner is shown.
    pub examples: Examples,
    /// What it should find.
    pub target: Regex,
    /// Who wrote the examples.
    pub kind: UserKind,
}

impl Task {
    /// A test of whether a regex is the target, over the task's alphabet, or else over printable
    /// ASCII and the characters of the examples.
    pub fn judge(&self) -> impl Fn(&Regex) -> bool + use<> {
        let shown: CharSet = self.examples.labelled().flat_map(|(text, _)| text.chars()).collect();
        let usual = || CharSet::printable_ascii().union(&shown);
        let alphabet = self.examples.alphabet().cloned().unwrap_or_else(usual);
        let target = Language::over(&self.target, &alphabet).ok();
        let (used, shortest) = (
            self.target.chars().intersection(&alphabet),
            target.as_ref().and_then(Language::shortest),
        );
        move |regex| {
            regex.chars().intersection(&alphabet) == used
                && shortest.as_ref().is_some_and(|text| regex.matches(text))
                && Language::over(regex, &alphabet).ok() == target
        }
    }
}

/// The places and values of the features that are not zero.
#[derive(Default)]
pub(super) struct Features(pub Vec<(u16, f32)>);

impl Tally for Features {
    fn add(&mut self, feature: Feature, index: usize, value: f32) {
        let place = feature.at(index) as u16;
        match self.0.iter_mut().find(|entry| entry.0 == place) {
            Some(entry) => entry.1 += value,
            None if value != 0.0 => self.0.push((place, value)),
            None => {}
        }
    }
}

pub(super) struct Rival {
    pub features: Features,
    pub is_target: bool,
}

/// A task, with every pattern that rounds of inference have kept for it.
pub struct Case {
    /// The task.
    pub task: Task,
    pub(super) habits: Features,
    pub(super) rivals: Vec<Rival>,
    pub(super) coverage: Features,
    /// Whether the last round's inference met the target among its likeliest.
    pub(super) is_covered: bool,
    /// Whether each pattern so far is the target, by its hash: the patterns would pin much memory.
    known: FxHashMap<u64, bool>,
}

impl Case {
    /// A case without rivals yet.
    #[must_use]
    pub fn new(task: Task) -> Self {
        let (habits, coverage) = Default::default();
        Self {
            task,
            habits,
            rivals: Vec::new(),
            coverage,
            is_covered: false,
            known: FxHashMap::default(),
        }
    }

    /// Runs inference under `weights`, by `infer` or else as the learner does, and keeps the target
    /// and the patterns that the weights favour.
    ///
    /// # Errors
    /// When inference fails.
    pub fn gather(&mut self, weights: &Weights, infer: Option<&Config>) -> Result<(), Error> {
        let classes = Arc::new(Classes::new(Alphabet::new(&self.task.examples)));
        let evidence = Sample::new(&self.task.examples).evidence(&classes);
        let pool = Pool::new(&evidence, weights);
        search::explore(&pool, infer)?;
        self.habits = Features::default();
        evidence.habits(&mut self.habits);

        let kind = self.task.kind as usize;
        let mut hypotheses = pool.ranked();
        if let Some(best) = hypotheses.first() {
            let total = log_sum_exp(hypotheses.iter().map(|hypothesis| hypothesis.scores[kind]));
            self.coverage = Features::default();
            coverage_features(
                best.scores[kind] - total,
                &best.pattern,
                &evidence,
                &mut self.coverage,
            );
        }
        hypotheses.sort_by(|a, b| b.scores[kind].total_cmp(&a.scores[kind]));
        let overall = posterior(&pool).into_iter().take(RIVALS).map(|belief| belief.pattern);
        let for_kind = hypotheses.iter().take(RIVALS).map(|it| Arc::clone(&it.pattern));
        let target = Arc::new(Pattern::from_regex(&self.task.target, &classes.alphabet));
        let met: FxHashSet<Arc<Pattern>> = overall.chain(for_kind).collect();

        let judge = self.task.judge();
        self.is_covered = false;
        for pattern in met.iter().chain([&target]) {
            let is_target =
                *self.known.entry(FxBuildHasher.hash_one(pattern)).or_insert_with(|| {
                    let is_target = judge(&pattern.to_regex(&classes.alphabet));
                    let mut features = Features::default();
                    if score::assess(pattern, &evidence, &mut features).is_some() {
                        self.rivals.push(Rival { features, is_target });
                    }
                    is_target
                });
            self.is_covered |= is_target && met.contains(pattern);
        }
        Ok(())
    }
}
