//! Hierarchical grammars of sequences.
//!
//! ```
//! use sequitur_model::Sequitur;
//!
//! let sequitur: Sequitur<char> = "abcdbc".chars().collect();
//! assert_eq!(sequitur.grammar().to_string(), "S → a R1 d R1\nR1 → b c\n");
//! ```
//!
//! # The closures
//! These are models on `ppl-infer`, and run under any of its algorithms.
//!
//! | closure | gives |
//! |---|---|
//! | [`bayes::Prior::generate`] | a random grammar, whose text has nested repeats |
//! | [`bayes::PhraseModel::generate`] | a grammar of a given text: the model to read first |
//! | [`bayes::PhraseModel::recognise`] | the same posterior, with no execution wasted |
//! | [`bayes::WordModel::generate`] | the words of a text that has no spaces |
//!
//! [`Sequitur`] and [`Grammar::smallest`] each find one [`Grammar`]. The search that guides
//! `recognise` starts from those, and [`bayes::PhraseModel::hindsight`] is its transition.
//!
//! # The tools
//! The default feature `tools` adds these, and `svg` adds the drawing of structures.
//!
//! | part | job |
//! |---|---|
//! | `tokens` | cuts files into tokens |
//! | `compression`, `Encoding` | compress by way of a grammar; the paper's own codes |
//! | `structure` | finds the loops, branches, interleavings and procedures behind sequences |
//! | `lsystem` | finds the recursive rules behind a string |
//! | `predict` | gives the next token a probability |
//! | `Figure` | draws a grammar over its text |
//!
//! # Four forms of grammar
//! [`Grammar`] is the only public one: immutable, for reading, printing and saving. Each of the
//! others is laid out for one kind of edit.
//!
//! | module | form | for |
//! |---|---|---|
//! | `online` | linked lists with an index of digrams | appending a token in constant time |
//! | `draft` | one flat array | rewriting all the rules in a pass |
//! | `bayes::forest` | slots with a journal | making a small move and undoing it |

// Some methods of the grammars serve only the tools.
#![cfg_attr(not(feature = "tools"), allow(dead_code, unused_imports))]

pub mod bayes;
mod draft;
mod grammar;
mod memory;
mod online;
mod smallest;
mod version;
mod vocabulary;

pub use grammar::{
    Expansion, Grammar, GrammarError, JsonRules, Phrase, RuleName, Symbol, TokenName,
};
pub use online::Sequitur;
pub use smallest::{MAX_SMALLEST_TOKENS, TooLong};
pub use vocabulary::{TokenId, TokenKind, Vocabulary};

#[cfg(feature = "tools")]
pub mod compression;
#[cfg(feature = "tools")]
mod encodings;
#[cfg(feature = "tools")]
mod figure;
#[cfg(feature = "tools")]
pub mod lsystem;
#[cfg(feature = "tools")]
pub mod predict;
#[cfg(feature = "tools")]
pub mod structure;
#[cfg(feature = "tools")]
pub mod tokens;
#[cfg(feature = "tools")]
pub use {encodings::Encoding, figure::Figure, figure::FigureError};
