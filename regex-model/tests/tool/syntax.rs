use proptest::prelude::*;
use regex_model::{Error, Language, Regex};

use crate::generate::{awkward_set, config, oracle, parse, short_strings, small_regex, trees};

#[test]
fn simplifies_as_a_person_would() {
    for (raw, tidy) in [
        ("ab*b", "ab+"),
        ("aaaa*", "a{3,}"),
        ("[0-9][0-9][0-9]", "[0-9]{3}"),
        ("ab(ab)*", "(ab)+"),
        ("(ab)*ab", "(ab)+"),
        ("(a*b*)*", "[ab]*"),
        (".*s+", ".*s"),
        ("a|b|", "[ab]?"),
        ("(a{2})+", "(aa)+"),
        ("x[0-9]|x[0-9][0-9]", "x[0-9]{1,2}"),
        ("June|July", "July|June"),
        (r"x\.(jp|pn)g", r"x\.(jpg|png)"),
        ("F|CD|FBC", "FBC|CD|F"),
        (r"[\--:]", "[0-9./:-]"),
        ("(http|https)://", "https?://"),
        ("([A-Z]-|[a-z]{2}-)1", "([a-z]{2}|[A-Z])-1"),
        ("xhahaha!", "x(ha){3}!"),
        ("banana", "banana"),
        ("5Z|[0-9][A-Z]", "[0-9][A-Z]"),
        (r"com|co\.uk", r"co\.uk|com"),
        ("7*[0-9]+", "[0-9]+"),
        ("hello", "hello"),
    ] {
        assert_eq!(parse(raw).simplified().to_string(), tidy);
    }
}

#[test]
fn anchors_are_read_only_at_the_edges() {
    assert_eq!(parse("^a$|^bc$"), parse("a|bc"));
    for pattern in ["a^b", r"\bword", "(^a)+"] {
        assert!(matches!(pattern.parse::<Regex>(), Err(Error::Assertion)));
    }
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn sets_obey_boolean_algebra(a in awkward_set(), b in awkward_set()) {
        for c in a.ranges().chain(b.ranges()).flat_map(|range| [*range.start(), *range.end()]) {
            prop_assert_eq!(a.union(&b).contains(c), a.contains(c) || b.contains(c));
            prop_assert_eq!(a.difference(&b).contains(c), a.contains(c) && !b.contains(c));
        }
        prop_assert_eq!(a.union(&b).complement(), a.complement().intersection(&b.complement()));
        prop_assert_eq!(a.len() + b.len(), a.union(&b).len() + a.intersection(&b).len());
    }

    #[test]
    fn printing_and_parsing_keep_the_language(regex in trees(awkward_set().prop_map(Regex::Set))) {
        prop_assert_eq!(Language::of(&parse(&regex.to_string())).ok(), Language::of(&regex).ok());
    }

    #[test]
    fn no_pattern_makes_the_parser_panic(pattern in r"[ab\\\[\]()|*+?{}0-9,^$-]{0,12}") {
        if let Ok(regex) = pattern.parse::<Regex>() {
            let theirs = regex::Regex::new(&format!("^(?:{pattern})$"));
            prop_assert!(theirs.ok().is_none_or(|theirs| theirs.is_match("ab") == regex.matches("ab")));
        }
    }

    #[test]
    fn matching_agrees_with_the_regex_crate(regex in small_regex()) {
        let oracle = oracle(&regex);
        for text in short_strings() {
            prop_assert_eq!(regex.matches(&text), oracle.is_match(&text), "{:?}", text);
        }
    }
}

proptest! {
    #![proptest_config(config(3000))]

    #[test]
    fn simplifying_keeps_the_language(regex in small_regex()) {
        if let (Ok(before), Ok(after)) = (Language::of(&regex), Language::of(&regex.simplified())) {
            prop_assert!(before == after, "{} became {}", regex, regex.simplified());
        }
    }
}
