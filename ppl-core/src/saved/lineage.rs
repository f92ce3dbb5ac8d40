//! The outputs of a `scan` for many particles, stored once for each common ancestor.

const NONE: usize = usize::MAX;

/// A forest of outputs. A particle's path runs from its head back to a root.
#[derive(Clone)]
pub(super) struct Lineage<O> {
    /// `None` where a particle died in the step.
    outputs: Vec<Option<O>>,
    parents: Vec<usize>,
    heads: Vec<usize>,
    kept_by_last_pruning: usize,
}

impl<O: Clone> Lineage<O> {
    pub fn new(particles: usize) -> Self {
        let heads = vec![NONE; particles];
        Self { outputs: Vec::new(), parents: Vec::new(), heads, kept_by_last_pruning: 0 }
    }

    /// Adds a place for each particle's next output.
    pub fn grow(&mut self) -> &mut [Option<O>] {
        // Waiting until the forest has doubled keeps the cost of pruning constant for each output.
        if self.outputs.len() > 2 * self.kept_by_last_pruning + 32 * self.heads.len() {
            self.prune();
        }
        let first = self.outputs.len();
        self.outputs.resize_with(first + self.heads.len(), || None);
        self.parents.extend_from_slice(&self.heads);
        for (head, node) in self.heads.iter_mut().zip(first..) {
            *head = node;
        }
        &mut self.outputs[first..]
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
        while let Some(Some(output)) = self.outputs.get(node) {
            path.push(output.clone());
            node = self.parents[node];
        }
        path.reverse();
        path
    }

    /// Drops the outputs that no particle descends from.
    fn prune(&mut self) {
        let mut moved_to = vec![NONE; self.outputs.len()];
        for &head in &self.heads {
            let mut node = head;
            while moved_to.get(node) == Some(&NONE) {
                moved_to[node] = node;
                node = self.parents[node];
            }
        }
        // A parent comes before its children, so its new place is known in time.
        let mut kept = 0;
        for node in 0..moved_to.len() {
            if moved_to[node] != NONE {
                moved_to[node] = kept;
                self.outputs.swap(kept, node);
                self.parents[kept] = moved_to.get(self.parents[node]).copied().unwrap_or(NONE);
                kept += 1;
            }
        }
        self.outputs.truncate(kept);
        self.parents.truncate(kept);
        for head in &mut self.heads {
            *head = moved_to[*head];
        }
        self.kept_by_last_pruning = kept;
    }
}
