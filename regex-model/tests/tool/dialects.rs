//! The real engines run from `.ci/checks/regex-dialects.sh`. These tests pin the spellings.

use proptest::prelude::*;
use regex_model::{Dialect, Error, Language, Style};

use crate::generate::{config, parse, small_regex};

#[test]
fn each_dialect_avoids_its_traps() {
    let regex = parse(r"[0-9a-c^\]-]/.\u200B");
    for (dialect, expected) in [
        (Dialect::Rust, r"^[abc0-9\]\^-]/.\u200B$"),
        (Dialect::Python, r"^[abc0-9\]\^-]/.\u200B\Z"),
        (Dialect::JavaScript, r"/^[abc0-9\]\^-]\/[^\n]\u{200B}$/u"),
        (Dialect::Pcre, r"^[abc0-9\]\^-]/.\x{200B}\z"),
        (Dialect::Ere, "^[][:digit:]abc^-]/.\u{200B}$"),
    ] {
        assert_eq!(
            Style { dialect, anchored: true, groups: false }.literal(&regex).unwrap(),
            expected
        );
    }
    let posix = Style { dialect: Dialect::Ere, ..Style::default() };
    for pattern in [r"a\nb", r"[\u4E00-\u9FFF]+"] {
        assert!(matches!(posix.pattern(&parse(pattern)), Err(Error::NotPosix(_))));
    }
}

#[test]
fn groups_capture_the_fields_that_vary() {
    for (pattern, grouped) in [
        ("[0-9]{4}-[0-9]{2}", "([0-9]{4})-([0-9]{2})"),
        ("[A-Z][a-z]+ [A-Z]{2}[0-9]+", "([A-Z][a-z]+) ([A-Z]{2})([0-9]+)"),
        ("([0-9]+:){2}[0-9]+", "([0-9]+):([0-9]+):([0-9]+)"),
        ("[0-9]{3}-?[0-9]{4}", "([0-9]{3})-?([0-9]{4})"),
        ("x=-?[0-9]+", "x=(-?[0-9]+)"),
        ("[0-9]+(-[a-z]+)?", "([0-9]+)(?:-([a-z]+))?"),
        (r"\[[a-z]+(, [a-z]+)*\]", r"\[([a-z]+)((?:, [a-z]+)*)\]"),
        ("(ab){4}", "(?:ab){4}"),
        (r"[0-9]+\.[0-9]{2}(kg|g)", r"([0-9]+\.[0-9]{2})(kg|g)"),
        (r"[0-9]{1,3}(\.[0-9]{1,3}){3}:[0-9]+", r"([0-9]{1,3}(?:\.[0-9]{1,3}){3}):([0-9]+)"),
        (
            "[0-9]{2}:[0-9]{2}:[0-9]{2} took [0-9]+-[0-9]+",
            "([0-9]{2}:[0-9]{2}:[0-9]{2}) took ([0-9]+)-([0-9]+)",
        ),
        (r"to ([A-Za-z0-9-]+\.)+[A-Za-z]{2,}", r"to ((?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,})"),
        (r"IMG_[0-9]{4}\.(jpg|png)", r"IMG_([0-9]{4})\.(jpg|png)"),
    ] {
        let style = Style { groups: true, ..Style::default() };
        assert_eq!(style.pattern(&parse(pattern)).unwrap(), grouped);
    }
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn anchors_and_groups_keep_the_language(regex in small_regex(), groups: bool) {
        let regex = regex.map_sets(&|set| if set.as_single() == Some('c') { "-".chars().collect() } else { set.clone() });
        let pattern = Style { anchored: true, groups, ..Style::default() }.pattern(&regex).unwrap();
        prop_assert_eq!(Language::of(&parse(&pattern)).ok(), Language::of(&regex).ok());
    }
}

#[test]
fn candidates_that_differ_only_in_a_line_feed_are_one_in_posix() {
    let examples = regex_model::Examples::new(["ab"], [""; 0]).unwrap();
    let candidates = ["[ab]+", "[ab\n]+", "ab"]
        .map(|regex| regex_model::Candidate::new(regex.parse().unwrap(), 0.3, &examples));
    let answer = regex_model::Answer { candidates: candidates.into(), question: None };
    let style = Style { dialect: Dialect::Ere, ..Style::default() };
    let kept = answer.spellable(style).unwrap().candidates;
    assert_eq!(kept.iter().map(|it| it.regex.to_string()).collect::<Vec<_>>(), ["[ab]+", "ab"]);
}

#[test]
fn a_search_finds_the_longer_branch() {
    for (pattern, spelled) in [
        ("[1-9]|[12][0-9]|3[01]", "[12][0-9]|3[01]|[1-9]"),
        (r"v([0-9]+|[0-9]+\.[0-9]+)", r"v([0-9]+\.[0-9]+|[0-9]+)"),
        ("(jpg|jpeg|c)!", "(jpg|jpeg|c)!"),
        ("[0-9]+-?[a-z]*", "[0-9]+-?[a-z]*"),
    ] {
        assert_eq!(parse(pattern).searchable(&[]).to_string(), spelled);
    }
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn a_search_finds_each_example_whole(regex in small_regex()) {
        let mut examples = crate::generate::short_strings();
        examples.retain(|text| regex.matches(text));
        examples.truncate(100);
        let spelled = regex.searchable(&examples);
        prop_assert_eq!(Language::of(&spelled).ok(), Language::of(&regex).ok());
        let engine = regex::Regex::new(&spelled.to_string()).unwrap();
        for example in &examples {
            prop_assert_eq!(engine.find(example).unwrap().as_str(), example, "{}", spelled);
        }
    }
}
