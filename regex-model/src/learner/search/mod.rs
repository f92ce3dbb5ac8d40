//! The search for likely patterns. It decides which are scored, and has no say in their scores.
//!
//! `sketch` makes first drafts by reading all the positives in step. Then the best pattern so far is
//! parsed, and each stretch of it is swapped for others that could have given the same text: `items`,
//! `groups`, or two items either side of one of the `cuts`. What a swap gains can be told from that
//! text alone, so the patterns are scored in full in about the order of their probability.

mod agenda;
mod automata;
mod cuts;
mod edits;
mod groups;
mod items;
mod sketch;

use std::rc::Rc;

use ppl_infer::prelude::OrderedFloat;

pub(super) use self::agenda::Search;
use self::agenda::{BUDGET, IndexMap, IndexSet, Job, Reach};
use super::model::Model;
use super::odds::{Chance, Logs};
use super::pattern::{Atom, Count, Item, Pattern, Row, Sort, shape};
use super::prior::{Edge, SORTS};
use super::typing::Span;
use crate::CharSet;

/// A pattern this far behind the best, in nats, is not scored.
const HORIZON: f32 = 14.0;

/// What a slip counts for when choosing what to edit, in nats.
const LENIENT_SLIP: f32 = 6.0;

/// How deep the groups that are made from texts nest.
const MAX_DEPTH: usize = 2;

/// The longest row that is weighed.
const MAX_ITEMS: usize = 300;

impl<'a> Search<'a> {
    pub fn new(model: &'a Model) -> Self {
        let mut reader = model.reader();
        let text: Rc<[char]> = reader.typist.habit.text.as_slice().into();
        let strings = reader.typist.habit.strings.iter().zip(&model.labels);
        let positives: Vec<Span> =
            strings.filter(|it| !it.1.is_negative).map(|it| it.0.clone()).collect();
        let (yes, no) = text.split_at(positives.last().map_or(0, |span| span.end));
        let (yes, no): (CharSet, CharSet) =
            (yes.iter().copied().collect(), no.iter().copied().collect());
        let is_in_all = |c| model.texts[positives.len()..].iter().all(|text| text.contains(c));
        let is_suspect = |&c: &char| Sort::of(c) == Sort::Mark || is_in_all(c);
        let suspects = no.difference(&yes).chars().filter(is_suspect).collect();
        let mut free = vec![Logs::certain()];
        for at in 0..text.len() {
            free.push(free[at] * reader.typist.unconstrained(at));
        }
        let links = Edge::ALL.map(|edge| SORTS.map(|sort| model.prior.link(edge, sort, 0))).into();
        let (known, field_ends, scores, agenda, jobs) = Default::default();
        Self {
            model,
            reader,
            text,
            positives,
            suspects,
            free,
            links,
            known,
            field_ends,
            scores,
            agenda,
            jobs,
            best: f32::MIN,
            horizon: HORIZON,
            limit: 0.0,
        }
    }

    /// The patterns found from `seeds` and from sketches, best first; `wanted` or more if it can.
    pub fn run(mut self, seeds: Vec<Pattern>, effort: f64, wanted: usize) -> Vec<(Pattern, Logs)> {
        self.horizon += effort.max(1.0).ln() as f32;
        self.limit = self.reader.typist.work as f64 + effort * BUDGET;
        let drafts = self.drafts();
        for pattern in seeds.into_iter().chain(drafts.into_iter().map(Pattern)) {
            self.score(pattern);
        }
        self.limit = self.limit.max(self.reader.typist.work as f64 + effort * BUDGET / 2.0);
        // Past the limit, a little more work goes to the quick edits.
        while let Some((OrderedFloat(hope), job)) = self.agenda.pop() {
            let behind = if self.scores.len() < wanted { 0.0 } else { self.best - hope };
            if behind > self.horizon
                || self.reader.typist.work as f64 > self.limit + effort * BUDGET * 0.6
            {
                break;
            }
            match self.jobs[job].clone() {
                Job::Score(pattern) => self.score(pattern),
                Job::Swap(site, new) => self.score(site.swapped(&new)),
                Job::Edit(_, Reach::Far) if self.is_spent() => {}
                Job::Survey(pattern) => self.survey(&pattern, hope),
                Job::Edit(site, reach) => self.edit(&site, reach),
            }
        }
        self.score_all(Vec::new())
    }

    /// `patterns`, and any that were scored before, best first.
    pub fn score_all(mut self, patterns: Vec<Pattern>) -> Vec<(Pattern, Logs)> {
        for pattern in patterns {
            self.score(pattern);
        }
        let mut ranked: Vec<_> =
            self.scores.into_iter().filter(|it| it.1.best().is_finite()).collect();
        ranked.sort_by_cached_key(|(_, logs)| OrderedFloat(-logs.total()));
        ranked
    }

    fn drafts(&mut self) -> Vec<Row> {
        let all = self.positives.clone();
        let mut rows = vec![Pattern::anything().0];
        if all.is_empty() {
            // Each negative is likely to be a near miss, by one character too many or too few.
            let negatives = self.reader.typist.habit.strings.clone();
            for span in negatives.into_iter().filter(|it| !it.is_empty()).take(6) {
                for piece in self.sketches(&[span], 0).iter().take(8) {
                    for (at, Item { count, .. }) in piece.row.iter().enumerate() {
                        for times in (count.min - 1).max(1)..=count.min + 1 {
                            let mut row = piece.row.to_vec();
                            row[at].count = Count::between(times, times);
                            rows.push(row.into());
                        }
                    }
                }
            }
            return rows;
        }
        rows.extend(self.pieces(&all, 0, Reach::Wide).iter().take(12).map(|it| it.row.clone()));
        rows.extend(self.listing(&all));
        let is_unchecked = self.model.labels.iter().any(|label| !label.is_checked);
        if is_unchecked {
            // A column may have two formats.
            rows.extend(self.choices(&all, 0));
        }
        rows.extend(self.sketches(&all, 0).iter().map(|it| it.row.clone()));
        if self.model.labels.iter().any(|label| label.is_negative) {
            rows.extend(self.holders(&all));
            rows.extend(self.automata());
        }
        // Any one of a few may be a slip.
        for odd in (0..all.len()).filter(|_| (2..=4).contains(&all.len())) {
            let others = [&all[..odd], &all[odd + 1..]].concat();
            rows.extend(
                self.pieces(&others, 0, Reach::Wide).iter().take(4).map(|it| it.row.clone()),
            );
        }
        // The few of an odd shape or length may be slips.
        for by_length in [false, true] {
            let mut kinds = IndexMap::<_, Vec<Span>>::default();
            for span in &all {
                let shape: Vec<u32> = shape(&self.text[span.clone()]).collect();
                kinds
                    .entry((shape, by_length.then_some(span.len())))
                    .or_default()
                    .push(span.clone());
            }
            let usual = kinds.into_values().max_by_key(Vec::len).unwrap_or_default();
            let fewest = if is_unchecked { all.len() / 3 } else { (all.len() - 1).max(2) };
            if (fewest..all.len()).contains(&usual.len()) {
                rows.extend(self.sketches(&usual, 0).iter().map(|it| it.row.clone()));
            }
        }
        rows
    }

    fn is_spent(&self) -> bool {
        self.reader.typist.work as f64 > self.limit
    }

    fn plan(&mut self, hope: f32, job: impl FnOnce() -> Job) {
        if hope > self.best - 2.0 * self.horizon {
            self.agenda.push((OrderedFloat(hope), self.jobs.len()));
            self.jobs.push(job());
        }
    }

    fn score(&mut self, pattern: Pattern) {
        self.reader.typist.work += 10 * pattern.0.len();
        let row = &pattern.0;
        if self.scores.contains_key(&pattern)
            || is_too_long(row)
            || is_blurred(row)
            || self.has_idle_branch(row)
        {
            return;
        }
        let mut score = self.model.prior.chance::<Logs>(&pattern) * self.model.lesson();
        if score.best().is_finite() {
            let reading = self.reader.read(&pattern);
            score *= reading.chance * Logs::from_log(self.model.log_slips(&reading.aims));
            let slips = self.model.slips(&reading.aims) as f32;
            self.best = self.best.max(score.best() - slips * self.model.room_to_heed());
            // An edit may yet put right the examples that it gets wrong.
            let hope =
                score.best() + slips.min(3.0) * (-self.model.slip.ln() as f32 - LENIENT_SLIP);
            self.plan(hope - 1.0, || Job::Survey(pattern.clone()));
        }
        self.scores.insert(pattern, score);
    }

    /// Whether `row` is a choice with a branch that no positive needs, as in `[0-9]+|.*`.
    fn has_idle_branch(&mut self, row: &[Item]) -> bool {
        let [Item { atom: Atom::Group(rows), count: Count::ONCE }] = row else { return false };
        let branches: Vec<_> = rows.iter().map(|row| Pattern(row.clone()).to_regex()).collect();
        self.reader.typist.work += 3 * rows.len() * self.positives.len();
        let only_branch = |text: &String| {
            let mut matching = (0..rows.len()).filter(|&at| branches[at].matches(text));
            matching.next().filter(|_| matching.next().is_none())
        };
        let needed = self.model.texts[..self.positives.len()].iter().filter_map(only_branch);
        needed.collect::<IndexSet<_>>().len() < rows.len()
    }

    /// The single items that could stand at `at` and give the same text.
    pub fn rivals(mut self, pattern: &Pattern, at: usize) -> Option<Vec<Item>> {
        self.reader.typist.chance(&pattern.0, None)?;
        let spans = self.reader.typist.parse().into_iter().nth(at)?.spans;
        Some(
            self.items(&spans, Reach::Wide)
                .into_iter()
                .collect::<IndexSet<_>>()
                .into_iter()
                .collect(),
        )
    }

    fn weigh(&mut self, row: &[Item], spans: &[Span]) -> Option<Logs> {
        if is_too_long(row) {
            return None;
        }
        self.reader.typist.work += 10 * row.len();
        let chance =
            self.reader.typist.chance_of_spans(row, spans)? * self.model.prior.stretch(row);
        chance.best().is_finite().then_some(chance)
    }

    /// The prior of the links on either side of `row`.
    fn joined(&self, before: Edge, row: &[Item], after: Option<Sort>) -> Logs {
        let link = |edge: Edge, sort: Option<Sort>| {
            sort.map_or(Logs::certain(), |sort| self.links[edge as usize][sort as usize])
        };
        link(before, row.first().map(|item| item.atom.sort())) * link(before.after(row), after)
    }

    /// The fields that match from `start`.
    fn fields_at(&mut self, start: usize) -> Vec<usize> {
        let (fields, c) = (&self.model.prior.forms.fields, self.text[start]);
        let possible = (0..fields.len()).filter(|&field| fields[field].1.contains(c));
        possible.filter(|&field| !self.field_ends(field, start).is_empty()).collect()
    }

    /// The lengths of a field's matches from `start`.
    fn field_ends(&mut self, field: usize, start: usize) -> Rc<[usize]> {
        let ends = self.field_ends.entry((field, start)).or_insert_with(|| {
            let (field, chars) = &self.model.prior.forms.fields[field];
            let length =
                self.text[start..].iter().take(200).take_while(|&&c| chars.contains(c)).count();
            self.reader.typist.work += 10;
            field.regex.ends(&self.text[start..start + length], vec![0]).into()
        });
        ends.clone()
    }
}

/// Whether two runs of nearly anything meet. That is slow to read, and says no more than one.
fn is_blurred(row: &[Item]) -> bool {
    let is_open = |item: &Item| item.atom.sort() == Sort::Wide && item.count.max.is_none();
    row.windows(2).any(|pair| pair.iter().all(is_open))
}

fn is_too_long(row: &[Item]) -> bool {
    let has_long_branch = |it: &Item| matches!(&it.atom, Atom::Group(rows) if rows.iter().any(|row| is_too_long(row)));
    row.len() > MAX_ITEMS || row.iter().any(has_long_branch)
}
