//! Orders the definitions of a graph so that like ones are neighbours, and makes steps of them.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::batch::{MANY, Member, Placed, batches, constants, private_form, sorted};
use super::graph::{Atom, Definition, Graph, Term};
use super::operand::Operand;
use super::steps::{BATCH, Runs, Single, Step, Work};
use super::summands::Summands;
use crate::real::LANES;
use crate::real::op::Op;

/// What the members of a batch have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Given,
    Linear(usize),
    Squares,
    Apply(Op),
    MulAdd,
    /// A linear form that has [`Summands`].
    Total,
}

/// The terms of a sum that go in [`Summands`], by their function and the widths of its operands.
type Groups = BTreeMap<(Op, [usize; 2]), Vec<Term>>;

/// Stands for the slot of an atom that has none.
const NO_SLOT: u32 = u32::MAX;

pub(super) struct Schedule<'a> {
    pub steps: Vec<Step>,
    pub placed: Placed<'a>,
    /// The first slot of the next step, and the first derivative of the next summands.
    pub slots: usize,
    pub slopes: usize,
    /// Operations that wait to become a step.
    singles: Vec<Single>,
}

/// How many users each atom has, where being `needed` counts as two.
pub(super) fn count_users(graph: &Graph, needed: &[Atom]) -> Vec<u32> {
    let mut users = vec![0; graph.definitions.len()];
    needed.iter().for_each(|&atom| users[atom as usize] = 2);
    for (atom, definition) in graph.definitions.iter().enumerate().rev() {
        if users[atom] > 0 {
            definition.operands().for_each(|operand| users[operand as usize] += 1);
        }
    }
    users
}

/// The steps that work out every atom that has `users`, among them the `outputs`.
pub(super) fn schedule<'a>(graph: &'a Graph, users: &'a [u32], outputs: &[Atom]) -> Schedule<'a> {
    let mut slot_of = vec![0; users.len()];
    let groups = outputs.iter().map(|&output| (output, groups(graph, users, output)));
    let totals: FxHashMap<Atom, Groups> = groups.filter(|own| !own.1.is_empty()).collect();
    for &(atom, _) in totals.values().flat_map(Groups::values).flatten() {
        let forms = graph.get(atom).operands().filter(|&x| private_form(graph, users, x).is_some());
        forms.chain([atom]).for_each(|atom| slot_of[atom as usize] = NO_SLOT);
    }
    let kind = |atom: Atom| match graph.get(atom) {
        _ if slot_of[atom as usize] == NO_SLOT => None,
        Definition::Input | Definition::Constant(_) => Some(Kind::Given),
        Definition::Linear(..) if totals.contains_key(&atom) => Some(Kind::Total),
        Definition::Linear(terms, _) => Some(Kind::Linear(terms.len())),
        Definition::Squares(_) => Some(Kind::Squares),
        Definition::Apply(op, _) => Some(Kind::Apply(*op)),
        Definition::MulAdd(_) => Some(Kind::MulAdd),
    };
    let order = levels(graph, users).filter_map(|(level, atom)| Some((level, kind(atom)?, atom)));
    let mut order: Vec<_> = order.collect();
    order.sort_unstable();

    let placed = Placed { graph, users, slot_of, given: Vec::new() };
    let mut schedule = Schedule { steps: vec![], placed, slots: 0, slopes: 0, singles: vec![] };
    for group in order.chunk_by(|left, right| (left.0, left.1) == (right.0, right.1)) {
        let members = sorted(group.iter().map(|own| schedule.placed.member(own.2)));
        schedule.add_group(group[0].1, &members, &totals);
    }
    schedule.add_singles();
    schedule
}

fn groups(graph: &Graph, users: &[u32], sum: Atom) -> Groups {
    let mut groups = Groups::new();
    let Definition::Linear(terms, _) = graph.get(sum) else { return groups };
    let width = |x| private_form(graph, users, x).map_or(1, |form| form.operands().count());
    for &term in terms.iter().filter(|term| users[term.0 as usize] == 1) {
        if let Definition::Apply(op, operands) = *graph.get(term.0) {
            groups.entry((op, operands.map(width))).or_default().push(term);
        }
    }
    groups.retain(|_, terms| terms.len() >= 4 * MANY);
    groups
}

/// The level of each input, and of each atom that has users.
///
/// What is nearer the inputs goes as early as it can, and what is nearer the outputs as late. So
/// the work before a chain and the work after it each line up, whichever link they belong to.
fn levels(graph: &Graph, users: &[u32]) -> impl Iterator<Item = (u32, Atom)> {
    let mut heights = vec![0; users.len()];
    let last_level = graph.depths.iter().copied().max().unwrap_or(0);
    let all = graph.definitions.iter().enumerate().rev();
    all.filter(|own| users[own.0] > 0 || *own.1 == Definition::Input).map(move |(atom, own)| {
        let (depth, height) = (graph.depths[atom], heights[atom]);
        for operand in own.operands().map(|operand| operand as usize) {
            heights[operand] = heights[operand].max(height + 1);
        }
        (if depth <= height { depth } else { last_level - height }, atom as Atom)
    })
}

impl Schedule<'_> {
    fn add(&mut self, count: usize, work: Work) {
        if count > 0 {
            self.steps.push(Step { first: self.slots, count, work });
            self.slots += count;
        }
    }

    fn add_group(&mut self, kind: Kind, members: &[Member], totals: &FxHashMap<Atom, Groups>) {
        let is_few = members.len() < MANY;
        let are_sums = match kind {
            Kind::Linear(terms) => is_few && terms >= 2 * MANY,
            kind => matches!(kind, Kind::Squares | Kind::Total),
        };
        if are_sums || !is_few {
            self.add_singles();
        }
        if members.len() >= 4 * MANY {
            self.slots = self.slots.next_multiple_of(LANES);
        }
        for (member, slot) in members.iter().zip(self.slots + self.singles.len()..) {
            self.placed.slot_of[member.atom as usize] = slot as u32;
        }
        if kind == Kind::Given {
            let constant = |member: &Member| match self.placed.graph.get(member.atom) {
                Definition::Constant(value) => Some(*value),
                _ => None,
            };
            (self.placed.given, self.slots) =
                (members.iter().map(constant).collect(), members.len());
        } else if are_sums {
            members.iter().for_each(|member| self.add_sum(kind, member, totals.get(&member.atom)));
        } else if is_few {
            self.singles.extend(members.iter().map(|member| single(kind, member)));
        } else {
            batches(members).for_each(|batch| self.add_batch(kind, batch));
        }
    }

    fn add_batch(&mut self, kind: Kind, batch: &[Member]) {
        let column = |at| self.placed.column(batch, at);
        let work = match kind {
            Kind::Apply(Op::Mul) => Work::Products([[0, 1].map(column)].into_iter().collect()),
            Kind::Apply(op) => Work::Apply(op, [0, 1].map(column)),
            Kind::MulAdd => {
                let products = [[0, 1].map(column), [column(2), Operand::Constant(1.0)]];
                Work::Products(products.into_iter().collect())
            }
            _ => Work::Products(self.placed.linear(batch, 0..batch[0].operands.len())),
        };
        self.add(batch.len(), work);
    }

    fn add_sum(&mut self, kind: Kind, member: &Member, groups: Option<&Groups>) {
        let mut summands = Vec::new();
        for (&(op, [width, _]), terms) in groups.into_iter().flatten() {
            for batch in batches(&sorted(terms.iter().map(|&term| self.placed.summand(term)))) {
                let sides = [0..width, width..batch[0].operands.len()].into_iter();
                let sides = sides.filter(|columns| !columns.is_empty());
                summands.push(Summands {
                    op,
                    sides: sides.map(|columns| self.placed.linear(batch, columns)).collect(),
                    weights: constants(batch, |own| own.weight),
                    count: batch.len(),
                    first_slope: self.slopes,
                });
                self.slopes += batch.len().next_multiple_of(LANES);
            }
        }
        let mut terms: Vec<_> = terms(member).filter(|term| term.0 != NO_SLOT).collect();
        terms.sort_by_key(|term| term.0);
        let (mut runs, mut others) = (Runs::new(), Vec::new());
        for run in terms.chunk_by(|left, right| left.0 + 1 == right.0) {
            if run.len() < MANY {
                others.extend(run);
            } else {
                let factors = Operand::of_constants(run.iter().map(|term| term.1).collect());
                runs.push((run[0].0 as usize..run[0].0 as usize + run.len(), factors));
            }
        }
        match kind {
            Kind::Squares => self.add(1, Work::Squares(runs, others)),
            _ => self.add(1, Work::Sum(runs, others, member.constants[0], summands)),
        }
    }

    /// Makes steps of those that wait, and a recurrence of each long chain of links among them.
    fn add_singles(&mut self) {
        let (mut plain, mut rest) = (Vec::new(), std::mem::take(&mut self.singles).into_iter());
        loop {
            let first = (self.slots + plain.len()) as u32;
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
                let operands = [self.placed.operand(&factors), self.placed.operand(&terms)];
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

fn terms(member: &Member) -> impl Iterator<Item = (u32, f64)> {
    member.operands.iter().copied().zip(member.factors.iter().copied())
}

fn single(kind: Kind, member: &Member) -> Single {
    let operand = |index: usize| member.operands[index.min(member.operands.len() - 1)];
    match kind {
        Kind::Apply(Op::Mul | Op::Square) => Single::Mul([0, 1].map(operand)),
        Kind::Apply(op) => Single::Apply(op, [0, 1].map(operand)),
        Kind::MulAdd => Single::MulAdd([0, 1, 2].map(operand)),
        _ => {
            // The latest slot comes last, so that the rest need not wait for it.
            let mut terms: Box<[_]> = terms(member).collect();
            terms.sort_by_key(|term| term.0);
            Single::Linear(terms, member.constants[0])
        }
    }
}
