//! The grammar as a value.

use proptest::prelude::*;
use sequitur_model::Symbol::{Rule, Token};
use sequitur_model::{Grammar, GrammarError, Sequitur, Symbol};

#[test]
fn unsound_rules_are_refused() {
    let error = |rules: &[&[Symbol<char>]]| {
        Grammar::from_rules(rules.iter().map(|rule| rule.to_vec())).unwrap_err()
    };
    assert_eq!(error(&[]), GrammarError::NoStartRule);
    assert_eq!(error(&[&[Rule(1)]]), GrammarError::UndefinedRule(1));
    assert_eq!(error(&[&[Rule(1)], &[]]), GrammarError::EmptyRule(1));
    assert_eq!(error(&[&[Rule(1)], &[Rule(0)]]), GrammarError::UsesStartRule(1));
    assert_eq!(error(&[&[], &[Rule(2)], &[Token('a'), Rule(1)]]), GrammarError::Cycle(2));
    let doubling = (1..=64).map(|next| vec![Rule(next); 2]).chain([vec![Token('a')]]);
    assert_eq!(Grammar::from_rules(doubling), Err(GrammarError::TooLong(0)));
}

#[test]
fn loading_checks_the_version_and_the_rules() {
    for (saved, message) in [
        (r#"{"version":2,"rules":"new"}"#, "has version 2"),
        (r#"{"rules":[[]],"sequence_ends":[0]}"#, "missing field `version`"),
        (r#"{"version":1,"rules":[[{"rule":1}],[{"rule":1}]],"sequence_ends":[1]}"#, "cycle"),
        (r#"{"version":1,"rules":[[{"token":7}]],"sequence_ends":[2]}"#, "sequence ends"),
    ] {
        let error = serde_json::from_str::<Grammar<u8>>(saved).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn depth_does_not_touch_the_stack() {
    const DEPTH: usize = 300_000;
    let chain = (1..DEPTH).map(|next| vec![Rule(next), Token(1)]).chain([vec![Token(0)]]);
    let grammar = Grammar::<u8>::from_rules(chain).unwrap().canonical();
    assert_eq!((grammar.depth(0), grammar.expand(0).count()), (DEPTH, DEPTH));
    assert!(grammar.offsets(DEPTH - 1).eq([0]));
    assert_eq!(grammar.top_phrases(DEPTH, 1)[DEPTH - 2].offsets, [0]);
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn measures_agree_with_the_input(input in prop::collection::vec(0..3_u8, 0..200)) {
        let grammar = input.iter().copied().collect::<Sequitur<_>>().grammar();
        let phrases = grammar.top_phrases(usize::MAX, 3);
        for phrase in &phrases {
            let tokens: Vec<_> = grammar.expand(phrase.rule).copied().collect();
            let offsets: Vec<_> = grammar.offsets(phrase.rule).collect();
            prop_assert_eq!(tokens.len() as u64, grammar.length(phrase.rule));
            prop_assert_eq!(offsets.len() as u64, grammar.occurrences(phrase.rule));
            prop_assert_eq!(&phrase.offsets, &offsets[..offsets.len().min(3)]);
            prop_assert!(offsets.iter().all(|&at| input[at as usize..].starts_with(&tokens)));
        }
        prop_assert!(phrases.is_sorted_by(|one, next| one.saving >= next.saving));
        let saved: u64 = phrases.iter().map(|phrase| phrase.saving).sum();
        prop_assert_eq!(saved as usize, input.len() - grammar.size());
        let stored = serde_json::to_string(&grammar)?;
        prop_assert_eq!(serde_json::from_str::<Grammar<u8>>(&stored)?, grammar);
    }

    #[test]
    fn any_rules_are_refused_or_expand_to_their_length(
        rules in prop::collection::vec(prop::collection::vec(0..12_usize, 0..4), 0..6),
    ) {
        let symbol = |&number: &usize| if number < 5 { Rule(number) } else { Token(number) };
        if let Ok(grammar) = Grammar::from_rules(rules.iter().map(|rule| rule.iter().map(symbol))) {
            prop_assert_eq!(grammar.expand(0).count() as u64, grammar.length(0));
            prop_assert!(grammar.canonical().expand(0).eq(grammar.expand(0)));
        }
    }
}
