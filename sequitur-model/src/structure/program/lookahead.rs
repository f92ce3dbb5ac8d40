//! Which options at a decision could lead to the next token.

use rustc_hash::FxHashMap;

use super::machine::{AGAIN, LEAVE, Op, Place, Stacks};
use super::{Count, Machine};

/// The arms of a wider choice are looked up by their first token, not scanned.
const WIDE: usize = 16;

#[derive(Clone, Debug)]
pub(super) struct Lookahead {
    sets: Vec<u128>,
    /// The arms of each wide choice, by the one token that they begin with, if there is just one.
    arms: FxHashMap<(u32, Option<u32>), Vec<usize>>,
}

impl Lookahead {
    pub fn new(machine: &Machine) -> Self {
        let mut index = FxHashMap::<_, Vec<_>>::default();
        for (fork, op) in (0..).zip(&machine.ops) {
            if let Op::Fork { arms, .. } = op
                && arms.len() > WIDE
            {
                for (option, &arm) in arms.iter().enumerate() {
                    index.entry((fork, machine.first_token(arm))).or_default().push(option);
                }
            }
        }
        Self { sets: machine.next_tokens(), arms: index }
    }

    /// Offers each option that might fit `next`, from the least preferred to the most.
    #[inline]
    pub fn options_in_reverse(
        &self,
        machine: &Machine,
        place: Place,
        stacks: &Stacks,
        next: Option<u32>,
        mut offer: impl FnMut(usize),
    ) {
        let wanted = mask(next);
        let mut consider = |option, target: u32| {
            if self.sets[target as usize] & wanted != 0 {
                offer(option);
            }
        };
        match *machine.op(place) {
            Op::Test { count, body, next, .. } => {
                let turns = stacks.turns(place);
                if turns >= count.least() {
                    consider(LEAVE, next);
                }
                if count != Count::Exactly(turns) {
                    consider(AGAIN, body);
                }
            }
            Op::Fork { ref arms, .. } if arms.len() > WIDE => {
                let keys = [None].into_iter().chain(next.map(Some));
                let lists = keys.filter_map(|key| self.arms.get(&(place.op, key)));
                lists
                    .flat_map(|list| list.iter().rev())
                    .for_each(|&option| consider(option, arms[option]));
            }
            Op::Fork { ref arms, .. } => {
                arms.iter().enumerate().rev().for_each(|(option, &arm)| consider(option, arm));
            }
            _ => {}
        }
    }
}

impl Machine {
    /// The token that always comes first from `op`, if that is plain to see.
    fn first_token(&self, mut op: u32) -> Option<u32> {
        loop {
            match self.ops[op as usize] {
                Op::Token { token, .. } => return Some(token),
                // This ends, since no program is left-recursive.
                Op::Call { rule, .. } => op = self.entries[rule],
                Op::Enter { next } => match self.ops[next as usize] {
                    Op::Test { count, body, .. } if count.least() > 0 => op = body,
                    _ => return None,
                },
                _ => return None,
            }
        }
    }

    /// For each instruction, a superset of what can come next, as a union of [`mask`]s.
    fn next_tokens(&self) -> Vec<u128> {
        let mut sets = vec![0; self.ops.len()];
        sets[0] = mask(None);
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (index, op) in self.ops.iter().enumerate() {
                let set = match *op {
                    Op::Token { token, .. } => mask(Some(token)),
                    Op::Call { rule, next } => {
                        changed |= sets[next as usize] & !sets[rule] != 0;
                        sets[rule] |= sets[next as usize];
                        sets[self.entries[rule] as usize]
                    }
                    Op::Return => continue,
                    Op::Fork { ref arms, .. } => {
                        arms.iter().fold(0, |set, &arm| set | sets[arm as usize])
                    }
                    Op::Enter { next } => sets[next as usize],
                    Op::Test { body, next, .. } => sets[body as usize] | sets[next as usize],
                };
                changed |= set != std::mem::replace(&mut sets[index], set);
            }
        }
        sets
    }
}

/// One bit for a token, or for the end. In a large alphabet tokens share bits.
pub(crate) fn mask(token: Option<u32>) -> u128 {
    1 << token.map_or(127, |token| token % 127)
}
