//! The substrings of a text, as a trie that is built only where it is walked.

/// Only this much of the text is indexed. A self-similar string shows all its rules long before.
const INDEXED: usize = 1 << 17;

/// A substring of the text.
pub(super) type Factor = usize;

pub(super) const EMPTY: Factor = 0;

enum Node {
    /// Where its occurrences end.
    Unvisited(Vec<u32>),
    /// Each symbol that can follow it, with the longer factor.
    Visited(Vec<(u32, Factor)>),
}

pub(super) struct Factors<'a> {
    text: &'a [u32],
    nodes: Vec<Node>,
}

impl<'a> Factors<'a> {
    pub fn new(text: &'a [u32]) -> Self {
        Self { text, nodes: vec![Node::Unvisited((0..text.len().min(INDEXED) as u32).collect())] }
    }

    /// The `index`th way to lengthen a factor by a symbol.
    pub fn extension(&mut self, factor: Factor, index: usize) -> Option<(u32, Factor)> {
        let mut ends = match &mut self.nodes[factor] {
            Node::Visited(children) => return children.get(index).copied(),
            Node::Unvisited(ends) => std::mem::take(ends),
        };
        let text = self.text;
        ends.retain(|&end| (end as usize) < text.len());
        ends.sort_by_key(|&end| text[end as usize]);
        let mut children = Vec::new();
        for group in ends.chunk_by(|&left, &right| text[left as usize] == text[right as usize]) {
            children.push((text[group[0] as usize], self.nodes.len()));
            self.nodes.push(Node::Unvisited(group.iter().map(|end| end + 1).collect()));
        }
        self.nodes[factor] = Node::Visited(children);
        self.extension(factor, index)
    }
}
