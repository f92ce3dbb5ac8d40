//! Compiles and runs every Rust snippet of the README and the manual as a doctest.
