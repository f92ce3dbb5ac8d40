//! A draft is a sketch followed by revisions. It keeps its history, so the reverse of any revision
//! is simply to undo it, and the Hastings ratio is exact however data-driven the edits are.

use std::fmt::{self, Debug, Formatter};
use std::sync::Arc;

use indexmap::IndexMap;
use ppl_infer::prelude::{Distribution, Move, Proposal, Random};

use super::dice::Dice;
use super::pool::{Hypothesis, Pool};
use super::revise::{Alignment, Reviser};
use super::sketch::Sketcher;
use super::texts::{Texts, listing};
use crate::learner::language::{Count, Item, Pattern};
use crate::learner::score::Evidence;

/// The prior probability of one more revision.
const REVISES: f64 = 0.2;
const MAX_REVISIONS: usize = 250;
/// How often the proposal undoes a revision instead of making one.
const UNDOES: f64 = 0.1;
/// Tries at an edit that changes something.
const TRIES: usize = 4;

/// A pattern, and how it came about. Two drafts are equal only if one is a clone of the other.
#[derive(Clone)]
pub(super) struct Draft(Arc<History>);

struct History {
    /// `None` after a revision that did not apply, or that left no probability.
    hypothesis: Option<Arc<Hypothesis>>,
    revisions: usize,
    previous: Option<Draft>,
    /// The log probability of every choice in the sketch and the revisions.
    log_prob: f64,
}

impl Draft {
    /// The log joint probability of the pattern and the examples.
    pub fn score(&self) -> f64 {
        self.0.hypothesis.as_ref().map_or(f64::NEG_INFINITY, |hypothesis| hypothesis.score.into())
    }

    pub fn revisions(&self) -> usize {
        self.0.revisions
    }
}

impl PartialEq for Draft {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Debug for Draft {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.0.hypothesis.as_ref().map(|hypothesis| &hypothesis.pattern).fmt(out)
    }
}

/// The distribution over drafts for one task, and the proposal that moves between them.
#[derive(Clone, Copy)]
pub(super) struct Drafts<'a>(pub &'a Pool<'a>);

impl Distribution for Drafts<'_> {
    type Value = Draft;

    fn sample(&self, random: &mut Random) -> Draft {
        let mut draft = self.sketched(random);
        while draft.revisions() < MAX_REVISIONS && random.flip(REVISES) {
            draft = self.revised(&draft, random);
        }
        draft
    }

    fn log_prob(&self, draft: &Draft) -> f64 {
        let stops = if draft.revisions() < MAX_REVISIONS { (1.0 - REVISES).ln() } else { 0.0 };
        draft.0.log_prob + draft.revisions() as f64 * REVISES.ln() + stops
    }
}

impl Proposal<Draft> for Drafts<'_> {
    /// Makes one more revision, or undoes the last.
    fn propose(&self, draft: &Draft, random: &mut Random) -> Option<Move<Draft>> {
        let log_odds = (UNDOES / (1.0 - UNDOES)).ln();
        let (value, log_odds) = if random.flip(UNDOES) {
            (draft.0.previous.clone()?, -log_odds)
        } else {
            ((draft.revisions() < MAX_REVISIONS).then(|| self.revised(draft, random))?, log_odds)
        };
        Some(Move { log_ratio: log_odds + draft.0.log_prob - value.0.log_prob, value })
    }
}

impl Drafts<'_> {
    fn sketched(self, random: &mut Random) -> Draft {
        let (mut dice, evidence) = (Dice::new(random), self.0.evidence);
        let anything = || Item::run(evidence.classes.alphabet.universe(), Count::at_least(0));
        let sketched = self.0.score(Pattern::new(sketch(evidence, &mut dice)));
        let hypothesis = sketched.or_else(|| self.0.score(Pattern::new(vec![anything()])));
        Draft(Arc::new(History {
            hypothesis,
            revisions: 0,
            previous: None,
            log_prob: dice.log_prob(),
        }))
    }

    fn revised(self, draft: &Draft, random: &mut Random) -> Draft {
        let (mut dice, evidence) = (Dice::new(random), self.0.evidence);
        let hypothesis = draft.0.hypothesis.as_ref().and_then(|current| {
            let pattern = &*current.pattern;
            let alignment = current.alignment.get_or_init(|| Alignment::new(pattern, evidence));
            let reviser = Reviser { pattern, alignment, evidence };
            let mut edits = (0..TRIES).filter_map(|_| reviser.revise(&mut dice));
            self.0.score(edits.find(|edited| edited != pattern)?)
        });
        Draft(Arc::new(History {
            hypothesis,
            revisions: draft.revisions() + 1,
            previous: Some(draft.clone()),
            log_prob: draft.0.log_prob + dice.log_prob(),
        }))
    }
}

/// A sketch of the positives, now and then without those that may be slips.
fn sketch(evidence: &Evidence, dice: &mut Dice) -> Vec<Item> {
    let mut texts: Vec<&[u8]> = evidence.positive_texts().collect();
    let repaired;
    if texts.is_empty() {
        repaired = if evidence.negatives.iter().all(Vec::is_empty) {
            // The empty string has no parts to repair it with; any character is a near miss.
            let symbols = evidence.classes.alphabet.universe();
            symbols.iter().nth(dice.below(symbols.len())).into_iter().collect()
        } else {
            repair(&evidence.negatives, dice)
        };
        texts.push(&repaired);
    } else if texts.len() > 1 && dice.chance(0.01) {
        return vec![listing(&texts)];
    } else if let Some(formats) = formats(evidence)
        && dice.chance(0.2)
    {
        let branches = formats.into_iter().map(|texts| Sketcher::new(evidence, dice).row(texts));
        return vec![Item::choice(branches.collect(), Count::ONCE)];
    } else if texts.len() > 1 && dice.chance(0.15) {
        let suspect = dice.below(texts.len());
        let layout = evidence.positives[suspect].layout;
        if dice.chance(0.5) {
            texts.remove(suspect);
        } else {
            let alike = evidence.positives.iter().filter(|positive| positive.layout == layout);
            texts = alike.map(|positive| positive.symbols.as_slice()).collect();
        }
    }
    Sketcher::new(evidence, dice).row(texts)
}

/// The positives by layout, if there are many of them in two or three layouts.
fn formats(evidence: &Evidence) -> Option<Vec<Texts<'_>>> {
    let mut formats: IndexMap<u64, Texts> = IndexMap::new();
    for positive in &evidence.positives {
        formats.entry(positive.layout).or_default().push(&positive.symbols);
    }
    let are_few = (2..=3).contains(&formats.len()) && evidence.positives.len() > 4 * formats.len();
    are_few.then(|| formats.into_values().collect())
}

/// A guess at a positive: the start of one negative and the end of another, cut near one place.
fn repair(negatives: &[Vec<u8>], dice: &mut Dice) -> Vec<u8> {
    let [first, second] = [(); 2].map(|()| &negatives[dice.below(negatives.len())]);
    let cut = dice.below(first.len() + 1);
    let kept = if dice.chance(0.5) { first.len() } else { second.len() }.saturating_sub(cut);
    let resume = (second.len() + dice.below(3)).saturating_sub(kept + 1).min(second.len());
    [&first[..cut], &second[resume..]].concat()
}
