//! Between the learner's patterns and the crate's regexes.

use super::{Alphabet, Atom, Count, Item, Pattern};
use crate::Regex;

/// A list with up to this many fields reads best written out, as a date does.
const WRITTEN_OUT: usize = 3;

impl Pattern {
    pub fn to_regex(&self, alphabet: &Alphabet) -> Regex {
        row_to_regex(self.items(), alphabet)
    }

    pub fn from_regex(regex: &Regex, alphabet: &Alphabet) -> Self {
        Self::new(regex_to_row(regex, alphabet))
    }
}

fn row_to_regex(row: &[Item], alphabet: &Alphabet) -> Regex {
    Regex::concat(row.iter().map(|item| item_to_regex(item, alphabet)))
}

fn item_to_regex(Item { atom, count }: &Item, alphabet: &Alphabet) -> Regex {
    let (min, max) = (count.min as u32, (!count.is_unbounded()).then_some(count.max as u32));
    let group = match atom {
        Atom::Class(class) => return Regex::Set(alphabet.chars(*class)).repeat(min, max),
        Atom::Group(group) => group,
    };
    let body = Regex::alt(group.branches.iter().map(|row| row_to_regex(row, alphabet)));
    if group.separator.is_empty() {
        return body.repeat(min, max);
    }
    let separator = group.separator.iter().map(|&class| Regex::Set(alphabet.chars(class)));
    let later = Regex::concat(separator.chain([body.clone()]));
    if count.is_exact() && count.max <= WRITTEN_OUT {
        return Regex::concat([body].into_iter().chain(std::iter::repeat_n(later, count.max - 1)));
    }
    Regex::concat([body, later.repeat(min - 1, max.map(|max| max - 1))])
}

fn regex_to_row(regex: &Regex, alphabet: &Alphabet) -> Vec<Item> {
    let row = |regex| regex_to_row(regex, alphabet);
    match regex {
        Regex::Set(chars) => {
            vec![Item::run(alphabet.symbols_in(chars) & alphabet.universe(), Count::ONCE)]
        }
        Regex::Concat(parts) => parts.iter().flat_map(row).collect(),
        Regex::Alt(branches) => vec![Item::choice(branches.iter().map(row).collect(), Count::ONCE)],
        Regex::Repeat { body, min, max } => {
            let max = max.map_or(Count::UNBOUNDED, |max| (max as usize).min(Count::UNBOUNDED));
            vec![Item::choice(vec![row(body)], Count { min: (*min as usize).min(max), max })]
        }
    }
}
