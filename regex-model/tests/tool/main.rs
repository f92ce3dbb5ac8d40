//! Tests of regexes, automata, the paper's model and the everyday features.

mod automata;
mod backtracking;
mod dialects;
mod explanations;
mod files;
mod generate;
mod grammars;
mod learning;
mod syntax;
