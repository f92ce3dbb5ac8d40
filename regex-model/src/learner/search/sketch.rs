//! Rows for some texts, found by going through all of them at once from left to right.

use ppl_infer::prelude::OrderedFloat;

use super::MAX_DEPTH;
use super::agenda::{BUDGET, IndexMap, IndexSet, Piece, Pieces, Reach, Search};
use super::cuts::split;
use crate::learner::odds::{Chance, KINDS, Logs};
use crate::learner::pattern::{Count, Item, Row, shape, spelled, tokens};
use crate::learner::prior::Edge;
use crate::learner::typing::Span;

/// How many ways to have come equally far are carried on, outside any group and inside one.
const BEAM: [usize; 2] = [3, 1];
/// A way is dropped once it is this far behind an earlier one, and one more for each text.
const MARGIN: f32 = 9.0;
/// What texts that are out of step are expected to cost later.
const OUT_OF_STEP: f32 = 5.0;
const MAX_PARTS: usize = 60;
const MAX_STEPS: usize = 150;
const MAX_SKETCHES: usize = 24;

impl Search<'_> {
    /// Short rows for `spans`, best first: the obvious few, or all that are within a far reach.
    pub(super) fn pieces(&mut self, spans: &[Span], depth: usize, reach: Reach) -> Pieces {
        let key = (spans.to_vec(), depth, Some(reach));
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        let items =
            if reach == Reach::Far { Vec::new() } else { self.items(spans, reach) }.into_iter();
        let mut rows: IndexSet<Row> = items.map(|item| [item].into()).collect();
        let first = &self.text[spans[0].clone()];
        if spans.iter().all(|span| self.text[span.clone()] == *first) {
            rows.insert(spelled(first).collect());
        } else if let Some(word) =
            spans.iter().find(|span| !span.is_empty()).map(|it| &self.text[it.clone()])
            && spans.iter().all(|span| span.is_empty() || self.text[span.clone()] == *word)
        {
            let count = Count::ONCE.or_none(true);
            rows.insert([Item::repeating(&spelled(word).collect(), count)].into());
        }
        if depth < MAX_DEPTH {
            rows.extend(self.options(spans, depth, reach));
            let is_short = |span: &Span| tokens(&self.text[span.clone()]).nth(1).is_none();
            if reach != Reach::Near || spans.iter().all(is_short) {
                rows.extend(self.listing(spans));
            }
        }
        if reach == Reach::Far {
            if depth < MAX_DEPTH {
                rows.extend(self.lists(spans, depth, reach));
                rows.extend(self.choices(spans, depth));
            }
            for cut in self.cuts(spans, reach) {
                if self.is_spent() {
                    break;
                }
                let (before, after) = split(spans, &cut);
                let [heads, tails] = [before, after].map(|it| self.pieces(&it, depth, Reach::Near));
                for (head, tail) in [(0, 0), (0, 1), (1, 0)] {
                    let pair = heads.get(head).zip(tails.get(tail));
                    rows.extend(pair.map(|(head, tail)| [&*head.row, &tail.row].concat().into()));
                }
            }
        }
        let pieces = self.weighed(rows, spans);
        self.known.insert(key, pieces.clone());
        pieces
    }

    pub(super) fn weighed(
        &mut self,
        rows: impl IntoIterator<Item = Row>,
        spans: &[Span],
    ) -> Pieces {
        let base = self.base(spans);
        let weigh = |row: Row| Some(Piece { chance: self.weigh(&row, spans)?, row });
        let mut pieces: Vec<Piece> = rows.into_iter().filter_map(weigh).collect();
        pieces.sort_by(|a, b| b.chance.over(base).best().total_cmp(&a.chance.over(base).best()));
        pieces.into()
    }

    /// The chance of the keys with no regex at all, against which the users can be compared.
    fn base(&mut self, spans: &[Span]) -> Logs {
        spans.iter().fold(Logs::certain(), |all, span| {
            all * self.free[span.end].over(self.free[span.start])
        })
    }

    /// How far the texts differ in how they start, and in how many parts they have: from 0 to 2.
    fn disagreement(&self, spans: &[Span]) -> f32 {
        let parts = |span: &Span| shape(&self.text[span.clone()]);
        let starts_differ = spans.iter().any(|span| parts(span).next() != parts(&spans[0]).next());
        let lengths_differ =
            spans.iter().any(|span| parts(span).count() != parts(&spans[0]).count());
        f32::from(starts_differ) + f32::from(lengths_differ)
    }

    /// Whole rows for `spans`, best first: a Viterbi search for each kind of user, over one beam.
    pub(super) fn sketches(&mut self, spans: &[Span], depth: usize) -> Pieces {
        let key = (spans.to_vec(), depth, None);
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        if depth > 0 && self.is_spent() {
            return self.pieces(spans, MAX_DEPTH, Reach::Near);
        }
        /// For each user, the best row so far and what it has gained over no regex.
        type Ways = [(Row, f32); KINDS];
        let start = if depth == 0 { Edge::Start } else { Edge::GroupStart };
        let longest = spans.iter().map(Span::len).max().unwrap_or(0);
        // Texts of many parts leave no time to look inside each.
        let parts: usize = spans.iter().map(|span| shape(&self.text[span.clone()]).count()).sum();
        let reach = if parts > MAX_PARTS.min(8 * spans.len()) { Reach::Near } else { Reach::Far };
        let mut stages = vec![IndexMap::<Vec<Span>, Ways>::default(); longest + 1];
        stages[0].insert(spans.to_vec(), std::array::from_fn(|_| (Row::default(), 0.0)));
        let (mut record, mut steps) = ([f32::MIN; KINDS], 0);
        let mut finished = IndexMap::<Row, f32>::default();
        for stage in 0..stages.len() {
            let mut places: Vec<_> = std::mem::take(&mut stages[stage]).into_iter().collect();
            let hopes = |(rest, ways): &(Vec<Span>, Ways)| {
                let debt = OUT_OF_STEP * self.disagreement(rest);
                ways.each_ref().map(|(_, gain)| gain - debt)
            };
            for hopes in places.iter().map(hopes) {
                record = std::array::from_fn(|user| record[user].max(hopes[user]));
            }
            let lag = |place: &_| -Logs(hopes(place)).over(Logs(record)).best();
            places.retain(|place| lag(place) < MARGIN + spans.len() as f32);
            places.sort_by_cached_key(|place| OrderedFloat(lag(place)));
            let beam = if reach == Reach::Near || self.is_spent() { 1 } else { BEAM[depth.min(1)] };
            for (rest, ways) in places.into_iter().take(beam.min(MAX_STEPS - steps)) {
                // Long texts with no common layout are given up on.
                if steps > 0 && self.reader.typist.work as f64 > self.limit + 8.0 * BUDGET {
                    break;
                }
                steps += 1;
                for cut in self.cuts(&rest, reach) {
                    let (taken, left) = split(&rest, &cut);
                    let mut pieces = self.pieces(&taken, depth, Reach::Near).to_vec();
                    let text = |span: &Span| &self.text[span.clone()];
                    if depth < MAX_DEPTH && left.iter().all(|it| text(it) == text(&left[0])) {
                        let lists = self.lists(&taken, depth, Reach::Near);
                        pieces.extend_from_slice(&self.weighed(lists, &taken));
                    }
                    let read: usize =
                        left.iter().zip(spans).map(|(left, all)| left.start - all.start).sum();
                    let (base, is_done) = (self.base(&taken), left.iter().all(Span::is_empty));
                    let next = (read / spans.len()).max(stage + 1).min(longest);
                    let blank = || std::array::from_fn(|_| (Row::default(), f32::NEG_INFINITY));
                    let arrivals = stages[next].entry(left).or_insert_with(blank);
                    for (user, (row, gain)) in ways.iter().enumerate() {
                        let gained = |piece: &Piece| {
                            gain + self.joined(start.after(row), &piece.row, None).0[user]
                                + piece.chance.0[user]
                                - base.0[user]
                        };
                        let Some((gain, best)) = pieces
                            .iter()
                            .map(|it| (gained(it), it))
                            .max_by(|a, b| a.0.total_cmp(&b.0))
                        else {
                            continue;
                        };
                        let longer = || Row::from([&**row, &best.row].concat());
                        if is_done {
                            let lead = finished.entry(longer()).or_insert(f32::NEG_INFINITY);
                            *lead = lead.max(gain);
                        } else if gain > arrivals[user].1 {
                            arrivals[user] = (longer(), gain);
                        }
                    }
                }
            }
        }
        finished.sort_by(|_, a, _, b| b.total_cmp(a));
        let most = if depth == 0 { MAX_SKETCHES } else { MAX_SKETCHES / 6 };
        let pieces = self.weighed(finished.into_keys().take(most), spans);
        self.known.insert(key, pieces.clone());
        pieces
    }
}
