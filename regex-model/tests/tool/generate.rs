//! Seeded generators of regexes and strings, and the oracle that they are checked against.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use regex_model::{CharSet, Language, Regex};

pub fn config(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

pub fn parse(pattern: &str) -> Regex {
    pattern.parse().unwrap()
}

pub fn language(pattern: &str) -> Language {
    Language::of(&parse(pattern)).unwrap()
}

/// The `regex` crate's reading of the printed pattern.
pub fn oracle(regex: &Regex) -> regex::Regex {
    regex::Regex::new(&format!("^(?:{regex})$")).unwrap()
}

/// Every string over `a`, `b` and `c` of up to four characters.
pub fn short_strings() -> Vec<String> {
    let mut strings = vec![String::new()];
    for index in 0..1 + 3 + 9 + 27 {
        strings.extend(['a', 'b', 'c'].map(|c| format!("{}{c}", strings[index])));
    }
    strings
}

/// Trees over few sets, so that their parts overlap and the rewriting rules fire.
pub fn small_regex() -> impl Strategy<Value = Regex> {
    let sets = ["a", "a", "b", "b", "c", "[ab]", "[^a]", ".", "()"].map(parse).to_vec();
    trees(prop::sample::select(sets))
}

/// Sets full of characters that some syntax treats specially.
pub fn awkward_set() -> impl Strategy<Value = CharSet> {
    let awkward: Vec<char> =
        "\\.+*?()|[]{}^$-&~/#:= \t\n\r\0,'\"az09_é٣ж中😀\u{301}\u{a0}\u{2028}\u{d7ff}\u{e000}"
            .chars()
            .collect();
    let character = prop::sample::select(awkward);
    let range = (character.clone(), character.clone()).prop_map(|(a, b)| a.min(b)..=a.max(b));
    let member = prop_oneof![4 => character.prop_map(|c| c..=c), 1 => range];
    (prop::collection::vec(member, 0..5), prop::bool::weighted(0.2)).prop_map(
        |(ranges, negated)| {
            let set: CharSet = ranges.into_iter().collect();
            if negated { set.complement() } else { set }
        },
    )
}

pub fn trees(leaf: impl Strategy<Value = Regex> + 'static) -> impl Strategy<Value = Regex> {
    leaf.prop_recursive(4, 16, 3, |inner| {
        let repeat = (inner.clone(), 0..3_u32, prop::option::of(0..3_u32));
        prop_oneof![
            prop::collection::vec(inner.clone(), 2..5).prop_map(Regex::concat),
            prop::collection::vec(inner, 2..4).prop_map(Regex::alt),
            repeat.prop_map(|(body, min, more)| body.repeat(min, more.map(|more| min + more))),
        ]
    })
}
