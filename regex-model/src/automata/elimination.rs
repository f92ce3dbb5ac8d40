//! From an automaton back to a regex, by eliminating its states one at a time.

use std::collections::BTreeMap;

use super::{Language, within};
use crate::syntax::simplify::{choice, repeat, row};
use crate::{Error, Regex};

/// Elimination can grow a regex exponentially, and one of this many nodes is no use to anyone.
const MAX_NODES: usize = 1_000;

/// An automaton with a regex on each edge, from a source to a sink beside its own states.
pub(crate) struct Graph {
    outgoing: Vec<BTreeMap<usize, Regex>>,
    incoming: Vec<Vec<usize>>,
}

impl Graph {
    /// A graph of the states `0..states` with no edges, which starts in state 0.
    pub fn new(states: usize) -> Self {
        let (outgoing, incoming) =
            (vec![BTreeMap::new(); states + 2], vec![Vec::new(); states + 2]);
        let mut graph = Self { outgoing, incoming };
        graph.connect(states, Regex::empty(), Some(0));
        graph
    }

    /// Adds an edge to a state or, for `None`, to the end of a match.
    pub fn connect(&mut self, from: usize, label: Regex, to: Option<usize>) {
        let to = to.unwrap_or(self.outgoing.len() - 1);
        let label = if let Some(other) = self.outgoing[from].remove(&to) {
            choice([other, label])
        } else {
            self.incoming[to].push(from);
            label
        };
        self.outgoing[from].insert(to, label);
    }

    pub fn into_regex(mut self, max_nodes: usize) -> Result<Regex, Error> {
        let source = self.outgoing.len() - 2;
        let mut left: Vec<usize> = (0..source).rev().collect();
        while let Some(place) = (0..left.len()).min_by_key(|&place| self.growth(left[place])) {
            self.eliminate(left.remove(place), max_nodes)?;
        }
        Ok(self.outgoing[source].remove(&(source + 1)).unwrap_or_else(Regex::nothing))
    }

    /// How many nodes eliminating `state` would copy: Delgado and Morais' weight.
    fn growth(&self, state: usize) -> usize {
        let sources = self.incoming[state].iter().filter(|&&from| from != state);
        let targets = self.outgoing[state].iter().filter(|&(&to, _)| to != state);
        let (ins, outs) = (sources.clone().count(), targets.clone().count());
        if ins <= 1 && outs <= 1 {
            return 0;
        }
        let size_in: usize = sources.map(|&from| self.outgoing[from][&state].size()).sum();
        let size_out: usize = targets.map(|(_, label)| label.size()).sum();
        let size_loop = self.outgoing[state].get(&state).map_or(0, Regex::size);
        size_in * outs.saturating_sub(1)
            + size_out * ins.saturating_sub(1)
            + size_loop * (ins * outs).saturating_sub(1)
    }

    fn eliminate(&mut self, state: usize, max_nodes: usize) -> Result<(), Error> {
        let mut exits = std::mem::take(&mut self.outgoing[state]);
        let around = exits.remove(&state).map_or_else(Regex::empty, |body| repeat(body, 0, None));
        for &to in exits.keys() {
            self.incoming[to].retain(|&from| from != state);
        }
        for from in std::mem::take(&mut self.incoming[state]) {
            let Some(entry) = self.outgoing[from].remove(&state) else { continue };
            for (&to, exit) in &exits {
                self.connect(from, row([entry.clone(), around.clone(), exit.clone()]), Some(to));
                within(self.outgoing[from][&to].size(), max_nodes, "nodes")?;
            }
        }
        Ok(())
    }
}

impl Language {
    /// A regex for the language, read off its automaton.
    ///
    /// # Errors
    /// [`Error::TooComplex`] when it would have more than 1,000 nodes.
    pub fn to_regex(&self) -> Result<Regex, Error> {
        if self.is_empty() {
            return Ok(Regex::nothing());
        }
        let mut graph = Graph::new(self.state_count());
        for state in self.states() {
            for (class, to) in self.edges(state) {
                graph.connect(state.index(), Regex::Set(class.clone()), Some(to.index()));
            }
            if self.is_accepting(state) {
                graph.connect(state.index(), Regex::empty(), None);
            }
        }
        graph.into_regex(MAX_NODES)
    }
}
