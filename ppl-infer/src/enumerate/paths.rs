//! Every way through a loop whose states were merged, for drawing one backward from its end.

use ppl_core::{Random, Value};

/// The runs of steps. A state is known by the first in a list of those that reached it.
#[derive(Default)]
pub(super) struct Paths {
    edges: Vec<Edge>,
    choices: Vec<Value>,
}

struct Edge {
    /// The state that it began in, and the next run in its list.
    from: u32,
    rival: u32,
    /// Its share of the weight that it and the rest of the list bring.
    share: f64,
    choices: std::ops::Range<u32>,
}

impl Paths {
    /// The initial state, and the end of a list.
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
        let mut new = Edge { from, rival, share, choices: first..self.choices.len() as u32 };
        let (place, mut head) = (self.edges.len() as u32, self.edges.len() as u32);
        // The heaviest run stays in front, where a draw mostly finds it with no wrong guess.
        if let Some(old) = self.edges.get_mut(rival as usize)
            && share < old.share * (1.0 - share)
        {
            let behind = (1.0 - old.share) + old.share * share;
            (new.rival, new.share) = (old.rival, share / behind);
            (old.rival, old.share, head) = (place, old.share * (1.0 - share), rival);
        }
        self.edges.push(new);
        head
    }

    /// Lengthens each draft by a path to its state, drawn by weight. They go side by side, since each
    /// alone would wait for memory at every step.
    pub fn draw(&self, drafts: &mut [Draft], random: &mut Random) {
        let firsts: Vec<usize> = drafts.iter().map(|draft| draft.choices.len()).collect();
        while drafts.iter().any(|draft| draft.state != Self::NONE) {
            for draft in &mut *drafts {
                let Some(mut edge) = self.edges.get(draft.state as usize) else { continue };
                while !random.flip(edge.share)
                    && let Some(rival) = self.edges.get(edge.rival as usize)
                {
                    edge = rival;
                }
                for at in edge.choices.clone().rev() {
                    draft.choices.push(self.choices[at as usize].clone());
                }
                (draft.state, draft.steps) = (edge.from, draft.steps + 1);
            }
        }
        drafts.iter_mut().zip(firsts).for_each(|(own, first)| own.choices[first..].reverse());
    }
}

/// The choices of an execution that is being drawn.
#[derive(Clone, Default)]
pub(super) struct Draft {
    pub choices: Vec<Value>,
    /// How many steps have been drawn, and the state to draw a path to.
    pub steps: u64,
    pub state: u32,
}
