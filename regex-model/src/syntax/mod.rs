//! Regexes as trees: building, reading, matching and simplifying them.

mod charset;
mod matching;
mod parse;
pub(crate) mod simplify;
mod tree;

pub use charset::CharSet;
pub use tree::Regex;
