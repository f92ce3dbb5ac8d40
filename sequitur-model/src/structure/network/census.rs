//! The edges of a network with their frequencies, and what a rewrite would do to their bits.

use std::ops::Range;

use crate::structure::program::log2_factorial;

pub(super) type Node = usize;

/// The node that closes every sequence. The node after it, if any, opens another.
pub(super) const END: Node = 0;

/// What the parts of a network cost, in bits.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tariff {
    pub node: f64,
    pub edge: f64,
}

#[derive(Clone, Debug)]
pub(super) struct Edge {
    pub from: Node,
    pub to: Node,
    /// Its stretch of [`Census::by_edge`].
    taken: Range<usize>,
}

impl Edge {
    pub fn frequency(&self) -> u32 {
        self.taken.len() as u32
    }
}

/// A summary of the edges that leave a node.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Row {
    visits: u32,
    edges: u32,
    /// The sum of log₂ f! over the edges' frequencies f.
    orderings: f64,
}

impl Row {
    fn add(&mut self, frequency: u32) {
        self.visits += frequency;
        self.edges += u32::from(frequency > 0);
        self.orderings += log2_factorial(frequency);
    }

    fn remove(&mut self, frequency: u32) {
        self.visits -= frequency;
        self.edges -= 1;
        self.orderings -= log2_factorial(frequency);
    }

    /// The bits for the node, its edges, and which of them was taken at each visit.
    pub fn bits(self, prices: Tariff) -> f64 {
        if self.edges == 0 {
            return 0.0;
        }
        let paths = log2_factorial(self.visits + self.edges - 1) - log2_factorial(self.edges - 1);
        prices.node + prices.edge * f64::from(self.edges) + paths - self.orderings
    }
}

pub(super) struct Census {
    /// The positions in the text of each node, in order.
    positions: Vec<Vec<usize>>,
    /// Grouped by their source, and within a group most frequent first.
    pub edges: Vec<Edge>,
    outgoing: Vec<Range<usize>>,
    /// The nodes before each node, most frequent first.
    sources: Vec<Vec<Node>>,
    by_edge: Vec<usize>,
    /// The edge that leaves each position.
    edge_at: Vec<usize>,
    rows: Vec<Row>,
}

impl Census {
    pub fn new(text: &[Node], nodes: usize) -> Self {
        let mut positions = vec![Vec::new(); nodes];
        for (position, &node) in text.iter().enumerate().filter(|&(_, &node)| node != END) {
            positions[node].push(position);
        }
        let mut rows = vec![Row::default(); nodes];
        let (mut edges, mut outgoing, mut by_edge) = (Vec::new(), Vec::new(), Vec::new());
        for (from, positions) in positions.iter().enumerate() {
            let (first_edge, mut start) = (edges.len(), by_edge.len());
            by_edge.extend_from_slice(positions);
            by_edge[start..].sort_by_key(|&position: &usize| text[position + 1]);
            for group in
                by_edge[start..].chunk_by(|&left, &right| text[left + 1] == text[right + 1])
            {
                edges.push(Edge {
                    from,
                    to: text[group[0] + 1],
                    taken: start..start + group.len(),
                });
                rows[from].add(group.len() as u32);
                start += group.len();
            }
            edges[first_edge..].sort_by_key(|edge| std::cmp::Reverse(edge.frequency()));
            outgoing.push(first_edge..edges.len());
        }
        let mut edge_at = vec![0; text.len()];
        for (number, edge) in edges.iter().enumerate() {
            by_edge[edge.taken.clone()].iter().for_each(|&position| edge_at[position] = number);
        }
        let mut by_frequency: Vec<_> = edges.iter().collect();
        by_frequency.sort_by_key(|edge| std::cmp::Reverse(edge.frequency()));
        let mut sources = vec![Vec::new(); nodes];
        by_frequency.into_iter().for_each(|edge| sources[edge.to].push(edge.from));
        Self { positions, edges, outgoing, sources, by_edge, edge_at, rows }
    }

    /// The nodes in use, apart from the end.
    pub fn nodes(&self) -> impl Iterator<Item = Node> {
        (0..self.positions.len()).filter(|&node| !self.positions[node].is_empty())
    }

    pub fn positions(&self, node: Node) -> &[usize] {
        &self.positions[node]
    }

    /// Where the edge's source stands, each time that the edge is taken.
    pub fn positions_of_edge(&self, edge: &Edge) -> &[usize] {
        &self.by_edge[edge.taken.clone()]
    }

    pub fn edges_from(&self, node: Node) -> &[Edge] {
        &self.edges[self.outgoing[node].clone()]
    }

    pub fn sources(&self, node: Node) -> &[Node] {
        &self.sources[node]
    }

    pub fn row(&self, node: Node) -> Row {
        self.rows[node]
    }
}

/// Counters over small numbers, which clear in time proportional to those touched.
struct Counters {
    counts: Vec<u32>,
    touched: Vec<usize>,
}

impl Counters {
    fn new(size: usize) -> Self {
        Self { counts: vec![0; size], touched: Vec::new() }
    }

    fn bump(&mut self, key: usize) {
        if self.counts[key] == 0 {
            self.touched.push(key);
        }
        self.counts[key] += 1;
    }

    fn drain(&mut self) -> impl Iterator<Item = (usize, u32)> {
        self.touched.drain(..).map(|key| (key, std::mem::take(&mut self.counts[key])))
    }
}

/// Tariff a rewrite without making it, in time proportional to the text that it touches.
pub(super) struct Appraiser<'a> {
    text: &'a [Node],
    census: &'a Census,
    prices: Tariff,
    lost_edges: Counters,
    entering: Counters,
    leaving: Counters,
    changed_nodes: Counters,
    rows: Vec<Row>,
}

/// What a rewrite takes off a network.
pub(super) struct Saving {
    pub bits: f64,
    pub nodes: i32,
    pub edges: i32,
    /// How many edges had to be priced again.
    pub work: usize,
}

impl<'a> Appraiser<'a> {
    pub fn new(text: &'a [Node], census: &'a Census, prices: Tariff) -> Self {
        let nodes = || Counters::new(census.rows.len() + 1);
        Self {
            text,
            census,
            prices,
            lost_edges: Counters::new(census.edges.len()),
            entering: nodes(),
            leaving: nodes(),
            changed_nodes: nodes(),
            rows: census.rows.clone(),
        }
    }

    /// The effect of replacing these stretches, which are in order, by one new node.
    pub fn saving(&mut self, stretches: &[Range<usize>]) -> Saving {
        let (text, census, new_node) = (self.text, self.census, self.rows.len());
        for (index, stretch) in stretches.iter().enumerate() {
            census.edge_at[stretch.clone()].iter().for_each(|&edge| self.lost_edges.bump(edge));
            if index == 0 || stretches[index - 1].end < stretch.start {
                self.lost_edges.bump(census.edge_at[stretch.start - 1]);
                self.entering.bump(text[stretch.start - 1]);
            }
            let touches_next =
                stretches.get(index + 1).is_some_and(|next| next.start == stretch.end);
            self.leaving.bump(if touches_next { new_node } else { text[stretch.end] });
        }
        let work = self.lost_edges.touched.len();
        for (edge, lost) in self.lost_edges.drain() {
            let edge = &census.edges[edge];
            self.rows[edge.from].remove(edge.frequency());
            self.rows[edge.from].add(edge.frequency() - lost);
            self.changed_nodes.bump(edge.from);
        }
        self.entering.drain().for_each(|(node, frequency)| self.rows[node].add(frequency));
        let mut new_row = Row::default();
        self.leaving.drain().for_each(|(_, frequency)| new_row.add(frequency));
        let mut saving = Saving {
            bits: -new_row.bits(self.prices),
            nodes: -1,
            edges: -(new_row.edges as i32),
            work,
        };
        for (node, _) in self.changed_nodes.drain() {
            let before = census.rows[node];
            let after = std::mem::replace(&mut self.rows[node], before);
            saving.bits += before.bits(self.prices) - after.bits(self.prices);
            saving.nodes += i32::from(after.edges == 0);
            saving.edges += before.edges as i32 - after.edges as i32;
        }
        saving
    }
}
