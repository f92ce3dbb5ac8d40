//! The likelihood of the negatives: a teacher picks strings that break one rule of the regex.

use super::{Evidence, Feature, Tally};
use crate::learner::language::{Fault, Matcher, Verdict};

/// Finding a fault costs several matches, so only this many negatives are examined.
const MAX_EXAMINED: usize = 16;
/// A pattern that accepts more negatives than this is beyond help from the others.
const MAX_ACCEPTED: usize = 2;

/// Reports how the negatives fail, and gives the number that do not.
pub(super) fn assess(
    matcher: &mut Matcher,
    evidence: &Evidence,
    tally: &mut impl Tally,
) -> Option<usize> {
    let mut rejected = Vec::with_capacity(evidence.negatives.len());
    for negative in &evidence.negatives {
        match matcher.parse(negative) {
            Verdict::Accepted => {}
            Verdict::Rejected => rejected.push(negative),
            Verdict::TooCostly => return None,
        }
    }
    let accepted = evidence.negatives.len() - rejected.len();
    if accepted > MAX_ACCEPTED || rejected.is_empty() {
        return Some(accepted);
    }
    let mut lessons = Vec::with_capacity(MAX_EXAMINED);
    let examined = rejected.iter().step_by(evidence.negatives.len().div_ceil(MAX_EXAMINED));
    let share = 1.0 / examined.len() as f32;
    for negative in examined {
        let Some(lesson @ (fault, node)) = matcher.near_miss(negative) else { continue };
        let item = matcher.nodes().get(node).map(|node| node.item);
        let is_literal = item.and_then(|item| item.class()).is_some_and(|class| class.len() == 1);
        let index = 2 * fault as usize + usize::from(!is_literal);
        tally.add(Feature::NearMiss, index, share.sqrt());
        tally.add(Feature::NearShare, 0, share);
        if lessons.contains(&lesson) {
            continue;
        }
        lessons.push(lesson);
        tally.count(Feature::Lesson, index);
        if fault <= Fault::Missing && item.is_some_and(|item| !item.count.is_exact()) {
            tally.count(Feature::Crossed, usize::from(fault == Fault::OneTooMany));
        }
    }
    Some(accepted)
}
