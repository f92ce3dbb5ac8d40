//! Finds every phrase that ends at each point of a text (Aho and Corasick, 1975).
//!
//! The crates for this match bytes or characters, and ours are any numbered tokens.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::BREAK;
use crate::memory::prefetch;

/// The longest end of the text read so far that begins some phrase.
pub(super) type State = u32;

/// The state before any text.
pub(super) const START: State = 0;

/// A node of the trie. Most have one child, which is simply the next node.
#[derive(Clone)]
struct Node {
    /// The token that leads to the next node, if that is a child.
    next: u32,
    /// A [`sign`] for each other child, which spares most searches of the table that would fail.
    signs: u32,
    fallback: State,
    /// Which of `Matcher::lists` holds the phrases that end here.
    list: u32,
}

const LEAF: Node = Node { next: BREAK, signs: 0, fallback: START, list: 0 };

fn sign(token: u32) -> u32 {
    1 << (token % 32)
}

/// Reports a value of type `V` for each phrase.
pub(super) struct Matcher<V> {
    nodes: Vec<Node>,
    other_children: FxHashMap<(State, u32), State>,
    lists: Vec<Range<u32>>,
    values: Vec<V>,
}

impl<V: Copy> Matcher<V> {
    /// Takes phrases with their values. Of two equal phrases, only the first is ever found.
    pub fn new(phrases: Vec<(&[u32], V)>) -> Self {
        let mut matcher = Self {
            nodes: vec![LEAF],
            other_children: FxHashMap::default(),
            lists: vec![Range::default()],
            values: Vec::new(),
        };
        for (phrase, _) in &phrases {
            phrase.iter().fold(START, |parent, &token| matcher.grow(parent, token));
        }
        // A node's fallback is shallower than it, so all phrases advance together.
        let mut walks: Vec<_> = phrases.into_iter().map(|phrase| (phrase, START)).collect();
        let mut is_linked = vec![false; matcher.nodes.len()];
        while !walks.is_empty() {
            walks.retain_mut(|((rest, value), state)| {
                let Some(&token) = rest.split_off_first() else { return false };
                let parent = std::mem::replace(state, matcher.step(*state, token));
                if !std::mem::replace(&mut is_linked[*state as usize], true) && parent != START {
                    matcher.link(*state, parent, token);
                }
                if rest.is_empty() {
                    matcher.mark(*state, *value);
                }
                !rest.is_empty()
            });
        }
        matcher
    }

    fn grow(&mut self, parent: State, token: u32) -> State {
        self.child(parent, token).unwrap_or_else(|| {
            let child = self.nodes.len() as State;
            self.nodes.push(LEAF);
            if child == parent + 1 {
                self.nodes[parent as usize].next = token;
            } else {
                self.nodes[parent as usize].signs |= sign(token);
                self.other_children.insert((parent, token), child);
            }
            child
        })
    }

    fn link(&mut self, child: State, parent: State, token: u32) {
        let fallback = self.step(self.nodes[parent as usize].fallback, token);
        self.nodes[child as usize].fallback = fallback;
        self.nodes[child as usize].list = self.nodes[fallback as usize].list;
    }

    fn mark(&mut self, state: State, value: V) {
        let Node { fallback, list, .. } = self.nodes[state as usize];
        if list == self.nodes[fallback as usize].list {
            let (start, shorter) = (self.values.len() as u32, &self.lists[list as usize]);
            self.values.push(value);
            self.values.extend_from_within(shorter.start as usize..shorter.end as usize);
            self.nodes[state as usize].list = self.lists.len() as u32;
            self.lists.push(start..self.values.len() as u32);
        }
    }

    #[inline]
    fn child(&self, parent: State, token: u32) -> Option<State> {
        let node = &self.nodes[parent as usize];
        if node.next == token {
            Some(parent + 1)
        } else if node.signs & sign(token) == 0 {
            None
        } else {
            self.other_children.get(&(parent, token)).copied()
        }
    }

    #[inline]
    fn step(&self, mut state: State, token: u32) -> State {
        loop {
            match self.child(state, token) {
                Some(child) => return child,
                None if state == START => return START,
                None => state = self.nodes[state as usize].fallback,
            }
        }
    }

    /// Reads on from `state`, and leaves in `found` the phrases that end at each token, the longest
    /// first. Taking a stretch at a time lets its cache misses overlap.
    pub fn read<'a>(&'a self, state: &mut State, text: &[u32], found: &mut Vec<&'a [V]>) {
        found.clear();
        found.extend(text.iter().map(|&token| {
            *state = self.step(*state, token);
            let list = &self.lists[self.nodes[*state as usize].list as usize];
            let values = &self.values[list.start as usize..list.end as usize];
            prefetch(values, 0);
            values
        }));
    }
}
