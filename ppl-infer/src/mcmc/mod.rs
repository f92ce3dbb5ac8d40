//! Markov chains, and the engine's own Metropolis-Hastings moves.

mod chain;
pub mod chains;
mod joint;
mod monitor;
pub mod named;
pub mod redraw;
mod renewal;
pub mod single;
mod step_size;
pub mod tuned;
