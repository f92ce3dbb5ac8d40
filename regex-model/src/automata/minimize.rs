//! From any deterministic automaton to the one canonical automaton of its language.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::CharSet;

/// Merges equivalent states and equivalent classes, and puts both in a fixed order.
/// State 0 is the start, and every state can be reached from it.
pub(super) fn canonical(
    classes: &[CharSet],
    table: &[Option<u32>],
    accepts: &[bool],
) -> (Vec<CharSet>, Vec<Option<u32>>, Vec<bool>) {
    let (width, dead) = (classes.len(), accepts.len());
    let target = |state: usize, class: usize| {
        table.get(state * width + class).copied().flatten().map_or(dead, |next| next as usize)
    };
    let block_of = equivalent_states(width, accepts, target);

    let mut by_column = BTreeMap::<Vec<usize>, (CharSet, usize)>::new();
    for (index, class) in classes.iter().enumerate() {
        let column: Vec<usize> = (0..dead).map(|state| block_of[target(state, index)]).collect();
        if column.iter().any(|&block| block != block_of[dead]) {
            let (merged, _) = by_column.entry(column).or_insert((CharSet::default(), index));
            *merged = merged.union(class);
        }
    }
    let mut merged: Vec<(CharSet, usize)> = by_column.into_values().collect();
    merged.sort_unstable();

    let mut numbers = FxHashMap::from_iter([(block_of[dead], None)]);
    let mut members = Vec::new();
    let mut number = |state: usize, members: &mut Vec<usize>| {
        *numbers.entry(block_of[state]).or_insert_with(|| {
            members.push(state);
            Some(members.len() as u32 - 1)
        })
    };
    number(0, &mut members);
    let (mut table, mut accepting) = (Vec::new(), Vec::new());
    while let Some(&state) = members.get(accepting.len()) {
        accepting.push(accepts[state]);
        table.extend(merged.iter().map(|&(_, class)| number(target(state, class), &mut members)));
    }
    (merged.into_iter().map(|(class, _)| class).collect(), table, accepting)
}

/// Hopcroft's refinement: a block number for each state, and for the dead state after them.
fn equivalent_states(
    width: usize,
    accepts: &[bool],
    target: impl Fn(usize, usize) -> usize,
) -> Vec<usize> {
    let count = accepts.len() + 1;
    let mut incoming = vec![Vec::new(); count];
    for state in 0..count {
        for class in 0..width {
            incoming[target(state, class)].push((class, state));
        }
    }
    let mut blocks = Blocks::new(count);
    blocks.split((0..accepts.len()).filter(|&state| accepts[state]));
    // A split gives the new number to the smaller half, which is the half that must be queued.
    let (mut splitter, mut edges) = (1, Vec::<(usize, usize)>::new());
    while let Some(&(start, end)) = blocks.spans.get(splitter) {
        edges.clear();
        edges.extend(blocks.states[start..end].iter().flat_map(|&state| &incoming[state]));
        edges.sort_unstable();
        for same_class in edges.chunk_by(|a, b| a.0 == b.0) {
            blocks.split(same_class.iter().map(|&(_, source)| source));
        }
        splitter += 1;
    }
    blocks.block_of
}

/// A partition of states, in which each block is a span of one array.
struct Blocks {
    states: Vec<usize>,
    place_of: Vec<usize>,
    block_of: Vec<usize>,
    spans: Vec<(usize, usize)>,
    marked: Vec<usize>,
}

impl Blocks {
    fn new(count: usize) -> Self {
        Self {
            states: (0..count).collect(),
            place_of: (0..count).collect(),
            block_of: vec![0; count],
            spans: vec![(0, count)],
            marked: vec![0; count],
        }
    }

    /// Parts the given states, all distinct, from the others of their blocks.
    fn split(&mut self, chosen: impl Iterator<Item = usize>) {
        let mut touched = Vec::new();
        for state in chosen {
            let (block, place) = (self.block_of[state], self.place_of[state]);
            let front = self.spans[block].0 + self.marked[block];
            self.states.swap(place, front);
            self.place_of[self.states[place]] = place;
            self.place_of[state] = front;
            if self.marked[block] == 0 {
                touched.push(block);
            }
            self.marked[block] += 1;
        }
        for block in touched {
            let (start, end) = self.spans[block];
            let middle = start + std::mem::take(&mut self.marked[block]);
            if middle == end {
                continue;
            }
            let (front, back) = ((start, middle), (middle, end));
            let (small, large) =
                if middle - start <= end - middle { (front, back) } else { (back, front) };
            for &state in &self.states[small.0..small.1] {
                self.block_of[state] = self.spans.len();
            }
            self.spans[block] = large;
            self.spans.push(small);
        }
    }
}
