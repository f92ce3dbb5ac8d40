//! The question: the string whose label the candidates are least sure of.

use indexmap::IndexSet;
use ppl_infer::prelude::Random;
use rustc_hash::FxHashSet;

use super::pattern::shape;
use crate::{Candidate, CharSet, Examples, Language, State};

/// Votes are weighed by this power of their probability, since the model may be too sure.
const FLATTENING: f64 = 0.6;
/// What it is worth to try a step of the first candidate that no example has, against 0.5 for a
/// string that splits the votes evenly. It finds the regexes that no candidate is like.
const UNTRIED: f64 = 0.2;
/// How many rivals, and how many examples, give strings to try.
const RIVALS: usize = 4;
const VARIED: usize = 4;
/// How much longer than the first candidate's shortest string a question may be at no cost.
const SPARE_LENGTH: usize = 19;
/// The characters that all the votes may read.
const MAX_WORK: usize = 1_000_000;

/// The string whose label would tell the most about any learner's `candidates`.
#[must_use]
pub fn question(candidates: &[Candidate], examples: &Examples) -> Option<String> {
    let voter = |it: &Candidate| Some((Language::of(&it.regex).ok()?, it.probability));
    let voters: Vec<_> = candidates.iter().filter_map(voter).collect();
    best(&voters.iter().map(|(language, share)| (language, *share)).collect::<Vec<_>>(), examples)
}

/// `voters` are best first.
pub(super) fn best(voters: &[(&Language, f64)], examples: &Examples) -> Option<String> {
    let &(first, _) = voters.first()?;
    let keys = examples.alphabet().cloned().unwrap_or_else(CharSet::all);
    let own = examples.positive().iter().filter(|text| first.contains(text));
    let mut models: Vec<String> =
        own.clone().step_by(own.count().div_ceil(VARIED).max(1)).cloned().collect();
    if models.is_empty() {
        models.extend(first.nearest(examples.negative().first().map_or("", String::as_str)));
    }
    if models.first().is_some_and(|text| text.len() > 40) {
        models.splice(..0, first.shortest());
    }
    let mut probes: IndexSet<String> = models.iter().cloned().collect();
    let near = models.first().filter(|text| text.len() <= 60).map_or("", String::as_str);
    for (rival, _) in voters.iter().skip(1).take(RIVALS) {
        probes.extend(first.symmetric_difference(rival).ok().and_then(|it| it.nearest(near)));
    }
    let typed: CharSet = examples.labelled().take(64).flat_map(|(text, _)| text.chars()).collect();
    let marks = typed.chars().filter(|c| !c.is_ascii_alphanumeric()).take(3);
    let strays: IndexSet<char> =
        "a7Z09-".chars().chain(marks).chain(keys.chars().take(2)).collect();
    for text in models.iter().filter(|text| text.len() <= 200) {
        probes.extend(variations(&text.chars().collect::<Vec<_>>(), &strays));
    }

    let tried: FxHashSet<_> =
        examples.labelled().take(200).flat_map(|(text, _)| steps(first, text)).collect();
    let weights: Vec<f64> =
        voters.iter().map(|(_, share)| share.max(1e-12).powf(FLATTENING)).collect();
    let longest = examples.positive().last().map_or(0, String::len);
    let readable = first.shortest().map_or(0, |text| text.len()) + SPARE_LENGTH;
    let worth = |text: &String| {
        let yes: f64 =
            voters.iter().zip(&weights).filter(|it| it.0.0.contains(text)).map(|it| it.1).sum();
        let yes = yes / weights.iter().sum::<f64>();
        let is_untried = steps(first, text).any(|step| !tried.contains(&step));
        let is_long = longest < 12 && text.len() > longest + 6 && first.contains(text);
        // Without a positive, the best thing to learn is one.
        let doubt = if examples.positive().is_empty() { yes } else { yes.min(1.0 - yes) };
        let effort = 0.01 * text.len() as f64 + 0.2 * text.len().saturating_sub(readable) as f64;
        let legibility = if text.trim() == text { 1.0 } else { 0.6 } / (1.0 + effort);
        (doubt + if is_untried || is_long { UNTRIED } else { 1e-9 }) * legibility
    };
    let mut work = 0;
    let askable = probes.into_iter().filter(|text| {
        text.chars().all(|c| keys.contains(c) && !c.is_control()) && !examples.knows(text)
    });
    let affordable = askable.take_while(|text| {
        work += text.len() * voters.len();
        work <= MAX_WORK && text.chars().count() <= Examples::MAX_LENGTH
    });
    let (_, best) =
        affordable.map(|text| (worth(&text), text)).reduce(|a, b| if b.0 > a.0 { b } else { a })?;

    // The answer becomes an example, and copies of one string would look like a rule. So each
    // letter or digit that the votes do not turn on gives way to a fresh one.
    let mut random = Random::new(examples.labelled().count() as u64);
    let (mut text, verdict, least): (Vec<char>, _, _) =
        (best.chars().collect(), first.contains(&best), 0.7 * worth(&best));
    for at in 0..text.len().min(60) {
        let Some(kind) =
            ['0'..='9', 'a'..='z', 'A'..='Z'].into_iter().find(|kind| kind.contains(&text[at]))
        else {
            continue;
        };
        let mut other = text.clone();
        other[at] = kind
            .clone()
            .nth(random.below(kind.count()))
            .filter(|&c| keys.contains(c))
            .unwrap_or(text[at]);
        let spelled: String = other.iter().collect();
        let is_alike =
            steps(first, &spelled).eq(steps(first, &best)) && first.contains(&spelled) == verdict;
        let is_free = is_alike && !is_dead(first, &text[..at]);
        if is_free && worth(&spelled) >= least && !examples.knows(&spelled) {
            text = other;
        }
    }
    Some(text.into_iter().collect())
}

/// Whether `start` leads nowhere, so that what follows is not read and is best left familiar.
fn is_dead(language: &Language, start: &[char]) -> bool {
    language
        .start()
        .and_then(|at| start.iter().try_fold(at, |at, &c| language.step(at, c)))
        .is_none()
}

/// `text` with a run of one kind shorter, longer, gone or twice there, or with a stray at its edge.
fn variations(text: &[char], strays: &IndexSet<char>) -> Vec<String> {
    let (mut all, mut start) = (Vec::new(), 0);
    for run in text.chunk_by(|&a, &b| shape(&[a, b]).count() == 1) {
        let (before, after) = (&text[..start], &text[start + run.len()..]);
        let mut add = |new: &[&[char]]| {
            all.push([before, &new.concat(), after].concat().into_iter().collect())
        };
        let (head, tail) = (&run[..run.len() - 1], &run[1..]);
        for length in [run.len() - 1, run.len() + 1, 1, 0, 2, run.len() + 2, run.len() + 8] {
            add(&[&run.iter().copied().cycle().take(length).collect::<Vec<_>>()]);
        }
        add(&[run, after, run]);
        for stray in strays.iter().map(std::slice::from_ref) {
            add(&[stray, tail]);
            add(&[head, stray]);
            add(&[stray, run]);
            add(&[run, stray]);
        }
        start += run.len();
    }
    all
}

/// Each state that `text` passes through, with the kind of character read there and whether that
/// was allowed; or with `None` at its end.
fn steps(language: &Language, text: &str) -> impl Iterator<Item = (State, Option<u32>, bool)> {
    text.chars().map(Some).chain([None]).scan(language.start(), |at, c| {
        let state = (*at)?;
        *at = c.and_then(|c| language.step(state, c));
        let kind = c.and_then(|c| if c.is_alphanumeric() { shape(&[c]).next() } else { Some(0) });
        Some((state, kind, at.is_some()))
    })
}
