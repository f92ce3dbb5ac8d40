//! The transition network, and the rewrites that fold it into a program.
//!
//! The network is never stored. The sequences are, as a text of node numbers, and an edge exists
//! wherever two nodes are adjacent in it. A rewrite replaces stretches of that text by one new node.

mod branches;
mod census;
mod procedures;
mod reduce;
mod rewrites;

use std::ops::Range;

use rustc_hash::FxHashMap;

pub(crate) use reduce::Strategy;

use super::program::{Block, Item, Program, Rule};
use super::transformation::Vetoes;
use census::{Census, END, Node, Tariff};

/// What a node stands for.
#[derive(Clone, Copy, Debug)]
struct Meaning {
    /// The rule that produces its tokens. An opening node has the rule that its network defines.
    rule: usize,
    /// The opening node of its network: the main one, or a procedure's.
    home: Node,
}

#[derive(Clone, Debug)]
pub(crate) struct Network {
    text: Vec<Node>,
    nodes: Vec<Meaning>,
    /// What the nodes produce. The rule that a network defines is empty here.
    labels: Program,
    known_labels: FxHashMap<Block, usize>,
    /// The bits of the labels, and of the decisions that they hide.
    label_bits: f64,
}

impl Network {
    /// A network for each of so many `rules`, with a node for each item in that rule's `runs`, and
    /// an edge between any two that are ever adjacent.
    pub fn new<R: IntoIterator<Item = Item>>(
        rules: usize,
        runs: impl IntoIterator<Item = (usize, R)>,
    ) -> Self {
        let openings = (0..rules).map(|rule| Meaning { rule, home: rule + 1 });
        let mut network = Self {
            text: Vec::new(),
            nodes: [Meaning { rule: 0, home: END }].into_iter().chain(openings).collect(),
            labels: Program { rules: vec![Rule::default(); rules] },
            known_labels: FxHashMap::default(),
            label_bits: 0.0,
        };
        let mut nodes = FxHashMap::default();
        for (rule, items) in runs {
            let home = rule + 1;
            network.text.push(home);
            for item in items {
                let node = *nodes.entry((item, home)).or_insert_with_key(|(item, _)| {
                    let rule = network.rule_for(std::slice::from_ref(item));
                    network.add_node(Meaning { rule, home })
                });
                network.text.push(node);
            }
            network.text.push(END);
        }
        network
    }

    /// The rule that is this label, if there is one yet.
    fn existing_rule(&self, label: &[Item]) -> Option<usize> {
        match *label {
            [Item::Call(rule)] => Some(rule),
            _ => self.known_labels.get(label).copied(),
        }
    }

    fn rule_for(&mut self, label: &[Item]) -> usize {
        self.existing_rule(label).unwrap_or_else(|| {
            let rule = self.add_rule(label.to_vec());
            self.known_labels.insert(label.to_vec(), rule);
            rule
        })
    }

    fn census(&self) -> Census {
        Census::new(&self.text, self.nodes.len())
    }

    fn is_boundary(&self, node: Node) -> bool {
        self.nodes[node].home == node
    }

    fn call(&self, node: Node) -> Item {
        Item::Call(self.nodes[node].rule)
    }

    fn bits(&self, census: &Census, prices: Tariff) -> f64 {
        self.label_bits + census.nodes().map(|node| census.row(node).bits(prices)).sum::<f64>()
    }

    fn add_rule(&mut self, body: Block) -> usize {
        self.labels.rules.push(body.into());
        self.labels.rules.len() - 1
    }

    fn add_node(&mut self, meaning: Meaning) -> Node {
        self.nodes.push(meaning);
        self.nodes.len() - 1
    }

    /// Replaces each stretch, none of which overlap, by its node.
    fn replace(&mut self, mut stretches: Vec<(Range<usize>, Node)>) {
        stretches.sort_unstable_by_key(|(stretch, _)| stretch.start);
        let mut text = Vec::with_capacity(self.text.len());
        let mut copied = 0;
        for (stretch, node) in stretches {
            text.extend_from_slice(&self.text[copied..stretch.start]);
            text.push(node);
            copied = stretch.end;
        }
        text.extend_from_slice(&self.text[copied..]);
        self.text = text;
    }

    /// The network as rules: each node produces its label, then goes on to one of its successors.
    pub fn program(&self, vetoes: &Vetoes) -> Program {
        let census = self.census();
        let mut program = self.labels.clone();
        let first_state = program.rules.len();
        program.rules.resize(first_state + self.nodes.len(), Rule::default());
        for node in census.nodes() {
            let arms = census.edges_from(node).iter().map(|edge| match edge.to {
                END => Block::new(),
                successor => vec![Item::Call(first_state + successor)],
            });
            let onward = Item::Choice(arms.collect());
            if self.is_boundary(node) {
                program.rules[self.nodes[node].rule] = vec![onward].into();
            } else {
                let pinned = vetoes.pin(&self.labels, &[self.call(node)]);
                program.rules[first_state + node] =
                    Rule { body: vec![self.call(node), onward], pinned };
            }
        }
        program
    }
}
