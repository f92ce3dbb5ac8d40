//! The outputs of a `scan` for many particles, stored once for each common ancestor.

use std::sync::Arc;

const NONE: usize = usize::MAX;

/// A forest of outputs. A particle's path runs from its head back to a root. A clone shares the
/// forest, so it costs nothing for each step so far.
#[derive(Clone)]
pub(super) struct Lineage<O> {
    forest: Arc<Forest<O>>,
    heads: Vec<usize>,
}

#[derive(Clone)]
struct Forest<O> {
    /// The nodes before `first`, which were shared when this forest began.
    base: Option<Arc<Self>>,
    first: usize,
    /// `None` where a particle died in the step.
    outputs: Vec<Option<O>>,
    parents: Vec<usize>,
    kept_by_last_pruning: usize,
}

impl<O: Clone> Lineage<O> {
    pub fn new(particles: usize) -> Self {
        Self { forest: Forest::on(None), heads: vec![NONE; particles] }
    }

    /// Adds a place for each particle's next output.
    pub fn grow(&mut self) -> &mut [Option<O>] {
        if Arc::strong_count(&self.forest) > 1 {
            self.forest = Forest::on(Some(Arc::clone(&self.forest)));
        }
        let forest = Arc::make_mut(&mut self.forest);
        // Waiting until the forest has doubled keeps the cost of pruning constant for each output.
        if forest.outputs.len() > 2 * forest.kept_by_last_pruning + 32 * self.heads.len() {
            forest.prune(&mut self.heads);
        }
        let known = forest.outputs.len();
        forest.outputs.resize_with(known + self.heads.len(), || None);
        forest.parents.extend_from_slice(&self.heads);
        for (head, node) in self.heads.iter_mut().zip(forest.first + known..) {
            *head = node;
        }
        &mut forest.outputs[known..]
    }

    pub fn resample(&mut self, ancestors: impl Iterator<Item = usize>) {
        let count = self.heads.len();
        for ancestor in ancestors {
            self.heads.push(self.heads[ancestor]);
        }
        self.heads.drain(..count);
    }

    pub fn path(&self, particle: usize, length: usize) -> Vec<O> {
        let mut path = Vec::with_capacity(length);
        let mut node = self.heads[particle];
        for forest in std::iter::successors(Some(&self.forest), |own| own.base.as_ref()) {
            while let Some(Some(output)) = forest.outputs.get(node.wrapping_sub(forest.first)) {
                path.push(output.clone());
                node = forest.parents[node - forest.first];
            }
        }
        path.reverse();
        path
    }
}

impl<O> Forest<O> {
    fn on(base: Option<Arc<Self>>) -> Arc<Self> {
        let first = base.as_ref().map_or(0, |base| base.first + base.outputs.len());
        let (outputs, parents) = Default::default();
        Arc::new(Self { base, first, outputs, parents, kept_by_last_pruning: 0 })
    }

    /// Drops its own outputs that none of `heads` descends from.
    fn prune(&mut self, heads: &mut [usize]) {
        let (mut moved_to, first) = (vec![NONE; self.outputs.len()], self.first);
        for head in &*heads {
            let mut node = head.wrapping_sub(first);
            while moved_to.get(node) == Some(&NONE) {
                moved_to[node] = node;
                node = self.parents[node].wrapping_sub(first);
            }
        }
        let place = |moved_to: &[usize], node: usize| {
            moved_to.get(node.wrapping_sub(first)).copied().unwrap_or(node)
        };
        // A parent comes before its children, so its new place is known in time.
        let mut kept = 0;
        for node in 0..moved_to.len() {
            if moved_to[node] != NONE {
                moved_to[node] = first + kept;
                self.outputs.swap(kept, node);
                self.parents[kept] = place(&moved_to, self.parents[node]);
                kept += 1;
            }
        }
        self.outputs.truncate(kept);
        self.parents.truncate(kept);
        for head in heads {
            *head = place(&moved_to, *head);
        }
        self.kept_by_last_pruning = kept;
    }
}
