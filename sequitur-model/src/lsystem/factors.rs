//! The substrings of a text, as a trie that is built only where it is walked.

/// Only this much of the text is indexed. A self-similar string shows all its rules long before.
pub(super) const INDEXED: usize = 1 << 17;

/// A common factor starts at one in this many places, or more.
const COMMON: usize = 200;

/// A substring of the text.
pub(super) type Factor = usize;

pub(super) const EMPTY: Factor = 0;

struct Node {
    occurrences: usize,
    /// Where its occurrences end, until it is visited.
    ends: Vec<u32>,
    /// After that, each symbol that can follow it, with the longer factor.
    extensions: Vec<(u32, Factor)>,
}

impl Node {
    fn ending_at(ends: impl Iterator<Item = u32>) -> Self {
        let ends: Vec<_> = ends.collect();
        Self { occurrences: ends.len(), ends, extensions: Vec::new() }
    }
}

pub(super) struct Factors<'a> {
    text: &'a [u32],
    nodes: Vec<Node>,
}

impl<'a> Factors<'a> {
    pub fn new(text: &'a [u32]) -> Self {
        Self { text, nodes: vec![Node::ending_at(0..text.len().min(INDEXED) as u32)] }
    }

    /// A factor with these symbols after it, if the text has that.
    pub fn extended(&mut self, factor: Factor, symbols: &[u32]) -> Option<Factor> {
        symbols.iter().try_fold(factor, |factor, &symbol| {
            let mut extensions = self.extensions(factor).iter();
            extensions.find(|&&(next, _)| next == symbol).map(|&(_, longer)| longer)
        })
    }

    /// Whether it is so frequent that the generation before most likely had it too.
    pub fn is_common(&self, factor: Factor) -> bool {
        self.nodes[factor].occurrences * COMMON >= self.nodes[EMPTY].occurrences
    }

    /// Whether more than one symbol follows a factor.
    pub fn forks(&mut self, factor: Factor) -> bool {
        self.extensions(factor).len() > 1
    }

    /// The `index`th way to lengthen a factor by a symbol.
    pub fn extension(&mut self, factor: Factor, index: usize) -> Option<(u32, Factor)> {
        self.extensions(factor).get(index).copied()
    }

    #[inline]
    fn extensions(&mut self, factor: Factor) -> &[(u32, Factor)] {
        if !self.nodes[factor].ends.is_empty() {
            self.visit(factor);
        }
        &self.nodes[factor].extensions
    }

    #[cold]
    fn visit(&mut self, factor: Factor) {
        let (text, mut ends) = (self.text, std::mem::take(&mut self.nodes[factor].ends));
        ends.retain(|&end| (end as usize) < text.len());
        ends.sort_by_key(|&end| text[end as usize]);
        for group in ends.chunk_by(|&left, &right| text[left as usize] == text[right as usize]) {
            let extension = (text[group[0] as usize], self.nodes.len());
            self.nodes[factor].extensions.push(extension);
            self.nodes.push(Node::ending_at(group.iter().map(|end| end + 1)));
        }
    }
}
