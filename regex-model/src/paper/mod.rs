//! The model of Ouyang's *Bayesian Inference of Regular Expressions from Human-Generated Example
//! Strings*.

mod grammar;
mod prior;

pub use grammar::{Grammar, Keyboard, Nonterminal, Rule, Symbol};
pub use prior::log_prior;
