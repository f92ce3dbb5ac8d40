//! From the nodes of a recording to the definitions of a graph.

use rustc_hash::FxHashSet;

use super::graph::{Atom, Definition, Graph, Term, collect_like};
use super::squares;
use crate::real::op::Op;
use crate::real::recording::{Guard, Node, Recording};

struct Lowering<'a> {
    recording: &'a Recording,
    graph: Graph,
    /// What each node came to. A sum that is used once has none: it goes into its user.
    lowered: Vec<Option<Term>>,
    pending: Vec<(u32, f64)>,
    terms: Vec<Term>,
}

/// The graph, whose first atoms are the inputs, and the outputs and guards in its terms.
pub(super) fn lower(recording: &Recording, outputs: &[u32]) -> (Graph, Vec<Atom>, Vec<Guard>) {
    let nodes = &recording.nodes;
    let mut uses = vec![0_u8; nodes.len()];
    let compared = recording.guards.iter().flat_map(|guard| [guard.left, guard.right]);
    outputs.iter().copied().chain(compared).for_each(|node| uses[node as usize] = 2);
    for (index, node) in nodes.iter().enumerate().rev() {
        if uses[index] > 0 {
            for operand in node.operands().into_iter().flatten() {
                uses[operand as usize] = uses[operand as usize].saturating_add(1);
            }
        }
    }

    let (graph, lowered) = (Graph::default(), vec![None; nodes.len()]);
    let mut lowering = Lowering { recording, graph, lowered, pending: vec![], terms: vec![] };
    for &input in &recording.inputs {
        lowering.lowered[input as usize] = Some((lowering.graph.define(Definition::Input), 1.0));
    }
    for (index, &node) in nodes.iter().enumerate() {
        lowering.lowered[index] = match node {
            _ if uses[index] == 0 => continue,
            Node::Input | Node::Constant => continue,
            Node::Apply(op, x, y) => Some(lowering.apply(op, x, y)),
            _ => (uses[index] > 1).then(|| lowering.term(index as u32)),
        };
    }

    let outputs = outputs.iter().map(|&output| lowering.atom(output)).collect();
    let (mut guards, mut seen) = (Vec::new(), FxHashSet::default());
    for &Guard { left, right, order } in &recording.guards {
        let guard = Guard { left: lowering.atom(left), right: lowering.atom(right), order };
        let sides = (lowering.graph.get(guard.left), lowering.graph.get(guard.right));
        let is_certain =
            matches!(sides, (Definition::Apply(Op::Exp, _), Definition::Constant(0.0)))
                && order.is_some_and(|order| order.is_gt());
        if !is_certain && seen.insert(guard) {
            guards.push(guard);
        }
    }
    (lowering.graph, outputs, guards)
}

impl Lowering<'_> {
    fn atom(&mut self, node: u32) -> Atom {
        let term = self.term(node);
        self.graph.atom(term)
    }

    fn apply(&mut self, op: Op, x: u32, y: u32) -> Term {
        let first = self.term(x);
        let second = if x == y { first } else { self.term(y) };
        for (node, (atom, _)) in [(x, first), (y, second)] {
            let is_link = matches!(self.graph.get(atom), Definition::MulAdd(_));
            if op == Op::Mul && is_link && self.lowered[node as usize].is_none() {
                self.graph.offsets.insert(atom);
            }
        }
        self.graph.apply(op, first, second)
    }

    /// A node, with every sum below it that has no other user.
    fn term(&mut self, node: u32) -> Term {
        if let Some(term) = self.lowered[node as usize] {
            return term;
        }
        let mut constant = 0.0;
        self.terms.clear();
        self.pending.push((node, 1.0));
        while let Some((node, scale)) = self.pending.pop() {
            match (self.lowered[node as usize], self.recording.nodes[node as usize]) {
                (Some((atom, factor)), _) => self.terms.push((atom, scale * factor)),
                (_, Node::Scale(x, factor)) => self.pending.push((x, scale * factor)),
                (_, Node::Shift(x, offset)) => {
                    constant += scale * offset;
                    self.pending.push((x, scale));
                }
                (_, Node::Add(x, y)) => self.pending.extend([(x, scale), (y, scale)]),
                (_, Node::Sub(x, y)) => self.pending.extend([(x, scale), (y, -scale)]),
                _ => constant += scale * self.recording.values[node as usize],
            }
        }
        collect_like(&mut self.terms);
        constant += self.graph.open_forms(&mut self.terms);
        squares::shrink(&mut self.graph, &mut self.terms);
        self.graph.linear(&self.terms, constant)
    }
}
