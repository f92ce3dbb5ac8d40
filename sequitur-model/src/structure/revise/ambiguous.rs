//! Edits that make a program more or less ambiguous, which only a summing judge can weigh.
//!
//! Two calls in a row of a procedure that is only a loop look like one call that ran for longer.
//! Nothing but the counts tells them apart.

use super::{Overview, splice};
use crate::structure::program::{Block, Count, Item, Program, walk_blocks_mut};

/// A loop with a greater least count is not taken for that many calls.
const MAX_CALLS_IN_A_ROW: u32 = 8;

impl Overview<'_> {
    /// One more call of `rule` in any gap, where the loops around its other calls may make room,
    /// and one call fewer.
    pub fn vary_calls(self, rule: usize) -> impl Iterator<Item = Program> {
        let call = [Item::Call(rule)];
        let mut loosened = self.program.clone();
        loosened.loosen(|body| *body == call);
        let blocks = self.blocks.iter().enumerate();
        let edits = blocks.flat_map(move |(number, block)| {
            let is_call = move |&at: &usize| block.get(at) == Some(&Item::Call(rule));
            let fewer = (0..block.len()).filter(is_call).map(|at| (at..at + 1, Block::new()));
            let gaps = (0..=block.len()).filter(move |at| !is_call(at));
            let more = gaps.map(move |at| (at..at, vec![Item::Call(rule)]));
            more.chain(fewer).map(move |edit| (number, edit))
        });
        edits.map(move |(number, (stretch, items))| {
            let mut revised = loosened.clone();
            splice(&mut revised, number, stretch, items);
            revised
        })
    }

    /// Makes a procedure of the loop that stands here. Each loop around the same body becomes as
    /// many calls as its least count.
    pub fn split_loops(self, number: usize, at: usize) -> Option<Program> {
        let Item::Loop(turn, Count::AtLeast(_)) = &self.blocks[number][at] else { return None };
        let mut program = self.program.clone();
        let call = Item::Call(program.rules.len());
        let split = |item| match item {
            Item::Loop(body, Count::AtLeast(least @ ..=MAX_CALLS_IN_A_ROW)) if body == *turn => {
                match least {
                    0 => vec![Item::optional(vec![call.clone()])],
                    _ => vec![call.clone(); least as usize],
                }
            }
            _ => vec![item],
        };
        for rule in &mut program.rules {
            walk_blocks_mut(&mut rule.body, &mut |block| {
                *block = block.drain(..).flat_map(split).collect();
            });
        }
        program.rules.push(vec![Item::Loop(turn.clone(), Count::AtLeast(1))].into());
        Some(program)
    }
}
