use proptest::prelude::*;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use sequitur_model::structure::{Construct, Structure, StructureLearner, Verdict};

use super::programs::{FAMILIES, Family, Trial};
use super::{accepts, grammar, learn};

#[test]
fn loops_come_with_their_counts() {
    assert_eq!(grammar(&learn(["aaabaaabaaab"])), "S → (a{3} b){3}\n");
    let ones = "1111111110".repeat(26) + "111111";
    assert_eq!(grammar(&learn([ones])), "S → (1{9} 0){26} 1{6}\n");
}

#[test]
fn a_loop_of_varying_count_allows_longer_runs() {
    let structure = learn((0..24).map(|turn| format!("a{}d", "bc".repeat(1 + turn % 4))));
    assert_eq!(grammar(&structure), "S → a \"bc\"+ d\n");
    assert!(accepts(&structure, &format!("a{}d", "bc".repeat(50))));
}

#[test]
fn a_loop_keeps_the_stride_of_its_counts() {
    let structure = learn((0..60).map(|turn| format!("a{}c", "bb".repeat(1 + turn % 4))));
    assert!(accepts(&structure, "abbbbc") && !accepts(&structure, "abbbc"));
}

#[test]
fn a_loop_stays_rolled_up_however_much_data_there_is() {
    let mut random = Pcg32::seed_from_u64(1);
    let mut text = String::new();
    for _ in 0..6000 {
        text += "<";
        for _ in 0..random.random_range(1..=3) {
            text += ["qx", "qy"][random.random_range(0..2)];
            text += &"r".repeat(random.random_range(0..=3));
        }
        text += ">";
    }
    let structure = learn([text]);
    assert!(grammar(&structure).contains(" r*)+ >){6000}"), "{}", grammar(&structure));
}

#[test]
fn a_switch_is_a_loop_around_a_branch() {
    let case = |(label, value)| format!("\n  case {label}: value = {value}; break;");
    let cases: String = "12345678".chars().zip("pqrspqps".chars()).map(case).collect();
    assert_eq!(
        grammar(&learn([format!("switch (c) {{{cases}\n}}")])),
        r#"S → "switch (c) {" ("\n  case " (1 | 2 | 3 | 4 | 5 | 6 | 7 | 8) ": value = " (p | s | q | r) "; break;"){8} "\n}""#
            .to_owned() + "\n"
    );
}

#[test]
fn a_switch_may_have_names_for_its_cases() {
    let names = ["add", "sub", "mul", "div", "mod", "pow", "min", "max"];
    let switch = |names: [&str; 8]| {
        let case =
            |name: &str| format!("\n  case {}: result = {name}(a, b); break;", name.to_uppercase());
        format!("switch (op) {{{}\n}}", names.map(case).concat())
    };
    let structure = learn([switch(names)]);
    assert!(grammar(&structure).contains(r#"("\n  case " ("#), "{}", grammar(&structure));
    assert!(accepts(&structure, &switch(["pow"; 8])) && !accepts(&structure, &switch(["dub"; 8])));
}

#[test]
fn a_node_is_cloned_where_its_context_matters() {
    let structure = learn(["abd", "acd", "gch"].repeat(10));
    assert!(accepts(&structure, "acd") && accepts(&structure, "gch"));
    assert!(!accepts(&structure, "ach") && !accepts(&structure, "gcd"));
}

#[test]
fn a_rejection_names_the_place_and_what_was_expected() {
    let structure = learn(["ax", "ax", "ax", "ay"].repeat(4));
    let rejected =
        |position, expected: &[_]| Ok(Verdict::Rejected { position, expected: expected.to_vec() });
    assert_eq!(structure.check(&['a', '?']), rejected(1, &[Some('x'), Some('y')]));
    assert_eq!(structure.check(&['a']), rejected(1, &[Some('x'), Some('y')]));
    assert_eq!(structure.check(&['a', 'x', 'x']), rejected(2, &[None]));
    assert_eq!(structure.check(&['a', 'y']), Ok(Verdict::Accepted { bits: 2.0 }));
}

#[test]
fn samples_are_as_frequent_as_their_bits_say() {
    const SAMPLES: f64 = 20_000.0;
    let structure = learn(["ac", "abc", "abbc", "abc", "abbbd", "abd"].repeat(6));
    let samples = structure.samples(SAMPLES as usize, 1).unwrap();
    for sequence in ["ac", "abc", "abbd", "abbbbc"].map(|text| text.chars().collect::<Vec<_>>()) {
        let Ok(Verdict::Accepted { bits }) = structure.check(&sequence) else {
            panic!("{sequence:?}")
        };
        let expected = SAMPLES * (-bits).exp2();
        let seen = samples.iter().filter(|&sample| *sample == sequence).count() as f64;
        // Five standard deviations: a false alarm about once in a million.
        assert!((seen - expected).abs() < 5.0 * expected.sqrt(), "{seen} against {expected}");
    }
}

#[test]
fn word_classes_are_equivalent_symbols() {
    let classes =
        [&["a", "the"][..], &["bird", "cat", "dog", "mouse"], &["bites", "likes", "sees"]];
    let mut random = Pcg32::seed_from_u64(1);
    let mut sentence =
        |_| [0, 1, 2, 0, 1].map(|class: usize| *classes[class].choose(&mut random).unwrap());
    let made = Structure::learn((0..40).map(&mut sentence)).unwrap().transformations();
    let equivalences = made.into_iter().filter(|made| made.construct == Construct::Equivalence);
    let mut found: Vec<_> = equivalences.map(|made| made.tokens).collect();
    for class in &mut found {
        class.sort_unstable();
    }
    found.sort();
    assert_eq!(found, classes);
}

#[test]
fn nested_brackets_are_a_recursive_procedure() {
    fn nest(depth: usize, random: &mut Pcg32) -> String {
        let [open, close] = if random.random_bool(0.5) { ['(', ')'] } else { ['[', ']'] };
        let children = if depth == 0 { 0 } else { random.random_range(0..3) };
        let inside: String = (0..children).map(|_| nest(depth - 1, random)).collect();
        format!("{open}{inside}{close}")
    }
    let mut random = Pcg32::seed_from_u64(1);
    let structure = learn((0..60).map(|_| nest(3, &mut random)));
    let deep = "([".repeat(50_000) + &"])".repeat(50_000);
    assert!(accepts(&structure, &deep) && accepts(&structure, "(()[][()]())"));
    assert!(!accepts(&structure, &deep[1..]) && !accepts(&structure, "([)]"));
}

fn assert_is_learned(family: Family, seed: u64) {
    let trial = Trial::run(family, seed);
    assert!(trial.passes(), "{}: {}\n{}", family.name, trial.pattern, grammar(&trial.structure));
}

#[test]
fn random_programs_of_each_small_family_are_learned() {
    let is_small = |family: &Family| family.depth == 1 && family.name != "two-procedures";
    FAMILIES.into_iter().filter(is_small).for_each(|family| assert_is_learned(family, 0));
}

/// This program has `(ed)+ ((ed)+ f | g)`, where no trace shows which loop ran.
#[test]
fn a_program_that_calls_one_loop_twice_in_a_row_is_learned() {
    assert_is_learned(FAMILIES.into_iter().find(|it| it.name == "two-procedures").unwrap(), 0);
}

#[test]
fn counts_alone_show_that_an_arm_ends_in_a_call() {
    let mut random = Pcg32::seed_from_u64(1);
    let trace = |turn| {
        let [first, second, third] = [(); 3].map(|()| "ab".repeat(random.random_range(1..=4)));
        if turn % 2 == 0 {
            format!("{first}x{second}{third}z")
        } else {
            format!("{first}y{third}z")
        }
    };
    let structure = learn((0..60).map(trace));
    assert_eq!(grammar(&structure), "S → R1 (x R1 | y) R1 z\nR1 → \"ab\"+\n");
}

#[test]
fn each_arm_of_a_wide_choice_keeps_its_odds() {
    // Token 1 follows as often as all the 299 others together.
    let sequences = (2..=300).flat_map(|token| [[0, token], [0, 1]]);
    let structure = Structure::learn(sequences).unwrap();
    assert_eq!(structure.check(&[0, 1]), Ok(Verdict::Accepted { bits: 1.0 }));
    let mut counts = [0; 301];
    structure.samples(20_000, 0).unwrap().iter().for_each(|sample| counts[sample[1]] += 1);
    // Five standard deviations about 10,000 and 33.
    assert!((9646..10_354).contains(&counts[1]), "{counts:?}");
    assert!(counts[2..].iter().all(|count| (4..63).contains(count)), "{counts:?}");
}

proptest! {
    #![proptest_config(crate::seeded(150))]

    #[test]
    fn a_structure_accepts_its_input_and_its_samples(sequences in prop::collection::vec("(a|b|cd|aab|c{3}){0,8}", 1..8)) {
        let mut learner = StructureLearner::new().with_effort(0.002);
        for sequence in &sequences {
            learner.push_sequence(sequence.chars()).unwrap();
        }
        let structure = learner.structure().unwrap();
        let samples = structure.samples(10, 0).unwrap().into_iter().map(String::from_iter);
        for sequence in samples.chain(sequences) {
            prop_assert!(accepts(structure, &sequence), "{sequence} under {}", grammar(structure));
        }
    }
}
