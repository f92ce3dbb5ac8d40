//! The default learner, through its public interface.

mod algorithms;
mod columns;
mod marked;
mod questions;
mod ranking;

use regex_model::{Answer, Examples, Language, Options, learn};

fn answer(positive: &[&str], negative: &[&str]) -> Answer {
    let examples = Examples::new(positive.iter().copied(), negative.iter().copied()).unwrap();
    learn(&examples, &Options::default()).unwrap()
}

fn language(regex: &str) -> Language {
    Language::of(&regex.parse().unwrap()).unwrap()
}

/// The place of `regex`'s language in the list, from 0.
fn place(regex: &str, answer: &Answer) -> Option<usize> {
    let wanted = language(regex);
    answer.candidates.iter().position(|candidate| Language::of(&candidate.regex).unwrap() == wanted)
}

#[track_caller]
fn assert_within(top: usize, regex: &str, answer: &Answer) {
    assert!(place(regex, answer).is_some_and(|place| place < top), "{regex} in {answer:#?}");
}
