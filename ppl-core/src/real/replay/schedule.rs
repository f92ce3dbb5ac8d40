//! Orders the definitions of a graph so that like ones are neighbours, and makes steps of them.

use std::cmp::Reverse;

use super::graph::{Atom, Definition, Graph};
use super::operand::{Operand, regular_length};
use super::steps::{BATCH, Runs, Single, Step, Work};
use crate::real::LANES;
use crate::real::op::Op;

/// The fewest operations for which a loop over arrays is quicker than one at a time.
const MANY: usize = 8;

/// What the members of a batch have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Given,
    Linear(usize),
    Squares,
    Apply(Op),
    MulAdd,
}

/// A definition, with its operands as slots.
struct Member {
    atom: Atom,
    operands: Vec<u32>,
    factors: Vec<f64>,
    constant: f64,
}

/// The steps that work out `needed`, the values of the slots before theirs, and the slot of each atom.
pub(super) fn schedule(graph: &Graph, needed: &[Atom]) -> (Vec<Step>, Vec<f64>, Vec<u32>) {
    let (order, users) = order(graph, needed);
    let mut slot_of = vec![0; graph.definitions.len()];
    let (mut steps, mut singles) = (Steps::default(), Vec::new());
    for group in order.chunk_by(|left, right| (left.0, left.1) == (right.0, right.1)) {
        let kind = group[0].1;
        let member = |&(_, _, atom): &(_, _, Atom)| Member::of(graph, atom, &users, &slot_of);
        let mut members: Vec<Member> = group.iter().map(member).collect();
        // Those that share an operand come together, and the rest follow their operands' order.
        members.sort_by(|left, right| left.operands.cmp(&right.operands));
        if members.len() >= 4 * MANY {
            steps.add_singles(&mut singles);
            steps.end = steps.end.next_multiple_of(LANES);
        }
        for (member, slot) in members.iter().zip(steps.end + singles.len()..) {
            slot_of[member.atom as usize] = slot as u32;
        }
        match kind {
            Kind::Given => {
                let constant = |member: &Member| match graph.get(member.atom) {
                    Definition::Constant(value) => Some(*value),
                    _ => None,
                };
                (steps.given, steps.end) = (members.iter().map(constant).collect(), members.len());
            }
            Kind::Squares => {
                steps.add_singles(&mut singles);
                for member in &members {
                    let (runs, others) = member.runs();
                    steps.add(1, Work::Squares(runs, others));
                }
            }
            Kind::Linear(terms) if terms >= 2 * MANY && members.len() < MANY => {
                steps.add_singles(&mut singles);
                for member in &members {
                    let (runs, others) = member.runs();
                    steps.add(1, Work::Sum(runs, others, member.constant));
                }
            }
            _ if members.len() < MANY => singles.extend(members.iter().map(|own| own.alone(kind))),
            _ => {
                steps.add_singles(&mut singles);
                steps.add_batches(kind, &members);
            }
        }
    }
    steps.add_singles(&mut singles);
    (steps.list, steps.given.into_iter().map(Option::unwrap_or_default).collect(), slot_of)
}

/// The atoms that are needed, by level and kind, and how many users each has.
///
/// What is nearer the inputs goes as early as it can, and what is nearer the outputs as late. So
/// the work before a chain and the work after it each line up, whichever link they belong to.
fn order(graph: &Graph, needed: &[Atom]) -> (Vec<(u32, Kind, Atom)>, Vec<u32>) {
    let mut heights = vec![None; graph.definitions.len()];
    let mut users = vec![0; heights.len()];
    needed.iter().for_each(|&atom| heights[atom as usize] = Some(0));
    let last_level = graph.depths.iter().copied().max().unwrap_or(0);
    let mut order = Vec::new();
    for (atom, definition) in graph.definitions.iter().enumerate().rev() {
        let is_input = *definition == Definition::Input;
        let Some(height) = heights[atom].or(is_input.then_some(0)) else { continue };
        for operand in definition.operands().map(|operand| operand as usize) {
            heights[operand] = heights[operand].max(Some(height + 1));
            users[operand] += 1;
        }
        let kind = match definition {
            Definition::Input | Definition::Constant(_) => Kind::Given,
            Definition::Linear(terms, _) => Kind::Linear(terms.len()),
            Definition::Squares(_) => Kind::Squares,
            Definition::Apply(op, _) => Kind::Apply(*op),
            Definition::MulAdd(_) => Kind::MulAdd,
        };
        let depth = graph.depths[atom];
        order.push((if depth <= height { depth } else { last_level - height }, kind, atom as Atom));
    }
    order.sort_unstable();
    (order, users)
}

impl Member {
    /// Where the order of the operands is free, the most widely shared comes first.
    fn of(graph: &Graph, atom: Atom, users: &[u32], slot_of: &[u32]) -> Self {
        let definition = graph.get(atom);
        let (mut terms, constant) = match definition {
            Definition::Linear(terms, constant) => (terms.to_vec(), *constant),
            Definition::Squares(terms) => (terms.to_vec(), 0.0),
            _ => (definition.operands().map(|operand| (operand, 1.0)).collect(), 0.0),
        };
        if matches!(definition, Definition::Linear(..) | Definition::Apply(Op::Mul, _)) {
            terms.sort_by_key(|term| Reverse(users[term.0 as usize].checked_ilog2()));
        }
        let (operands, factors) = terms.iter().map(|&(x, by)| (slot_of[x as usize], by)).unzip();
        Self { atom, operands, factors, constant }
    }

    fn terms(&self) -> Vec<(u32, f64)> {
        self.operands.iter().copied().zip(self.factors.iter().copied()).collect()
    }

    fn alone(&self, kind: Kind) -> Single {
        let operand = |index: usize| self.operands[index.min(self.operands.len() - 1)];
        match kind {
            Kind::Apply(Op::Mul | Op::Square) => Single::Mul([0, 1].map(operand)),
            Kind::Apply(op) => Single::Apply(op, [0, 1].map(operand)),
            Kind::MulAdd => Single::MulAdd([0, 1, 2].map(operand)),
            Kind::Given | Kind::Squares | Kind::Linear(_) => {
                Single::Linear(self.terms().into(), self.constant)
            }
        }
    }

    /// Its runs of neighbouring slots, and its other terms.
    fn runs(&self) -> (Runs, Vec<(u32, f64)>) {
        let mut terms = self.terms();
        terms.sort_by_key(|term| term.0);
        let (mut runs, mut others) = (Vec::new(), Vec::new());
        for run in terms.chunk_by(|left, right| left.0 + 1 == right.0) {
            if run.len() < MANY {
                others.extend(run);
            } else {
                runs.push((run[0].0 as usize, run.iter().map(|term| term.1).collect()));
            }
        }
        (runs, others)
    }
}

#[derive(Default)]
struct Steps {
    list: Vec<Step>,
    /// The first slot of the next step.
    end: usize,
    /// The first slots, each an input or else a constant.
    given: Vec<Option<f64>>,
}

impl Steps {
    fn add(&mut self, count: usize, work: Work) {
        if count > 0 {
            self.list.push(Step { first: self.end, count, work });
            self.end += count;
        }
    }

    fn operand(&self, slots: &[u32]) -> Operand {
        let constants = slots.iter().map(|&slot| *self.given.get(slot as usize)?);
        constants
            .collect::<Option<_>>()
            .map_or_else(|| Operand::of_slots(slots), Operand::of_constants)
    }

    fn batch_of(&self, kind: Kind, members: &[Member]) -> Work {
        let width = members[0].operands.len();
        let operand = |column: usize| {
            let slots = members.iter().map(|member| member.operands[column.min(width - 1)]);
            self.operand(&slots.collect::<Vec<_>>())
        };
        let constants =
            |of: &dyn Fn(&Member) -> f64| Operand::of_constants(members.iter().map(of).collect());
        let products = match kind {
            Kind::Apply(Op::Mul) => vec![[0, 1].map(operand)],
            Kind::Apply(op) => return Work::Apply(op, [0, 1].map(operand)),
            Kind::MulAdd => vec![[0, 1].map(operand), [operand(2), Operand::Constant(1.0)]],
            Kind::Given | Kind::Squares | Kind::Linear(_) => (0..width)
                .map(|column| [operand(column), constants(&|own| own.factors[column])])
                .chain([[constants(&|own| own.constant), Operand::Constant(1.0)]])
                .collect(),
        };
        let ordered =
            products.into_iter().map(|[x, y]| if x.is_shared() { [y, x] } else { [x, y] });
        Work::Products(ordered.partition::<Vec<_>, _>(|[x, _]| x.is_shared()).into())
    }

    /// Cuts a group where that leaves long batches that need no list of slots.
    fn add_batches(&mut self, kind: Kind, mut members: &[Member]) {
        let regular = |members: &[Member], most: usize| {
            (0..members[0].operands.len()).fold(most.min(members.len()), |length, column| {
                regular_length(members[..length].iter().map(|member| member.operands[column]))
            })
        };
        while !members.is_empty() {
            let most = BATCH.min(members.len());
            let starts_run = |&start: &usize| regular(&members[start..], 4 * MANY) == 4 * MANY;
            let count = match (0..most).find(starts_run) {
                Some(0) => regular(members, most),
                start => start.unwrap_or(most),
            };
            let (batch, rest) = members.split_at(count);
            self.add(count, self.batch_of(kind, batch));
            members = rest;
        }
    }

    /// Takes all of `singles`, and makes a recurrence of each long chain of links among them.
    fn add_singles(&mut self, singles: &mut Vec<Single>) {
        let (mut plain, mut rest) = (Vec::new(), singles.drain(..));
        loop {
            let first = (self.end + plain.len()) as u32;
            let link = |(single, slot): (&Single, u32)| match *single {
                Single::MulAdd([factor, before, term]) if before + 1 == slot => {
                    (factor < first && term < first).then_some((factor, term))
                }
                _ => None,
            };
            let (factors, terms): (Vec<u32>, Vec<u32>) =
                rest.as_slice().iter().zip(first..).take(BATCH).map_while(link).unzip();
            if factors.len() >= MANY {
                self.add(plain.len(), Work::Singles(std::mem::take(&mut plain)));
                let operands = [self.operand(&factors), self.operand(&terms)];
                self.add(factors.len(), Work::Recurrence(operands));
                rest.nth(factors.len() - 1);
            } else if let Some(single) = rest.next() {
                plain.push(single);
            } else {
                return self.add(plain.len(), Work::Singles(plain));
            }
        }
    }
}
