//! The question: the string whose label the posterior is least sure of.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::{Belief, probes};
use crate::Examples;
use crate::learner::language::{Matcher, Verdict};
use crate::learner::score::Evidence;

/// How many hypotheses vote on each string. The unlikely ones among them are the near variants of
/// the likely ones, so they put in doubt what all the listed candidates assume.
const VOTERS: usize = 250;
/// Flattens the posterior: answers to questions are not the examples that it was fitted to.
const FLATTENING: f32 = 0.7;
/// The chance that a rule which no negative has tested is not the user's, even if all voters have it.
const UNTESTED: f64 = 0.06;
/// The most that a leap is worth, against 0.5 for a string that splits the voters evenly.
const LEAP: f64 = 0.7;
/// What a made-up string is worth, against a variation on one of the user's own.
const MADE_UP: f64 = 0.85;
/// How many hypotheses have each of their items probed, and how many their extremes.
const PROBED: usize = 5;
const STRETCHED: usize = 40;
/// The symbols that all the votes may read, which bounds the work on long strings.
const MAX_WORK: usize = 2_000_000;

/// `beliefs` are best first.
pub(crate) fn best_question(
    beliefs: &[Belief],
    evidence: &Evidence,
    examples: &Examples,
) -> Option<String> {
    let first = beliefs.first()?;
    let fewest_mistakes = beliefs.iter().take(VOTERS).map(|belief| belief.mistakes).min()?;
    let trusted = beliefs.iter().filter(|belief| belief.mistakes <= fewest_mistakes);
    let voters: Vec<&Belief> = trusted.take(VOTERS).collect();

    let likeliest = voters.iter().take(PROBED);
    let around: IndexSet<Vec<u8>> =
        likeliest.flat_map(|voter| probes::around(&voter.pattern, evidence)).collect();
    let extremes =
        voters.iter().take(STRETCHED).flat_map(|voter| probes::extremes(&voter.pattern, evidence));
    let leaps = probes::leaps(evidence);
    let unsure = 1.0 - f64::from(first.log_prob).exp();
    let (mut distinct, mut work) = (FxHashSet::default(), 0);
    let alphabet = &evidence.classes.alphabet;
    let probes: Vec<(Vec<u8>, String)> =
        (leaps.iter().cloned().chain(extremes).chain(around.iter().cloned()))
            .filter(|probe| distinct.insert(probe.clone()))
            .filter_map(|probe| {
                let text = probe
                    .iter()
                    .map(|&symbol| alphabet.character(symbol))
                    .collect::<Option<String>>()?;
                is_askable(&text, examples).then_some((probe, text))
            })
            .take_while(|(probe, _)| {
                work += probe.len() * voters.len();
                work <= MAX_WORK
            })
            .collect();

    let (mut yes, mut total) = (vec![0.0; probes.len()], 0.0);
    for voter in &voters {
        let weight = f64::from(FLATTENING * (voter.log_prob - first.log_prob)).exp();
        let mut matcher = Matcher::new(&voter.pattern);
        total += weight;
        for (yes, (probe, _)) in yes.iter_mut().zip(&probes) {
            *yes += if matcher.parse(probe) == Verdict::Accepted { weight } else { 0.0 };
        }
    }
    let mut favourite = Matcher::new(&voters[0].pattern);
    let mut rule_broken = |text: &[u8]| {
        let (fault, item) =
            (favourite.parse(text) == Verdict::Rejected).then(|| favourite.near_miss(text))??;
        Some((fault.rule(), item))
    };
    let tested: Vec<_> = evidence.negatives.iter().filter_map(|text| rule_broken(text)).collect();
    let rated: Vec<(f64, String)> = (probes.into_iter().zip(yes))
        .map(|((probe, text), yes)| {
            let share = yes / total;
            let is_untested = rule_broken(&probe).is_some_and(|rule| !tested.contains(&rule));
            let doubt = share.min(1.0 - share).max(1e-9)
                + if is_untested && share < 0.5 { UNTESTED } else { 0.0 };
            let is_leap = share < 0.5 && leaps.contains(&probe);
            let doubt = if is_leap { doubt.max(LEAP * unsure) } else { doubt };
            // Without a positive, the best thing to learn is one.
            let worth = if evidence.positives.is_empty() { share } else { doubt };
            let likeness = if is_leap || around.contains(&probe) { 1.0 } else { MADE_UP };
            (worth * likeness * legibility(&text), text)
        })
        .collect();
    rated.into_iter().rev().max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, text)| text)
}

fn is_askable(text: &str, examples: &Examples) -> bool {
    let is_allowed =
        |c: char| !c.is_control() && examples.alphabet().is_none_or(|all| all.contains(c));
    text.chars().count() <= Examples::MAX_LENGTH
        && text.chars().all(is_allowed)
        && !examples.knows(text)
}

/// A little less for a string that is long, or that has a space where it is hard to see.
fn legibility(text: &str) -> f64 {
    let hidden_space = if text.trim() == text { 1.0 } else { 0.6 };
    hidden_space / (1.0 + 0.004 * text.len() as f64)
}
