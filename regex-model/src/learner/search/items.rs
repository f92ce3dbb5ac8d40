//! The single items that could have given some texts.

use std::sync::Arc;

use super::agenda::{IndexSet, Reach, Search};
use crate::CharSet;
use crate::learner::pattern::{Atom, Count, Field, Item, Sort};
use crate::learner::prior::round_numbers;
use crate::learner::typing::Span;

/// The most characters that are listed in a set.
const MAX_LISTED: usize = 8;
const LIKELIEST: usize = 3;

impl Search<'_> {
    /// Each class that holds the texts' characters with each count that fits, and each field.
    pub(super) fn items(&mut self, spans: &[Span], reach: Reach) -> Vec<Item> {
        let all = self.text.clone();
        let filled: Vec<&Span> = spans.iter().filter(|span| !span.is_empty()).collect();
        let is_optional = filled.len() < spans.len();
        let Some(first) = filled.first() else { return Vec::new() };
        let chars: CharSet = filled.iter().flat_map(|&span| &all[span.clone()]).copied().collect();
        let lengths: Vec<usize> = filled.iter().map(|span| span.len()).collect();
        let counts = counts(&lengths, reach);
        let mut items = Vec::new();
        let mut atoms: Vec<Atom> = self.classes(&chars, &filled, reach).into_iter().collect();
        let item = |atom: &Atom, count: Count| Item {
            atom: atom.clone(),
            count: count.or_none(count.is_optional || is_optional),
        };
        if reach == Reach::Wide {
            // Every class gets the plainest counts, and the likeliest few get them all.
            let plain = counts
                .iter()
                .take(2)
                .filter(|it| it.max.is_none_or(|max| max <= 4 || max == it.min));
            items.extend(
                atoms.iter().flat_map(|atom| plain.clone().map(|&count| item(atom, count))),
            );
            let weighed = self.weighed(items.iter().map(|it| [it.clone()].into()), spans);
            let likeliest: IndexSet<&Atom> =
                weighed.iter().map(|piece| &piece.row[0].atom).collect();
            let is_dot = |atom: &Atom| *atom == Atom::Class(Sort::Wide, CharSet::dot());
            atoms.retain(|atom| {
                likeliest.get_index_of(atom).is_some_and(|rank| rank < LIKELIEST) || is_dot(atom)
            });
        }
        for atom in &atoms {
            items.extend(counts.iter().map(|&count| item(atom, count)));
            if atom.sort() == Sort::Wide || reach == Reach::Wide {
                items.push(item(atom, Count::PLUS.or_none(true)));
            }
        }
        let mut fields: Vec<Arc<Field>> = Vec::new();
        for field in self.fields_at(first.start) {
            if filled.iter().all(|span| self.field_ends(field, span.start).contains(&span.len())) {
                fields.push(self.model.prior.forms.fields[field].0.clone());
            }
        }
        let texts: Vec<&[char]> = filled.iter().map(|&span| &all[span.clone()]).collect();
        let small = |text: &&[char]| String::from_iter(*text).to_ascii_lowercase();
        if chars.chars().all(|c| c.is_ascii_alphabetic())
            && texts.iter().any(|text| *text != texts[0])
            && texts.iter().all(|text| text.len() > 1 && small(text) == small(&texts[0]))
        {
            fields.push(Arc::new(Field::any_case(texts[0])));
        }
        if reach == Reach::Wide {
            fields.extend(ranges(&texts, &self.model.texts[self.positives.len()..]));
        }
        let count = Count::ONCE.or_none(is_optional);
        items.extend(fields.into_iter().map(|field| Item { atom: Atom::Field(field), count }));
        items
    }

    fn classes(&self, chars: &CharSet, spans: &[&Span], reach: Reach) -> IndexSet<Atom> {
        let forms = &self.model.prior.forms;
        let is_wide = reach == Reach::Wide;
        let mut atoms = IndexSet::default();
        atoms.extend(chars.as_single().map(|c| Atom::Text([c].into())));
        let holding = forms.named.iter().filter(|(_, set)| chars.is_subset(set));
        let class = |(sort, set): &(Sort, CharSet)| Atom::Class(*sort, set.clone());
        let mut plain = holding.clone().filter(|it| !matches!(it.0, Sort::Set | Sort::Wide));
        let tightest = plain.clone().find(|(_, set)| forms.bases.contains(set));
        if is_wide {
            atoms.extend(holding.clone().map(class));
        } else if let Some(tightest) = tightest {
            let narrower = plain.next().filter(|_| tightest.0 == Sort::Mixed);
            atoms.extend(narrower.into_iter().chain([tightest]).map(class));
        } else {
            atoms.extend(
                holding
                    .clone()
                    .find(|it| it.0 == Sort::Wide && it.1.len() + 2 > CharSet::all().len())
                    .map(class),
            );
            let is_one_word = spans.iter().all(|span| span.len() > 1) && !chars.contains(' ');
            atoms.extend(
                is_one_word.then(|| Atom::Class(Sort::Wide, CharSet::single(' ').complement())),
            );
        }

        let marks: CharSet = chars.chars().filter(|&c| Sort::of(c) == Sort::Mark).collect();
        let rest = chars.difference(&marks);
        if rest.is_empty() && marks.len() > 1 {
            atoms.insert(Atom::Class(Sort::Mark, marks));
        } else if !rest.is_empty() && (1..=MAX_LISTED).contains(&marks.len()) {
            let bases = forms.bases.iter().filter(|base| rest.is_subset(base));
            let marked = bases.map(|base| Atom::Class(Sort::Mixed, base.union(&marks)));
            atoms.extend(marked.take(if is_wide { usize::MAX } else { 1 }));
        }
        let is_single = spans.iter().all(|span| span.len() == 1);
        let most = if is_wide { MAX_LISTED } else { 2 + usize::from(is_single) };
        if (2..=most).contains(&chars.len())
            && (is_wide || is_single || spans.len() > 3)
            && !rest.is_empty()
        {
            atoms.insert(Atom::Class(Sort::Set, chars.clone()));
        }
        if !is_wide {
            return atoms;
        }

        // Ranges, and all but a mark: the one that comes next, a space, or one from a negative.
        let (low, high) = (chars.chars().next(), chars.ranges().last().map(|it| *it.end()));
        for (sort, first, last) in
            [(Sort::Digits, '0', '9'), (Sort::Letters, 'a', 'z'), (Sort::Letters, 'A', 'Z')]
        {
            if let Some((low, high)) =
                low.zip(high).filter(|&(low, high)| first <= low && high <= last)
            {
                let second = if first == '0' { low.min('1') } else { first };
                let ends =
                    [(first, high), (second, high), (low, high), (second, last), (low, last)];
                let ends = ends.into_iter().filter(|(low, high)| low < high);
                atoms.extend(ends.map(|(low, high)| Atom::Class(sort, CharSet::range(low, high))));
            }
        }
        let next = spans.iter().take(1).filter_map(|span| self.text.get(span.end).copied());
        let marks = next.chain([' ']).filter(|&c| Sort::of(c) == Sort::Mark);
        let excluded = marks.chain(self.suspects.chars()).filter(|&c| !chars.contains(c));
        let excluded = excluded.take(4).map(CharSet::single);
        for set in excluded
            .chain([self.suspects.clone()].into_iter().filter(|it| (2..4).contains(&it.len())))
        {
            atoms.insert(Atom::Class(Sort::Wide, set.complement()));
        }
        atoms
    }
}

/// The counts that allow each of `lengths`, which are not zero.
pub(super) fn counts(lengths: &[usize], reach: Reach) -> IndexSet<Count> {
    let (low, high) =
        lengths.iter().fold((usize::MAX, 1), |(low, high), &n| (low.min(n), high.max(n)));
    let mut counts = IndexSet::from_iter([Count::PLUS]);
    if low == high || high <= 4 || reach == Reach::Wide {
        counts.insert(Count::between(low, high));
    }
    if low < high && low <= 4 || reach == Reach::Wide {
        counts.insert(Count::at_least(low));
    }
    if reach == Reach::Wide {
        let lower = (low - 1).max(1);
        counts.extend([
            Count::at_least(lower),
            Count::at_least(low.min(2)),
            Count::at_least(low.min(3)),
        ]);
        let bounds = [(1, high), (lower, high), (low.min(2), high), (low, high + 1), (1, high + 1)];
        counts.extend(bounds.map(|(low, high)| Count::between(low, high)));
    }
    counts
}

/// A few ranges of integers that hold `texts`, if those are short numerals.
fn ranges(texts: &[&[char]], negatives: &[String]) -> Vec<Arc<Field>> {
    let padded = texts.iter().find(|text| text.len() > 1 && text[0] == '0');
    let width = padded.map_or(1, |text| text.len());
    let value = |text: &&[char]| {
        let text = String::from_iter(*text);
        text.parse().ok().filter(|n| text.len() <= 5 && format!("{n:0width$}") == text)
    };
    let values: Vec<usize> = texts.iter().map(value).collect::<Option<_>>().unwrap_or_default();
    let (Some(&low), Some(&high @ 10..)) = (values.iter().min(), values.iter().max()) else {
        return Vec::new();
    };
    let refused = negatives.iter().flat_map(|text| text.split(|c: char| !c.is_ascii_digit()));
    let beyond = refused
        .filter_map(|it| it.parse::<usize>().ok())
        .filter(|n| (high + 1..100_000).contains(n))
        .min();
    let highs: IndexSet<usize> =
        round_numbers(high - 1).take(2).chain([high]).chain(beyond.map(|n| n - 1)).collect();
    let lows = IndexSet::from_iter([0, low.min(1), low]);
    let ends = lows.iter().flat_map(|&low| highs.iter().map(move |&high| (low, high)));
    ends.filter(|(low, high)| low + 1 < *high && (width == 1 || high.to_string().len() == width))
        .map(|(low, high)| Arc::new(Field::integers(low, high, width)))
        .collect()
}
