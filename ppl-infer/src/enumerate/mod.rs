//! A search of the tree of a model's choices.

mod ceiling;
mod explorer;
pub mod frontier;
pub mod search;
