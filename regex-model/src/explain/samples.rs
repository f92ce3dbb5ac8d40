//! Strings that a regex accepts, in the kinds of character that the user typed.

use ppl_infer::prelude::Random;

use crate::{CharSet, Examples, Regex};

const WANTED: usize = 3;
const TRIES: u32 = 12;

/// The visible characters of the examples, with all the digits or letters if there is one.
pub(super) fn familiar_characters(examples: &Examples) -> CharSet {
    let typed = examples.labelled().take(200).flat_map(|(text, _)| text.chars());
    let whole_kind =
        |c| ['0'..='9', 'a'..='z', 'A'..='Z'].into_iter().find(|kind| kind.contains(&c));
    typed.filter(|&c| crate::text::is_visible(c)).map(|c| whole_kind(c).unwrap_or(c..=c)).collect()
}

/// A few accepted strings, from short to long. The same arguments give the same strings.
pub(super) fn accepted(
    regex: &Regex,
    alphabet: &CharSet,
    familiar: &CharSet,
    examples: &Examples,
) -> Vec<String> {
    let regex = regex.map_sets(&|set| {
        let set = set.intersection(alphabet);
        let pools = [set.intersection(familiar), set.intersection(&CharSet::printable_ascii())];
        let pool = pools.into_iter().find(|pool| !pool.is_empty());
        pool.unwrap_or_else(|| set.readable().into_iter().collect())
    });
    let mut random = Random::new(0);
    let mut found = Vec::new();
    for extra in (0..TRIES).map(|attempt| attempt % 3 * 2) {
        let mut text = String::new();
        if draw(&regex, extra, &mut random, &mut text).is_some() && !found.contains(&text) {
            found.push(text);
        }
    }
    found.sort_by_cached_key(|text| examples.knows(text));
    found.truncate(WANTED);
    found
}

/// Appends a match whose repeats go up to `extra` past their minimum.
fn draw(regex: &Regex, extra: u32, random: &mut Random, text: &mut String) -> Option<()> {
    match regex {
        Regex::Set(set) => text.push(set.chars().nth(random.below(set.len().max(1)))?),
        Regex::Concat(parts) => {
            parts.iter().try_for_each(|part| draw(part, extra, random, text))?;
        }
        Regex::Alt(branches) => {
            draw(branches.get(random.below(branches.len().max(1)))?, extra, random, text)?;
        }
        Regex::Repeat { body, min, max } => {
            let extra = if body.children().is_empty() { extra } else { extra.min(2) };
            let count = min.saturating_add(extra - random.below(1 + extra as usize / 2) as u32);
            (0..count.min(max.unwrap_or(count)))
                .try_for_each(|_| draw(body, extra, random, text))?;
        }
    }
    (text.len() <= Examples::MAX_LENGTH).then_some(())
}
