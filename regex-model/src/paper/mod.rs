//! The model of Ouyang's *Bayesian Inference of Regular Expressions from Human-Generated Example
//! Strings*.
//!
//! A recognition model, [`algorithm_1()`], grows [`Grammar`]s along the positive examples. An [`ENSEMBLE`] of inference
//! algorithms runs it, and the grammars that they find are converted to regexes and ranked by
//! [prior](log_prior) times [likelihood](Grammar::log_likelihood).
//!
//! ```
//! use regex_model::{Examples, Learner, Options, learn, paper};
//!
//! let examples = Examples::new(["ab", "abb", "abbbb"], ["a", "b"])?;
//! let learner = Learner::Paper(paper::Settings::default());
//! let answer = learn(&examples, &Options { learner, ..Options::default() })?;
//! assert_eq!(answer.candidates[0].regex.to_string(), "ab+");
//! # Ok::<(), regex_model::Error>(())
//! ```

mod algorithm_1;
mod ensemble;
mod grammar;
mod orders;
mod prior;
mod ranking;
mod recognition;
mod symbol;

pub use algorithm_1::{Alphas, algorithm_1};
pub(crate) use ensemble::learn;
pub use ensemble::{ENSEMBLE, MAX_CHARACTERS, Settings};
pub use grammar::{Grammar, Nonterminal, Rule};
pub use orders::Order;
pub use prior::log_prior;
pub use symbol::{Keyboard, Symbol};
