//! Cuts like definitions into batches, and finds where each batch has its operands.

use std::cmp::Reverse;
use std::ops::Range;

use super::graph::{Atom, Definition, Graph, Term};
use super::operand::{Operand, regular_length};
use super::products::Products;
use super::steps::BATCH;
use crate::real::op::Op;

/// The fewest operations for which a loop over arrays is quicker than one at a time.
pub(super) const MANY: usize = 8;

/// A definition, with its operands as slots.
#[derive(Default)]
pub(super) struct Member {
    pub atom: Atom,
    pub operands: Vec<u32>,
    pub factors: Vec<f64>,
    /// That of each of its linear forms. Only a summand has two, or a weight.
    pub constants: [f64; 2],
    pub weight: f64,
}

/// What is known of the atoms that have slots so far.
pub(super) struct Placed<'a> {
    pub graph: &'a Graph,
    pub users: &'a [u32],
    pub slot_of: Vec<u32>,
    /// The first slots, each an input or else a constant.
    pub given: Vec<Option<f64>>,
}

impl Placed<'_> {
    pub fn member(&self, atom: Atom) -> Member {
        let mut member = Member { atom, ..Member::default() };
        member.constants[0] = self.extend(&mut member, self.graph.get(atom));
        member
    }

    /// A function's term of a sum, with the linear forms that only it uses in place of its operands.
    pub fn summand(&self, (atom, weight): Term) -> Member {
        let mut member = Member { atom, weight, ..Member::default() };
        for (side, operand) in self.graph.get(atom).operands().enumerate() {
            let alone = Definition::Linear([(operand, 1.0)].into(), 0.0);
            let form = private_form(self.graph, self.users, operand).unwrap_or(&alone);
            member.constants[side] = self.extend(&mut member, form);
        }
        member
    }

    /// Adds the operands of `definition`, and gives its constant. Where their order is free, the most
    /// widely shared comes first.
    fn extend(&self, member: &mut Member, definition: &Definition) -> f64 {
        let (mut terms, constant) = match definition {
            Definition::Linear(terms, constant) => (terms.to_vec(), *constant),
            Definition::Squares(terms) => (terms.to_vec(), 0.0),
            _ => (definition.operands().map(|operand| (operand, 1.0)).collect(), 0.0),
        };
        if matches!(definition, Definition::Linear(..) | Definition::Apply(Op::Mul, _)) {
            terms.sort_by_key(|term| Reverse(self.users[term.0 as usize].checked_ilog2()));
        }
        member.operands.extend(terms.iter().map(|term| self.slot_of[term.0 as usize]));
        member.factors.extend(terms.iter().map(|term| term.1));
        constant
    }

    pub fn operand(&self, slots: &[u32]) -> Operand {
        let constants = slots.iter().map(|&slot| *self.given.get(slot as usize)?);
        constants
            .collect::<Option<_>>()
            .map_or_else(|| Operand::of_slots(slots), Operand::of_constants)
    }

    /// One operand of all the members of a batch, or their last if they have fewer.
    pub fn column(&self, batch: &[Member], column: usize) -> Operand {
        let column = column.min(batch[0].operands.len() - 1);
        self.operand(&batch.iter().map(|member| member.operands[column]).collect::<Vec<_>>())
    }

    /// The linear form of each member that has those `columns`.
    pub fn linear(&self, batch: &[Member], columns: Range<usize>) -> Products {
        let side = usize::from(columns.start > 0);
        let term = |at| [self.column(batch, at), constants(batch, |own| own.factors[at])];
        let constant = [constants(batch, |own| own.constants[side]), Operand::Constant(1.0)];
        columns.map(term).chain([constant]).collect()
    }
}

/// The definition of `atom`, if it is a linear form with one user.
pub(super) fn private_form<'a>(
    graph: &'a Graph,
    users: &[u32],
    atom: Atom,
) -> Option<&'a Definition> {
    let is_private = |own: &_| matches!(own, &&Definition::Linear(..)) && users[atom as usize] == 1;
    Some(graph.get(atom)).filter(is_private)
}

pub(super) fn constants(batch: &[Member], of: impl Fn(&Member) -> f64) -> Operand {
    Operand::of_constants(batch.iter().map(of).collect())
}

/// Those that share an operand come together, and the rest follow their operands' order.
pub(super) fn sorted(members: impl Iterator<Item = Member>) -> Vec<Member> {
    let mut members: Vec<Member> = members.collect();
    members.sort_by(|left, right| left.operands.cmp(&right.operands));
    members
}

/// Cuts `members` where that leaves long batches that need no list of slots.
pub(super) fn batches(mut members: &[Member]) -> impl Iterator<Item = &[Member]> {
    let regular = |members: &[Member], most: usize| {
        (0..members[0].operands.len()).fold(most.min(members.len()), |length, column| {
            regular_length(members[..length].iter().map(|member| member.operands[column]))
        })
    };
    std::iter::from_fn(move || {
        let most = BATCH.min(members.len());
        let starts_run = |&start: &usize| regular(&members[start..], 4 * MANY) == 4 * MANY;
        let count = match (0..most).find(starts_run) {
            Some(0) => regular(members, most),
            start => start.unwrap_or(most),
        };
        members.split_off(..count).filter(|batch| !batch.is_empty())
    })
}
