//! The normal form of a program. No step here changes which sequences it produces.

use std::mem::take;

use rustc_hash::FxHashMap;

use super::{Block, Count, Item, Program, Rule, walk, walk_blocks_mut};

/// Inlining and factoring stop at this nesting, which keeps every walk of a program shallow.
const MAX_NESTING: usize = 48;

impl Program {
    /// Inlines rules that are trivial or used once, joins equal rules, drops unused ones, and
    /// factors out what the arms of a choice share.
    pub fn tidy(&mut self) {
        self.renumber();
        loop {
            let before = self.rules.len();
            self.inline();
            for rule in &mut self.rules {
                rule.body = tidy_block(take(&mut rule.body), 0);
            }
            self.renumber();
            if self.rules.len() == before {
                return;
            }
        }
    }

    /// Keeps one of each distinct rule that the start reaches.
    fn renumber(&mut self) {
        let mut numbers = vec![0; self.rules.len()];
        let mut kept = vec![0];
        let mut distinct = FxHashMap::default();
        for rule in self.reached_from(&self.rules[0].body) {
            numbers[rule] = *distinct.entry(&self.rules[rule]).or_insert_with(|| {
                kept.push(rule);
                kept.len() - 1
            });
        }
        self.rules = kept.into_iter().map(|rule| take(&mut self.rules[rule])).collect();
        for rule in &mut self.rules {
            walk_blocks_mut(&mut rule.body, &mut |block| {
                for item in block {
                    if let Item::Call(rule) = item {
                        *rule = numbers[*rule];
                    }
                }
            });
        }
    }

    fn inline(&mut self) {
        let mut uses = vec![0_usize; self.rules.len()];
        for rule in &self.rules {
            walk(&rule.body, &mut |item| {
                if let Item::Call(called) = *item {
                    uses[called] += 1;
                }
            });
        }
        let how = self.rules.iter().zip(&uses).map(|(rule, &used)| match rule.body[..] {
            _ if rule.pinned => Inlining::Never,
            [] | [Item::Token(_)] => Inlining::Copy,
            [Item::Call(other)] if uses[other] > 1 => Inlining::Copy,
            _ if used == 1 => Inlining::Move,
            _ => Inlining::Never,
        });
        let mut inliner = Inliner { how: how.collect(), rules: &mut self.rules };
        for rule in 0..inliner.rules.len() {
            if inliner.how[rule] == Inlining::Move {
                inliner.how[rule] = Inlining::Never;
            }
            let body = take(&mut inliner.rules[rule].body);
            inliner.rules[rule].body = inliner.expand(body, 0);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Inlining {
    Never,
    Copy,
    Move,
}

struct Inliner<'a> {
    rules: &'a mut [Rule],
    how: Vec<Inlining>,
}

impl Inliner<'_> {
    fn expand(&mut self, block: Block, depth: usize) -> Block {
        let mut expanded = Block::with_capacity(block.len());
        let mut pending = block;
        pending.reverse();
        while let Some(mut item) = pending.pop() {
            match item {
                Item::Call(rule) if self.how[rule] == Inlining::Copy => {
                    expanded.extend_from_slice(&self.rules[rule].body);
                }
                Item::Call(rule)
                    if self.how[rule] == Inlining::Move
                        && depth + nesting(&self.rules[rule].body) <= MAX_NESTING =>
                {
                    pending.extend(take(&mut self.rules[rule].body).into_iter().rev());
                }
                _ => {
                    for inner in item.blocks_mut() {
                        *inner = self.expand(take(inner), depth + 1);
                    }
                    expanded.push(item);
                }
            }
        }
        expanded
    }
}

fn nesting(block: &[Item]) -> usize {
    block.iter().flat_map(Item::blocks).map(|inner| 1 + nesting(inner)).max().unwrap_or(0)
}

fn tidy_block(block: Block, depth: usize) -> Block {
    let mut tidied = Block::with_capacity(block.len());
    for mut item in block {
        for inner in item.blocks_mut() {
            *inner = tidy_block(take(inner), depth + 1);
        }
        match item {
            Item::Choice(arms) => tidied.extend(choice(arms, depth)),
            Item::Loop(body, count) => tidied.extend(repeat(body, count)),
            Item::Token(_) | Item::Call(_) => tidied.push(item),
        }
    }
    tidied
}

/// The tidy choice among tidy arms.
fn choice(arms: Vec<Block>, depth: usize) -> Block {
    let mut flat = Vec::with_capacity(arms.len());
    for mut arm in arms {
        match &mut arm[..] {
            [Item::Choice(inner)] => flat.append(inner),
            _ => flat.push(arm),
        }
    }
    flat.sort_unstable();
    flat.dedup();
    if depth < MAX_NESTING {
        flat = factor(factor(flat, End::Front, depth), End::Back, depth);
    }
    // The empty arm goes last, since the parser tries arms in order and should match what it can.
    flat.sort_unstable_by(|left, right| (left.is_empty(), left).cmp(&(right.is_empty(), right)));
    if let [only, skip] = &mut flat[..]
        && let ([Item::Loop(_, Count::AtLeast(least @ 0..=1))], []) = (&mut only[..], &skip[..])
    {
        *least = 0;
        flat.pop();
    }
    if flat.len() > 1 { vec![Item::Choice(flat)] } else { flat.pop().unwrap_or_default() }
}

#[derive(Clone, Copy)]
enum End {
    Front,
    Back,
}

impl End {
    /// The item `offset` places in from this end.
    fn item(self, block: &[Item], offset: usize) -> Option<&Item> {
        match self {
            Self::Front => block.get(offset),
            Self::Back => block.iter().nth_back(offset),
        }
    }
}

/// Joins distinct arms that share items at one end: `a b | a c` becomes `a (b | c)`.
fn factor(mut arms: Vec<Block>, end: End, depth: usize) -> Vec<Block> {
    arms.sort_unstable_by(|left, right| end.item(left, 0).cmp(&end.item(right, 0)));
    let join = |group: &mut [Block]| {
        if let [only] = group {
            return take(only);
        }
        let is_shared = |&offset: &usize| {
            group.iter().all(|arm| end.item(arm, offset) == end.item(&group[0], offset))
        };
        let shared = (0..group[0].len()).take_while(is_shared).count();
        let (fronts, backs): (Vec<_>, Vec<_>) = (group.iter_mut().map(take))
            .map(|mut arm| {
                let back = arm.split_off(match end {
                    End::Front => shared,
                    End::Back => arm.len() - shared,
                });
                (arm, back)
            })
            .unzip();
        [choice(fronts, depth + 1), choice(backs, depth + 1)].concat()
    };
    if arms.len() < 2 {
        return arms;
    }
    arms.chunk_by_mut(|left, right| end.item(left, 0) == end.item(right, 0)).map(join).collect()
}

/// The tidy loop around a tidy body.
fn repeat(mut body: Block, count: Count) -> Block {
    use Count::{AtLeast, Exactly};
    match (&mut body[..], count) {
        ([], _) | (_, Exactly(0)) => return Block::new(),
        (_, Exactly(1)) => {}
        ([Item::Loop(_, Exactly(inner))], Exactly(outer))
        | ([Item::Loop(_, AtLeast(inner))], Exactly(outer) | AtLeast(outer @ 1..))
        | ([Item::Loop(_, AtLeast(inner @ 0..=1))], AtLeast(outer)) => {
            *inner = inner.saturating_mul(outer);
        }
        ([Item::Choice(arms)], AtLeast(_)) if arms.last().is_some_and(Vec::is_empty) => {
            arms.pop();
            return repeat(choice(take(arms), MAX_NESTING), AtLeast(0));
        }
        _ => return vec![Item::Loop(body, count)],
    }
    body
}
