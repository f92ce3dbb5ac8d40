//! Grammars, the online algorithm and tokens.

mod constraints;
