//! The largest values that keys take.

pub const MOST_SAMPLES: f64 = 1e12;
pub const MOST_PARTICLES: f64 = 1e8;
pub const MOST_CHAINS: f64 = 4096.0;
pub const MOST_ATTEMPTS: f64 = 1e15;
pub const MOST_MOVES: f64 = 1e7;
pub const MOST_STARTS: f64 = 1e4;
