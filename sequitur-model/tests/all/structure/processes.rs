use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use sequitur_model::structure::{Construct, Slip, Structure, StructureLearner, Verdict};

use super::{accepts, grammar, learn};

fn traces(count: usize, seed: u64, trace: impl Fn(&mut Pcg32) -> String) -> Vec<String> {
    let mut random = Pcg32::seed_from_u64(seed);
    (0..count).map(|_| trace(&mut random)).collect()
}

/// A random merge of some lanes.
fn merged(lanes: &[&str], random: &mut Pcg32) -> String {
    let mut turns: Vec<_> =
        (0..lanes.len()).flat_map(|lane| vec![lane; lanes[lane].len()]).collect();
    turns.shuffle(random);
    let mut lanes: Vec<_> = lanes.iter().map(|lane| lane.chars()).collect();
    turns.into_iter().filter_map(|lane| lanes[lane].next()).collect()
}

fn check(structure: &Structure<char>, sequence: &str) -> Verdict<char> {
    structure.check(&sequence.chars().collect::<Vec<_>>()).unwrap()
}

#[test]
fn steps_in_any_order_each_come_once() {
    let structure = learn(traces(30, 1, |random| merged(&["a", "b", "c", "d", "e"], random)));
    assert_eq!(grammar(&structure), "S → a & b & c & d & e\n");
    let expected = |tokens: &str| tokens.chars().map(Some).collect();
    assert_eq!(
        check(&structure, "aaaaa"),
        Verdict::Rejected { position: 1, expected: expected("ebcd") }
    );
    assert_eq!(
        check(&structure, "edcb"),
        Verdict::Rejected { position: 4, expected: expected("a") }
    );

    // The bits of every order are those of the generator, and add up to one.
    let all = ppl_infer::enumerate(&|cx: &mut _| structure.generate(cx), "enumerate").unwrap().0;
    assert_eq!(all.iter().len(), 120);
    for (order, probability) in all.iter() {
        let Ok(Verdict::Accepted { bits }) = structure.check(order) else { panic!("{order:?}") };
        assert!((bits + probability.log2()).abs() < 1e-9);
    }
}

#[test]
fn an_interleaving_holds_loops_and_lies_within_them() {
    let lanes = |random: &mut Pcg32| {
        let work = format!("a{}", "b".repeat(random.random_range(1..4)));
        format!("s{}t", merged(&[&work, "xy"], random))
    };
    assert_eq!(grammar(&learn(traces(60, 1, lanes))), "S → s (a b+ & \"xy\") t\n");
    let rounds = |random: &mut Pcg32| {
        (0..random.random_range(1..4)).map(|_| merged(&["a", "b", "c"], random)).collect()
    };
    assert_eq!(grammar(&learn(traces(60, 1, rounds))), "S → (a & b & c)+\n");
}

#[test]
fn an_interleaving_can_be_vetoed() {
    let mut learner = StructureLearner::new().with_effort(0.02);
    for trace in traces(30, 1, |random| merged(&["a", "b", "c", "d"], random)) {
        learner.push_sequence(trace.chars()).unwrap();
    }
    let made = learner.structure().unwrap().transformations().remove(0);
    assert_eq!(made.construct, Construct::Interleaving);
    learner.veto(made.clone());
    assert!(!learner.structure().unwrap().transformations().contains(&made));
}

/// As many locks are freed as were taken, which no loop can say.
fn session(random: &mut Pcg32) -> String {
    let (locks, reads) = (random.random_range(3..9), random.random_range(0..9));
    format!(
        "<{}{}>",
        merged(&[&"l".repeat(locks), &"r".repeat(reads)], random),
        merged(&[&"f".repeat(locks), "w"], random)
    )
}

#[test]
fn counts_that_the_program_allows_are_held_to_those_that_were_seen() {
    let mut learner = StructureLearner::new().with_effort(0.02);
    traces(1000, 1, session).iter().for_each(|it| learner.push_sequence(it.chars()).unwrap());
    let structure = learner.structure().unwrap();
    let passed = |traces: &[String]| traces.iter().filter(|it| accepts(structure, it)).count();
    let fresh = traces(500, 2, session);
    assert!(passed(&fresh) >= 485, "{}", passed(&fresh));
    assert_eq!(passed(&Vec::from_iter(fresh.iter().map(|it| it.replacen('f', "", 1)))), 0);
    let slip = Some(Slip { token: 'r', count: 12, usual: 8 });
    assert_eq!(check(structure, "<lllrrrrrrrrrrrrfffw>"), Verdict::Unusual { slip });
    assert_eq!(
        passed(&Vec::from_iter(structure.samples(99, 0).unwrap().iter().map(String::from_iter))),
        99
    );
}

#[test]
fn a_sequence_far_shorter_than_any_that_was_seen_is_unusual() {
    // Each step is optional, so no one count shows it.
    let mut learner = StructureLearner::new().with_effort(0.02);
    for bits in (0..4096_u32).step_by(7).filter(|bits| bits.count_ones() >= 6) {
        let steps = ('a'..='l').zip(0..).filter(|(_, place)| bits >> place & 1 == 1);
        learner.push_sequence(steps.map(|(step, _)| step)).unwrap();
    }
    assert_eq!(check(learner.structure().unwrap(), "af"), Verdict::Unusual { slip: None });
}

#[test]
fn a_saved_structure_opens_and_a_damaged_one_is_refused() {
    let saved = include_str!("version-1.json").trim_end();
    let structure: Structure<char> = serde_json::from_str(saved).unwrap();
    assert_eq!(grammar(&structure), "S → s (a b+ & \"xy\") t\n");
    assert_eq!(serde_json::to_string(&structure).unwrap(), saved);
    let load =
        |text: &str| serde_json::from_str::<Structure<char>>(text).map_err(|it| it.to_string());
    assert!(load(&saved.replacen(":1,", ":2,", 1)).unwrap_err().contains("version 2"));
    for (place, _) in saved.match_indices(|it: char| it.is_ascii_digit()) {
        for number in ["0", "3", "4000000000"] {
            // Any other number must give an error or a structure that works.
            if let Ok(other) = load(&format!("{}{number}{}", &saved[..place], &saved[place + 1..]))
            {
                assert!(other.check(&other.samples(1, 0).unwrap()[0]).unwrap().is_accepted());
            }
        }
    }
}
