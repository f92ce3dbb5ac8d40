//! Procedures: stretches that open and close like brackets move into a network of their own.
//!
//! Local rewrites already find a procedure whose inside folds to one node. This finds those that
//! cannot fold, because they call themselves or share tokens with their callers.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::census::Census;
use super::{END, Meaning, Network, Tariff};
use crate::structure::program::Block;

/// Only this many of the most frequent labels are tried as entries and exits.
const LABELS: usize = 24;

/// The labels that enter a procedure (two may share an exit, as `if` and `while` share `end`),
/// and the one that leaves it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Brackets {
    entries: [usize; 2],
    exit: usize,
}

#[derive(Clone, Copy, Default)]
struct Traffic {
    visits: usize,
    ways_in: usize,
    ways_out: usize,
}

impl Network {
    /// The pairs of labels that could be brackets: equally frequent, and used from several places.
    pub(super) fn brackets(&self, census: &Census) -> Vec<Brackets> {
        let mut traffic = FxHashMap::<usize, Traffic>::default();
        for node in census.nodes() {
            let label = traffic.entry(self.nodes[node].rule).or_default();
            label.visits += census.positions(node).len();
            label.ways_in += census.sources(node).len();
            label.ways_out += census.edges_from(node).len();
        }
        let mut labels: Vec<_> = traffic.into_iter().filter(|(_, it)| it.ways_in > 0).collect();
        labels.sort_by_key(|&(rule, label)| (Reverse(label.visits), rule));
        labels.truncate(LABELS);
        let entries: Vec<_> = labels.iter().filter(|(_, label)| label.ways_in > 1).collect();
        let mut brackets = Vec::new();
        for &(exit, leaving) in labels.iter().filter(|(_, label)| label.ways_out > 1) {
            for (index, &&(first, entering)) in entries.iter().enumerate() {
                for &&(second, also) in &entries[..=index] {
                    let visits = entering.visits + if first == second { 0 } else { also.visits };
                    if visits == leaving.visits && exit != first && exit != second {
                        brackets.push(Brackets { entries: [first, second], exit });
                    }
                }
            }
        }
        brackets.retain(|&brackets| self.is_balanced(brackets));
        brackets
    }

    fn is_balanced(&self, brackets: Brackets) -> bool {
        let depth =
            self.text.iter().try_fold(0_usize, |depth, &node| match self.nodes[node].rule {
                _ if node == END => (depth == 0).then_some(0),
                _ if self.is_boundary(node) => Some(depth),
                rule if rule == brackets.exit => depth.checked_sub(1),
                rule => Some(depth + usize::from(brackets.entries.contains(&rule))),
            });
        depth.is_some()
    }

    /// The network with each bracketed stretch as a call, and as a sequence of the new procedure.
    pub(super) fn with_procedure(&self, brackets: Brackets, prices: Tariff) -> Self {
        let mut network = Self { text: Vec::new(), ..self.clone() };
        let procedure = network.add_rule(Block::new());
        let opening = network.add_node(Meaning { rule: procedure, home: network.nodes.len() });
        // The opening node is priced as a node and an edge, but a program pays for neither.
        network.label_bits -= 2.0 * prices.node + prices.edge;
        let mut new_nodes = FxHashMap::default();
        let mut node_for = |rule, home| {
            *new_nodes
                .entry((rule, home))
                .or_insert_with(|| network.add_node(Meaning { rule, home }))
        };
        let (mut text, mut bodies, mut open_calls) = (Vec::new(), Vec::new(), Vec::new());
        for &node in &self.text {
            let Meaning { rule, home } = self.nodes[node];
            if self.is_boundary(node) {
                text.push(node);
                continue;
            }
            if brackets.entries.contains(&rule) {
                text.push(node_for(procedure, if open_calls.is_empty() { home } else { opening }));
                open_calls.push(text.len());
            }
            text.push(if open_calls.is_empty() { node } else { node_for(rule, opening) });
            if let Some(start) = open_calls.pop_if(|_| rule == brackets.exit) {
                bodies.push(opening);
                bodies.extend(text.drain(start..));
                bodies.push(END);
            }
        }
        text.append(&mut bodies);
        Self { text, ..network }
    }
}
