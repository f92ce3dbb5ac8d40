//! Tests of regexes, automata, the paper's model and the everyday features.

mod automata;
mod generate;
mod syntax;
