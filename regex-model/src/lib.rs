//! Regular expressions inferred from examples.

mod answer;
mod automata;
mod dialect;
mod error;
mod examples;
mod explain;
mod files;
pub mod learner;
mod lesson;
pub mod paper;
mod syntax;
mod text;

pub use answer::{Answer, Candidate};
pub use automata::{Language, State};
pub use dialect::{Dialect, Style};
pub use error::Error;
pub use examples::{Example, Examples, Label};
pub use explain::{Alternative, Contrast, Explanation};
pub use files::{Column, Coverage, Finder, Task, read_examples};
pub use lesson::Lesson;
pub use syntax::{CharSet, Regex};
pub use text::quoted;
