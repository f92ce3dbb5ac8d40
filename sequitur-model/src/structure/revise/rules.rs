//! Edits to procedures: forming one, calling one, undoing one, and turning recursion into a loop.

use super::{Overview, splice};
use crate::structure::program::{Block, Item, Program, count};

/// A larger rule is not copied to its callers.
const MAX_INLINED: usize = 200;

impl Overview<'_> {
    /// The ways for a stretch that starts here to share a rule with another place.
    pub fn share_stretch(self, number: usize, at: usize) -> impl Iterator<Item = Program> {
        let later = (number..self.blocks.len()).flat_map(move |other| {
            let first = if other == number { at + 1 } else { 0 };
            (first..self.blocks[other].len()).map(move |start| (other, start))
        });
        let new_rules = later.flat_map(move |other| self.form_rule((number, at), other));
        let rules = 1..self.program.rules.len();
        rules.flat_map(move |rule| self.call_rule(rule, number, at)).chain(new_rules)
    }

    /// Replaces a stretch by a call to a rule like it, which is widened to cover it.
    fn call_rule(self, rule: usize, number: usize, at: usize) -> impl Iterator<Item = Program> {
        let (block, body) = (self.blocks[number], &self.program.rules[rule].body);
        let lengths = [1].into_iter().chain(body.len().saturating_sub(2).max(2)..=body.len() + 2);
        let stretches = lengths.map(move |length| at..at + length).filter(move |stretch| {
            block.get(stretch.clone()).is_some_and(|items| {
                let tokens = self.sketcher.block(items);
                let fits = tokens & !self.sketcher.block(body) == 0 && tokens.count_ones() > 1;
                *items != [Item::Call(rule)] && (fits || self.sketcher.are_alike(items, body))
            })
        });
        stretches.flat_map(move |stretch| {
            let mut calling = self.program.clone();
            let removed = splice(&mut calling, number, stretch, vec![Item::Call(rule)]);
            let mut widened = calling.clone();
            widened.rules[rule].body = self.sketcher.unify(&calling.rules[rule].body, &removed);
            [calling, widened]
        })
    }

    /// Makes one rule of the like stretches that start at two places. If one holds the other, the
    /// rule is recursive.
    fn form_rule(
        self,
        (first, at): (usize, usize),
        (second, start): (usize, usize),
    ) -> Vec<Program> {
        let left =
            &self.blocks[first][at..if first == second { start } else { self.blocks[first].len() }];
        let right = &self.blocks[second][start..];
        let pairs = || left.chunks(1).zip(right.chunks(1));
        let equal = pairs().take_while(|(left, right)| left == right).count();
        let alike =
            pairs().take_while(|(left, right)| self.sketcher.are_alike(left, right)).count();
        let extends_left =
            at > 0 && start > 0 && self.blocks[first][at - 1] == self.blocks[second][start - 1];
        let mut lengths = vec![1, equal, alike];
        lengths.retain(|&length| match length {
            1 => alike > 0 && !left[0].blocks().is_empty(),
            _ => length > 1 && !extends_left,
        });
        lengths.dedup();
        let form = |length: usize| {
            let mut program = self.program.clone();
            let call = Item::Call(program.rules.len());
            let later = splice(&mut program, second, start..start + length, vec![call.clone()]);
            let earlier = splice(&mut program, first, at..at + length, vec![call.clone()]);
            for copy in [&earlier, &later] {
                replace_all(&mut program, copy, std::slice::from_ref(&call));
            }
            program.rules.push(self.sketcher.unify(&earlier, &later).into());
            program
        };
        lengths.into_iter().map(form).collect()
    }

    /// Undoes a rule, hands its first or last item to its callers, or turns its calls of itself in
    /// last place into a loop.
    pub fn edit_rule(self, rule: usize) -> impl Iterator<Item = Program> {
        let body = &self.program.rules[rule].body;
        let mut revisions = Vec::new();
        if rule > 0 && count(body, |_| true) <= MAX_INLINED {
            let mut inlined = self.program.clone();
            replace_all(&mut inlined, &[Item::Call(rule)], body);
            revisions.push(inlined);
        }
        if rule > 0 && body.len() > 1 {
            let (call, last) = (&[Item::Call(rule)][..], body.len() - 1);
            let first_out = (&body[1..], [&body[..1], call].concat());
            let last_out = (&body[..last], [call, &body[last..]].concat());
            for (kept, use_of_rule) in [first_out, last_out] {
                let mut shortened = self.program.clone();
                shortened.rules[rule].body = kept.to_vec();
                replace_all(&mut shortened, call, &use_of_rule);
                revisions.push(shortened);
            }
        }
        if let [Some(again), Some(leave)] = split_by_tail_call(body, rule) {
            let mut looping = self.program.clone();
            let merged = leave.starts_with(&again);
            let rest = &leave[if merged { again.len() } else { 0 }..];
            looping.rules[rule].body = [&[Item::any_turns(again)], rest].concat();
            revisions.push(looping);
        }
        revisions.into_iter()
    }
}

fn replace_all(program: &mut Program, old: &[Item], new: &[Item]) {
    fn replace_in(block: &mut Block, old: &[Item], new: &[Item]) {
        // Inner blocks go first, so that nothing is replaced within a replacement.
        block.iter_mut().flat_map(Item::blocks_mut).for_each(|inner| replace_in(inner, old, new));
        let mut from = 0;
        while let Some(offset) = block[from..].windows(old.len()).position(|items| items == old) {
            block.splice(from + offset..from + offset + old.len(), new.iter().cloned());
            from += offset + new.len();
        }
    }
    program.rules.iter_mut().for_each(|rule| replace_in(&mut rule.body, old, new));
}

/// The ways through `block` that end by calling `rule` (without that call), and the others.
fn split_by_tail_call(block: &[Item], rule: usize) -> [Option<Block>; 2] {
    match block {
        [front @ .., Item::Call(called)] if *called == rule => [Some(front.to_vec()), None],
        [front @ .., Item::Choice(arms)] => {
            let splits: Vec<_> = arms.iter().map(|arm| split_by_tail_call(arm, rule)).collect();
            [0, 1].map(|side| {
                let arms: Vec<_> = splits.iter().filter_map(|split| split[side].clone()).collect();
                match &arms[..] {
                    [] => None,
                    [only] => Some([front, only].concat()),
                    _ => Some([front, &[Item::Choice(arms)]].concat()),
                }
            })
        }
        _ => [None, Some(block.to_vec())],
    }
}
