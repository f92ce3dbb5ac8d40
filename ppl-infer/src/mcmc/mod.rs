//! Markov chains, and the engine's own Metropolis-Hastings moves.

mod atlas;
mod bell;
pub mod bridge;
mod chain;
pub mod chains;
mod chart;
pub mod gibbs;
pub mod involution;
mod joint;
mod lists;
mod local;
mod monitor;
pub mod named;
pub mod redraw;
mod renewal;
mod resize;
pub mod second_opinion;
pub mod single;
mod splice;
mod step_size;
pub mod survey;
pub mod tuned;
