use proptest::prelude::*;
use regex_model::{Error, Language};

use crate::generate::{config, language, parse, short_strings, small_regex};

#[test]
fn equal_languages_are_equal_values() {
    assert_eq!(language("(a|b)*"), language("(a*b)*a*"));
    assert_eq!(language("a(ba)*"), language("(ab)*a"));
    assert_ne!(language("a{3,4}"), language("a{3,5}"));
    let binary = |pattern| Language::over(&parse(pattern), &"01".chars().collect()).unwrap();
    assert_eq!(binary("0.*"), binary("0[01]*"));
}

#[test]
fn huge_automata_are_refused() {
    for pattern in [".*a.{20}", "((a{1000}){1000}){1000}", "(a?){5000}"] {
        assert!(matches!(Language::of(&parse(pattern)), Err(Error::TooComplex { .. })));
    }
}

#[test]
fn near_strings_are_readable_and_like_the_original() {
    assert_eq!(language(".{3}").shortest().unwrap(), "aaa");
    assert_eq!(language("[a-z]+[0-4]").nearest("file9").unwrap(), "file0");
    assert_eq!(language("[^a-zA-Z0-9]").shortest().unwrap(), "-");
    assert_eq!(language(r"[^\s\S]").shortest(), None);
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn operations_agree_with_matching(a in small_regex(), b in small_regex()) {
        let (Ok(ours), Ok(theirs)) = (Language::of(&a), Language::of(&b)) else { return Ok(()) };
        let Ok(only_ours) = ours.difference(&theirs) else { return Ok(()) };
        for text in short_strings() {
            prop_assert_eq!(ours.contains(&text), a.matches(&text));
            prop_assert_eq!(only_ours.contains(&text), a.matches(&text) && !b.matches(&text));
        }
        prop_assert_eq!(ours == theirs, ours.symmetric_difference(&theirs).unwrap().is_empty());
        let near = only_ours.nearest("abc");
        prop_assert!(near.map_or(only_ours.is_empty(), |text| only_ours.contains(&text)));
    }
}
