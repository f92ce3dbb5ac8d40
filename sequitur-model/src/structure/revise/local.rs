//! Edits within one block. An edit may be too general or plain wrong: the sequences judge it.

use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::unify::{Sketcher, either};
use crate::structure::program::{Block, Count, Item, Program, count, walk};

/// The longest stretch of items that an edit searches through.
const REACH: usize = 6;

/// Choices with more arms than this get no edits.
const MAX_ARMS: usize = 12;

/// Nor do those with more items than this, since each edit holds a copy.
const MAX_CHOICE_SIZE: usize = 1000;

/// Replaces a stretch of a block.
pub(super) struct Edit {
    pub stretch: Range<usize>,
    pub items: Block,
}

/// Lists the edits at one item of a block.
pub(super) struct Reviser<'a> {
    pub program: &'a Program,
    pub sketcher: &'a Sketcher,
    pub block: &'a [Item],
    pub at: usize,
    pub edits: Vec<Edit>,
}

impl Reviser<'_> {
    pub fn all_edits(mut self) -> Vec<Edit> {
        let block = self.block;
        match &block[self.at] {
            Item::Token(_) => {}
            Item::Choice(arms) if arms.len() > MAX_ARMS => {}
            Item::Choice(_) if count(&block[self.at..=self.at], |_| true) > MAX_CHOICE_SIZE => {}
            Item::Call(rule) => self.swap(self.program.rules[*rule].body.clone()),
            Item::Choice(arms) => {
                self.merge_arms(arms);
                self.clone_context(arms);
            }
            Item::Loop(body, count) => {
                if let Count::Exactly(turns @ 2..=3) = *count {
                    self.swap(vec![&body[..]; turns as usize].concat());
                }
                self.swap(Vec::from_iter(either(body, &[])));
                self.absorb_neighbours(body);
                self.rotate(body);
                self.group_turns(body);
                self.complete_turns(body);
            }
        }
        self.form_loops();
        self.edits
    }

    fn offer(&mut self, stretch: Range<usize>, items: Block) {
        self.edits.push(Edit { stretch, items });
    }

    fn swap(&mut self, items: Block) {
        self.offer(self.at..self.at + 1, items);
    }

    /// Joins two arms: by aligning them, or as `(a | c) (b | d)` for `a b | c d`.
    fn merge_arms(&mut self, arms: &[Block]) {
        for (second, right) in arms.iter().enumerate() {
            let mut others = arms.to_vec();
            others.remove(second);
            self.swap(vec![Item::Choice(others.clone())]);
            for (first, left) in arms[..second].iter().enumerate() {
                if self.sketcher.block(left) & self.sketcher.block(right) == 0 {
                    continue;
                }
                let mut merged = vec![self.sketcher.unify(left, right)];
                for cut in 0..=left.len().min(REACH) {
                    for other_cut in 0..=right.len().min(REACH) {
                        let ((front, back), other) =
                            (left.split_at(cut), right.split_at(other_cut));
                        let halves = [(front, other.0), (back, other.1)];
                        if halves.iter().any(|(left, right)| self.sketcher.are_alike(left, right)) {
                            merged.push(
                                halves
                                    .map(|(left, right)| self.sketcher.unify(left, right))
                                    .concat(),
                            );
                        }
                    }
                }
                for arm in merged {
                    others[first] = arm;
                    self.swap(vec![Item::Choice(others.clone())]);
                }
                others[first].clone_from(left);
            }
        }
    }

    /// Copies a later or earlier decision into each arm, where it can depend on the arm taken.
    fn clone_context(&mut self, arms: &[Block]) {
        let (block, at) = (self.block, self.at);
        for other in at.saturating_sub(REACH)..block.len().min(at + REACH + 1) {
            if other == at || block[other].blocks().is_empty() {
                continue;
            }
            let stretch = other.min(at)..other.max(at) + 1;
            let (before, after) = (&block[stretch.start..at], &block[at + 1..stretch.end]);
            let arms = arms.iter().map(|arm| [before, arm, after].concat());
            self.offer(stretch, vec![Item::Choice(arms.collect())]);
        }
    }

    /// Takes the items before or after a loop for one more of its turns.
    fn absorb_neighbours(&mut self, body: &[Item]) {
        let (block, at) = (self.block, self.at);
        let lengths = (1..=REACH).chain((body.len() > REACH).then_some(body.len()));
        for length in lengths {
            let before = at.checked_sub(length).map(|start| (start..at, start..at + 1));
            let after = (at + 1..at + 1 + length, at..at + 1 + length);
            for (neighbours, stretch) in before.into_iter().chain([after]) {
                let Some(neighbours) = block.get(neighbours) else { continue };
                let neighbours = match neighbours {
                    [Item::Loop(other, _)] => other,
                    _ => neighbours,
                };
                if self.sketcher.block(neighbours) & self.sketcher.block(body) != 0 {
                    let joined = self.sketcher.unify(body, neighbours);
                    self.offer(stretch.clone(), vec![Item::any_turns(joined)]);
                    self.offer(stretch, vec![Item::any_turns(body.to_vec())]);
                } else if length == 1 && !neighbours.is_empty() {
                    self.offer(
                        stretch,
                        vec![Item::any_turns(Vec::from_iter(either(body, neighbours)))],
                    );
                }
            }
        }
    }

    /// Takes a short loop's turns several at a time, as `(a a)+` for counts that are all even.
    fn group_turns(&mut self, body: &[Item]) {
        if body.len() > 1 {
            return;
        }
        for turns in 2..=REACH as u32 {
            let group = Item::Loop(body.to_vec(), Count::Exactly(turns));
            self.swap(vec![Item::any_turns(vec![group]), Item::any_turns(body.to_vec())]);
        }
    }

    /// Moves an optional end of a loop's body to its other end, where a neighbour of the loop makes
    /// up for the turn that lacked it: `a (b a?)+` becomes `(a b)+`.
    fn complete_turns(&mut self, body: &[Item]) {
        let (block, at, sketcher) = (self.block, self.at, self.sketcher);
        if let [rest @ .., Item::Choice(arms)] = body
            && let Some(start) = at.checked_sub(arms[0].len())
            && sketcher.are_alike(&block[start..at], &arms[0])
        {
            let turn = [&sketcher.unify(&arms[0], &block[start..at]), rest].concat();
            self.offer(start..at + 1, vec![Item::any_turns(turn)]);
        }
        if let [Item::Choice(arms), rest @ ..] = body
            && let Some(after) = block.get(at + 1..=at + arms[0].len())
            && sketcher.are_alike(after, &arms[0])
        {
            let turn = [rest, &sketcher.unify(&arms[0], after)].concat();
            self.offer(at..at + 1 + after.len(), vec![Item::any_turns(turn)]);
        }
    }

    /// Starts a loop's turns elsewhere: `a (b a)*` becomes `(a b)* a`, and `a (b a)* b` is `(a b)+`.
    fn rotate(&mut self, body: &[Item]) {
        let (block, at) = (self.block, self.at);
        for cut in 1..body.len() {
            let (head, tail) = body.split_at(cut);
            let before = at.checked_sub(tail.len()).map(|start| &block[start..at]);
            let before = before.filter(|before| self.sketcher.are_alike(before, tail));
            let after = block.get(at + 1..=at + cut).filter(|it| self.sketcher.are_alike(it, head));
            let joined = |own, other: Option<_>| self.sketcher.unify(own, other.unwrap_or(own));
            if before.is_none() && after.is_none() {
                continue;
            }
            let turned = Item::any_turns([joined(tail, before), joined(head, after)].concat());
            let (start, end) = (at.saturating_sub(tail.len()), at + 1 + cut);
            let alone = std::slice::from_ref(&turned);
            if before.is_some() {
                self.offer(start..at + 1, [alone, tail].concat());
            }
            if after.is_some() {
                self.offer(at..end, [head, alone].concat());
            }
            if before.is_some() && after.is_some() {
                self.offer(start..end, vec![turned]);
            }
        }
    }

    /// Makes a loop of two like stretches in a row, or of a tangle.
    fn form_loops(&mut self) {
        let (rest, at) = (&self.block[self.at..], self.at);
        for length in 1..=(rest.len() / 2).min(REACH * REACH) {
            let copies = rest.chunks(length).take_while(|&chunk| *chunk == rest[..length]).count();
            if copies > 1 {
                self.offer(
                    at..at + copies * length,
                    vec![Item::any_turns(rest[..length].to_vec())],
                );
            }
        }
        for length in 1..=rest.len().min(2 * REACH) {
            let stretch = &rest[..length];
            if stretch.iter().all(|item| item.blocks().is_empty()) {
                continue;
            }
            for cut in length.saturating_sub(REACH).max(1)..length.min(REACH + 1) {
                let (first, second) = stretch.split_at(cut);
                if self.sketcher.are_alike(first, second) {
                    let bodies =
                        [first.to_vec(), second.to_vec(), self.sketcher.unify(first, second)];
                    for body in bodies {
                        self.offer(at..at + length, vec![Item::any_turns(body)]);
                    }
                }
            }
            self.untangle(length);
        }
    }

    /// Makes a loop of the few symbols that a stretch keeps drawing on: in any order, or in that of
    /// their first mentions, which rolls up a loop that was unrolled.
    fn untangle(&mut self, length: usize) {
        let stretch = self.at..self.at + length;
        let (mut symbols, mut mentions) = (IndexSet::<_, FxBuildHasher>::default(), 0);
        walk(&self.block[stretch.clone()], &mut |item| {
            if item.blocks().is_empty() {
                symbols.insert(item);
                mentions += 1;
            }
        });
        let alone = symbols.iter().map(|&symbol| vec![symbol.clone()]);
        let is_tangle = 3 * symbols.len() <= 2 * mentions;
        if is_tangle && symbols.len() <= MAX_ARMS {
            let mut parts = alone.clone();
            let first = parts.next().into_iter().flatten();
            let turn = first.chain(parts.map(Item::optional)).collect();
            self.offer(stretch.clone(), vec![Item::any_turns(turn)]);
        }
        if is_tangle || length == 1 {
            let mut arms: Vec<_> = alone.collect();
            arms.sort_unstable();
            self.offer(stretch, vec![Item::any_turns(vec![Item::Choice(arms)])]);
        }
    }
}
