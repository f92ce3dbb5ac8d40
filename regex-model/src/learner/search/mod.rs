//! The probabilistic program, its guide and its proposal.

mod dice;
mod draft;
mod generalize;
mod model;
mod pool;
mod revise;
mod sketch;
mod texts;

pub(super) use model::explore;
pub(super) use pool::{Hypothesis, Pool};
