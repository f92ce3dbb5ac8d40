//! Parses a string by a pattern, or finds the one fault that keeps it from matching.
//!
//! It backtracks, since the likelihood needs to know which item matched what, and it gives up after
//! a number of steps linear in the string. That rules out patterns that are slow in real engines.

use super::{Atom, Item, Pattern};

const BASE_STEPS: usize = 400;
const STEPS_PER_SYMBOL: usize = 40;
const MAX_DEPTH: usize = 1500;

/// Where matching goes on after an item.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Next {
    Item(usize),
    /// The end of a round of this group.
    Close(usize),
    End,
}

/// An item with its place in the pattern.
pub(crate) struct Node<'p> {
    pub item: &'p Item,
    pub next: Next,
    /// For the first item of a branch, the first item of the following one.
    pub next_branch: Option<usize>,
    /// Whether it leaves what it can to a narrower class after it, as `.*` does in `.*s+`.
    is_lazy: bool,
}

/// One use of an item in a parse.
#[derive(Clone, Copy)]
pub(crate) struct Visit {
    pub node: usize,
    pub start: usize,
    pub end: usize,
    pub count: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Accepted,
    Rejected,
    TooCostly,
}

/// How a string breaks one item's rule, the most pointed way first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fault {
    OneTooFew,
    OneTooMany,
    Missing,
    WrongCharacter,
    TooFew,
    TooMany,
    StrayCharacter,
    WrongCharacters,
    Trailing,
}

impl Fault {
    pub const COUNT: usize = Self::Trailing as usize + 1;

    /// The plainest fault that breaks the same rule: the lower bound, the upper bound or the class.
    pub fn rule(self) -> Self {
        match self {
            Self::OneTooFew | Self::Missing | Self::TooFew => Self::OneTooFew,
            Self::OneTooMany | Self::TooMany | Self::Trailing => Self::OneTooMany,
            _ => Self::WrongCharacter,
        }
    }

    /// The fault of `count` characters where `item` should be, `outsiders` of them not its own.
    fn of(item: &Item, count: usize, outsiders: usize) -> Option<Self> {
        let (min, max) = (item.count.min, item.count.max);
        Some(match outsiders {
            0 if count == 0 && min > 0 => Self::Missing,
            0 if count + 1 == min => Self::OneTooFew,
            0 if count < min => Self::TooFew,
            0 if count == max + 1 => Self::OneTooMany,
            0 if count > max => Self::TooMany,
            1 if count == max + 1 => Self::StrayCharacter,
            1 if (min..=max).contains(&count) => Self::WrongCharacter,
            2.. if (min..=max).contains(&count) => Self::WrongCharacters,
            _ => return None,
        })
    }
}

/// The progress of a group.
#[derive(Clone, Copy, Default)]
struct Rounds {
    count: usize,
    start: usize,
    last_start: Option<usize>,
}

/// A pattern laid out for matching.
pub(crate) struct Matcher<'p> {
    nodes: Vec<Node<'p>>,
    rounds: Vec<Rounds>,
    visits: Vec<Visit>,
    fault: Option<(Fault, usize)>,
    steps_left: usize,
    depth: usize,
}

impl<'p> Matcher<'p> {
    pub fn new(pattern: &'p Pattern) -> Self {
        let mut nodes = Vec::with_capacity(pattern.size());
        lay_out(pattern.items(), Next::End, &mut nodes);
        let rounds = vec![Rounds::default(); nodes.len()];
        let visits = Vec::with_capacity(2 * nodes.len());
        Self { nodes, rounds, visits, fault: None, steps_left: 0, depth: 0 }
    }

    /// The items, by number.
    pub fn nodes(&self) -> &[Node<'p>] {
        &self.nodes
    }

    /// The parse of the string that was last accepted, from its end to its start.
    pub fn visits(&self) -> &[Visit] {
        &self.visits
    }

    pub fn parse(&mut self, text: &[u8]) -> Verdict {
        match self.start::<false>(text) {
            _ if self.steps_left == 0 => Verdict::TooCostly,
            true => Verdict::Accepted,
            false => Verdict::Rejected,
        }
    }

    /// The one fault that explains why `text` is rejected, and the number of the item at fault.
    pub fn near_miss(&mut self, text: &[u8]) -> Option<(Fault, usize)> {
        self.fault = None;
        self.start::<true>(text);
        self.fault
    }

    fn start<const LENIENT: bool>(&mut self, text: &[u8]) -> bool {
        self.visits.clear();
        self.steps_left = BASE_STEPS + STEPS_PER_SYMBOL * text.len();
        let first = if self.nodes.is_empty() { Next::End } else { Next::Item(0) };
        self.step::<LENIENT>(first, text, 0)
    }

    /// Whether the text from `at` matches from `next`. When lenient, notes faults on the way.
    #[inline]
    fn step<const LENIENT: bool>(&mut self, next: Next, text: &[u8], at: usize) -> bool {
        if self.depth == MAX_DEPTH {
            self.steps_left = 0;
        }
        if self.steps_left == 0 {
            return false;
        }
        self.steps_left -= 1;
        self.depth += 1;
        let matched = match next {
            Next::End => {
                if LENIENT && self.fault.is_none() {
                    self.fault = Some((Fault::Trailing, self.nodes.len()));
                }
                at == text.len()
            }
            Next::Close(group) => self.round::<LENIENT>(group, text, at),
            Next::Item(node) => self.item::<LENIENT>(node, text, at),
        };
        self.depth -= 1;
        matched
    }

    fn item<const LENIENT: bool>(&mut self, node: usize, text: &[u8], at: usize) -> bool {
        let Node { item, next, is_lazy, .. } = self.nodes[node];
        let Atom::Class(class) = item.atom else {
            let outer = self.rounds[node];
            self.rounds[node] = Rounds { count: 0, start: at, last_start: None };
            let matched = self.round::<LENIENT>(node, text, at);
            self.rounds[node] = outer;
            return matched;
        };
        let rest = &text[at..];
        let run = rest.iter().take(item.count.max).take_while(|&&s| class.contains(s)).count();
        for tried in item.count.min..run + 1 {
            let count = if is_lazy { tried } else { run + item.count.min - tried };
            if self.step::<LENIENT>(next, text, at + count) {
                self.visits.push(Visit { node, start: at, end: at + count, count });
                return true;
            }
        }
        if LENIENT {
            let mut outsiders = 0;
            for count in 0..=rest.len() {
                if let Some(fault) = Fault::of(item, count, outsiders) {
                    self.blame(fault, node, |this| this.step::<false>(next, text, at + count));
                }
                outsiders += usize::from(rest.get(count).is_some_and(|&s| !class.contains(s)));
                if outsiders > 0 && count > item.count.max {
                    break;
                }
            }
        }
        false
    }

    /// Goes round a group once more, or leaves it.
    fn round<const LENIENT: bool>(&mut self, node: usize, text: &[u8], at: usize) -> bool {
        let Node { item, next, .. } = self.nodes[node];
        let Rounds { count, start, last_start } = self.rounds[node];
        let separator = if count > 0 { item.separator() } else { &[] };
        let body = at + separator.len();
        let is_separated = text.get(at..body).is_some_and(|between| {
            between.iter().zip(separator).all(|(&symbol, class)| class.contains(symbol))
        });
        // An empty round could be repeated for ever.
        let has_moved = last_start != Some(body);
        let may_repeat = count < item.count.max && (count < item.count.min || has_moved);
        if may_repeat && is_separated && self.enter::<LENIENT>(node, text, body) {
            return true;
        }
        if count >= item.count.min && self.step::<LENIENT>(next, text, at) {
            self.visits.push(Visit { node, start, end: at, count });
            return true;
        }
        if !LENIENT {
            return false;
        }
        if let Some(fault) = Fault::of(item, count, 0) {
            self.blame(fault, node, |this| this.step::<false>(next, text, at));
        }
        if count == item.count.max && is_separated {
            self.blame(Fault::OneTooMany, node, |this| this.enter::<false>(node, text, body));
        } else if may_repeat && !is_separated && body <= text.len() {
            self.blame(Fault::Missing, node, |this| this.enter::<false>(node, text, body - 1));
            self.blame(Fault::WrongCharacter, node, |this| this.enter::<false>(node, text, body));
        }
        false
    }

    /// Tries each branch from `body`, as one more round.
    fn enter<const LENIENT: bool>(&mut self, node: usize, text: &[u8], body: usize) -> bool {
        let before = self.rounds[node];
        self.rounds[node] = Rounds { count: before.count + 1, last_start: Some(body), ..before };
        let (mut branch, mut matched) = (Some(node + 1), false);
        while let (Some(first), false) = (branch, matched) {
            matched = self.step::<LENIENT>(Next::Item(first), text, body);
            branch = self.nodes[first].next_branch;
        }
        self.rounds[node] = before;
        matched
    }

    /// Notes `fault` if it is the most pointed so far and the rest of the text matches.
    #[inline]
    fn blame(&mut self, fault: Fault, node: usize, rest_matches: impl FnOnce(&mut Self) -> bool) {
        if self.fault.is_none_or(|(best, _)| fault < best) && rest_matches(self) {
            self.fault = Some((fault, node));
        }
    }
}

fn lay_out<'p>(row: &'p [Item], after: Next, nodes: &mut Vec<Node<'p>>) {
    for (index, item) in row.iter().enumerate() {
        let node = nodes.len();
        let following = row.get(index + 1);
        let is_lazy = item.class().zip(following).is_some_and(|(class, following)| {
            let narrower = following.symbols();
            narrower.meets(class) && narrower.len() < class.len()
        });
        nodes.push(Node { item, next: after, next_branch: None, is_lazy });
        let mut previous: Option<usize> = None;
        for branch in item.branches() {
            let first = nodes.len();
            if let Some(previous) = previous.replace(first) {
                nodes[previous].next_branch = Some(first);
            }
            lay_out(branch, Next::Close(node), nodes);
        }
        if following.is_some() {
            nodes[node].next = Next::Item(nodes.len());
        }
    }
}
