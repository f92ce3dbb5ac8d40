//! The learner's own matcher, normal form and guide, checked against the crate's regexes.

use std::sync::Arc;

use proptest::prelude::*;

use super::language::{Alphabet, Classes, Fault, Matcher, Pattern, Verdict};
use super::sample::Sample;
use super::score::{Feature, Weights};
use super::search::{Pool, explore};
use crate::{CharSet, Examples, Language, Regex};

fn ascii() -> Alphabet {
    Alphabet::new(&Examples::new(["a"], ["b"]).unwrap())
}

fn regexes() -> impl Strategy<Value = Regex> {
    let set = "[ab,]{1,2}".prop_map(|members| Regex::Set(members.chars().collect()));
    set.prop_recursive(3, 12, 3, |inner| {
        let parts = prop::collection::vec(inner.clone(), 0..4);
        let count = (0..3_u32, prop::option::of(0..3_u32));
        prop_oneof![
            parts.prop_map(Regex::concat),
            prop::collection::vec(inner.clone(), 1..4).prop_map(Regex::alt),
            (inner.clone(), count.clone())
                .prop_map(|(body, (min, more))| body.repeat(min, more.map(|more| min + more))),
            (inner, count).prop_map(|(element, (min, more))| {
                let later = Regex::concat([Regex::char(','), element.clone()]);
                Regex::concat([element, later.repeat(min, more.map(|more| min + more))])
            }),
        ]
    })
}

fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = prop::test_runner::RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn the_normal_form_keeps_the_language(regex in regexes()) {
        let alphabet = ascii();
        let normal = Pattern::from_regex(&regex, &alphabet).to_regex(&alphabet);
        prop_assume!(Language::of(&regex).is_ok());
        prop_assert_eq!(Language::of(&normal).ok(), Language::of(&regex).ok(), "{}", normal);
    }

    #[test]
    fn the_matcher_agrees_with_the_regex(regex in regexes(), texts in prop::collection::vec("[ab,]{0,6}", 20)) {
        let pattern = Pattern::from_regex(&regex, &ascii());
        let mut matcher = Matcher::new(&pattern);
        for text in texts {
            let verdict = matcher.parse(text.as_bytes());
            if verdict != Verdict::TooCostly {
                prop_assert_eq!(verdict == Verdict::Accepted, regex.matches(&text), "{}", text);
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_hypothesis_counts_the_mistakes_of_its_regex(
        texts in prop::collection::btree_set("[ab1 ,A\t\néя中€-]{0,8}", 2..6),
    ) {
        let texts: Vec<String> = texts.into_iter().collect();
        let examples = Examples::new(&texts[1..], &texts[..1]).unwrap();
        let classes = Arc::new(Classes::new(Alphabet::new(&examples)));
        let evidence = Sample::new(&examples).evidence(&classes);
        let pool = Pool::new(&evidence, Weights::fitted());
        explore(&pool, Some(&"mh chains=4 samples=40 warmup=0 threads=1".parse().unwrap())).unwrap();
        for hypothesis in pool.ranked() {
            let regex = hypothesis.pattern.to_regex(&classes.alphabet);
            let contradicted = crate::Candidate::new(regex.clone(), 0.0, &examples).contradicts;
            prop_assert_eq!(hypothesis.mistakes, contradicted.len(), "{}", regex);
        }
    }
}

#[test]
fn a_near_miss_names_the_fault_and_the_item() {
    let regex = r"[A-Z]{2,3}-[0-9]+(,[0-9]+)*".parse().unwrap();
    let pattern = Pattern::from_regex(&regex, &ascii());
    let mut matcher = Matcher::new(&pattern);
    for (text, expected) in [
        ("A-1", Some((Fault::OneTooFew, 0))),
        ("ABCD-1", Some((Fault::OneTooMany, 0))),
        ("ABCDE-1", Some((Fault::TooMany, 0))),
        ("AB1", Some((Fault::Missing, 1))),
        ("AB+1", Some((Fault::WrongCharacter, 1))),
        ("AB-1,", Some((Fault::Missing, 3))),
        ("abc-1", Some((Fault::WrongCharacters, 0))),
        ("a", None),
    ] {
        assert_eq!(matcher.near_miss(text.as_bytes()), expected, "{text}");
    }
}

#[test]
fn an_exponential_match_is_given_up() {
    let pattern = Pattern::from_regex(&"(a+b?)+c".parse().unwrap(), &ascii());
    assert_eq!(Matcher::new(&pattern).parse(&[b'a'; 60]), Verdict::TooCostly);
}

#[test]
fn the_widest_class_is_the_dot() {
    let alphabet = Alphabet::new(&Examples::new(["жук €"], ["中"]).unwrap());
    assert_eq!(alphabet.chars(alphabet.universe()), CharSet::dot());
}

#[test]
fn the_weights_file_lists_exactly_the_features() {
    let file = include_str!("score/weights.txt");
    assert_eq!(file.lines().filter(|line| !line.starts_with('#')).count(), Feature::TOTAL);
    assert_eq!(Weights::fitted().to_string().lines().count(), file.lines().count());
    assert!(Weights::fitted().to_string().lines().eq(file.lines()), "run fit_regex_learner");
}

#[test]
fn the_empty_string_as_the_only_negative_is_not_accepted() {
    let examples = Examples::new([""; 0], [""]).unwrap();
    let answer = crate::learn(&examples, &crate::Options::default()).unwrap();
    assert!(answer.candidates[0].contradicts.is_empty(), "{}", answer.candidates[0].regex);
}
