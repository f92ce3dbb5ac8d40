//! The typist: the strings that a person gives for a regex.
//!
//! To type a match, they go through the pattern's items, and choose each count, branch and key with
//! the earlier strings in mind. To type a miss, they do the same but break a rule or add stray text,
//! or else type something unrelated. `write` is that process, and `read` its
//! probabilities.

mod habit;
mod plan;
mod read;
mod write;

use std::sync::Arc;

use ppl_infer::prelude::Random;

pub(super) use self::habit::{Habit, Span};
use self::plan::{AFTER, BEFORE, Body, Plan, WHOLE};
use super::odds::{Chance, Logs, Odds};
use super::pattern::{Atom, Count, Item, Pattern, Sort};
use super::repertoire::Repertoire;
use crate::CharSet;

const MAX_KEYS_KEPT: usize = 1 << 21;

/// What a person means to type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Aim {
    Match,
    Miss,
}

/// How a string is typed: the rows of the plan that it goes through, and the rules that it breaks.
type Manner = (&'static [usize], u8);
const MATCH: Manner = (&[WHOLE], 0);
/// The near misses. The other ways to miss are the [`strays`].
const NEAR: [Manner; 4] =
    [(&[WHOLE], 1), (&[WHOLE], 2), (&[BEFORE, WHOLE], 0), (&[WHOLE, AFTER], 0)];

/// What an unrelated string is typed as: any text, a word, or a placeholder such as `n/a`.
fn strays(repertoire: &Repertoire) -> [Item; 3] {
    let letters = repertoire.blocks[1].union(&repertoire.blocks[2]);
    let letters = if letters.is_empty() { repertoire.keys.clone() } else { letters };
    [
        Pattern::anything().0[0].clone(),
        Item { atom: Atom::Class(Sort::Letters, letters), count: Count::PLUS },
        Item::once(repertoire.placeholders.clone()),
    ]
}

/// What each item of a row took, each time that the row was typed.
pub(super) struct Parse {
    pub spans: Vec<Span>,
    pub branches: Vec<Vec<Parse>>,
}

pub(super) struct Typist<C> {
    odds: Arc<Odds>,
    repertoire: Arc<Repertoire>,
    pub habit: Habit,
    /// For each string, whether it is a negative, and its chance as each of the [`strays`].
    labels: Vec<(bool, [Option<C>; 3])>,
    plan: Plan,
    /// The chance of each key of the text under each class, once it has been needed.
    keys: Vec<Vec<Option<C>>>,
    /// The steps of the parses of the string being read, each with the one before it.
    steps: Vec<(Option<usize>, read::Note)>,
    /// Empty lists, kept to save allocating them.
    trail: Vec<usize>,
    spares: Vec<Vec<read::Progress<C>>>,
    end: usize,
    /// Whether stray text follows the row being read, which may then end anywhere.
    may_end: bool,
    /// The steps taken in all, and where that count must stop for this string.
    pub work: usize,
    limit: usize,
    has_given_up: bool,
}

impl<C: Chance> Typist<C> {
    /// A typist who has typed `strings`, each with whether it is a negative.
    pub fn new<'a>(
        odds: Arc<Odds>,
        repertoire: Arc<Repertoire>,
        strings: impl Iterator<Item = (&'a str, bool)>,
    ) -> Self {
        let (mut habit, mut labels) = (Habit::new(repertoire.clone()), Vec::new());
        for (text, is_negative) in strings {
            habit.begin(is_negative);
            text.chars().for_each(|c| habit.push(c));
            labels.push((is_negative, [None; 3]));
        }
        let mut typist = Self {
            odds,
            repertoire,
            habit,
            labels,
            plan: Plan::default(),
            keys: Vec::new(),
            steps: Vec::new(),
            trail: Vec::new(),
            spares: Vec::new(),
            end: 0,
            may_end: false,
            work: 0,
            limit: 0,
            has_given_up: false,
        };
        for (number, stray) in strays(&typist.repertoire).into_iter().enumerate() {
            typist.plan.lay_out(&[stray], &typist.repertoire);
            for (string, span) in typist.habit.strings.clone().iter().enumerate() {
                typist.labels[string].1[number] = typist.read(span, MATCH).map(|it| it.chance);
            }
        }
        typist
    }

    /// The chance of all the strings under `row`, and the aim of each: the one in `aims` or, if
    /// there is none, to match if it does. It is `None` if they cannot be typed so.
    pub fn chance(&mut self, row: &[Item], aims: Option<&[Aim]>) -> Option<(C, Vec<Aim>)> {
        if self.keys.len() * self.habit.text.len() > MAX_KEYS_KEPT {
            (self.plan, self.keys) = Default::default();
        }
        self.plan.lay_out(row, &self.repertoire);
        self.has_given_up = false;
        let (mut chance, mut found) = (C::certain(), Vec::with_capacity(self.labels.len()));
        for string in 0..self.labels.len() {
            let (span, aim) = (self.habit.strings[string].clone(), aims.map(|aims| aims[string]));
            self.plan.is_negative = self.labels[string].0;
            let parse = if aim == Some(Aim::Miss) { None } else { self.read(&span, MATCH) };
            found.push(if parse.is_some() { Aim::Match } else { Aim::Miss });
            chance *= match parse {
                Some(parse) => {
                    self.remember(&parse);
                    parse.chance
                }
                None if aim == Some(Aim::Match) => return None,
                None => self.miss(string, &span)?,
            };
        }
        (!self.has_given_up).then_some((chance, found))
    }

    fn miss(&mut self, string: usize, span: &Span) -> Option<C> {
        let near = NEAR.map(|manner| self.read(span, manner).map(|parse| parse.chance));
        let (_, strays) = self.labels[string];
        let weighed = near
            .into_iter()
            .chain(strays)
            .enumerate()
            .filter_map(|(own, chance)| Some(chance? * self.decide(self.plan.miss(own))));
        weighed.reduce(C::or)
    }

    /// The chance that `row` gives each of `spans` of the positives in turn.
    pub fn chance_of_spans(&mut self, row: &[Item], spans: &[Span]) -> Option<C> {
        self.plan.lay_out(row, &self.repertoire);
        self.plan.is_negative = false;
        self.work += self.plan.nodes.len();
        spans.iter().try_fold(C::certain(), |chance, span| {
            let parse = self.read(span, MATCH)?;
            self.remember(&parse);
            Some(chance * parse.chance)
        })
    }

    /// How the strings that matched were parsed by the row last weighed.
    pub fn parse(&self) -> Vec<Parse> {
        self.parse_of(WHOLE)
    }

    fn parse_of(&self, row: usize) -> Vec<Parse> {
        let item = |node: usize| Parse {
            spans: self.plan.memories[node].uses.iter().map(|(span, _)| span.clone()).collect(),
            branches: match &self.plan.nodes[node].body {
                Body::Rows(rows) => rows.clone().map(|row| self.parse_of(row)).collect(),
                _ => Vec::new(),
            },
        };
        self.plan.rows[row].clone().map(item).collect()
    }

    /// The chance of the key at `at`, were any allowed.
    pub fn unconstrained(&mut self, at: usize) -> C {
        let any = self.plan.class(&CharSet::all(), &self.repertoire);
        self.key(any, at)
    }

    fn key(&mut self, class: usize, at: usize) -> C {
        if let Some(&Some(known)) = self.keys.get(class).and_then(|keys| keys.get(at)) {
            return known;
        }
        self.keys.resize_with(self.plan.classes.len(), Vec::new);
        self.keys[class].resize(self.habit.text.len(), None);
        self.work += 4;
        let (keys, c) = (&self.plan.classes[class], self.habit.text[at]);
        let key = self.habit.key(
            &self.odds,
            at,
            c,
            |key| keys.set.contains(key),
            |block| keys.shares[block],
        );
        *self.keys[class][at].insert(key)
    }

    /// The chance of `c` at `at`, among the keys that are not the node's own.
    fn stray(&self, node: usize, at: usize, c: char) -> C {
        let Repertoire { blocks, keys, .. } = &*self.repertoire;
        let own = match &self.plan.nodes[node].body {
            Body::Class(class) => self.plan.classes[*class].set.clone(),
            Body::Char(own) => CharSet::single(*own),
            Body::Rows(_) => keys.clone(),
        };
        let share = |block: usize| {
            blocks[block].difference(&own).len() as f32 / blocks[block].len().max(1) as f32
        };
        self.habit.key(&self.odds, at, c, |key| !own.contains(key), share)
    }
}

impl Typist<Logs> {
    /// Types a string for each aim and label, if none of the attempts fails.
    pub fn write(
        &mut self,
        row: &[Item],
        wanted: impl Iterator<Item = (Aim, bool)>,
        user: usize,
        random: &mut Random,
    ) -> Option<Vec<String>> {
        self.plan.lay_out(row, &self.repertoire);
        let mut writer = write::Writer { typist: self, user, random, faults: 0 };
        wanted.map(|(aim, is_negative)| writer.string(aim, is_negative)).collect()
    }
}
