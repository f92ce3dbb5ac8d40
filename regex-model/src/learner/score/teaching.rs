//! The likelihood of the negatives: a teacher picks strings that break one rule of the regex.

use super::{Evidence, Feature, Tally, ln};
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
        let is_literal = item.is_some_and(|item| item.symbol().is_some());
        let index = 2 * fault as usize + usize::from(!is_literal);
        tally.add(Feature::NearMiss, index, share.sqrt());
        tally.add(Feature::NearShare, 0, share);
        if evidence.positives.is_empty() && fault <= Fault::StrayCharacter {
            stand_in(matcher, negative.len(), evidence, tally);
        }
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

/// Reports a near miss of `length` characters as if the pattern had produced it.
fn stand_in(matcher: &Matcher, length: usize, evidence: &Evidence, tally: &mut impl Tally) {
    let alphabet = &evidence.classes.alphabet;
    let items = matcher.nodes().iter().map(|node| node.item);
    let runs = items.clone().filter_map(|item| Some((item.class()?, item.count)));
    let saving = |class| ln(alphabet.size(alphabet.universe())) - ln(alphabet.size(class));
    let required: f32 = runs.clone().map(|(class, count)| count.min as f32 * saving(class)).sum();
    let shortest: usize = runs.clone().map(|(_, count)| count.min).sum();
    // Any further characters are taken to be the widest free run's.
    let further = runs.filter(|(_, count)| !count.is_exact()).map(|(class, _)| saving(class));
    let further = further.reduce(f32::min).unwrap_or(0.0) * length.saturating_sub(shortest) as f32;
    let saved = required * (length as f32 / shortest.max(1) as f32).min(1.0) + further;
    let free = items.filter(|item| !item.count.is_exact()).count();
    for (index, value) in [1.0, saved, free as f32].into_iter().enumerate() {
        tally.add(Feature::StandIn, index, value);
    }
}
