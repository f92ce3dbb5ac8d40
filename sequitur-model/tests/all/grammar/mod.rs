//! Grammars, the online algorithm and tokens.

mod constraints;
mod figure;
mod known;
mod tokens;
mod value;
