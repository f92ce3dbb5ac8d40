//! A pattern laid out for typing, with what the typist remembers of each item.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::habit::Span;
use crate::CharSet;
use crate::learner::odds::{Spread, Topic, Way, way};
use crate::learner::pattern::{Atom, Count, Item, Row, Sort};
use crate::learner::repertoire::Repertoire;

/// A set of characters, blurred to a bit each for ASCII and one for the rest. [`END`] is a bit too.
pub(super) type Bits = u128;
pub(super) const END: Bits = 1;

/// How many ways there are to miss.
pub(super) const MISSES: usize = 7;

/// The rows of a plan: the pattern's, stray text before it and after it, and a stray word.
pub(super) const WHOLE: usize = 0;
pub(super) const BEFORE: usize = 1;
pub(super) const AFTER: usize = 2;
pub(super) const OTHER: usize = 3;

pub(super) fn bit(c: char) -> Bits {
    1 << u32::from(c).min(127)
}

/// Equality for texts that mostly differ at once, where a call to `memcmp` would be the whole cost.
pub(super) fn same(a: &[char], b: &[char]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a == b)
}

/// A choice and its ways.
pub(super) type Decision<const WAYS: usize> = (Topic, usize, [Way; WAYS]);

#[derive(Clone)]
pub(super) enum Body {
    Char(char),
    /// The number of its [`Keys`].
    Class(usize),
    /// The numbers of its rows.
    Rows(Range<usize>),
}

#[derive(Clone)]
pub(super) struct Node {
    pub body: Body,
    pub count: Count,
    pub is_field: bool,
    /// Whether it is a letter of a word, of which nothing is remembered.
    pub is_spelling: bool,
    /// Whether a near miss can break it.
    pub is_rule: bool,
    /// What can come after it.
    pub next: Bits,
}

/// The keys of a class.
pub(super) struct Keys {
    pub set: CharSet,
    pub shares: Vec<f32>,
    /// Whether it leaves any key out.
    has_strays: bool,
}

/// What an item has given so far.
#[derive(Default)]
pub(super) struct Memory {
    /// The text that it took each time, and in how many rounds.
    pub uses: Vec<(Span, usize)>,
    /// How many of those took a round or more.
    pub filled: usize,
    /// Its distinct values, each with its rounds and how often it came.
    pub values: Vec<(Span, usize, usize)>,
}

#[derive(Default)]
pub(super) struct Plan {
    pub nodes: Vec<Node>,
    /// The nodes of each row.
    pub rows: Vec<Range<usize>>,
    /// The chance that a near miss breaks the rule that it has come to.
    pub hazard: f32,
    /// The label of the string at hand.
    pub is_negative: bool,
    /// Whether the pattern is a list of words.
    is_list: bool,
    /// One for each node.
    pub memories: Vec<Memory>,
    /// How many times each row was taken.
    pub taken: Vec<usize>,
    /// The classes of this pattern and of earlier ones.
    pub classes: Vec<Keys>,
    numbers: FxHashMap<CharSet, usize>,
}

impl Plan {
    pub fn lay_out(&mut self, row: &[Item], repertoire: &Repertoire) {
        self.nodes.clear();
        self.rows.clear();
        self.rows.resize(OTHER + 1, 0..0);
        let (first, rules) = self.add_row(WHOLE, row, END, repertoire);
        let stray = [Item { atom: Atom::Class(Sort::Wide, CharSet::all()), count: Count::PLUS }];
        self.add_row(BEFORE, &stray, first, repertoire);
        self.add_row(AFTER, &stray, END, repertoire);
        let keys = repertoire.blocks[..3].iter().fold(CharSet::default(), |all, it| all.union(it));
        let word = [Item { atom: Atom::Class(Sort::Mixed, keys), count: Count::PLUS }];
        self.add_row(OTHER, &word, Bits::MAX, repertoire);
        self.nodes[self.rows[OTHER].start].is_rule = false;
        let is_word = |row: &Row| matches!(&**row, [it] if it.atom.sort() == Sort::Word);
        self.is_list =
            matches!(row, [Item { atom: Atom::Group(rows), .. }] if rows.iter().all(is_word));
        self.hazard = 1.0 / (rules + 1) as f32;
        self.memories.resize_with(self.memories.len().max(self.nodes.len()), Memory::default);
        for memory in &mut self.memories[..self.nodes.len()] {
            memory.uses.clear();
            memory.values.clear();
            memory.filled = 0;
        }
        self.taken.clear();
        self.taken.resize(self.rows.len(), 0);
    }

    /// Gives what can start the row or, if it can be empty, follow it; and how many rules it has.
    fn add_row(
        &mut self,
        number: usize,
        row: &[Item],
        mut next: Bits,
        repertoire: &Repertoire,
    ) -> (Bits, usize) {
        let (start, mut rules) = (self.reserve(number, row.len()), 0);
        for (at, Item { atom, count }) in row.iter().enumerate().rev() {
            let after = if count.max == Some(1) { next } else { Bits::MAX };
            let mut is_rule = count.max.is_some() || !count.is_optional;
            let (body, first) = match atom {
                Atom::Text(text) if text.len() == 1 => {
                    is_rule = true;
                    (Body::Char(text[0]), bit(text[0]))
                }
                Atom::Text(word) => {
                    rules += word.len();
                    (self.add_word(word, after), bit(word[0]))
                }
                Atom::Class(_, set) => {
                    is_rule |= !repertoire.keys.is_subset(set);
                    (Body::Class(self.class(set, repertoire)), set.ascii_bits() | 1 << 127)
                }
                Atom::Field(field) => self.add_rows(&field.branches, after, repertoire, &mut rules),
                Atom::Group(rows) => self.add_rows(rows, after, repertoire, &mut rules),
            };
            rules += usize::from(is_rule);
            let is_field = matches!(atom, Atom::Field(_));
            self.nodes[start + at] =
                Node { body, count: *count, is_field, is_spelling: false, is_rule, next };
            next = first | if count.is_optional { next } else { 0 };
        }
        (next, rules)
    }

    fn add_rows(
        &mut self,
        rows: &[Row],
        next: Bits,
        repertoire: &Repertoire,
        rules: &mut usize,
    ) -> (Body, Bits) {
        let numbers = self.rows.len()..self.rows.len() + rows.len();
        self.rows.resize(numbers.end, 0..0);
        let (mut first, mut most) = (0, 0);
        for (number, row) in numbers.clone().zip(rows) {
            let (starts, inner) = self.add_row(number, row, next, repertoire);
            (first, most) = (first | starts, most.max(inner));
        }
        *rules += most;
        (Body::Rows(numbers), first)
    }

    fn add_word(&mut self, word: &[char], after: Bits) -> Body {
        let number = self.rows.len();
        self.rows.push(0..0);
        let start = self.reserve(number, word.len());
        for (at, node) in self.nodes[start..].iter_mut().enumerate() {
            node.body = Body::Char(word[at]);
            node.next = word.get(at + 1).map_or(after, |&c| bit(c));
        }
        Body::Rows(number..number + 1)
    }

    fn reserve(&mut self, row: usize, length: usize) -> usize {
        let (start, body, count) = (self.nodes.len(), Body::Char('\0'), Count::ONCE);
        let letter =
            Node { body, count, is_field: false, is_spelling: true, is_rule: true, next: 0 };
        self.nodes.resize(start + length, letter);
        self.rows[row] = start..start + length;
        start
    }

    pub fn class(&mut self, set: &CharSet, repertoire: &Repertoire) -> usize {
        self.numbers.get(set).copied().unwrap_or_else(|| {
            self.numbers.insert(set.clone(), self.classes.len());
            let (shares, has_strays) = (repertoire.shares(set), !repertoire.keys.is_subset(set));
            self.classes.push(Keys { set: set.intersection(&repertoire.keys), shares, has_strays });
            self.classes.len() - 1
        })
    }

    /// Whether an optional item is left out. People tend to do as they did before, most of all in a
    /// negative, which is no place to show off a `?`.
    pub fn skip(&self, node: usize, skips: bool) -> Decision<4> {
        let Memory { uses, filled, .. } = &self.memories[node];
        let before = |hit: bool, count: usize| (f32::from(hit) * count as f32, count as f32);
        let ways =
            [way(skips), way(!skips), before(skips, uses.len() - filled), before(!skips, *filled)];
        let is_open = self.nodes[node].count.max.is_none();
        (Topic::Skip, if is_open { 1 } else { 2 * usize::from(self.is_negative) }, ways)
    }

    /// How many rounds an item takes. Teachers show their bounds, and data repeats its lengths, so
    /// that a few equal lengths are little evidence of a fixed one.
    pub fn times(&self, node: usize, times: usize) -> Decision<9> {
        let Node { count: Count { min, max, .. }, ref body, .. } = self.nodes[node];
        let (mut used, mut same, mut has_min, mut has_max) = (0.0, 0.0, false, false);
        let mut near = (0.0, 0.0);
        for &(_, earlier) in self.memories[node].uses.iter().filter(|it| it.1 > 0) {
            (used, same) = (used + 1.0, same + f32::from(earlier == times));
            near.0 += f32::from(earlier.abs_diff(times) == 1);
            near.1 += f32::from(earlier > min) + f32::from(Some(earlier) != max);
            (has_min, has_max) = (has_min || earlier == min, has_max || Some(earlier) == max);
        }
        let spread = |spread: Spread| (spread.chance(times) as f32, 1.0);
        let closed = (0.0, 0.0);
        let [short, middling, long] = match max {
            Some(max) => [
                Spread::Even(min, max.min(min + 2)),
                Spread::Even(min, max),
                Spread::Even(min.midpoint(max), max),
            ],
            None => [
                Spread::Tail(min, 5.0),
                Spread::Even(min + 2, min + 8),
                Spread::Tail(min + 4, 30.0),
            ],
        };
        let (least, most) = (way(times == min), max.map_or(closed, |max| way(times == max)));
        let ways = [
            least,
            most,
            if has_min { closed } else { least },
            if has_max { closed } else { most },
            spread(short),
            spread(middling),
            spread(long),
            (same, used),
            near,
        ];
        let situation = match body {
            Body::Class(_) => usize::from(max.is_none()),
            Body::Char(_) => 2 + usize::from(max.is_none()),
            Body::Rows(_) => 4,
        };
        (Topic::Times, situation, ways)
    }

    /// Which of `rows` is taken. A field's first is its usual values.
    pub fn branch(&self, node: usize, rows: &Range<usize>, row: usize) -> Decision<4> {
        let taken = &self.taken[rows.clone()];
        let unshown = taken.iter().filter(|&&times| times == 0).count() as f32;
        let is_field = self.nodes[node].is_field;
        let ways = [
            if is_field { way(row == rows.start) } else { (0.0, 0.0) },
            (1.0 / rows.len() as f32, 1.0),
            (f32::from(self.taken[row] == 0) / unshown.max(1.0), unshown.min(1.0)),
            (self.taken[row] as f32, taken.iter().sum::<usize>() as f32),
        ];
        (Topic::Branch, if self.is_list { 2 } else { is_field.into() }, ways)
    }

    /// Whether a value of this node can come again whole: that of a run or a field can.
    pub fn has_values(&self, node: usize) -> bool {
        let Node { body, count, is_field, .. } = &self.nodes[node];
        if matches!(body, Body::Class(_)) {
            count.max != Some(1)
        } else {
            *is_field && count.max == Some(1)
        }
    }

    /// Which way a string misses. In a column of listed words, other text is seldom dirt.
    pub fn miss(&self, own: usize) -> Decision<MISSES> {
        let text = if self.is_list && !self.is_negative { 1e-5 } else { 1.0 };
        let opens = [1.0, 1.0, 1.0, 1.0, text, text, 1.0];
        let ways = std::array::from_fn(|way| (f32::from(way == own) * opens[way], opens[way]));
        (Topic::Miss, usize::from(!self.is_negative), ways)
    }

    /// The situation of [`Topic::Reuse`].
    pub fn reuse(&self, node: usize) -> usize {
        2 * usize::from(self.nodes[node].is_field) + usize::from(self.is_negative)
    }

    /// How open each way of [`Topic::Reuse`] is, after Good and Turing.
    pub fn reuse_opens(&self, node: usize) -> [f32; 3] {
        let Memory { values, filled, .. } = &self.memories[node];
        [values.len().max(1), (*filled).min(1), filled - values.len()].map(|count| count as f32)
    }

    pub fn remember(&mut self, node: usize, span: Span, times: usize, text: &[char]) {
        let (has_values, memory) = (self.has_values(node), &mut self.memories[node]);
        if has_values && times > 0 {
            match memory.values.iter_mut().find(|it| same(&text[it.0.clone()], &text[span.clone()]))
            {
                Some(value) => value.2 += 1,
                None => memory.values.push((span.clone(), times, 1)),
            }
        }
        memory.filled += usize::from(times > 0);
        memory.uses.push((span, times));
    }

    /// Whether a near miss can put a stray word for the node. For a whole list, that is not near.
    pub fn may_swap(&self, node: usize) -> bool {
        matches!(self.nodes[node].body, Body::Rows(_)) && !self.is_list
    }

    /// How a rule is broken.
    pub fn fault(&self, node: usize, fault: Fault) -> Decision<6> {
        let Node { count, body, .. } = &self.nodes[node];
        let fewest = usize::from(count.is_optional);
        let miscount = |spread: Option<Spread>| match (spread, fault) {
            (None, _) => (0.0, 0.0),
            (Some(spread), Fault::Times(times)) => (spread.chance(times) as f32, 1.0),
            _ => (0.0, 1.0),
        };
        let fewer = |low| (count.min > fewest).then(|| Spread::Even(low, count.min - 1));
        let has_strays = match body {
            Body::Char(_) => true,
            Body::Class(class) => self.classes[*class].has_strays,
            Body::Rows(_) => false,
        };
        let stray = |own| if has_strays { way(fault == own) } else { (0.0, 0.0) };
        let ways = [
            miscount(fewer(count.min - 1)),
            miscount(count.max.map(|max| Spread::Even(max + 1, max + 1))),
            miscount(fewer(fewest)),
            miscount(count.max.map(|max| Spread::Tail(max + 1, 6.0))),
            if self.may_swap(node) { way(fault == Fault::Replace) } else { stray(Fault::Replace) },
            stray(Fault::Insert),
        ];
        (Topic::Fault, 0, ways)
    }
}

/// What a near miss does to one item.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fault {
    /// It comes this many times, which is too few or too many.
    Times(usize),
    /// One of its keys is a stray or, if it is a word or a group, all of it is a stray word.
    Replace,
    /// A stray key is put in.
    Insert,
}
