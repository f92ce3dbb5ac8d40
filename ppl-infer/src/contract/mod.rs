//! What algorithms and the rest of the engine exchange: keys, draws and statistics.

pub mod draws;
pub mod forward;
pub mod key;
pub mod program;
pub mod rates;
pub mod saved;
pub mod stats;
pub mod warning;
