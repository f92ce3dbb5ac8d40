//! Regular expressions inferred from examples.
//!
//! ```
//! use regex_model::{Dialect, Examples, Options, Style, learn};
//!
//! let examples = Examples::new(["02134", "60614", "90210"], ["1234", "123456"])?;
//! let answer = learn(&examples, &Options::default())?;
//! let best = &answer.candidates[0].regex;
//! assert_eq!(best.reading(), "5 digits");
//! let python = Style { dialect: Dialect::Python, anchored: true, groups: false };
//! assert_eq!(python.pattern(best)?, r"^[0-9]{5}\Z");
//! # Ok::<(), regex_model::Error>(())
//! ```
//!
//! [`learn()`] turns [`Examples`] into an [`Answer`], by the default [`learner`] or the [`paper`]'s
//! model. [`Answer::explain`] puts it in words, and a [`Style`] prints a [`Regex`] for an engine.
//! Examples can come from [`read_examples`], a [`Column`], a [`Task`] or a [`Lesson`].

mod answer;
mod automata;
mod case;
mod dialect;
mod error;
mod examples;
mod explain;
mod files;
mod learn;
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
pub use files::{Cell, Check, Column, Coverage, Finder, NamedColumn, Task, read_examples};
pub use learn::{Learner, Options, learn};
pub use lesson::Lesson;
pub use syntax::{CharSet, Regex};
pub use text::quoted;
