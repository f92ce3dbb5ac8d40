//! The contract of a Markov transition, and the ways to combine them.

mod combine;
mod selection;
mod target;

pub use combine::{Cycle, Mix, Moved, On, Transition};
pub use selection::Selection;
pub use target::Target;
