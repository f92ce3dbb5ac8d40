//! The edits. Each looks at what its items matched in the positives, so that it keeps matching them.

use super::dice::Dice;
use super::generalize;
use super::sketch::Sketcher;
use super::texts::few_words;
use crate::learner::language::{Atom, Count, Item, Matcher, Next, Pattern, Symbols, Verdict};
use crate::learner::score::Evidence;

/// One use of an item: which positive, which part of it, and how many times round.
#[derive(Clone, Copy)]
struct Use {
    positive: usize,
    start: usize,
    end: usize,
    count: usize,
}

/// How a pattern parses the positives.
pub(super) struct Alignment {
    /// For each item, its uses. Neighbours in a row have theirs in the same order.
    uses: Vec<Vec<Use>>,
}

impl Alignment {
    pub fn new(pattern: &Pattern, evidence: &Evidence) -> Self {
        let mut matcher = Matcher::new(pattern);
        let mut uses = vec![Vec::new(); matcher.nodes().len()];
        for (positive, text) in evidence.positive_texts().enumerate() {
            if matcher.parse(text) == Verdict::Accepted {
                for visit in matcher.visits() {
                    let (start, end, count) = (visit.start, visit.end, visit.count);
                    uses[visit.node].push(Use { positive, start, end, count });
                }
            }
        }
        Self { uses }
    }
}

#[derive(Clone, Copy)]
enum Edit {
    /// Another class for what a run matched.
    Class,
    /// Other bounds around the counts that an item had.
    Count,
    /// One bound moved by one, which may move characters to a neighbour.
    Nudge,
    /// A new sketch of what a few items matched.
    Resketch,
    /// One run for what a few items matched.
    Merge,
    /// A list of the very words that a few items matched.
    Spell,
    /// An item made the same as another.
    Copy,
    /// An item dropped, made optional or repeated, or given a new neighbour.
    Restructure,
}

const EDITS: [(Edit, f64); 8] = [
    (Edit::Class, 2.0),
    (Edit::Count, 2.2),
    (Edit::Nudge, 0.8),
    (Edit::Resketch, 3.5),
    (Edit::Merge, 0.7),
    (Edit::Spell, 0.25),
    (Edit::Copy, 0.3),
    (Edit::Restructure, 0.5),
];

/// Edits one pattern.
pub(super) struct Reviser<'a> {
    pub pattern: &'a Pattern,
    pub alignment: &'a Alignment,
    pub evidence: &'a Evidence,
}

impl Reviser<'_> {
    /// A random edit of the pattern, or `None` if the one drawn does not apply.
    pub fn revise(&self, dice: &mut Dice) -> Option<Pattern> {
        let matcher = Matcher::new(self.pattern);
        let nodes = matcher.nodes();
        // A separator is seldom what is wrong.
        let marks = self.evidence.classes.alphabet.marks();
        let is_separator = |at: usize| nodes[at].item.class().is_some_and(|it| it.is_subset(marks));
        let first = dice.any(0..nodes.len())?;
        let first = if is_separator(first) { dice.below(nodes.len()) } else { first };
        let item = nodes[first].item;
        let edit = dice.pick(&EDITS);
        let row = match edit {
            Edit::Class => return self.reclass(&matcher, first, dice),
            Edit::Count => vec![self.recount(item, first, dice)],
            Edit::Nudge => vec![Item { count: nudged(item.count, dice)?, ..item.clone() }],
            Edit::Copy => {
                let model = nodes[dice.below(nodes.len())].item;
                vec![if dice.chance(0.6) {
                    model.clone()
                } else {
                    Item { count: model.count, ..item.clone() }
                }]
            }
            Edit::Restructure => self.restructure(item, dice)?,
            Edit::Resketch | Edit::Merge | Edit::Spell => {
                let width = dice.pick(&[(1, 3.0), (2, 3.0), (3, 2.0), (4, 0.7), (usize::MAX, 1.0)]);
                let following = |&at: &usize| match nodes[at].next {
                    Next::Item(next) => Some(next),
                    _ => None,
                };
                let span: Vec<usize> =
                    std::iter::successors(Some(first), following).take(width).collect();
                return self.resketch(&span, edit, dice);
            }
        };
        let with_copies = dice.chance(0.5);
        Some(self.pattern.rewritten(|number, other| {
            (number == first || (with_copies && other == item)).then(|| row.clone())
        }))
    }

    /// What the items from `first` to `last` of one row matched together.
    fn texts(&self, first: usize, last: usize) -> impl Iterator<Item = &[u8]> {
        let uses = &self.alignment.uses;
        let text = |(from, to): (&Use, &Use)| {
            &self.evidence.positives[from.positive].symbols[from.start..to.end]
        };
        uses[first].iter().zip(&uses[last]).map(text)
    }

    /// Changes the class of one run, or of every run that has that class.
    fn reclass(&self, matcher: &Matcher, first: usize, dice: &mut Dice) -> Option<Pattern> {
        let nodes = matcher.nodes();
        let old = nodes[first].item.class()?;
        let is_tied = dice.chance(0.4);
        let changes = |at: usize| at == first || (is_tied && nodes[at].item.class() == Some(old));
        let texts = (0..nodes.len()).filter(|&at| changes(at)).flat_map(|at| self.texts(at, at));
        let mut seen: Symbols = texts.flatten().copied().collect();
        if seen.is_empty() || dice.chance(0.05) {
            // Perhaps a neighbour can take the rest.
            let known = if seen.is_empty() { old } else { seen };
            seen = Symbols::one(dice.any(known.iter())?);
        }
        let class = generalize::class(seen, self.evidence, dice);
        Some(
            self.pattern
                .rewritten(|at, item| changes(at).then(|| vec![Item::run(class, item.count)])),
        )
    }

    fn recount(&self, item: &Item, number: usize, dice: &mut Dice) -> Item {
        let counts = self.alignment.uses[number].iter().map(|used| used.count);
        match (item.class(), Count::spanning(counts.clone())) {
            (Some(class), Some(_)) => generalize::run(class, counts, dice),
            (_, seen) => {
                let seen = seen.unwrap_or(Count::exactly(item.count.min));
                Item { count: generalize::count(seen, dice), ..item.clone() }
            }
        }
    }

    fn restructure(&self, item: &Item, dice: &mut Dice) -> Option<Vec<Item>> {
        let symbol = dice.any(self.evidence.symbols.iter())?;
        let class = generalize::class(Symbols::one(symbol), self.evidence, dice);
        let count =
            dice.pick(&[(Count::OPTIONAL, 1.0), (Count::at_least(0), 2.0), (Count::ONCE, 1.0)]);
        let (item, extra) = (item.clone(), Item::run(class, count));
        Some(match (dice.below(7), &item.atom) {
            (0 | 1, _) => Vec::new(),
            (2, _) => vec![extra, item],
            (3, _) => vec![item, extra],
            (4, _) => vec![Item::optional(vec![item])],
            (5, Atom::Group(group)) => group.branches[dice.below(group.branches.len())].clone(),
            _ => vec![Item::choice(vec![vec![item], vec![extra]], count)],
        })
    }

    fn resketch(&self, span: &[usize], edit: Edit, dice: &mut Dice) -> Option<Pattern> {
        let texts: Vec<&[u8]> = self.texts(span[0], span[span.len() - 1]).collect();
        if texts.iter().all(|text| text.is_empty()) {
            return None;
        }
        let mut sketcher = Sketcher::new(self.evidence, dice);
        let mut row = match edit {
            Edit::Merge => vec![sketcher.cover(&texts)],
            Edit::Spell => vec![few_words(texts)?],
            _ => sketcher.row(texts),
        };
        Some(
            self.pattern
                .rewritten(|number, _| span.contains(&number).then(|| std::mem::take(&mut row))),
        )
    }
}

fn nudged(Count { min, max }: Count, dice: &mut Dice) -> Option<Count> {
    let (min, max) = match (dice.below(6), max) {
        (0, _) => (min.checked_sub(1)?, max),
        (1, _) => (min + 1, max),
        (2, Count::UNBOUNDED) => (min, min + dice.below(4)),
        (3, Count::UNBOUNDED) => (min + 1, max),
        (_, Count::UNBOUNDED) => (min.checked_sub(1)?, max),
        (2, _) => (min, max - 1),
        (3, _) => (min, max + 1),
        (4, _) => (min + 1, max + 1),
        _ => (min.checked_sub(1)?, max - 1),
    };
    (min <= max).then_some(Count { min, max })
}
