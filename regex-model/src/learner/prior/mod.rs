//! The prior: a row grows an item at a time, and each item's sort depends on the one before.
//!
//! That is what keeps words and numbers whole: letters seldom follow a word, nor digits a number.
//! An item is then an atom of that sort, new or used earlier in the row, with a count.

mod forms;

use std::sync::Arc;

use ppl_infer::prelude::{OrderedFloat, Random};

pub(super) use self::forms::{Forms, round_numbers};
use super::odds::{Chance, Logs, Odds, Spread, Topic, Way, way};
use super::pattern::{Atom, Count, Item, Pattern, Row, Sort};
use crate::CharSet;

pub(super) const SORTS: [Sort; 11] = {
    use Sort::*;
    [Word, Number, Mark, Digits, Letters, Mixed, Wide, Set, Field, Group, Choice]
};
/// Groups nest this deep.
const MAX_DEPTH: usize = 3;
const BRANCHES: [Spread; 2] = [Spread::Even(2, 2), Spread::Tail(3, 6.0)];

/// The ways to choose a count: its least, and how much more its most is, if it has one.
const COUNTS: [(Spread, Option<Spread>); 11] = {
    use Spread::{Even, Tail};
    [
        (Even(1, 1), Some(Even(0, 0))),
        (Even(1, 1), None),
        (Even(2, 4), Some(Even(0, 0))),
        (Tail(5, 12.0), Some(Even(0, 0))),
        (Even(2, 3), None),
        (Tail(4, 8.0), None),
        (Even(1, 1), Some(Even(1, 3))),
        (Even(1, 1), Some(Tail(4, 12.0))),
        (Even(2, 2), Some(Even(1, 2))),
        (Even(3, 3), Some(Even(1, 1))),
        (Tail(2, 12.0), Some(Tail(1, 8.0))),
    ]
};

/// What comes before an item: a situation of [`Topic::Next`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Edge {
    Word,
    Number,
    Mark,
    Digits,
    Letters,
    Wide,
    Other,
    Start,
    GroupStart,
    BranchStart,
    /// The start of one of three or more branches, which are mostly words.
    ListStart,
}

impl Edge {
    pub const ALL: [Self; 11] = {
        use Edge::*;
        [
            Word,
            Number,
            Mark,
            Digits,
            Letters,
            Wide,
            Other,
            Start,
            GroupStart,
            BranchStart,
            ListStart,
        ]
    };

    /// What follows `row`, which starts at this edge.
    pub fn after(self, row: &[Item]) -> Self {
        let Some(item) = row.last() else { return self };
        match (&item.atom, item.atom.sort()) {
            (Atom::Group(rows), _) => Self::Other.after(&rows[0]),
            (_, Sort::Word) => Self::Word,
            (_, Sort::Number) => Self::Number,
            (_, Sort::Mark) => Self::Mark,
            (_, Sort::Digits) => Self::Digits,
            (_, Sort::Letters) => Self::Letters,
            (_, Sort::Wide) => Self::Wide,
            _ => Self::Other,
        }
    }

    /// The edge at which each of a group's `branches` starts.
    pub fn inside(branches: usize) -> Self {
        [Self::GroupStart, Self::BranchStart, Self::ListStart][branches.clamp(1, 3) - 1]
    }

    /// The situation of [`Topic::More`] after `row`, which starts here. Inner rows are never empty.
    fn more(self, row: &[Item]) -> Option<usize> {
        let length = row.len();
        match (self, length) {
            (Self::Start, 1..) if row.iter().all(|it| it.count.is_optional) => Some(8),
            (Self::Start, 0 | 1) => Some(length),
            (Self::Start, _) => Some(if length < 5 { 2 } else { 3 }),
            (_, 0) => None,
            (Self::GroupStart, _) => Some(if length == 1 { 4 } else { 5 }),
            _ => Some(6 + usize::from(self == Self::ListStart)),
        }
    }
}

pub(super) struct Prior {
    pub odds: Arc<Odds>,
    pub forms: Forms,
}

impl Prior {
    pub fn chance<C: Chance>(&self, pattern: &Pattern) -> C {
        self.row(&pattern.0, Edge::Start, 0, &mut Vec::new())
    }

    /// What `items` cost in the middle of a row, apart from the [`link`](Self::link) to the first.
    pub fn stretch<C: Chance>(&self, items: &[Item]) -> C {
        let (mut chance, mut earlier) = (C::certain(), Vec::new());
        for (at, item) in items.iter().enumerate() {
            if at > 0 {
                chance *= self.link(Edge::Start.after(&items[..at]), item.atom.sort(), 0);
            }
            chance *= self.choice::<C>(Topic::More, 2, &[way(false), way(true)])
                * self.item(item, 0, &mut earlier);
        }
        chance
    }

    /// The sort as which `set` is likeliest.
    pub fn sort_of(&self, set: &CharSet) -> Sort {
        let chance = |&sort: &Sort| {
            let item = Item::once(Atom::Class(sort, set.clone()));
            OrderedFloat(self.stretch::<Logs>(&[item]).best())
        };
        SORTS[Sort::Mark as usize..=Sort::Set as usize]
            .iter()
            .copied()
            .max_by_key(chance)
            .unwrap_or(Sort::Set)
    }

    fn row<'p, C: Chance>(
        &self,
        row: &'p [Item],
        start: Edge,
        depth: usize,
        earlier: &mut Vec<&'p Item>,
    ) -> C {
        let mut chance: C = self.more(start, row, false);
        for (at, item) in row.iter().enumerate() {
            let link: C = self.link(start.after(&row[..at]), item.atom.sort(), depth);
            chance *=
                self.more::<C>(start, &row[..at], true) * link * self.item(item, depth, earlier);
        }
        chance
    }

    /// The chance that the rule is `pattern` itself, has a twist, or is a list of a few of its words.
    pub fn rule<C: Chance>(
        &self,
        pattern: &Pattern,
        (positives, all): (usize, usize),
        rule: usize,
    ) -> C {
        let situation = usize::from(positives > 0 && all > 1) + usize::from(positives > 11);
        let is_word = |item: &Item| match &item.atom {
            Atom::Field(field) => field.name == "capitalised",
            atom => atom.sort() == Sort::Letters && item.count.max != Some(1),
        };
        let may_list = (3..=16).contains(&positives) && matches!(&*pattern.0, [it] if is_word(it));
        let listed = if may_list { way(rule == 2) } else { (0.0, 0.0) };
        self.choice(Topic::Rule, situation, &[way(rule == 0), way(rule == 1), listed])
    }

    pub fn choice<C: Chance>(&self, topic: Topic, situation: usize, ways: &[Way]) -> C {
        C::choice(&self.odds, self.odds.table(topic, situation), ways)
    }

    fn more<C: Chance>(&self, start: Edge, row: &[Item], goes_on: bool) -> C {
        match start.more(row) {
            Some(situation) => self.choice(Topic::More, situation, &[way(!goes_on), way(goes_on)]),
            None => C::from_log(f32::from(goes_on).ln()),
        }
    }

    /// The chance that an item of `sort` comes next.
    pub fn link<C: Chance>(&self, edge: Edge, sort: Sort, depth: usize) -> C {
        let ways = SORTS.map(|other| {
            let open = self.is_open(other, depth);
            (open * f32::from(other == sort), open)
        });
        self.choice(Topic::Next, edge as usize, &ways)
    }

    fn is_open(&self, sort: Sort, depth: usize) -> f32 {
        let has_atoms = |forms: &Vec<_>| forms.iter().any(|form| self.forms.is_open(form));
        f32::from(self.forms.by_sort.get(sort as usize).map_or(depth < MAX_DEPTH, has_atoms))
    }

    fn item<'p, C: Chance>(&self, item: &'p Item, depth: usize, earlier: &mut Vec<&'p Item>) -> C {
        let Item { atom, count } = item;
        let sort = atom.sort();
        let alike = earlier.iter().filter(|other| other.atom.sort() == sort);
        let mut same = alike.clone().filter(|other| other.atom == *atom);
        let counted = same.next_back().map(|other| other.count);
        let echoes = alike
            .clone()
            .filter(|other| closer(&other.atom).as_ref().unwrap_or(&other.atom) == atom);
        let alike = alike.count();
        let again = (echoes.count() as f32 / alike.max(1) as f32, f32::from(alike > 0));

        // A long word's chance is too small for a table, so the likeliest form is factored out.
        let mut ways = [(0.0, 0.0); 7];
        let (forms, scale) = if let Atom::Group(rows) = atom {
            let spreads = if rows.len() == 1 { &[Spread::Even(1, 1)][..] } else { &BRANCHES };
            for (way, spread) in ways.iter_mut().zip(spreads) {
                *way = (spread.chance(rows.len()) as f32, 1.0);
            }
            (spreads.len(), self.branches(rows, depth + 1, earlier))
        } else {
            let (forms, mut logs) = (&self.forms.by_sort[sort as usize], [f64::NEG_INFINITY; 7]);
            for (log, form) in logs.iter_mut().zip(forms) {
                *log = self.forms.log_chance(form, atom);
            }
            let scale = logs.into_iter().fold(f64::from(f32::MIN), f64::max);
            for ((way, form), log) in ways.iter_mut().zip(forms).zip(logs) {
                *way = ((log - scale).exp() as f32, f32::from(self.forms.is_open(form)));
            }
            (forms.len(), C::from_log(scale as f32))
        };
        ways[forms].1 = again.1;
        let mut chance = scale * self.choice(Topic::Form, sort as usize, &ways[..=forms]);
        if again.0 > 0.0 {
            ways = ways.map(|(_, open)| (0.0, open));
            ways[forms] = again;
            chance = chance.or(self.choice(Topic::Form, sort as usize, &ways[..=forms]));
        }
        let situation = counted_as(atom, earlier.is_empty());
        earlier.push(item);

        let bounds = |count: &Count| (count.min, count.max);
        let mut ways = [(0.0, 0.0); COUNTS.len() + 1];
        for (way, (least, more)) in ways.iter_mut().zip(COUNTS) {
            let most = match (more, count.max) {
                (Some(more), Some(max)) => more.chance(max - count.min),
                (more, max) => f64::from(more.is_none() && max.is_none()),
            };
            *way = ((least.chance(count.min) * most) as f32, 1.0);
        }
        ways[COUNTS.len()] = counted.map_or((0.0, 0.0), |it| way(bounds(&it) == bounds(count)));
        let optional = [way(!count.is_optional), way(count.is_optional)];
        chance
            * self.choice(Topic::Count, situation, &ways)
            * self.choice(Topic::Optional, optional_as(atom, *count, situation), &optional)
    }

    /// The branches are drawn one by one and then sorted, so each order counts.
    fn branches<'p, C: Chance>(
        &self,
        rows: &'p [Row],
        depth: usize,
        earlier: &mut Vec<&'p Item>,
    ) -> C {
        let factorial = |n: usize| (1..=n).map(|n| (n as f32).ln()).sum::<f32>();
        let repeats: f32 = rows.chunk_by(|a, b| a == b).map(|same| factorial(same.len())).sum();
        let (mut chance, outside) = (C::from_log(factorial(rows.len()) - repeats), earlier.len());
        for row in rows {
            chance *= self.row(row, Edge::inside(rows.len()), depth, earlier);
            earlier.truncate(outside);
        }
        chance
    }

    pub fn draw(&self, user: usize, random: &mut Random) -> Pattern {
        Pattern(self.draw_row(user, Edge::Start, 0, &[], random))
    }

    fn draw_row(
        &self,
        user: usize,
        start: Edge,
        depth: usize,
        outside: &[Item],
        random: &mut Random,
    ) -> Row {
        let pick = |topic, situation, opens: &[f32], random: &mut Random| {
            self.odds.pick(self.odds.table(topic, situation), user, opens, random)
        };
        let mut earlier = outside.to_vec();
        while (start.more(&earlier[outside.len()..]))
            .is_none_or(|situation| pick(Topic::More, situation, &[1.0; 2], random) == 1)
        {
            let edge = start.after(&earlier[outside.len()..]) as usize;
            let opens = SORTS.map(|sort| self.is_open(sort, depth));
            let sort = SORTS[pick(Topic::Next, edge, &opens, random)];
            let alike: Vec<&Item> = earlier.iter().filter(|it| it.atom.sort() == sort).collect();
            let forms = self.forms.by_sort.get(sort as usize);
            let mut opens: Vec<f32> = match forms {
                Some(forms) => forms.iter().map(|form| self.forms.is_open(form).into()).collect(),
                None => vec![1.0; if sort == Sort::Group { 1 } else { BRANCHES.len() }],
            };
            opens.push(f32::from(!alike.is_empty()));
            let form = pick(Topic::Form, sort as usize, &opens, random);
            let atom = match forms {
                _ if form + 1 == opens.len() => {
                    let atom = &alike[random.below(alike.len())].atom;
                    closer(atom).unwrap_or_else(|| atom.clone())
                }
                Some(forms) => self.forms.draw(&forms[form], random),
                None => {
                    let count = if sort == Sort::Group { 1 } else { BRANCHES[form].draw(random) };
                    let row =
                        |_| self.draw_row(user, Edge::inside(count), depth + 1, &earlier, random);
                    Atom::choice((0..count).map(row).collect())
                }
            };
            let counted = alike.iter().rfind(|it| it.atom == atom).map(|it| it.count);
            let mut opens = [1.0; COUNTS.len() + 1];
            opens[COUNTS.len()] = counted.is_some().into();
            let situation = counted_as(&atom, earlier.is_empty());
            let count = match COUNTS.get(pick(Topic::Count, situation, &opens, random)) {
                Some((least, more)) => {
                    let min = least.draw(random);
                    Count { is_optional: false, min, max: more.map(|more| min + more.draw(random)) }
                }
                None => counted.unwrap_or(Count::ONCE),
            };
            let optional =
                pick(Topic::Optional, optional_as(&atom, count, situation), &[1.0; 2], random);
            earlier.push(Item { atom, count: count.or_none(optional == 1) });
        }
        earlier[outside.len()..].into()
    }
}

/// What comes again of an opening bracket is its closing one.
fn closer(atom: &Atom) -> Option<Atom> {
    let Atom::Text(text) = atom else { return None };
    let (_, closer) = "([{<".chars().zip(")]}>".chars()).find(|pair| pair.0 == text[0])?;
    Some(Atom::Text([closer].into()))
}

/// The situation of [`Topic::Count`].
fn counted_as(atom: &Atom, is_first: bool) -> usize {
    match (atom, atom.sort()) {
        (Atom::Text(text), Sort::Word) if text.len() == 1 => 0,
        (Atom::Text(text), Sort::Number) if text.len() == 1 => 9,
        (_, Sort::Wide) if !is_first => 10,
        (_, Sort::Mark) => 1,
        (_, Sort::Digits) => 2,
        (_, Sort::Letters | Sort::Mixed) => 3,
        (Atom::Class(_, set), Sort::Wide) if !CharSet::dot().is_subset(set) => 8,
        (_, Sort::Wide) => 4,
        (_, Sort::Set) => 5,
        (_, Sort::Group) => 6,
        _ => 7,
    }
}

/// The situation of [`Topic::Optional`]. A group that comes once has no other reason to be one.
fn optional_as(atom: &Atom, count: Count, counted_as: usize) -> usize {
    match (atom.sort(), count.min, count.max) {
        (Sort::Group, _, Some(1)) => 11,
        (_, 1, _) => counted_as,
        _ => 12,
    }
}
