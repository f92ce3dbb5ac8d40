//! Hierarchical grammars of sequences.
//!
//! [`Sequitur`] builds a [`Grammar`] a token at a time, and [`tokens`] cuts files into tokens.
//!
//! ```
//! use sequitur_model::Sequitur;
//!
//! let sequitur: Sequitur<char> = "abcdbc".chars().collect();
//! assert_eq!(sequitur.grammar().to_string(), "S → a R1 d R1\nR1 → b c\n");
//! ```

pub mod bayes;
pub mod compression;
mod draft;
mod encodings;
mod figure;
mod grammar;
pub mod lsystem;
mod memory;
mod online;
pub mod predict;
mod smallest;
pub mod structure;
pub mod tokens;

pub use encodings::Encoding;
pub use figure::{Figure, FigureError};
pub use grammar::{
    Expansion, Grammar, GrammarError, JsonRules, Phrase, RuleName, Symbol, TokenName,
};
pub use online::Sequitur;
pub use smallest::{MAX_SMALLEST_TOKENS, TooLong};
