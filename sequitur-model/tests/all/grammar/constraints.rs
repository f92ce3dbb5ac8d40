//! Both constraints and the round trip, after every push.

use std::collections::HashMap;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use sequitur_model::Sequitur;

/// Stands for the end of a sequence in a test's input.
const END: u8 = u8::MAX;

fn assert_sound(sequitur: &Sequitur<u8>, input: &[u8]) {
    let grammar = sequitur.grammar();
    let expected: Vec<_> =
        input.strip_suffix(&[END]).unwrap_or(input).split(|&it| it == END).collect();
    let expand = |symbols| grammar.expand_symbols(symbols).copied().collect::<Vec<_>>();
    assert_eq!(grammar.sequences().map(expand).collect::<Vec<_>>(), expected);
    assert_eq!((sequitur.size(), sequitur.rule_count()), (grammar.size(), grammar.rule_count()));
    for rule in 1..grammar.rule_count() {
        assert!(grammar.uses(rule) >= 2 && grammar.rule(rule).len() >= 2, "R{rule} in\n{grammar}");
    }
    let mut seen = HashMap::new();
    for (body, symbols) in grammar.sequences().chain(grammar.rules().skip(1)).enumerate() {
        for (index, digram) in symbols.windows(2).enumerate() {
            let first = *seen.entry(digram).or_insert((body, index));
            assert!(first.0 == body && index - first.1 < 2, "{digram:?} repeats in\n{grammar}");
        }
    }
}

fn check_every_push(mut sequitur: Sequitur<u8>, input: &[u8]) {
    for (index, &token) in input.iter().enumerate() {
        if token == END {
            sequitur.end_sequence();
        } else {
            sequitur.push(token);
        }
        assert_sound(&sequitur, &input[..=index]);
        if index % 37 == 36 || index + 1 == input.len() {
            let size = sequitur.size();
            sequitur.finish();
            assert!(sequitur.size() <= size);
            assert_sound(&sequitur, &input[..=index]);
        }
    }
}

/// Single tokens, copies of earlier stretches, and a few sequence ends.
fn inputs() -> impl Strategy<Value = Vec<u8>> {
    let steps = prop::collection::vec((0..40_u8, any::<u8>(), any::<usize>(), 2..12_usize), 0..70);
    (prop::sample::select(&[1, 2, 3, 50][..]), steps).prop_map(|(alphabet, steps)| {
        let mut input = Vec::new();
        for (choice, token, from, length) in steps {
            match choice {
                0 => input.push(END),
                1..12 if !input.is_empty() => {
                    let from = from % input.len();
                    (from..from + length).for_each(|index| input.push(input[index]));
                }
                _ => input.push(token % alphabet),
            }
        }
        input
    })
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn plain_parsing_keeps_the_constraints(input in inputs()) {
        check_every_push(Sequitur::new(), &input);
    }

    #[test]
    fn generous_parsing_keeps_the_constraints(input in inputs()) {
        check_every_push(Sequitur::generous(), &input);
    }
}

#[test]
fn every_short_string_of_two_letters_keeps_the_constraints() {
    for bits in 0..1_u32 << 12 {
        let input: Vec<u8> = (0..12).map(|place| (bits >> place & 1) as u8).collect();
        check_every_push(Sequitur::new(), &input);
        check_every_push(Sequitur::generous(), &input);
    }
}

/// Long enough for the tables to grow and their buckets to spill.
#[test]
fn long_inputs_keep_the_constraints() {
    for alphabet in [1, 2, 3, 50] {
        let inputs = prop::collection::vec(0_u8..alphabet, 100_000);
        let input = inputs.new_tree(&mut TestRunner::deterministic()).unwrap().current();
        for mut sequitur in [Sequitur::new(), Sequitur::generous()] {
            sequitur.extend(input.iter().copied());
            sequitur.finish();
            assert_sound(&sequitur, &input);
        }
    }
}
