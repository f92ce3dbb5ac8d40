//! The rows with groups that could have given some texts: options, lists and choices.

use super::agenda::{IndexMap, IndexSet, Reach, Search};
use super::items::counts;
use crate::CharSet;
use crate::learner::pattern::{Atom, Count, Item, Row, Sort, shape, spelled};
use crate::learner::typing::Span;

/// The most texts that are listed as they are, and the most branches that are sketched.
const MAX_WORDS: usize = 48;
const MAX_BRANCHES: usize = 3;

impl Search<'_> {
    /// `(x)?`, for texts of which some are empty.
    pub(super) fn options(&mut self, spans: &[Span], depth: usize, reach: Reach) -> Vec<Row> {
        let filled: Vec<Span> = spans.iter().filter(|span| !span.is_empty()).cloned().collect();
        let optional = |row: &Row| [Item::repeating(row, Count::ONCE.or_none(true))].into();
        let is_compound =
            filled.iter().any(|span| shape(&self.text[span.clone()]).nth(1).is_some());
        let is_short = filled.iter().all(|span| shape(&self.text[span.clone()]).count() < 6);
        let is_promising = reach == Reach::Far || is_short && self.are_alike(&filled);
        if filled.len() == spans.len() || !is_compound || !is_promising {
            return Vec::new();
        }
        self.sketches(&filled, depth + 1).iter().take(3).map(|it| optional(&it.row)).collect()
    }

    /// `x(,x)*`, `(,x)+`, `(x,)+` and `(xy)+`.
    pub(super) fn lists(&mut self, spans: &[Span], depth: usize, reach: Reach) -> Vec<Row> {
        let all = self.text.clone();
        let texts = || spans.iter().map(|span| &all[span.clone()]);
        let Some(longest) = texts().max_by_key(|text| text.len()).filter(|it| it.len() > 1) else {
            return Vec::new();
        };
        let is_mark = |c: &char| Sort::of(*c) == Sort::Mark;
        let marks = longest.chunk_by(|a, b| is_mark(a) == is_mark(b)).filter(|it| is_mark(&it[0]));
        let separators: IndexSet<&[char]> = marks.flat_map(|run| [run, &run[..1]]).collect();
        let mut rows = Vec::new();
        for separator in separators.into_iter().take(4) {
            let parts: Vec<Vec<Span>> =
                spans.iter().map(|span| parted(&all, span, separator)).collect();
            let times: Vec<usize> = parts.iter().map(|parts| parts.len() - 1).collect();
            let is_even = times.iter().all(|&n| n == times[0]);
            if is_even && (reach == Reach::Near || times[0] == 0) {
                continue;
            }
            let leads = parts.iter().all(|parts| parts[0].is_empty());
            let trails = !leads && parts.iter().all(|parts| parts[parts.len() - 1].is_empty());
            let elements =
                parts.iter().flat_map(|it| &it[usize::from(leads)..it.len() - usize::from(trails)]);
            let elements: Vec<Span> = elements.cloned().collect();
            for element in self.elements(&elements, depth, reach) {
                let (mark, element) = (spelled(separator), element.iter().cloned());
                let before: Row = mark.clone().chain(element.clone()).collect();
                let after: Row = element.clone().chain(mark).collect();
                let head = element.take(if leads || trails { 0 } else { usize::MAX });
                for count in rounds(&times) {
                    let rest = Item::repeating(if trails { &after } else { &before }, count);
                    rows.push(head.clone().chain([rest]).collect());
                }
            }
        }

        // With no separator, a unit starts wherever the first character's kind, or itself, comes again.
        let kind = |c: char| shape(&[c]).next();
        let starts: [&dyn Fn(char, char) -> bool; 2] =
            [&|a, b| kind(b) == kind(longest[0]) && kind(a) != kind(b), &|a, b| {
                b == longest[0] && a != b
            }];
        for starts in starts {
            let mut units = Vec::new();
            let mut times = Vec::new();
            for span in spans {
                let (mut at, before) = (span.start, units.len());
                for unit in all[span.clone()].chunk_by(|&a, &b| !starts(a, b)) {
                    units.push(at..at + unit.len());
                    at += unit.len();
                }
                times.push(units.len() - before);
            }
            if times.iter().any(|&n| n > 1) && self.are_alike(&units) {
                for unit in self.elements(&units, depth, reach) {
                    rows.extend(
                        rounds(&times).map(|count| Row::from([Item::repeating(&unit, count)])),
                    );
                }
            }
        }
        rows
    }

    fn are_alike(&self, spans: &[Span]) -> bool {
        let shape = |span: &Span| shape(&self.text[span.clone()]);
        spans.iter().all(|span| shape(span).eq(shape(&spans[0])))
    }

    fn elements(&mut self, spans: &[Span], depth: usize, reach: Reach) -> Vec<Row> {
        if spans.is_empty() || spans.iter().any(Span::is_empty) || spans.len() > 4 * MAX_WORDS {
            return Vec::new();
        }
        let pieces = if self.are_alike(spans) || reach == Reach::Far && spans.len() < 16 {
            self.sketches(spans, depth + 1)
        } else {
            self.pieces(spans, depth + 1, Reach::Near)
        };
        pieces.iter().take(2).map(|piece| piece.row.clone()).collect()
    }

    /// A choice of the texts as they are.
    pub(super) fn listing(&self, spans: &[Span]) -> Option<Row> {
        let filled = spans.iter().filter(|span| !span.is_empty());
        let words: IndexSet<&[char]> = filled.map(|span| &self.text[span.clone()]).collect();
        let is_listed =
            (2..=MAX_WORDS).contains(&words.len()) && words.iter().any(|word| word.len() > 1);
        is_listed.then(|| choice(words.iter().map(|word| spelled(word).collect()).collect(), spans))
    }

    /// A branch for each kind of text.
    pub(super) fn choices(&mut self, spans: &[Span], depth: usize) -> Vec<Row> {
        let (all, mut rows) = (self.text.clone(), Vec::new());
        let filled = spans.iter().filter(|span| !span.is_empty());
        type Key = fn(&[char]) -> Vec<u32>;
        let keys: [Key; 5] = [
            |text| shape(text).collect(),
            |text| shape(text).take(1).collect(),
            |text| vec![text[0].into()],
            |text| vec![text[text.len() - 1].into()],
            |text| vec![text.len() as u32],
        ];
        for key in keys {
            let mut kinds = IndexMap::<_, Vec<Span>>::default();
            for span in filled.clone() {
                kinds.entry(key(&all[span.clone()])).or_default().push(span.clone());
            }
            if (2..=MAX_BRANCHES).contains(&kinds.len()) && kinds.len() < spans.len() {
                let sketches: Vec<_> =
                    kinds.values().map(|it| self.sketches(it, depth + 1)).collect();
                for rank in 0..2 {
                    let branches =
                        sketches.iter().map(|it| Some(it.get(rank).or(it.first())?.row.clone()));
                    rows.extend(branches.collect::<Option<_>>().map(|rows| choice(rows, spans)));
                }
            }
        }
        rows
    }

    /// `.*x.*`, for what every text holds somewhere. Only a negative can speak for such a rule.
    pub(super) fn holders(&self, spans: &[Span]) -> Vec<Row> {
        let texts = || spans.iter().map(|span| &self.text[span.clone()]);
        let Some(shortest) = texts().min_by_key(|text| text.len()) else { return Vec::new() };
        let windows =
            (1..=8).rev().flat_map(|length| shortest[..shortest.len().min(40)].windows(length));
        let common: IndexSet<&[char]> = windows
            .filter(|part| texts().all(|text| text.windows(part.len()).any(|it| it == *part)))
            .collect();
        let mut middles: Vec<Vec<Item>> =
            common.into_iter().take(6).map(|it| spelled(it).collect()).collect();
        let named = &self.model.prior.forms.named;
        for (sort, set) in named.iter().filter(|it| it.0 != Sort::Mixed && it.0 != Sort::Wide) {
            let longest = |text: &[char]| text.split(|&c| !set.contains(c)).map(<[_]>::len).max();
            let most = texts().filter_map(longest).min().unwrap_or(0);
            let atom = Atom::Class(*sort, set.clone());
            let lengths = IndexSet::from_iter([most.min(1), most]).into_iter().filter(|&n| n > 0);
            middles.extend(
                lengths.map(|n| vec![Item { atom: atom.clone(), count: Count::between(n, n) }]),
            );
        }
        let any = Item {
            atom: Atom::Class(Sort::Wide, CharSet::dot()),
            count: Count::PLUS.or_none(true),
        };
        let around = |middle: Vec<Item>| {
            let any = std::slice::from_ref(&any);
            [[any, &middle, any].concat(), [any, &middle].concat(), [&middle, any].concat()]
                .map(Row::from)
        };
        middles.into_iter().flat_map(around).collect()
    }
}

fn choice(rows: Vec<Row>, spans: &[Span]) -> Row {
    let count = Count::ONCE.or_none(spans.iter().any(Span::is_empty));
    [Item { atom: Atom::choice(rows), count }].into()
}

/// The counts for a group that came each of `times`.
fn rounds(times: &[usize]) -> impl Iterator<Item = Count> + use<> {
    let filled: Vec<usize> = times.iter().copied().filter(|&n| n > 0).collect();
    let is_optional = filled.len() < times.len();
    let counts = counts(&filled, Reach::Near).into_iter().map(move |it| it.or_none(is_optional));
    counts.chain([Count::PLUS.or_none(true)])
}

fn parted(text: &[char], span: &Span, separator: &[char]) -> Vec<Span> {
    let (mut parts, mut start, mut at) = (Vec::new(), span.start, span.start);
    while at < span.end {
        if text[at..span.end].starts_with(separator) {
            parts.push(start..at);
            start = at + separator.len();
        }
        at = start.max(at + 1);
    }
    parts.push(start..span.end);
    parts
}
