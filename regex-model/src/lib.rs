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
//! | part | what it is |
//! |---|---|
//! | [`learner::Model::run`] | the default model's closure: a person types examples of a regex |
//! | [`paper::algorithm_1`] | the closure of Ouyang's paper, line for line |
//! | [`learn()`] | [`Examples`] to an [`Answer`], by either model; [`Answer::explain`] puts it in words |
//! | [`Marked`] | lines with marks to an [`Extractor`] |
//! | [`read_examples`], [`Column`], [`Task`], [`Lesson`] | examples from files |
//! | [`Style`], [`Finder`], [`Check`] | a regex printed for an engine, and tried on files |
//!
//! A [`Regex`] is a spelling and a [`Language`] its meaning, an automaton. Each model has a form of its
//! own that gives a `Regex`, because its prior is over that form: a [`learner::Pattern`] knows words
//! and fields, and a [`paper::Grammar`] rules.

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
mod limits;
mod marked;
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
pub use marked::{Extractor, Marked};
pub use syntax::{CharSet, Regex};
pub use text::quoted;
