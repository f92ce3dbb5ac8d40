//! Generous parsing: a rule takes in the neighbour that all its uses share.
//!
//! That neighbour may be hidden at the edge of other rules, which must then be unfolded. This costs
//! symbols, and one step often pays only through the next. So a trial grows the rule on both sides
//! for as long as it can, and then rolls back to the smallest grammar that it passed.

use std::iter;

use super::rewrite::Rewriter;
use super::value::{NodeId, START, Side, Value};

// These bound the work of one trial, which keeps the parse linear.
const MAX_USES: usize = 8;
const MAX_HIDING_DEPTH: usize = 4;
const MAX_UNFOLDED_SYMBOLS: usize = 64;
const MAX_STEPS: usize = 16;

/// What a trial may risk, and what it must gain, in symbols.
#[derive(Clone, Copy)]
struct Terms {
    /// The largest forecast loss at which the first step is taken.
    first_risk: isize,
    /// The largest forecast loss, counted from the start, at which a later step is taken.
    later_risk: isize,
    least_gain: usize,
}

/// Decides when to look for growth while tokens arrive. It looks after every token while that
/// keeps paying, and after one in `LOOK_COST` otherwise.
#[derive(Clone)]
pub struct Generosity {
    credit: u32,
}

impl Generosity {
    const LOOK_COST: u32 = 16;
    const FULL_CREDIT: u32 = Self::LOOK_COST * 4096;
    /// Below this size, any gain is taken.
    const SMALL_GRAMMAR: usize = 100;

    pub fn new() -> Self {
        Self { credit: Self::FULL_CREDIT }
    }

    #[inline]
    pub fn after_push(&mut self, rewriter: &mut Rewriter) {
        self.credit += 1;
        if self.credit >= Self::LOOK_COST {
            self.credit -= Self::LOOK_COST;
            self.look(rewriter);
        }
    }

    /// The last two symbols have just become neighbours, so each may grow towards the other.
    fn look(&mut self, rewriter: &mut Rewriter) {
        // Growth gives up short phrases that later input may want. In a large grammar most shared
        // neighbours are chance, so the gain must be larger too.
        let doublings = (rewriter.arena().size() / Self::SMALL_GRAMMAR + 1).ilog2();
        let terms = Terms { first_risk: 0, later_risk: 1, least_gain: 1 + doublings as usize };
        for side in [Side::Left, Side::Right] {
            let arena = rewriter.arena();
            let last = arena.prev(START);
            let node = if side == Side::Left { last } else { arena.prev(last) };
            if arena
                .value(node)
                .as_rule()
                .is_some_and(|rule| rewriter.try_growth(rule, side, terms))
            {
                self.credit = Self::FULL_CREDIT;
            }
        }
    }
}

/// Tries every rule, and takes any gain.
pub fn finish(rewriter: &mut Rewriter) {
    let terms = Terms { first_risk: 2, later_risk: 2, least_gain: 1 };
    for rule in START + 1..rewriter.arena().extent() {
        for side in [Side::Left, Side::Right] {
            rewriter.try_growth(rule, side, terms);
        }
    }
}

impl Rewriter {
    /// Runs a trial that starts on one side of a rule, and says whether any of it was kept.
    fn try_growth(&mut self, rule: NodeId, first_side: Side, terms: Terms) -> bool {
        let Some(neighbour) = self.shared_neighbour(rule, first_side) else { return false };
        if self.forecast_loss(rule, first_side, neighbour) > terms.first_risk {
            return false;
        }
        self.record_last();
        self.store.checkpoint();
        let start = self.arena().size();
        let mut wanted = start.saturating_sub(terms.least_gain);
        let mut step = Some((first_side, neighbour));
        for _ in 0..MAX_STEPS {
            if !step.is_some_and(|(side, neighbour)| self.grow(rule, side, neighbour)) {
                break;
            }
            let size = self.arena().size();
            if size <= wanted {
                self.store.checkpoint();
                wanted = size - 1;
            }
            let room = terms.later_risk + start as isize - size as isize;
            step = [first_side, first_side.opposite()].into_iter().find_map(|side| {
                let neighbour = self.shared_neighbour(rule, side)?;
                (self.forecast_loss(rule, side, neighbour) <= room).then_some((side, neighbour))
            });
        }
        self.roll_back();
        self.arena().size() < start
    }

    /// The symbols that touch a node on one side: its neighbour, then those at that one's near edge.
    fn touching(&self, node: NodeId, side: Side) -> impl Iterator<Item = Value> + Clone {
        let arena = self.arena();
        let beside = move |node| Some(arena.value(arena.beside(node, side)));
        let neighbour = beside(node).filter(|value| value.is_symbol());
        iter::successors(neighbour, move |value| beside(value.as_rule()?))
            .take(MAX_HIDING_DEPTH + 1)
    }

    /// The longest symbol that touches every use of a rule. Any node may be given as the rule.
    fn shared_neighbour(&self, rule: NodeId, side: Side) -> Option<Value> {
        if !self.arena().value(rule).is_guard() || self.arena().use_count(rule) > MAX_USES {
            return None;
        }
        let mut uses = self.store.uses(rule);
        let mut shared = self.touching(uses.next()?, side).peekable();
        for node in uses {
            let touching = self.touching(node, side);
            // Once two edges share a symbol, they share all those inside it.
            while !touching.clone().any(|value| Some(&value) == shared.peek()) {
                shared.next()?;
            }
        }
        shared.next().filter(|&neighbour| neighbour != Value::rule(rule))
    }

    /// By how much one step enlarges the grammar, if no new digram happens to repeat an old one.
    fn forecast_loss(&self, rule: NodeId, side: Side, neighbour: Value) -> isize {
        let arena = self.arena();
        let unfolding_cost = |hider: NodeId| {
            let stays = arena.use_count(hider) > 2;
            let splits = arena.rule_of(arena.next(hider)).is_none();
            isize::from(stays) + isize::from(splits)
        };
        let hiders = self.store.uses(rule).flat_map(|node| {
            self.touching(node, side).take_while(|&it| it != neighbour).filter_map(Value::as_rule)
        });
        hiders.map(unfolding_cost).sum::<isize>() + 1 - arena.use_count(rule) as isize
    }

    /// Takes one step. If it cannot, the grammar is left for the caller to roll back.
    fn grow(&mut self, rule: NodeId, side: Side, neighbour: Value) -> bool {
        let size_limit = self.arena().size() + MAX_UNFOLDED_SYMBOLS;
        // Unfolding can copy or remove uses of the rule, so each round looks afresh.
        loop {
            let arena = self.arena();
            let beside = |node| arena.beside(node, side);
            let hiding = self.store.uses(rule).map(beside).find(|&it| arena.value(it) != neighbour);
            let Some(node) = hiding else { break };
            let Some(hider) = arena.value(node).as_rule() else { return false };
            if arena.body(hider).nth(size_limit.saturating_sub(arena.size())).is_some() {
                return false;
            }
            self.unfold(node, hider);
        }
        let uses: Vec<_> = self.store.uses(rule).collect();
        if uses.is_empty() {
            return false;
        }
        self.lengthen(rule, &uses, side);
        self.settle();
        true
    }
}
