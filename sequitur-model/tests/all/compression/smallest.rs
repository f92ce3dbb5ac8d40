//! The search for the smallest grammar.

use proptest::prelude::*;
use sequitur_model::Symbol::{Rule, Token};
use sequitur_model::{Grammar, Sequitur};

use super::inputs::{any_bytes, noise, sample};
use crate::seeded;

fn online(sequences: &[&[u8]]) -> Grammar<u8> {
    Sequitur::new().with_sequences(sequences.iter().map(|it| it.iter().copied())).grammar()
}

fn expansions(grammar: &Grammar<u8>) -> Vec<Vec<u8>> {
    grammar.sequences().map(|symbols| grammar.expand_symbols(symbols).copied().collect()).collect()
}

/// The smallest grammar, checked for what must hold of any input.
#[track_caller]
fn smallest(given: &Grammar<u8>) -> Grammar<u8> {
    let found = given.smallest().unwrap();
    assert_eq!(expansions(&found), expansions(given));
    assert!(found.size() <= given.size());
    assert_eq!(found, found.canonical());
    for rule in 1..found.rule_count() {
        assert!(found.uses(rule) >= 2 && found.rule(rule).len() >= 2, "rule {rule} does not pay");
    }
    found
}

#[test]
fn small_inputs_get_their_known_sizes() {
    let cases: [(&[u8], usize); 6] = [
        (b"", 0),
        (b"a", 1),
        (b"abcdbc", 6),
        (b"abcabc", 5),
        (b"bcdbcdbcefacef", 12),
        (&[b'a'; 9], 6),
    ];
    for (input, size) in cases {
        assert_eq!(smallest(&online(&[input])).size(), size, "{}", input.escape_ascii());
    }
}

#[test]
fn the_papers_figure_5_is_matched() {
    let grow = |word: String, _| word.replace('f', "f[+f]f[-f]f");
    let word = (0..3).fold("f".to_owned(), grow);
    assert!(smallest(&online(&[word.as_bytes()])).size() <= 28);
}

#[test]
fn it_beats_the_online_grammar_and_repeats_itself() {
    let given = online(&[&sample()]);
    let found = smallest(&given);
    assert!(found.size() * 100 < given.size() * 97);
    assert_eq!(found, given.smallest().unwrap());
}

#[test]
fn rules_too_long_to_reparse_are_kept() {
    let phrase = noise(3000);
    let found = smallest(&online(&[&phrase, &phrase, &phrase]));
    assert!(found.size() <= 3003);
}

#[test]
fn wasteful_rules_are_dropped() {
    let rules = [
        vec![Rule(1), Rule(1)],
        vec![Rule(2)],
        vec![Token(1), Rule(3)],
        vec![Token(2), Token(3)],
        vec![Token(9)],
    ];
    assert_eq!(smallest(&Grammar::from_rules(rules).unwrap()).size(), 5);
}

#[test]
fn a_huge_expansion_is_refused() {
    let doublings = (1..40).map(|next| vec![Rule(next), Rule(next)]);
    let grammar = Grammar::from_rules(doublings.chain([vec![Token(0)]])).unwrap();
    assert!(grammar.smallest().is_err());
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn sequences_keep_their_tokens_and_ends(sequences in prop::collection::vec(any_bytes(), 1..4)) {
        smallest(&online(&sequences.iter().map(Vec::as_slice).collect::<Vec<_>>()));
    }
}
