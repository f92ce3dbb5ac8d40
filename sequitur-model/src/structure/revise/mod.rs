//! Hindsight: edits a whole program, and keeps each edit that shortens the description.

mod ambiguous;
mod local;
mod refold;
mod rules;
mod unify;

use rustc_hash::FxHashSet;

use super::budget::Budget;
use super::judge::{Candidate, Judge, MIN_GAIN};
use super::program::{Block, Item, Program, walk_blocks_mut};
use local::Reviser;
pub(super) use refold::refold;
use unify::Sketcher;

/// Revises until no edit helps, the budget is spent, or it reaches a program that an earlier
/// revision `passed` through.
pub(super) fn revise(
    mut best: Candidate,
    judge: &Judge,
    passed: &mut FxHashSet<Program>,
    budget: &mut Budget,
) -> Candidate {
    let (mut site, mut fruitless) = (0, 0);
    'revision: while !budget.is_spent() && passed.insert(best.program.clone()) {
        let program = best.program.clone();
        let blocks = blocks(&program);
        let sketcher = Sketcher::new(&program);
        let places: Vec<_> = (blocks.iter().enumerate())
            .flat_map(|(number, block)| (0..block.len()).map(move |at| (number, at)))
            .collect();
        let overview = Overview { program: &program, sketcher: &sketcher, blocks: &blocks };
        let sites = places.len() + program.rules.len();
        while fruitless < sites {
            site %= sites;
            let revisions: Box<dyn Iterator<Item = Program>> = match places.get(site) {
                Some(&(number, at)) => Box::new(overview.edits_at(number, at, judge.sums)),
                None => Box::new(overview.edits_of_rule(site - places.len(), judge.sums)),
            };
            budget.spend(10 * places.len() + 4 * sketcher.take_work());
            let judged = revisions.map_while(|revised| {
                (!budget.is_spent()).then(|| judge.appraise_against(Some(&best), revised, budget))
            });
            let winner = judged.flatten().min_by(|left, right| left.bits.total_cmp(&right.bits));
            if let Some(winner) = winner.filter(|winner| winner.bits < best.bits - MIN_GAIN) {
                (best, fruitless) = (winner, 0);
                continue 'revision;
            }
            if budget.is_spent() {
                break;
            }
            (site, fruitless) = (site + 1, fruitless + 1);
        }
        break;
    }
    best
}

/// A program, ready for edits that look at all of it.
#[derive(Clone, Copy)]
struct Overview<'a> {
    program: &'a Program,
    sketcher: &'a Sketcher,
    blocks: &'a [&'a Block],
}

impl Overview<'_> {
    /// The programs one edit away, at an item of a block. Some need a judge that `sums`.
    fn edits_at(self, number: usize, at: usize, sums: bool) -> impl Iterator<Item = Program> {
        let Self { program, sketcher, blocks } = self;
        let reviser = Reviser { program, sketcher, block: blocks[number], at, edits: Vec::new() };
        let local = reviser.all_edits().into_iter().map(move |edit| {
            let mut revised = program.clone();
            splice(&mut revised, number, edit.stretch, edit.items);
            revised
        });
        let split = sums.then(|| self.split_loops(number, at)).flatten();
        local.chain(self.share_stretch(number, at)).chain(split)
    }

    /// The same for a whole rule.
    fn edits_of_rule(self, rule: usize, sums: bool) -> impl Iterator<Item = Program> {
        let varied = (sums && rule > 0).then(|| self.vary_calls(rule));
        self.edit_rule(rule).chain(varied.into_iter().flatten())
    }
}

/// Every block of a program, each before those inside it.
fn blocks(program: &Program) -> Vec<&Block> {
    let mut blocks = Vec::new();
    let mut pending: Vec<_> = program.rules.iter().rev().map(|rule| &rule.body).collect();
    while let Some(block) = pending.pop() {
        blocks.push(block);
        pending.extend(block.iter().flat_map(Item::blocks).rev());
    }
    blocks
}

/// Replaces a stretch of the block that [`blocks`] lists as `number`, and returns what stood there.
fn splice(
    program: &mut Program,
    number: usize,
    stretch: std::ops::Range<usize>,
    items: Block,
) -> Block {
    let (mut seen, mut items, mut removed) = (0, Some(items), Block::new());
    for rule in &mut program.rules {
        walk_blocks_mut(&mut rule.body, &mut |block| {
            if let Some(items) = items.take_if(|_| seen == number) {
                removed = block.splice(stretch.clone(), items).collect();
            }
            seen += 1;
        });
    }
    removed
}
