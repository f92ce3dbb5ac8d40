//! Turns a recording into loops over arrays.
//!
//! | step | what it does |
//! |---|---|
//! | `lower` | drops what no output needs, and fuses each tree of sums into one linear form |
//! | `graph` | merges equal operations, and simplifies them |
//! | `squares` | shrinks a sum of squares of linear forms to a triangle |
//! | `schedule`, `batch` | gather like operations into batches over neighbouring slots |
//! | `steps` | runs those forward for the values, and backward for the gradient |
//! | `products`, `functions`, `recurrence`, `summands` | the kinds of batch |

mod batch;
mod functions;
mod graph;
mod lanes;
mod lower;
mod operand;
mod products;
mod recurrence;
mod schedule;
mod squares;
mod steps;
mod summands;

use std::sync::Arc;

use super::recording::Guard;
use super::{Real, Recording};
use schedule::Schedule;
use steps::{Slots, Step};

/// A [`Recording`], compiled to give its outputs and their gradient at other inputs.
pub struct Replay {
    program: Arc<Program>,
    /// They are made for the first run, so that a clone costs nothing until it is used.
    slots: Option<Slots>,
}

struct Program {
    steps: Vec<Step>,
    /// The first slots: the inputs, and then the constants.
    given: Vec<f64>,
    /// How many slots there are, and how many summands.
    sizes: [usize; 2],
    outputs: Vec<u32>,
    guards: Vec<Guard>,
    work: usize,
}

impl Clone for Replay {
    fn clone(&self) -> Self {
        Self { program: Arc::clone(&self.program), slots: None }
    }
}

impl Recording {
    /// Compiles it. That takes about as long as ten recordings.
    pub fn compile(&mut self, outputs: &[Real]) -> Replay {
        let outputs: Vec<u32> =
            outputs.iter().map(|own| self.node_of(own.value, own.tag)).collect();
        let (graph, mut outputs, mut guards) = lower::lower(self, &outputs);
        let compared = guards.iter().flat_map(|guard| [guard.left, guard.right]);
        let needed: Vec<u32> = outputs.iter().copied().chain(compared).collect();
        let users = schedule::count_users(&graph, &needed);
        let Schedule { steps, placed, slots, slopes, .. } =
            schedule::schedule(&graph, &users, &outputs);
        let compared = guards.iter_mut().flat_map(|guard| [&mut guard.left, &mut guard.right]);
        outputs.iter_mut().chain(compared).for_each(|atom| *atom = placed.slot_of[*atom as usize]);
        let work = steps.iter().map(Step::work).sum();
        let given = placed.given.into_iter().map(Option::unwrap_or_default).collect();
        let program = Program { steps, given, sizes: [slots, slopes], outputs, guards, work };
        Replay { program: Arc::new(program), slots: None }
    }
}

impl Replay {
    /// Works out the outputs at `inputs`, and the gradient of their sum, each times its weight.
    /// With no weights, it gives no gradient.
    ///
    /// False if the model must be run instead: a comparison came out otherwise than when it was
    /// recorded, or a result is not finite.
    ///
    /// # Panics
    /// If there are more inputs, or slopes, than were recorded.
    #[must_use]
    pub fn run(&mut self, inputs: &[f64], weights: &[f64], gradient: &mut [f64]) -> bool {
        let Program { steps, given, sizes, outputs, guards, .. } = &*self.program;
        let slots = self.slots.get_or_insert_with(|| Slots::new(given, *sizes));
        let is_finite = steps::run(steps, slots, (inputs, gradient), outputs, weights);
        let value = |slot: u32| slots.values[slot as usize];
        let holds =
            |guard: &Guard| value(guard.left).partial_cmp(&value(guard.right)) == guard.order;
        let wanted = if weights.is_empty() { outputs.len() } else { weights.len() };
        is_finite
            && guards.iter().all(holds)
            && outputs.iter().take(wanted).all(|&output| value(output).is_finite())
    }

    /// How many outputs it has.
    pub fn outputs(&self) -> usize {
        self.program.outputs.len()
    }

    /// An output of the last run.
    ///
    /// # Panics
    /// If there is no such output.
    #[inline]
    pub fn output(&self, index: usize) -> f64 {
        let slot = self.program.outputs[index] as usize;
        self.slots.as_ref().map_or(f64::NAN, |slots| slots.values[slot])
    }

    /// About how many multiplications a run is worth.
    pub fn work(&self) -> usize {
        self.program.work
    }
}
