use std::cell::Cell;

use proptest::prelude::*;
use regex_model::{Language, Regex};

use crate::generate::{config, parse, short_strings, small_regex};

/// A textbook backtracking engine that is made to fail, so it tries every path. It stops when it
/// runs out of fuel.
fn explore(regex: &Regex, text: &[char], fuel: &Cell<u32>, then: &dyn Fn(&[char])) {
    let Some(left) = fuel.get().checked_sub(1) else { return };
    fuel.set(left);
    match regex {
        Regex::Set(set) if text.first().is_some_and(|&c| set.contains(c)) => then(&text[1..]),
        Regex::Set(_) => {}
        Regex::Alt(branches) => {
            branches.iter().for_each(|branch| explore(branch, text, fuel, then));
        }
        Regex::Concat(parts) => match parts.split_first() {
            None => then(text),
            Some((first, rest)) => {
                let rest = Regex::Concat(rest.into());
                explore(first, text, fuel, &|text| explore(&rest, text, fuel, then));
            }
        },
        Regex::Repeat { body, min, max } => {
            let rest = Regex::clone(body).repeat(min.saturating_sub(1), max.map(|max| max - 1));
            explore(body, text, fuel, &|after| {
                if after.len() < text.len() || *min > 0 {
                    explore(&rest, after, fuel, then);
                }
            });
            if *min == 0 {
                then(text);
            }
        }
    }
}

/// Whether pumping some short string to 60 characters takes over 300,000 steps.
fn blows_up(regex: &Regex) -> bool {
    short_strings()[1..13].iter().any(|unit| {
        let text: Vec<char> = unit.chars().cycle().take(60).collect();
        let fuel = Cell::new(300_000);
        explore(regex, &text, &fuel, &|_| ());
        fuel.get() == 0
    })
}

#[test]
fn known_catastrophes_are_found_and_respelled() {
    for pattern in
        ["(a+)+b", "([a-z]+ ?)+", "(a|ab|b)*c", "(.*a){8}", "([a-z]{1,5}){1,20}", "(a?){30}a{30}"]
    {
        let regex = parse(pattern);
        assert!(blows_up(&regex) && regex.may_backtrack(), "{pattern}");
        let safe = regex.safe_spelling().unwrap();
        assert!(!blows_up(&safe), "{safe}");
        assert_eq!(Language::of(&safe).unwrap(), Language::of(&regex).unwrap());
    }
    assert!(parse(".+@.+,.+").may_backtrack(), "it is cubic");
}

#[test]
fn everyday_regexes_are_left_alone() {
    for pattern in [
        ".*s",
        r"\[.*\]",
        ".*[0-9].*",
        r"[a-z.]+@[a-z.]+\.[a-z]{2,4}",
        r"[0-9]{1,3}(\.[0-9]{1,3}){3}",
        "[a-z]+(, [a-z]+)*",
        "[a-z]?[a-z0-9]+-[a-z]{1,2}[a-z0-9]+",
    ] {
        assert!(!parse(pattern).may_backtrack(), "{pattern}");
    }
}

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn a_safe_spelling_keeps_the_language_and_never_blows_up(regex in small_regex()) {
        if let Some(safe) = regex.safe_spelling() {
            prop_assert_eq!(Language::of(&safe).ok(), Language::of(&regex).ok());
            prop_assert!(!blows_up(&safe), "{}", safe);
        }
    }
}
