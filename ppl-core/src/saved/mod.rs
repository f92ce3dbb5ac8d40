//! The states that algorithms keep between the steps of a fold.

mod checkpoints;
mod cohort;
mod distinct;
mod kind;
mod lineage;
mod state;

pub use checkpoints::{Checkpoints, Rerun};
pub(crate) use cohort::BLOCK;
pub use cohort::{Advance, Cohort};
pub(crate) use distinct::{Distinct, Origin};
pub(crate) use kind::{Folding, Iterating, Kind, Scanning};
pub use state::State;
pub(crate) use state::{Output, alike_steps_needed, are_alike};
