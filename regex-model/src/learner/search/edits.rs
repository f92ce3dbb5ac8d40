//! Swapping some items of a pattern for others that could have given the same text.

use std::rc::Rc;

use super::agenda::{IndexMap, Job, Place, Reach, Search, Site};
use crate::learner::pattern::{Atom, Count, Item, Pattern, Row, Sort, spelled};
use crate::learner::prior::Edge;
use crate::learner::typing::{Aim, Parse, Span};

/// Every stretch of up to this many items is edited, and in a short row those at either end.
const STRETCH: usize = 3;
const SHORT_ROW: usize = 10;
/// How far an edit is put off, in nats, for being slow to find or for being made blind.
const SLOW: f32 = 3.5;
const BLIND: f32 = 3.0;

impl Search<'_> {
    /// Plans to look at each stretch of `pattern`, from which `hope` is expected.
    pub(super) fn survey(&mut self, pattern: &Pattern, hope: f32) {
        let Some((_, aims)) = self.reader.typist.chance(&pattern.0, None) else { return };
        let mut sites = Vec::new();
        find_sites(
            pattern,
            (&pattern.0, &self.reader.typist.parse()),
            &mut Vec::new(),
            Edge::Start,
            &mut sites,
        );
        let mut alike = IndexMap::<Row, Vec<&Site>>::default();
        for site in sites.iter().filter(|it| it.items.len() == 1 && !it.is_fixed()) {
            alike.entry(site.items.clone()).or_default().push(site);
        }
        let everywhere = alike.into_iter().filter(|it| it.1.len() > 1).map(|(items, sites)| Site {
            pattern: pattern.clone(),
            place: Place::Every(items[0].clone()),
            items,
            spans: sites.iter().flat_map(|site| site.spans.clone()).collect(),
            before: Edge::Mark,
            after: None,
        });
        sites.extend(everywhere.collect::<Vec<_>>());
        self.reader.typist.work += 20 * sites.len();
        for site in sites.into_iter().map(Rc::new) {
            // Fixed text in a long pattern is seldom worth a second look.
            let delay =
                if site.is_fixed() && pattern.0.len() > SHORT_ROW { 2.0 * SLOW } else { 0.0 };
            let hope = hope - delay - 0.4 * (site.items.len() - 1).min(STRETCH) as f32;
            self.plan(hope, || Job::Edit(site.clone(), Reach::Wide));
            self.plan(hope - SLOW, || Job::Edit(site.clone(), Reach::Far));
            // The parse hides the changes that would move the border between two items.
            if let [Item { atom, count }] = &*site.items
                && pattern.0.len() <= SHORT_ROW
            {
                for count in nudged(*count) {
                    self.plan(hope - BLIND, || {
                        Job::Swap(site.clone(), [Item { atom: atom.clone(), count }].into())
                    });
                }
            }
        }

        // A branch for the positives that it misses.
        let missed = self.positives.iter().zip(aims).filter(|it| it.1 == Aim::Miss);
        let missed: Vec<Span> = missed.map(|it| it.0.clone()).filter(|it| !it.is_empty()).collect();
        if !missed.is_empty() && !pattern.0.is_empty() {
            let listed = missed.iter().map(|span| spelled(&self.text[span.clone()]).collect());
            let mut extras: Vec<Vec<Row>> = listed.map(|row| vec![row]).collect();
            extras.push(extras.concat());
            extras.extend(self.sketches(&missed, 1).iter().map(|piece| vec![piece.row.clone()]));
            for mut rows in extras {
                match &*pattern.0 {
                    [Item { atom: Atom::Group(own), count: Count::ONCE }] => {
                        rows.extend_from_slice(own)
                    }
                    _ => rows.push(pattern.0.clone()),
                }
                self.plan(hope, || Job::Score(Pattern([Item::once(Atom::choice(rows))].into())));
            }
        }
    }

    /// Plans each swap at `site`, by what it gains on the site's text and the negatives it rules out.
    pub(super) fn edit(&mut self, site: &Rc<Site>, reach: Reach) {
        let Site { pattern, place, items, spans, before, after } = &**site;
        let end = self.positives.last().map_or(0, |span| span.end);
        let (own, negatives): (Vec<Span>, Vec<Span>) =
            spans.iter().cloned().partition(|it| it.end <= end);
        let Some(old) = self.weigh(items, &own).filter(|_| !own.is_empty()) else { return };
        let rest = self.scores[pattern].over(old * self.joined(*before, items, *after));
        let slip = self.model.slip.ln() as f32;
        let depth = if let Place::Stretch(path, _) = place { path.len() } else { 1 };
        for piece in self.pieces(&own, depth, reach).iter() {
            let mut hope = (rest * piece.chance * self.joined(*before, &piece.row, *after)).best();
            if hope - slip * negatives.len() as f32 > self.best - self.horizon {
                for span in negatives.iter().map(std::slice::from_ref) {
                    let is_ruled_out =
                        self.reader.typist.chance_of_spans(&piece.row, span).is_none();
                    hope -= f32::from(is_ruled_out) * slip;
                }
            }
            self.reader.typist.work += 2;
            self.plan(hope, || Job::Swap(site.clone(), piece.row.clone()));
        }
    }
}

fn nudged(count: Count) -> impl Iterator<Item = Count> {
    let Count { is_optional, min, max } = count;
    let bounds = [
        (min + 1, max),
        (min - 1, max),
        (min, max.map(|max| max + 1)),
        (min, Some(max.map_or(min.max(4), |max| max - 1))),
        (min, None),
    ];
    let counts = bounds.into_iter().map(move |(min, max)| Count { is_optional, min, max });
    counts
        .filter(move |it| *it != count && it.min > 0 && it.min <= it.most())
        .chain([count.or_none(!is_optional)])
}

impl Site {
    fn is_fixed(&self) -> bool {
        let is_text = |item: Option<&Item>| {
            item.is_some_and(|it| {
                matches!(&it.atom, Atom::Text(_)) && it.atom.sort() != Sort::Number
            })
        };
        is_text(self.items.first()) || is_text(self.items.last())
    }

    pub fn swapped(&self, new: &[Item]) -> Pattern {
        Pattern(self.place.swap(&self.pattern.0, new, 0))
    }
}

fn find_sites(
    pattern: &Pattern,
    (row, parse): (&[Item], &[Parse]),
    path: &mut Vec<(usize, usize)>,
    start: Edge,
    sites: &mut Vec<Site>,
) {
    for first in 0..row.len() {
        let is_tried = |end: &usize| {
            end - first <= STRETCH || row.len() <= SHORT_ROW && (*end == row.len() || first <= 1)
        };
        for end in (first + 1..=row.len()).filter(is_tried) {
            let spans = parse[first].spans.iter().zip(&parse[end - 1].spans);
            sites.push(Site {
                pattern: pattern.clone(),
                place: Place::Stretch(path.clone(), first..end),
                items: row[first..end].into(),
                spans: spans.map(|(first, last)| first.start..last.end).collect(),
                before: start.after(&row[..first]),
                after: row.get(end).map(|item| item.atom.sort()),
            });
        }
        if let Atom::Group(rows) = &row[first].atom {
            for (branch, (inner, parse)) in rows.iter().zip(&parse[first].branches).enumerate() {
                path.push((first, branch));
                find_sites(pattern, (inner, parse), path, Edge::inside(rows.len()), sites);
                path.pop();
            }
        }
    }
}

impl Place {
    fn swap(&self, row: &[Item], new: &[Item], depth: usize) -> Row {
        let item = |(at, item): (usize, &Item)| match (self, &item.atom) {
            (Self::Every(old), _) if old == item => new.to_vec(),
            (_, Atom::Group(rows)) => {
                let branch = |(branch, inner): (usize, &Row)| match self {
                    Self::Stretch(path, _) if path[depth] != (at, branch) => inner.clone(),
                    _ => self.swap(inner, new, depth + 1),
                };
                let rows: Vec<Row> = rows.iter().enumerate().map(branch).collect();
                match &rows[..] {
                    [only] => vec![Item::repeating(only, item.count)],
                    _ => vec![Item { atom: Atom::choice(rows), count: item.count }],
                }
            }
            _ => vec![item.clone()],
        };
        match self {
            Self::Stretch(path, items) if path.len() == depth => {
                [&row[..items.start], new, &row[items.end..]].concat().into()
            }
            _ => row.iter().enumerate().flat_map(item).collect(),
        }
    }
}
