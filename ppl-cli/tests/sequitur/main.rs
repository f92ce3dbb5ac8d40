//! `ppl sequitur`, run as a user runs it.

mod compression;
mod grammar;
mod infer;
mod released;
mod structure;
