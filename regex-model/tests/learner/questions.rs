use regex_model::learner::question;
use regex_model::{Candidate, Examples, Regex};

use crate::{answer, language, place};

/// How many questions it takes to put `target` first.
fn questions_needed(target: &str, positive: &[&str]) -> Option<usize> {
    let truth = language(target);
    let mut labelled: Vec<String> = positive.iter().map(|&text| text.to_owned()).collect();
    (0..15).find(|_| {
        let (yes, no): (Vec<&str>, Vec<&str>) =
            labelled.iter().map(String::as_str).partition(|text| truth.contains(text));
        let answer = answer(&yes, &no);
        let question = answer.question.clone().unwrap();
        assert!(!labelled.contains(&question) && !question.chars().any(char::is_control));
        labelled.push(question);
        place(target, &answer) == Some(0)
    })
}

#[test]
fn questions_reach_a_target_that_is_not_listed() {
    for (target, positive) in
        [("[0-9]{2,7}", &["123", "4567"][..]), ("[A-Za-z]+-[0-9]", &["ab-1", "ab-7"])]
    {
        assert_eq!(place(target, &answer(positive, &[])), None);
        assert!(questions_needed(target, positive).is_some(), "{target}");
    }
}

#[test]
fn a_question_splits_any_ranked_list_and_is_never_a_skipped_string() {
    let examples = Examples::new(["aa", "aaa"], ["b"]).unwrap();
    let regexes: [Regex; 2] = ["a+", "a{2,}"].map(|regex| regex.parse().unwrap());
    let candidates = regexes.map(|regex| Candidate::new(regex, 0.5, &examples));
    assert_eq!(question(&candidates, &examples).as_deref(), Some("a"));
    let next = question(&candidates, &examples.with_skipped(["a"]));
    assert!(next.is_some_and(|next| next != "a"));
}
