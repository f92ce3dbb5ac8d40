//! A search of the tree of a model's choices, in which a loop is one choice among its last states.

mod ceiling;
mod draws;
mod evidence;
mod explorer;
mod folds;
pub mod frontier;
mod passage;
mod paths;
mod score;
pub mod search;
mod sum;
