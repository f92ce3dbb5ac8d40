//! The least general block that covers two others, found by aligning them.

use std::cell::Cell;
use std::slice;

use crate::structure::program::{Block, Item, Program, mask};

/// Longer blocks are not aligned, but kept side by side.
const MAX_ALIGNED: usize = 64;

/// Past this much work, nothing counts as alike. That cuts short the edits to a huge program.
const MAX_WORK: usize = 1 << 19;

/// Sketches the tokens that a piece of a program can produce, as one bit for each.
pub(super) struct Sketcher {
    rules: Vec<u128>,
    /// The items sketched since [`Sketcher::take_work`].
    work: Cell<usize>,
}

impl Sketcher {
    pub fn new(program: &Program) -> Self {
        let mut sketcher = Self { rules: vec![0; program.rules.len()], work: Cell::new(0) };
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (number, rule) in program.rules.iter().enumerate().rev() {
                let sketch = sketcher.block(&rule.body);
                changed |= sketch != std::mem::replace(&mut sketcher.rules[number], sketch);
            }
        }
        sketcher
    }

    pub fn take_work(&self) -> usize {
        self.work.take()
    }

    pub fn block(&self, block: &[Item]) -> u128 {
        block.iter().fold(0, |sketch, item| sketch | self.item(item))
    }

    fn item(&self, item: &Item) -> u128 {
        self.work.set(self.work.get() + 1);
        match *item {
            Item::Token(token) => mask(Some(token)),
            Item::Call(rule) => self.rules.get(rule).copied().unwrap_or(0),
            _ => item.blocks().iter().fold(0, |sketch, inner| sketch | self.block(inner)),
        }
    }

    /// Whether two blocks share at least half of the tokens of each.
    pub fn are_alike(&self, left: &[Item], right: &[Item]) -> bool {
        if self.work.get() > MAX_WORK {
            return false;
        }
        let (left, right) = (self.block(left), self.block(right));
        let shared = (left & right).count_ones();
        shared > 0 && 2 * shared >= left.count_ones().max(right.count_ones())
    }

    /// A block that produces whatever either does. Its loops allow any count.
    pub fn unify(&self, left: &[Item], right: &[Item]) -> Block {
        let mut unified = Block::new();
        let mut done = (0, 0);
        for (row, column) in self.align(left, right) {
            unified.extend(either(&left[done.0..row], &right[done.1..column]));
            unified.push(self.unify_items(&left[row], &right[column]));
            done = (row + 1, column + 1);
        }
        unified.extend(either(&left[done.0..], &right[done.1..]));
        unified
    }

    /// The pairs of positions, in order, whose items share the most tokens in all.
    fn align(&self, left: &[Item], right: &[Item]) -> Vec<(usize, usize)> {
        if left.len().max(right.len()) > MAX_ALIGNED {
            return Vec::new();
        }
        let [rows, columns] =
            [left, right].map(|block| block.iter().map(|item| self.item(item)).collect::<Vec<_>>());
        let mut best = vec![vec![0; columns.len() + 1]; rows.len() + 1];
        let shared = |row: usize, column: usize| (rows[row] & columns[column]).count_ones();
        for row in (0..rows.len()).rev() {
            for column in (0..columns.len()).rev() {
                let skipping = best[row + 1][column].max(best[row][column + 1]);
                best[row][column] = skipping.max(best[row + 1][column + 1] + shared(row, column));
            }
        }
        let (mut pairs, mut row, mut column) = (Vec::new(), 0, 0);
        while best[row][column] > 0 {
            let matching = shared(row, column);
            if matching > 0 && best[row][column] == best[row + 1][column + 1] + matching {
                pairs.push((row, column));
                (row, column) = (row + 1, column + 1);
            } else if best[row][column] == best[row + 1][column] {
                row += 1;
            } else {
                column += 1;
            }
        }
        pairs
    }

    fn unify_items(&self, left: &Item, right: &Item) -> Item {
        match (left, right) {
            (Item::Loop(body, _), Item::Loop(other, _)) => Item::any_turns(self.unify(body, other)),
            _ if left == right => left.clone(),
            (Item::Loop(body, _), other) | (other, Item::Loop(body, _)) => {
                Item::any_turns(self.unify(body, slice::from_ref(other)))
            }
            (Item::Token(_) | Item::Call(_), Item::Token(_) | Item::Call(_)) => {
                Item::Choice(vec![vec![left.clone()], vec![right.clone()]])
            }
            _ => {
                let mut arms = arms_of(left);
                let compared = arms.len().min(MAX_ALIGNED);
                for arm in arms_of(right) {
                    match arms[..compared].iter_mut().find(|known| self.are_alike(known, &arm)) {
                        Some(known) => *known = self.unify(known, &arm),
                        None => arms.push(arm),
                    }
                }
                Item::Choice(arms)
            }
        }
    }
}

fn arms_of(item: &Item) -> Vec<Block> {
    match item {
        Item::Choice(arms) => arms.clone(),
        _ => vec![vec![item.clone()]],
    }
}

/// A choice between two blocks, unless both are empty.
pub(super) fn either(left: &[Item], right: &[Item]) -> Option<Item> {
    let (first, second) = if left.is_empty() { (right, left) } else { (left, right) };
    (!first.is_empty()).then(|| Item::Choice(vec![first.to_vec(), second.to_vec()]))
}
