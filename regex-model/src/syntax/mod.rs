//! Regexes as trees: building, reading, printing, matching and simplifying them.

mod charset;
mod matching;
mod parse;
mod print;
mod simplify;
mod tree;

pub use charset::CharSet;
pub use tree::Regex;
