//! A model's log density over its continuous choices, and what is done with its gradient.

pub mod approximation;
mod bend;
mod climb;
mod density;
mod fit;
mod health;
mod interweave;
mod layout;
mod leapfrog;
mod matrix;
mod memory;
mod metric;
pub mod no_u_turn;
pub mod normal;
mod point;
mod replays;
mod span;
pub mod start;
mod trajectory;
mod tuning;
mod vector;
mod walk;
