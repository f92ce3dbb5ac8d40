//! Inference algorithms for probabilistic models written as Rust closures.
