//! A model's log density over its continuous choices, and what is done with its gradient.

pub mod approximation;
mod bend;
mod climb;
mod density;
mod fit;
mod health;
mod layout;
mod matrix;
mod metric;
pub mod no_u_turn;
pub mod normal;
pub mod start;
mod trajectory;
mod tuning;
mod vector;
mod walk;
