//! The states that algorithms keep between the steps of a fold.

mod checkpoints;
mod cohort;
mod lineage;
mod state;

pub use checkpoints::{Checkpoints, Rerun};
pub(crate) use cohort::BLOCK;
pub use cohort::{Advance, Cohort};
pub use state::State;
pub(crate) use state::{Output, alike_steps_needed, are_alike};
