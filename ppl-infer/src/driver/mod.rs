//! Runs a sampler. The engine's clocks, threads and rounds are all here.

pub mod audit;
pub mod checkpoint;
mod probe;
pub mod rounds;
mod watch;
pub mod workers;
