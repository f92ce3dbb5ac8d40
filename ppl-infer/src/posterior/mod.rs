//! The result of an inference.

mod atoms;
mod gather;
mod marginal;
mod merge;
mod predict;
mod traces;
mod weighted;

pub(crate) use gather::{Collector, Merger};
pub use marginal::Marginal;
pub use merge::MergeError;
pub use weighted::{Draw, Posterior};
