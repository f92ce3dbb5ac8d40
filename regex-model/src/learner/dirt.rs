//! The values of a column that are no variant of its format, such as `n/a` among dates.
//!
//! Any of them can be covered by one more branch, at a price that does not grow with the column.
//! So no score would keep them out, and they are set aside before the regexes are scored.

use rustc_hash::FxHashMap;

use super::language::{Symbols, layout};
use crate::Examples;

/// Dirt is at most this share of the values. Any more, and the column is simply mixed.
const MAX_SHARE: f32 = 0.2;
/// The format requires the kinds of character that this share of the values have.
const REQUIRED: f32 = 0.75;
/// A variant has this share of the required kinds, and this share of its characters are usual.
const RESEMBLES: (f32, f32) = (0.66, 0.7);

/// For each positive, whether it is dirt; `None` if none is.
pub(super) fn find(examples: &Examples) -> Option<Vec<bool>> {
    let (texts, counts) = (examples.positive(), examples.positive_counts());
    if !examples.has_unchecked() {
        return None;
    }
    let total = counts.iter().sum::<usize>() as f32;
    let format = Format::of(texts, counts, total);
    let mut is_dirt: Vec<bool> =
        texts.iter().map(|text| !format.resembles(text) && !examples.insists_on(text)).collect();

    // Strangers that are alike, and rich in digits, are a second format.
    let mut strangers: FxHashMap<Vec<u8>, Vec<usize>> = FxHashMap::default();
    for at in (0..texts.len()).filter(|&at| is_dirt[at]) {
        strangers.entry(kinds(&texts[at]).collect()).or_default().push(at);
    }
    for (kinds, alike) in strangers {
        let digits = kinds.iter().filter(|&&kind| kind == layout::DIGIT).count();
        if alike.len() > 1 && 3 * digits >= kinds.len() {
            for at in alike {
                is_dirt[at] = false;
            }
        }
    }
    for at in misspellings(texts, counts) {
        is_dirt[at] = !examples.insists_on(&texts[at]);
    }
    let dirt: usize = counts.iter().zip(&is_dirt).filter(|it| *it.1).map(|it| it.0).sum();
    (dirt > 0 && dirt as f32 <= MAX_SHARE * total).then_some(is_dirt)
}

/// In a column of a few categories, the places of the words that are a slip away from a far
/// commoner one.
fn misspellings(texts: &[String], counts: &[usize]) -> impl Iterator<Item = usize> {
    const MAX_CATEGORIES: usize = 300;
    const COMMONER: usize = 30;
    let is_word = |text: &str| (4..40).contains(&text.len()) && !text.contains(char::is_numeric);
    let places = 0..if texts.len() <= MAX_CATEGORIES { texts.len() } else { 0 };
    let words = places.filter(move |&at| is_word(&texts[at]));
    words.clone().filter(move |&at| {
        let slips = |other: usize| {
            strsim::osa_distance(&texts[at].to_lowercase(), &texts[other].to_lowercase())
        };
        words.clone().any(|other| counts[other] >= COMMONER * counts[at] && slips(other) <= 1)
    })
}

/// The kinds of character in a column.
struct Format {
    required: Symbols,
    /// Those that too many values have for them to be dirt.
    usual: Symbols,
}

impl Format {
    fn of(texts: &[String], counts: &[usize], total: f32) -> Self {
        let mut holders = [0; 128];
        for (text, count) in texts.iter().zip(counts) {
            kinds(text)
                .collect::<Symbols>()
                .iter()
                .for_each(|it| holders[usize::from(it)] += count);
        }
        let held_by = |share: f32| {
            (0..128).filter(|&kind| holders[usize::from(kind)] as f32 > share * total).collect()
        };
        Self { required: held_by(REQUIRED), usual: held_by(MAX_SHARE) }
    }

    fn resembles(&self, text: &str) -> bool {
        let (mut held, mut usual, mut length) = (Symbols::NONE, 0_usize, 0_usize);
        for kind in kinds(text) {
            held |= Symbols::one(kind);
            usual += usize::from(self.usual.contains(kind));
            length += 1;
        }
        (held & self.required).len() as f32 >= RESEMBLES.0 * self.required.len() as f32
            && usual as f32 >= RESEMBLES.1 * length as f32
    }
}

fn kinds(text: &str) -> impl Iterator<Item = u8> {
    text.chars().map(layout::kind)
}
