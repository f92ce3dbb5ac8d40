//! Regular expressions inferred from examples.

mod answer;
mod automata;
mod error;
mod examples;
mod syntax;

pub use answer::{Answer, Candidate};
pub use automata::{Language, State};
pub use error::Error;
pub use examples::{Example, Examples, Label};
pub use syntax::{CharSet, Regex};
