//! Every way through a loop whose states were merged, for drawing one backward from its end.

use ppl_core::{Random, Value};

/// The runs of steps. A state is known by the last run that reached it.
#[derive(Default)]
pub(super) struct Paths {
    edges: Vec<Edge>,
    choices: Vec<Value>,
}

struct Edge {
    /// The state that it began in, and the run before it that reached the same state.
    from: u32,
    rival: u32,
    /// Its share of the weight that it and all of its rivals bring.
    share: f64,
    choices: std::ops::Range<u32>,
}

impl Paths {
    /// The initial state, and the rival of a first run.
    pub const NONE: u32 = u32::MAX;

    /// About the memory that it takes, in bytes.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.edges[..]) + size_of_val(&self.choices[..])
    }

    /// Adds a run, and gives what the state that it reached is now known by.
    #[inline]
    pub fn add(&mut self, from: u32, rival: u32, share: f64, choices: &[Value]) -> u32 {
        let first = self.choices.len() as u32;
        self.choices.extend_from_slice(choices);
        self.edges.push(Edge { from, rival, share, choices: first..self.choices.len() as u32 });
        self.edges.len() as u32 - 1
    }

    /// Appends the choices of a path to `state`, drawn by its weight. Gives its number of steps.
    pub fn draw(&self, mut state: u32, choices: &mut Vec<Value>, random: &mut Random) -> u64 {
        let (first, mut steps) = (choices.len(), 0);
        while let Some(edge) = self.edges.get(state as usize) {
            if !random.flip(edge.share) {
                state = edge.rival;
                continue;
            }
            for at in edge.choices.clone().rev() {
                choices.push(self.choices[at as usize].clone());
            }
            (state, steps) = (edge.from, steps + 1);
        }
        choices[first..].reverse();
        steps
    }
}
