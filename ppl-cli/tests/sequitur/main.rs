//! `ppl sequitur` and the manual's commands, run as a user runs them.

mod compression;
mod grammar;
mod infer;
mod manual;
mod released;
mod structure;
