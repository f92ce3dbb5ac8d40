//! A regex as a person thinks of it: a row of words, runs, fields and groups.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::{CharSet, Regex};

/// Items one after another.
pub(super) type Row = Arc<[Item]>;

/// A regex with the structure that the prior and the typist see. Several may spell one language.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pattern(pub(super) Row);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Item {
    pub atom: Atom,
    pub count: Count,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Atom {
    /// One token: letters, digits, or any other single character.
    Text(Arc<[char]>),
    Class(Sort, CharSet),
    Field(Arc<Field>),
    /// One row, or a choice of several in sorted order.
    Group(Arc<[Row]>),
}

/// What an atom is, as far as its neighbours care.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Sort {
    Word,
    Number,
    Mark,
    Digits,
    Letters,
    Mixed,
    Wide,
    Set,
    Field,
    Group,
    Choice,
}

/// From `min` to `max` times, where `min` is at least one; or, if optional, not at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Count {
    pub is_optional: bool,
    pub min: usize,
    pub max: Option<usize>,
}

/// A regex that is known by name, such as that of a time of day.
#[derive(Debug)]
pub(super) struct Field {
    /// Tells it from every other field.
    pub name: String,
    pub regex: Regex,
    /// How it is typed: as its usual values, if it has any, or as the whole regex.
    pub branches: Vec<Row>,
    pub origin: Origin,
}

#[derive(Debug)]
pub(super) enum Origin {
    Table,
    /// The ends of a range of integers, and the digits to which zeros pad them.
    Range(usize, usize, usize),
    /// The word in small letters.
    AnyCase(Atom),
}

impl Pattern {
    pub(super) fn anything() -> Self {
        let atom = Atom::Class(Sort::Wide, CharSet::all());
        Self([Item { atom, count: Count::PLUS.or_none(true) }].into())
    }

    /// The regex that it spells.
    #[must_use]
    pub fn to_regex(&self) -> Regex {
        regex_of(&self.0)
    }
}

fn regex_of(row: &[Item]) -> Regex {
    Regex::concat(row.iter().map(|Item { atom, count }| {
        let body = match atom {
            Atom::Text(text) => Regex::concat(text.iter().copied().map(Regex::char)),
            Atom::Class(_, set) => Regex::Set(set.clone()),
            Atom::Field(field) => field.regex.clone(),
            Atom::Group(rows) => Regex::alt(rows.iter().map(|row| regex_of(row))),
        };
        let narrow = |times: usize| u32::try_from(times).unwrap_or(u32::MAX);
        match (count.is_optional, narrow(count.min), count.max.map(narrow)) {
            (true, 1, max) => body.repeat(0, max),
            (true, min, max) => body.repeat(min, max).optional(),
            (false, min, max) => body.repeat(min, max),
        }
    }))
}

/// The plainest row that spells `regex`. `sort` says what each class is.
pub(super) fn row_of(regex: &Regex, sort: &dyn Fn(&CharSet) -> Sort) -> Row {
    let single = |part: &Regex| if let Regex::Set(set) = part { set.as_single() } else { None };
    let mut items = Vec::new();
    for parts in regex.parts().chunk_by(|a, b| single(a).and(single(b)).is_some()) {
        if let Some(text) = parts.iter().map(single).collect::<Option<Vec<char>>>() {
            items.extend(spelled(&text));
            continue;
        }
        let (body, min, max) = parts[0].as_repeat();
        let atom = match body {
            Regex::Set(set) if set.len() != 1 => Atom::Class(sort(set), set.clone()),
            _ => Atom::choice(body.branches().iter().map(|it| row_of(it, sort)).collect()),
        };
        let (min, max) = (min as usize, max.map(|max| max as usize));
        let count = Count { is_optional: min == 0, min: min.max(1), max };
        items.push(match atom {
            Atom::Group(rows) if rows.len() == 1 => Item::repeating(&rows[0], count),
            _ => Item { atom, count },
        });
    }
    items.into()
}

/// Whole words, whole numbers, and each other character by itself.
pub(super) fn tokens(text: &[char]) -> impl DoubleEndedIterator<Item = &[char]> + Clone {
    text.chunk_by(|&a, &b| Sort::of(a) == Sort::of(b) && Sort::of(a) != Sort::Mark)
}

/// The items that match `text` alone.
pub(super) fn spelled(text: &[char]) -> impl Iterator<Item = Item> + Clone {
    tokens(text).map(|token| Item::once(Atom::Text(token.into())))
}

impl Sort {
    /// The sort of token that `c` is part of.
    pub fn of(c: char) -> Self {
        match c {
            _ if c.is_ascii_digit() => Self::Number,
            _ if c.is_alphabetic() => Self::Word,
            _ => Self::Mark,
        }
    }
}

impl Atom {
    pub fn choice(mut rows: Vec<Row>) -> Self {
        rows.sort_unstable();
        Self::Group(rows.into())
    }

    pub fn sort(&self) -> Sort {
        match self {
            Self::Text(text) => Sort::of(text[0]),
            Self::Class(sort, _) => *sort,
            Self::Field(_) => Sort::Field,
            Self::Group(rows) if rows.len() == 1 => Sort::Group,
            Self::Group(_) => Sort::Choice,
        }
    }
}

impl Item {
    pub fn once(atom: Atom) -> Self {
        Self { atom, count: Count::ONCE }
    }

    /// `row`, `count` times, in a group only if it needs one.
    pub fn repeating(row: &Row, count: Count) -> Self {
        match &**row {
            [item] if item.count == Count::ONCE => Self { atom: item.atom.clone(), count },
            [item] if count == Count::ONCE.or_none(true) => {
                Self { atom: item.atom.clone(), count: item.count.or_none(true) }
            }
            _ => Self { atom: Atom::Group([row.clone()].into()), count },
        }
    }
}

impl Count {
    pub const ONCE: Self = Self::between(1, 1);
    pub const PLUS: Self = Self::at_least(1);

    pub const fn between(min: usize, max: usize) -> Self {
        Self { is_optional: false, min, max: Some(max) }
    }

    pub const fn at_least(min: usize) -> Self {
        Self { is_optional: false, min, max: None }
    }

    pub const fn or_none(self, is_optional: bool) -> Self {
        Self { is_optional, ..self }
    }

    pub fn allows(self, times: usize) -> bool {
        (times == 0 && self.is_optional) || (self.min..=self.most()).contains(&times)
    }

    pub fn most(self) -> usize {
        self.max.unwrap_or(usize::MAX)
    }
}

impl Field {
    pub fn new(name: String, regex: Regex, usual: Option<&Regex>) -> Self {
        let branches = usual.into_iter().chain([&regex]).map(|it| row_of(it, &|_| Sort::Set));
        Self { name, branches: branches.collect(), regex, origin: Origin::Table }
    }

    /// The integers from `low` to `high`, with zeros in front up to `width` digits.
    pub fn integers(low: usize, high: usize, width: usize) -> Self {
        let spell = |n: usize, width: usize| format!("{n:0width$}").chars().collect::<Vec<_>>();
        let lengths = spell(low, width).len()..=spell(high, width).len();
        let (shortest, power) = (*lengths.start(), |n: usize| 10_usize.saturating_pow(n as u32));
        let branches = lengths.rev().map(|length| {
            let first = if length == shortest { low } else { power(length - 1) };
            digits_between(&spell(first, length), &spell(high.min(power(length) - 1), length))
        });
        let field = Self::new(format!("{low:0width$}-{high}"), Regex::alt(branches), None);
        Self { origin: Origin::Range(low, high, width), ..field }
    }

    /// An ASCII word in any case, though mostly in one, or with a capital in front.
    pub fn any_case(word: &[char]) -> Self {
        let small = String::from_iter(word).to_ascii_lowercase();
        let capitals = small.to_ascii_uppercase();
        let usual = [&small, &capitals, &[&capitals[..1], &small[1..]].concat()];
        let usual = Regex::alt(usual.map(|it| Regex::literal(it)));
        let pairs = small.chars().zip(capitals.chars());
        let regex = Regex::concat(pairs.map(|(a, b)| Regex::Set(CharSet::from_iter([a, b]))));
        let origin = Origin::AnyCase(Atom::Text(small.chars().collect()));
        Self { origin, ..Self::new(format!("({small})"), regex, Some(&usual)) }
    }
}

/// The numerals from `low` to `high`, which have one length.
fn digits_between(low: &[char], high: &[char]) -> Regex {
    let (Some((&first, low)), Some((&last, high))) = (low.split_first(), high.split_first()) else {
        return Regex::empty();
    };
    let (zeros, nines) = (vec!['0'; low.len()], vec!['9'; low.len()]);
    let rest = |digit| {
        (if digit == first { low } else { &zeros }, if digit == last { high } else { &nines })
    };
    let digits: Vec<char> = (first..=last).collect();
    Regex::alt(digits.chunk_by(|&a, &b| rest(a) == rest(b)).map(|alike| {
        let (low, high) = rest(alike[0]);
        Regex::concat([Regex::Set(alike.iter().copied().collect()), digits_between(low, high)])
    }))
}

impl PartialEq for Field {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Field {}

impl PartialOrd for Field {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Field {
    fn cmp(&self, other: &Self) -> Ordering {
        self.name.cmp(&other.name)
    }
}

impl Hash for Field {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

/// A text's marks, and a token for each of its runs of digits, of capitals and of other letters.
pub(super) fn shape(text: &[char]) -> impl Iterator<Item = u32> {
    let kind = |c: char| match Sort::of(c) {
        Sort::Number => '0',
        Sort::Word if c.is_uppercase() => 'A',
        Sort::Word => 'a',
        _ => c,
    };
    text.chunk_by(move |&a, &b| kind(a) == kind(b)).map(move |run| kind(run[0]).into())
}
