//! From the hypotheses that inference met to a ranked list and a question.

mod list;
mod posterior;
mod probes;
mod question;

pub(super) use list::{languages, shortlist};
pub(super) use posterior::{Belief, coverage_features, posterior};
pub(super) use question::best_question;
