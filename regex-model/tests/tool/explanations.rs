use proptest::prelude::*;
use regex_model::{Answer, Candidate, Examples, Explanation, Regex};

use crate::generate::{config, parse, small_regex};

fn explain(regexes: &[Regex], examples: &Examples) -> Vec<Explanation> {
    let candidates = regexes.iter().map(|regex| Candidate::new(regex.clone(), 0.5, examples));
    Answer { candidates: candidates.collect(), question: None }.explain(examples)
}

#[test]
fn readings_are_plain_english() {
    for (pattern, reading) in [
        (r"\[.*\]", r#""[", then any text, then "]""#),
        ("[A-Za-z0-9_]+", r#"one or more letters, digits or "_""#),
        ("[^,]{2,3}", r#"2 or 3 characters other than ",""#),
        ("[0-9a-f]{8}", "8 lower-case hex digits"),
        (
            "[a-z]+( [a-z]+)*",
            "one or more lower-case letters, then any number of repeats of (a space, then one or more lower-case letters)",
        ),
        ("cat|dog[1-5]", r#"either "cat" or ("dog", then a character from "1" to "5")"#),
        ("[Ii][Dd]-X", r#""id-" in any case, then "X""#),
        ("", "the empty string"),
    ] {
        assert_eq!(parse(pattern).reading(), reading);
    }
}

#[test]
fn alternatives_name_their_examples() {
    let examples = Examples::new(["a.jpg", "b.png", "c.jpg", "d"], [""]).unwrap();
    let explained = explain(&[parse(r"[a-z](\.(jpg|png))?")], &examples);
    let under: Vec<_> = explained[0]
        .alternatives
        .iter()
        .map(|it| (it.branch.to_string(), it.examples.join(" ")))
        .collect();
    assert_eq!(under, [("jpg".into(), "a.jpg c.jpg".into()), ("png".into(), "b.png".into())]);
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn the_strings_shown_are_true(above in small_regex(), below in small_regex()) {
        let examples = Examples::new(["ab"], ["c"]).unwrap();
        let explained = explain(&[above.clone(), below.clone()], &examples).remove(1);
        prop_assert!(!explained.accepts.is_empty() && explained.accepts.iter().all(|text| below.matches(text)));
        if let Some(contrast) = explained.contrast {
            prop_assert_eq!(below.matches(&contrast.text), contrast.accepted);
            prop_assert_eq!(above.matches(&contrast.text), !contrast.accepted);
        }
    }
}
