//! Fits the model's [`Weights`](super::Weights) to tasks whose targets are known.
//!
//! Inference is the costly part, so it runs once a round: a [`Case`] keeps the features of the
//! patterns that it met, and [`fit`] then raises the target's probability among them.

mod case;
mod descent;

pub use case::{Case, Task};
pub use descent::fit;

pub use super::score::Part;
