//! Turns a recording into loops over arrays.
//!
//! | step | what it does |
//! |---|---|
//! | `lower` | drops what no output needs, and fuses each tree of sums into one linear form |
//! | `graph` | merges equal operations, and simplifies them |
//! | `squares` | shrinks a sum of squares of linear forms to a triangle |
//! | `schedule` | gathers like operations into batches over neighbouring slots |
//! | `steps` | runs those forward for the values, and backward for the gradient |

mod graph;
mod lower;
mod operand;
mod schedule;
mod squares;
mod steps;

use super::recording::Guard;
use super::{Real, Recording};
use steps::{Slots, Step};

/// A [`Recording`], compiled to give its outputs and their gradient at other inputs.
pub struct Replay {
    steps: Vec<Step>,
    /// The inputs are the first slots.
    slots: Slots,
    outputs: Vec<u32>,
    guards: Vec<Guard>,
    work: usize,
}

impl Recording {
    /// Compiles it. That takes about as long as ten recordings.
    pub fn compile(&mut self, outputs: &[Real]) -> Replay {
        let outputs: Vec<u32> = outputs.iter().map(|&output| self.node_of(output)).collect();
        let (graph, mut outputs, mut guards) = lower::lower(self, &outputs);
        let compared = guards.iter().flat_map(|guard| [guard.left, guard.right]);
        let needed: Vec<u32> = outputs.iter().copied().chain(compared).collect();
        let (steps, slots, slot_of) = schedule::schedule(&graph, &needed);
        let compared = guards.iter_mut().flat_map(|guard| [&mut guard.left, &mut guard.right]);
        outputs.iter_mut().chain(compared).for_each(|atom| *atom = slot_of[*atom as usize]);
        Replay { work: steps.iter().map(Step::work).sum(), steps, slots, outputs, guards }
    }
}

impl Replay {
    /// Works out the outputs at `inputs`, and the gradient of their sum, each times its weight.
    ///
    /// False if the model must be run instead: a comparison came out otherwise than when it was
    /// recorded, or a result is not finite.
    ///
    /// # Panics
    /// If there are more inputs, or slopes, than were recorded.
    #[must_use]
    pub fn run(&mut self, inputs: &[f64], weights: &[f64], gradient: &mut [f64]) -> bool {
        self.slots.values[..inputs.len()].copy_from_slice(inputs);
        steps::run(&self.steps, &mut self.slots, &self.outputs, weights);
        gradient.copy_from_slice(&self.slots.adjoints[..gradient.len()]);
        let value = |slot: u32| self.slots.values[slot as usize];
        let holds =
            |guard: &Guard| value(guard.left).partial_cmp(&value(guard.right)) == guard.order;
        self.guards.iter().all(holds)
            && self.outputs.iter().all(|&output| value(output).is_finite())
            && gradient.iter().fold(true, |all, slope| all & slope.is_finite())
    }

    /// An output of the last run.
    ///
    /// # Panics
    /// If there is no such output.
    #[inline]
    pub fn output(&self, index: usize) -> f64 {
        self.slots.values[self.outputs[index] as usize]
    }

    /// About how many multiplications a run is worth.
    pub fn work(&self) -> usize {
        self.work
    }
}
