//! Finds the phrases that match a stretch of text.

use rustc_hash::FxHashMap;

use crate::TokenId;

/// The tokens come first, then one symbol for each sequence, then the phrases.
pub type SymbolId = u32;

/// Stands for one string of tokens, for as long as some phrase begins with it.
pub type NodeId = u32;

const ROOT: NodeId = 0;

/// A trie of what the phrases expand to.
#[derive(Clone, Debug, PartialEq)]
pub struct Lexicon {
    children: FxHashMap<(NodeId, TokenId), NodeId>,
    nodes: Vec<Node>,
    free: Vec<NodeId>,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Node {
    edge: (NodeId, TokenId),
    children: u32,
    phrases: Vec<SymbolId>,
}

impl Lexicon {
    pub fn new() -> Self {
        Self { children: FxHashMap::default(), nodes: vec![Node::default()], free: Vec::new() }
    }

    pub fn insert(&mut self, expansion: &[TokenId], phrase: SymbolId) -> NodeId {
        let Self { children, nodes, free } = self;
        let node = expansion.iter().fold(ROOT, |parent, &token| {
            *children.entry((parent, token)).or_insert_with(|| {
                let child = free.pop().unwrap_or_else(|| {
                    nodes.push(Node::default());
                    nodes.len() as NodeId - 1
                });
                nodes[parent as usize].children += 1;
                nodes[child as usize].edge = (parent, token);
                child
            })
        });
        nodes[node as usize].phrases.push(phrase);
        node
    }

    pub fn remove(&mut self, mut node: NodeId, phrase: SymbolId) {
        self.nodes[node as usize].phrases.retain(|&other| other != phrase);
        while let Node { edge, children: 0, phrases } = &self.nodes[node as usize]
            && phrases.is_empty()
            && node != ROOT
        {
            self.children.remove(edge);
            self.free.push(node);
            node = edge.0;
            self.nodes[node as usize].children -= 1;
        }
    }

    /// The nodes of the first token, the first two tokens and so on, as far as there are any.
    pub fn prefixes(&self, tokens: &[TokenId]) -> impl Iterator<Item = NodeId> {
        tokens.iter().scan(ROOT, |node, &token| {
            *node = *self.children.get(&(*node, token))?;
            Some(*node)
        })
    }

    pub fn phrases(&self, node: NodeId) -> &[SymbolId] {
        &self.nodes[node as usize].phrases
    }
}
