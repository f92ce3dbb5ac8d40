//! The list that the user sees: one entry for each language, checked against every example.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Belief;
use crate::learner::language::{Alphabet, Count, Item, Pattern, layout};
use crate::learner::sample::Sample;
use crate::learner::score::log_sum_exp;
use crate::{Examples, Language, Regex};

/// How many spellings are merged into languages, beyond two for each entry asked for.
const SPELLINGS: usize = 40;
/// Merging stops once the automata have this many states in all, as `.*a.{12}` alone nearly has.
const MAX_STATES: usize = 12_000;
/// A regex that fits every example is plausible within this many nats of the best one.
const PLAUSIBLE: f32 = 25.0;
/// The same, when the best one only leaves out unchecked values, and more than one.
const PLAUSIBLE_UNCHECKED: f32 = 10.0;
/// With fewer examples than this for each one contradicted, any regex that fits is plausible.
const EXAMPLES_PER_OUTLIER: usize = 8;
/// How much a positive from outside the sample counts against a loose regex.
const WITNESS_WEIGHT: f32 = 0.5;
/// A simple rule that an example stands against is listed within this many nats of the first.
const WORTH_A_DOUBT: f32 = 12.0;
const MAX_DOUBTS: usize = 2;
/// Regexes that differ only in their bounds are twins. Past this many, a twin has to be likely.
const MAX_TWINS: usize = 4;
const LIKELY: f32 = 0.03;
/// The least probability that a few short words are all that the user means.
const LISTS_ALL: f32 = 0.05;

/// The spellings of one language, merged.
pub(crate) struct Entry {
    /// Its likeliest spelling, with the probability of them all.
    pub belief: Belief,
    pub language: Language,
    regex: Regex,
}

/// The likeliest languages, best first, with the examples that `sample` left out weighed in. The
/// `rare` ones among those stand for forms that the sample lacks.
pub(crate) fn languages(
    beliefs: &[Belief],
    alphabet: &Alphabet,
    sample: &Sample,
    rare: &[&str],
    examples: &Examples,
    top: usize,
) -> Vec<Entry> {
    let (mut fitting, mut doubting) = (0, 0);
    let wanted = SPELLINGS + top.saturating_mul(2).min(beliefs.len());
    let chosen = beliefs.iter().filter(|belief| {
        let (count, most) =
            if belief.mistakes == 0 { (&mut fitting, wanted) } else { (&mut doubting, wanted / 4) };
        *count += 1;
        *count <= most
    });
    let mut entries: Vec<Entry> = Vec::new();
    let mut places: FxHashMap<Language, usize> = FxHashMap::default();
    let mut states = 0;
    for belief in chosen {
        let regex = belief.pattern.to_regex(alphabet);
        if lists_an_unseen_word(&regex, examples) {
            continue;
        }
        let language = language(&regex, examples);
        states += language.as_ref().map_or(MAX_STATES / 2, Language::state_count);
        if states > MAX_STATES && entries.iter().any(|entry| entry.belief.mistakes == 0) {
            break;
        }
        let Ok(language) = language else { continue };
        if let Some(&place) = places.get(&language) {
            let merged = &mut entries[place].belief;
            merged.log_prob = log_sum_exp([merged.log_prob, belief.log_prob]);
        } else {
            places.insert(language.clone(), entries.len());
            entries.push(Entry { belief: belief.clone(), language, regex });
        }
    }
    let total = total(&entries);
    for Entry { belief, language, .. } in &mut entries {
        let wrong = sample.count_counterexamples(language);
        belief.mistakes += wrong;
        belief.log_prob -= cost_of_outliers(wrong, sample.left_out());
    }
    // A witness speaks against the loose regexes. Those that reject it have paid for that above.
    for text in sample.witnesses().iter().chain(rare) {
        let surprises: Vec<_> =
            entries.iter().map(|it| layout::surprise(&it.language, text)).collect();
        let least = surprises.iter().flatten().copied().fold(f32::INFINITY, f32::min);
        for (entry, surprise) in entries.iter_mut().zip(surprises) {
            entry.belief.log_prob -= surprise.map_or(0.0, |nats| WITNESS_WEIGHT * (nats - least));
        }
    }
    rescale(&mut entries, total);
    entries
}

/// A listing is priced by its letters alone, so it could add a word of its own for almost nothing.
fn lists_an_unseen_word(regex: &Regex, examples: &Examples) -> bool {
    let words: Option<Vec<String>> = regex.branches().iter().map(Regex::as_literal).collect();
    let is_listing = regex.branches().len() > 1 && !examples.positive().is_empty();
    is_listing && words.is_some_and(|words| words.iter().any(|word| !examples.knows(word)))
}

fn language(regex: &Regex, examples: &Examples) -> Result<Language, crate::Error> {
    examples
        .alphabet()
        .map_or_else(|| Language::of(regex), |alphabet| Language::over(regex, alphabet))
}

/// Dirt comes in batches: the first outlier costs what a slip does, and then their share counts.
fn cost_of_outliers(wrong: usize, among: usize) -> f32 {
    if wrong == 0 {
        0.0
    } else {
        7.0 + 2.0 * (wrong as f32).ln() + 300.0 * wrong as f32 / (among + 300) as f32
    }
}

fn total(entries: &[Entry]) -> f32 {
    log_sum_exp(entries.iter().map(|entry| entry.belief.log_prob))
}

/// Scales the probabilities to sum to `exp(log_total)`, and puts the likeliest first.
fn rescale(entries: &mut [Entry], log_total: f32) {
    let shift = log_total - total(entries);
    for entry in entries.iter_mut() {
        entry.belief.log_prob += shift;
    }
    entries.sort_by(|a, b| b.belief.log_prob.total_cmp(&a.belief.log_prob));
}

/// The `top` regexes to show, with their probabilities.
pub(crate) fn shortlist(
    mut entries: Vec<Entry>,
    alphabet: &Alphabet,
    examples: &Examples,
    top: usize,
) -> Vec<(Regex, f64)> {
    offer_the_listing(&mut entries, alphabet, examples);
    trust_the_labels(&mut entries, examples);
    let Some(first) = entries.first().map(|entry| entry.belief.log_prob) else { return Vec::new() };
    let mut twins: FxHashMap<Pattern, usize> = FxHashMap::default();
    let mut doubts = 0;
    // Lower comes first: what must be shown, then the rest, then the surplus twins.
    let mut urgency = |(place, Entry { belief, .. }): (usize, &Entry)| {
        let is_simple = belief.pattern.size() <= entries[0].belief.pattern.size();
        let is_doubt = belief.mistakes > 0 && is_simple && belief.log_prob > first - WORTH_A_DOUBT;
        doubts += usize::from(is_doubt);
        let earlier_twins = twins.entry(without_bounds(&belief.pattern)).or_default();
        *earlier_twins += 1;
        if place == 0 || (is_doubt && doubts <= MAX_DOUBTS.min(top / 4)) {
            0
        } else if *earlier_twins <= MAX_TWINS || belief.log_prob > LIKELY.ln() {
            1
        } else {
            2
        }
    };
    let mut shown: Vec<(u8, usize)> =
        entries.iter().enumerate().map(|entry| (urgency(entry), entry.0)).collect();
    shown.sort_unstable();
    shown.truncate(top);
    shown.sort_unstable_by_key(|&(_, place)| place);
    let candidate = |&(_, place): &(u8, usize)| {
        let Entry { belief, regex, .. } = &entries[place];
        (regex.simplified(), f64::from(belief.log_prob).exp())
    };
    shown.iter().map(candidate).collect()
}

/// Someone who gives a few short words may mean those and no others, which no feature of the words
/// can show. Their listing is also the last resort when nothing else fits every example.
fn offer_the_listing(entries: &mut Vec<Entry>, alphabet: &Alphabet, examples: &Examples) {
    let words = examples.positive();
    let is_word =
        |text: &String| text.chars().count() <= 12 && text.chars().all(char::is_alphabetic);
    let Some(first) = entries.first().map(|entry| entry.belief.log_prob) else { return };
    let floor = match words.len() {
        3..=16 if examples.negative().is_empty() && words.iter().all(is_word) => {
            LISTS_ALL.ln().min(first - 1.0)
        }
        // The longer the listing, the less plausible it is.
        count @ 1..=100 if entries.iter().all(|entry| entry.belief.mistakes > 0) => {
            first - 2.0 * count as f32
        }
        _ => return,
    };
    let regex = Regex::listing(words);
    let Ok(language) = language(&regex, examples) else { return };
    let total = total(entries);
    // Without a negative or a repeat, nothing says that the list is complete: a rule comes first.
    let is_open =
        examples.negative().is_empty() && examples.positive_counts().iter().all(|&n| n == 1);
    let rule = entries.iter().find(|entry| is_open && entry.language != language);
    let ceiling = rule.map_or(0.0, |rule| rule.belief.log_prob - 0.1);
    if let Some(listed) = entries.iter_mut().find(|entry| entry.language == language) {
        listed.belief.log_prob = listed.belief.log_prob.max(floor).min(ceiling);
    } else {
        let pattern = Arc::new(Pattern::from_regex(&regex, alphabet));
        entries.push(Entry {
            belief: Belief { pattern, log_prob: floor, mistakes: 0 },
            language,
            regex,
        });
    }
    rescale(entries, total);
}

/// While a plausible regex fits every example, one that does not is never the likelier.
fn trust_the_labels(entries: &mut [Entry], examples: &Examples) {
    let margin = |entries: &[Entry], usual: f32| {
        let mistakes = entries.first().map_or(0, |first| first.belief.mistakes);
        let are_outliers = mistakes * EXAMPLES_PER_OUTLIER < examples.labelled().count();
        if are_outliers { usual } else { f32::INFINITY }
    };
    let fits = |entry: &Entry| entry.belief.mistakes == 0;
    if !examples.has_unchecked() {
        return prefer(entries, fits, margin(entries, PLAUSIBLE));
    }
    let is_lone = entries.first().is_some_and(|first| first.belief.mistakes == 1);
    prefer(entries, fits, margin(entries, if is_lone { 0.0 } else { PLAUSIBLE_UNCHECKED }));
    // Whoever picks out a value of a column means it. A negative may be beyond any simple regex.
    let heeds_no = |it: &Entry| !examples.negative().iter().any(|text| it.language.contains(text));
    let heeds_yes = |it: &Entry| examples.checked().iter().all(|text| it.language.contains(text));
    prefer(entries, heeds_no, PLAUSIBLE);
    prefer(entries, heeds_yes, f32::INFINITY);
}

/// Puts the likeliest entry that `is_wanted` first, if it trails by less than `margin` nats.
fn prefer(entries: &mut [Entry], is_wanted: impl Fn(&Entry) -> bool, margin: f32) {
    let Some(place @ 1..) = entries.iter().position(&is_wanted) else { return };
    let lead = entries[0].belief.log_prob - entries[place].belief.log_prob;
    if lead < margin {
        let total = total(entries);
        for entry in entries.iter_mut().filter(|entry| !is_wanted(entry)) {
            entry.belief.log_prob -= lead + 0.05;
        }
        rescale(entries, total);
    }
}

fn without_bounds(pattern: &Pattern) -> Pattern {
    pattern.rewritten(|_, item| Some(vec![Item::run(item.class()?, Count::ONCE)]))
}
