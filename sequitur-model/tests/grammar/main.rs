//! Grammars, the online algorithm and tokens.

mod constraints;
mod figure;
mod known;
mod tokens;
mod value;

use proptest::test_runner::{Config, RngSeed};

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
