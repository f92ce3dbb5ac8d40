//! How well a pattern explains the examples, for each kind of user.
//!
//! The log of the joint probability is a weighted sum of features. The prior's features describe
//! the pattern, the likelihood's describe how it parses the positives and how it fails on the
//! negatives, and each kind of user has weights of their own.

mod evidence;
mod features;
mod landmarks;
mod prior;
mod teaching;
mod typing;
mod weights;

pub(super) use evidence::Evidence;
pub use features::Part;
pub(super) use features::{Feature, Tally};
pub(super) use weights::{KindScores, Scorer};
pub use weights::{UserKind, Weights};

use self::landmarks::Landmark;
use super::language::{Matcher, Pattern, Verdict};

/// Larger patterns have no prior probability.
const MAX_ITEMS: usize = 200;

/// Reports the features of `pattern` to `tally`, and gives the number of labels it contradicts.
/// Gives `None` for a pattern that is too large or too slow to match.
pub(super) fn assess(
    pattern: &Pattern,
    evidence: &Evidence,
    tally: &mut impl Tally,
) -> Option<usize> {
    let mut matcher = Matcher::new(pattern);
    if matcher.nodes().len() > MAX_ITEMS {
        return None;
    }
    let classes = &*evidence.classes;
    let mut typist = typing::Typist::new(&matcher, classes);
    let mut missed = 0;
    for positive in &evidence.positives {
        match matcher.parse(&positive.symbols) {
            Verdict::Accepted => typist.types(positive, &matcher),
            Verdict::Rejected => {
                missed += 1;
                typing::report_stray(positive, tally);
            }
            Verdict::TooCostly => return None,
        }
    }
    // A slip is the exception, so a pattern has to explain a good part of the positives.
    if missed > evidence.positives.len().div_ceil(2) {
        return None;
    }
    let accepted = teaching::assess(&mut matcher, evidence, tally)?;
    tally.add(Feature::MissedPositive, 0, missed as f32);
    tally.add(Feature::AcceptedNegative, 0, accepted as f32);
    tally.add(Feature::FurtherMistake, 0, (missed + accepted).saturating_sub(1) as f32);
    if let Some(listing) = prior::listing(pattern, classes) {
        for (index, value) in listing.into_iter().enumerate() {
            tally.add(Feature::Listing, index, value as f32);
        }
        tally.add(Feature::Repeats, 0, evidence.repeats);
    } else {
        if !evidence.positives.is_empty() {
            typist.report(&matcher, tally);
        }
        prior::assess(pattern, classes, tally);
    }
    Some(missed + accepted)
}

/// The natural logarithm of a count, from a table where it can be: scoring takes many.
fn ln(count: usize) -> f32 {
    static TABLE: std::sync::LazyLock<[f32; 256]> =
        std::sync::LazyLock::new(|| std::array::from_fn(|count| (count.max(1) as f32).ln()));
    TABLE.get(count).copied().unwrap_or_else(|| (count as f32).ln())
}

/// How many of the ascending `thresholds` `value` reaches.
fn bucket(value: usize, thresholds: &[usize]) -> usize {
    thresholds.iter().filter(|&&threshold| value >= threshold).count()
}

/// The log of the sum of the probabilities whose logs are `scores`.
pub(super) fn log_sum_exp(scores: impl IntoIterator<Item = f32, IntoIter: Clone>) -> f32 {
    let scores = scores.into_iter();
    let best = scores.clone().fold(f32::MIN, f32::max);
    best + scores.map(|score| (score - best).exp()).sum::<f32>().ln()
}

/// The probability of each kind of user, from logs that are right up to a constant.
pub(super) fn softmax(scores: KindScores) -> KindScores {
    let total = log_sum_exp(scores);
    scores.map(|score| (score - total).exp())
}
