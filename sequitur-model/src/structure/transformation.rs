//! The generalisations that a structure is made of, and vetoes on them.

use serde::Serialize;

use super::program::{Block, Item, Program, Rule, walk, walk_blocks_mut};

/// The kinds of generalisation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Construct {
    /// A fixed run of tokens that is used from several places.
    Phrase,
    /// Single tokens that stand in for one another.
    Equivalence,
    /// Any other choice, an optional part included.
    Branch,
    /// A part that repeats.
    Loop,
    /// A group with decisions inside that is used from several places.
    Procedure,
    /// Parts that run side by side, each in its own order.
    Interleaving,
}

impl std::fmt::Display for Construct {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(out)
    }
}

/// One generalisation, named by its kind and by the tokens that it covers, so that it can be
/// recognised again as more input arrives.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Transformation<T> {
    /// What kind it is.
    pub construct: Construct,
    /// The distinct tokens that it can produce, in any order.
    pub tokens: Vec<T>,
}

impl Program {
    /// The transformations in the program, in reading order.
    pub(super) fn transformations(&self) -> Vec<Transformation<u32>> {
        let mut found = indexmap::IndexSet::new();
        let (states, phrases) = (self.states(), self.phrases());
        for (number, rule) in self.rules.iter().enumerate() {
            let is_class = matches!(&rule.body[..], [Item::Choice(arms)] if are_tokens(arms));
            if number > 0 && !states[number] && !rule.pinned && !is_class {
                let construct =
                    if phrases[number] { Construct::Phrase } else { Construct::Procedure };
                found.insert(Transformation { construct, tokens: self.tokens_of(&rule.body) });
            }
            walk(&rule.body, &mut |item| {
                let is_jump = |arm: &Block| match arm[..] {
                    [Item::Call(rule)] => states[rule],
                    _ => arm.is_empty(),
                };
                let construct = match item {
                    Item::Loop(..) => Construct::Loop,
                    Item::Choice(arms) if are_tokens(arms) => Construct::Equivalence,
                    // A choice among states is just the edges of the network.
                    Item::Choice(arms) if !arms.iter().all(is_jump) => Construct::Branch,
                    _ => return,
                };
                // The states that its arms go on to are the rest of the network, and no part of it.
                let mut own = vec![item.clone()];
                walk_blocks_mut(&mut own, &mut |block| {
                    block.retain(|item| !matches!(*item, Item::Call(rule) if states[rule]));
                });
                let tokens = self.tokens_of(&own);
                if !tokens.is_empty() {
                    found.insert(Transformation { construct, tokens });
                }
            });
        }
        found.into_iter().collect()
    }

    /// Marks the rules, other than the start, that always produce the same tokens.
    pub(super) fn phrases(&self) -> Vec<bool> {
        let mut phrases = vec![false; self.rules.len()];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (number, rule) in self.rules.iter().enumerate().skip(1).rev() {
                let is_fixed = |item: &Item| {
                    matches!(*item, Item::Token(_))
                        || matches!(*item, Item::Call(part) if phrases[part])
                };
                let is_phrase = !rule.pinned && rule.body.iter().all(is_fixed);
                changed |= is_phrase != std::mem::replace(&mut phrases[number], is_phrase);
            }
        }
        phrases
    }

    /// Marks the rules that are states of a network rather than procedures: they are only ever
    /// reached in last place, and they branch to other such rules or are pinned.
    pub(super) fn states(&self) -> Vec<bool> {
        fn visit(block: &[Item], is_last: bool, on_call: &mut impl FnMut(usize, bool)) {
            for (index, item) in block.iter().enumerate() {
                let is_last = is_last && index + 1 == block.len();
                match item {
                    Item::Token(_) => {}
                    Item::Call(rule) => on_call(*rule, is_last),
                    Item::Choice(arms) => arms.iter().for_each(|arm| visit(arm, is_last, on_call)),
                    Item::Loop(body, _) => visit(body, false, on_call),
                }
            }
        }
        let mut only_last = vec![true; self.rules.len()];
        only_last[0] = false;
        for rule in &self.rules {
            visit(&rule.body, true, &mut |called, is_last| only_last[called] &= is_last);
        }
        let is_state = |(number, rule): (usize, &Rule)| {
            let mut goes_on = rule.pinned;
            visit(&rule.body, true, &mut |called, _| goes_on |= only_last[called]);
            only_last[number] && goes_on
        };
        self.rules.iter().enumerate().map(is_state).collect()
    }
}

fn are_tokens(arms: &[Block]) -> bool {
    arms.iter().all(|arm| matches!(arm[..], [Item::Token(_)]))
}

/// The transformations that must not be made.
#[derive(Clone, Debug, Default)]
pub(crate) struct Vetoes {
    /// Their tokens are in ascending order.
    vetoed: Vec<Transformation<u32>>,
    pins_all: bool,
}

impl Vetoes {
    pub fn new(mut vetoed: Vec<Transformation<u32>>) -> Self {
        for veto in &mut vetoed {
            veto.tokens.sort_unstable();
            veto.tokens.dedup();
        }
        Self { vetoed, pins_all: false }
    }

    /// Keeps a network as it is, which no veto can object to.
    pub fn pinning_all() -> Self {
        Self { vetoed: Vec::new(), pins_all: true }
    }

    pub fn is_empty(&self) -> bool {
        self.vetoed.is_empty()
    }

    pub fn forbid(&self, construct: Construct, tokens: &[u32]) -> bool {
        self.vetoed.iter().any(|veto| veto.construct == construct && veto.tokens == tokens)
    }

    /// The vetoes for a process in which one token stands in for a whole group.
    pub fn around(&self, group: &[u32], stand_in: u32) -> Self {
        let mut vetoed = self.vetoed.clone();
        vetoed.retain_mut(|veto| {
            let shared = veto.tokens.extract_if(.., |token| group.contains(token)).count();
            veto.tokens.extend((shared > 0).then_some(stand_in));
            shared == 0 || shared == group.len()
        });
        Self::new(vetoed)
    }

    pub fn count_in(&self, program: &Program) -> usize {
        if self.is_empty() {
            return 0;
        }
        program.transformations().iter().filter(|made| self.vetoed.contains(made)).count()
    }

    /// Whether a node's label holds a vetoed loop or choice as `item`.
    pub fn forbid_label(&self, labels: &Program, item: &Item) -> bool {
        let mut relevant = self.vetoed.iter().filter(|veto| match veto.construct {
            Construct::Loop => matches!(item, Item::Loop(..)),
            Construct::Branch | Construct::Equivalence => matches!(item, Item::Choice(_)),
            Construct::Phrase | Construct::Procedure | Construct::Interleaving => false,
        });
        relevant.any(|veto| veto.tokens == labels.tokens_of(std::slice::from_ref(item)))
    }

    /// Whether a node with this label must stay a state of its own, since tidying it into its
    /// neighbours could make a vetoed choice after all.
    pub fn pin(&self, labels: &Program, label: &[Item]) -> bool {
        let covers = |veto: &Transformation<u32>| {
            matches!(veto.construct, Construct::Branch | Construct::Equivalence)
                && labels.tokens_of(label).iter().all(|token| veto.tokens.contains(token))
        };
        self.pins_all || self.vetoed.iter().any(covers)
    }
}
