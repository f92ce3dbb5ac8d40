//! A structured program over numbered tokens: the form in which structure is searched for and kept.

mod cost;
mod derive;
mod follow;
mod lattice;
mod lookahead;
mod machine;
mod model;
mod saved;
mod tidy;

use serde::{Deserialize, Serialize};

pub(crate) use cost::{choice_bits, count_bits, log2_factorial, token_bits};
pub(crate) use follow::{Follower, TooAmbiguous};
pub(crate) use lattice::Lattice;
pub(crate) use lookahead::mask;
pub(crate) use machine::{Machine, Place, Tally, Usage};
pub(crate) use model::Model;

/// Items that run one after another.
pub(crate) type Block = Vec<Item>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Item {
    Token(u32),
    Call(usize),
    Choice(Vec<Block>),
    Loop(Block, Count),
}

/// How many turns a loop makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Count {
    /// Always this many.
    Exactly(u32),
    /// This many or more.
    AtLeast(u32),
}

impl Count {
    /// The fewest turns allowed.
    #[must_use]
    pub fn least(self) -> u32 {
        let (Self::Exactly(least) | Self::AtLeast(least)) = self;
        least
    }
}

impl Item {
    pub fn optional(block: Block) -> Self {
        Self::Choice(vec![Block::new(), block])
    }

    /// A loop that allows every count, to be narrowed once the sequences have been parsed with it.
    pub fn any_turns(body: Block) -> Self {
        Self::Loop(body, Count::AtLeast(0))
    }

    pub fn blocks(&self) -> &[Block] {
        match self {
            Self::Token(_) | Self::Call(_) => &[],
            Self::Choice(arms) => arms,
            Self::Loop(body, _) => std::slice::from_ref(body),
        }
    }

    pub fn blocks_mut(&mut self) -> &mut [Block] {
        match self {
            Self::Token(_) | Self::Call(_) => &mut [],
            Self::Choice(arms) => arms,
            Self::Loop(body, _) => std::slice::from_mut(body),
        }
    }
}

/// Visits every item of a block, each before those inside it.
pub(crate) fn walk<'a>(block: &'a [Item], visit: &mut impl FnMut(&'a Item)) {
    for item in block {
        visit(item);
        item.blocks().iter().for_each(|inner| walk(inner, visit));
    }
}

/// Each pair of neighbours in a sequence, where `None` is its start and its end.
pub(crate) fn steps(sequence: &[u32]) -> impl Iterator<Item = (Option<u32>, Option<u32>)> {
    let tokens = sequence.iter().copied().map(Some);
    [None].into_iter().chain(tokens.clone()).zip(tokens.chain([None]))
}

/// How many of a block's items are `counted`, at any depth.
pub(crate) fn count(block: &[Item], counted: impl Fn(&Item) -> bool) -> usize {
    let mut items = 0;
    walk(block, &mut |item| items += usize::from(counted(item)));
    items
}

/// Visits every block within a block, each before those inside it.
pub(crate) fn walk_blocks_mut(block: &mut Block, visit: &mut impl FnMut(&mut Block)) {
    visit(block);
    for inner in block.iter_mut().flat_map(Item::blocks_mut) {
        walk_blocks_mut(inner, visit);
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Rule {
    #[serde(with = "saved")]
    pub body: Block,
    /// A state of the transition network that a veto keeps from being folded into its callers.
    pub pinned: bool,
}

impl From<Block> for Rule {
    fn from(body: Block) -> Self {
        Self { body, pinned: false }
    }
}

/// Rule 0 is the start, and nothing calls it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Program {
    pub rules: Vec<Rule>,
}

impl Program {
    /// Whether it names only tokens and rules that exist.
    pub fn is_within(&self, alphabet: usize) -> bool {
        let is_unknown = |item: &Item| match *item {
            Item::Token(token) => token as usize >= alphabet,
            Item::Call(rule) => !(1..self.rules.len()).contains(&rule),
            _ => false,
        };
        !self.rules.is_empty() && self.rules.iter().all(|rule| count(&rule.body, is_unknown) == 0)
    }

    /// The rules that `block` calls, directly or not, in order of discovery.
    pub fn reached_from(&self, block: &[Item]) -> Vec<usize> {
        let mut seen = vec![false; self.rules.len()];
        let mut reached = Vec::new();
        let mut block = block;
        for next in 0.. {
            walk(block, &mut |item| match *item {
                Item::Call(rule) if !std::mem::replace(&mut seen[rule], true) => reached.push(rule),
                _ => {}
            });
            let Some(&rule) = reached.get(next) else { break };
            block = &self.rules[rule].body;
        }
        reached
    }

    /// Lets each loop whose body `is_chosen` make any number of turns, until it is narrowed again.
    pub fn loosen(&mut self, is_chosen: impl Fn(&Block) -> bool) {
        for rule in &mut self.rules {
            walk_blocks_mut(&mut rule.body, &mut |block| {
                for item in block {
                    match item {
                        Item::Loop(body, count) if is_chosen(body) => *count = Count::AtLeast(0),
                        _ => {}
                    }
                }
            });
        }
    }

    /// The tokens that `block` can produce, in ascending order.
    pub fn tokens_of(&self, block: &[Item]) -> Vec<u32> {
        let called = self.reached_from(block).into_iter().map(|rule| &self.rules[rule].body[..]);
        let mut tokens = Vec::new();
        for block in called.chain([block]) {
            walk(block, &mut |item| {
                if let Item::Token(token) = *item {
                    tokens.push(token);
                }
            });
        }
        tokens.sort_unstable();
        tokens.dedup();
        tokens
    }

    /// Whether a rule can call itself before it has produced a token, and so never get further.
    pub fn is_left_recursive(&self) -> bool {
        // Settle rules whose leading calls are all settled; what remains lies on such a cycle.
        let mut can_be_empty = vec![None; self.rules.len()];
        let mut open: Vec<usize> = (0..self.rules.len()).rev().collect();
        loop {
            let before = open.len();
            open.retain(|&rule| {
                can_be_empty[rule] = emptiness(&self.rules[rule].body, &can_be_empty);
                can_be_empty[rule].is_none()
            });
            if open.is_empty() || open.len() == before {
                return !open.is_empty();
            }
        }
    }
}

/// Whether `block` can produce nothing, or `None` while a rule that it may begin with is unsettled.
fn emptiness(block: &[Item], rules: &[Option<bool>]) -> Option<bool> {
    for item in block {
        let can_be_empty = match item {
            Item::Token(_) => false,
            Item::Call(rule) => rules[*rule]?,
            Item::Choice(arms) => {
                arms.iter().try_fold(false, |any, arm| Some(emptiness(arm, rules)? || any))?
            }
            Item::Loop(body, count) => emptiness(body, rules)? || count.least() == 0,
        };
        if !can_be_empty {
            return Some(false);
        }
    }
    Some(true)
}
