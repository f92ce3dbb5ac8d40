use std::time::Duration;

use ppl_input::Input;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use sequitur_model::predict::{Predictor, Weights};
use sequitur_model::tokens::{TokenOptions, TokenReader};

fn continuation(history: &str, count: usize) -> String {
    let mut predictor = Predictor::new();
    predictor.learn(history.split('\n').map(str::chars));
    predictor.continuation(count).into_iter().map(|token| token.unwrap_or('\n')).collect()
}

#[test]
fn two_turns_of_a_task_are_continued_exactly() {
    for (before, inner, after) in
        [("", "a", "b"), ("o", "cp", "x"), ("oc", "cpc", ""), ("o", "aab", "a")]
    {
        for count in [2, 3, 9, 60] {
            let turn = format!("{before}{}{after}", inner.repeat(count));
            let stream = format!("setup{}", turn.repeat(6));
            for extra in [0, 1, turn.len() / 2, turn.len() - 1] {
                let (seen, rest) = stream.split_at(5 + 2 * turn.len() + extra);
                assert_eq!(continuation(seen, rest.len()), rest);
            }
        }
    }
}

#[test]
fn separate_demonstrations_are_continued() {
    assert_eq!(continuation("oaaax\noaaax", 6), "\noaaax\no");
    assert_eq!(continuation("oaaax\noaaax\noa", 3), "aax");
    assert_eq!(continuation("", 3), "");
    assert_eq!(continuation("\n\n\n", 3), "");
}

#[test]
fn a_count_is_kept_though_the_task_varies() {
    let turns = ["A", "B", "C", "D"].map(|file| format!("o{file}cpcpcpcpx")).concat();
    assert_eq!(continuation(&format!("{turns}oGcp"), 8), "cpcpcpxo");
    assert_eq!(continuation("oAcpcpcpxoBcpcpcpxoCc", 7), "pcpcpxo");
}

#[test]
fn the_start_of_a_long_history_is_remembered() {
    let mut predictor = Predictor::new();
    predictor.extend(("xyz".repeat(9) + &"a".repeat(33_000) + "xy").chars());
    assert!(predictor.likeliest(2).iter().any(|&(&token, _)| token == 'z'));
}

#[test]
fn probabilities_sum_to_one() {
    let (mut random, mut predictor) = (Pcg32::seed_from_u64(1), Predictor::new());
    let mut known = std::collections::BTreeSet::new();
    for step in 0..600 {
        let unseen = predictor.probability(&u32::MAX) + predictor.probability_of_end();
        let total = unseen + known.iter().map(|token| predictor.probability(token)).sum::<f64>();
        assert!((total - 1.0).abs() < 1e-5, "{total} at {step}");
        let token = if step < 300 { step % 7 } else { random.random_range(0..90) };
        known.insert(token);
        predictor.push(token);
        if step % 21 == 20 {
            predictor.end_sequence();
        }
    }
}

#[test]
fn the_structure_knows_where_a_procedure_returns_to() {
    // Only the first token tells the last, and a long random stretch lies between.
    let mut random = Pcg32::seed_from_u64(1);
    let mut call = || -> String {
        (0..random.random_range(8..16))
            .map(|_| if random.random_bool(0.5) { "mn" } else { "pq" })
            .collect()
    };
    let mut predictor = Predictor::new();
    for turn in 0..150_u32 {
        let [first, last] = if turn.count_ones() % 2 == 0 { ['a', 'x'] } else { ['b', 'y'] };
        predictor.extend(format!("{first}<{}>", call()).chars());
        assert!(turn < 130 || predictor.probability(&last) > 0.9, "turn {turn}");
        predictor.push(last);
        predictor.end_sequence();
    }
}

#[test]
fn results_do_not_depend_on_when_the_structure_is_ready() {
    let odds = |pause| {
        let (mut random, mut predictor) = (Pcg32::seed_from_u64(1), Predictor::new());
        let turn = |_| {
            predictor.extend(format!("<{}>", "ab".repeat(random.random_range(1..5))).chars());
            std::thread::sleep(Duration::from_millis(pause));
            predictor.probability(&'<')
        };
        (0..60).map(turn).collect::<Vec<_>>()
    };
    assert_eq!(odds(0), odds(3));
}

#[test]
fn the_odd_token_out_is_the_worst_surprise() {
    let text = "abcd".repeat(30) + "abdd" + &"abcd".repeat(5);
    let score = Predictor::new().score([text.chars()], 1);
    let [worst] = &score.surprises[..] else { panic!("{score:?}") };
    assert_eq!((worst.position, worst.token, worst.expected), (122, 'd', 'c'));
    assert_eq!((score.tokens, score.top_5), (144, 140));
}

#[test]
fn fitted_weights_suit_their_data_and_survive_saving() {
    // Here a token never repeats, whereas commands often do.
    let mut random = Pcg32::seed_from_u64(1);
    let step = |letter: &mut u8, _| {
        *letter = (*letter + random.random_range(1..4)) % 4;
        Some(char::from(b'a' + *letter))
    };
    let text: String = (0..3200).scan(0, step).collect();
    let reader = TokenReader::new(
        Input::from_bytes("history", text[200..].to_owned()),
        &TokenOptions::default(),
    );
    let weights = Weights::fit(&[reader.unwrap().into_corpus().unwrap()]).unwrap();
    let saved = serde_json::to_string(&weights).unwrap();
    assert_eq!(serde_json::from_str::<Weights>(&saved).unwrap(), weights);
    let bits = |weights| Predictor::with_weights(weights).score([text[..200].chars()], 0).bits;
    assert!(bits(weights) < bits(Weights::standard()) - 10.0);

    let refusal = |text: &str| serde_json::from_str::<Weights>(text).unwrap_err().to_string();
    assert!(refusal(&saved.replace("\"version\":1", "\"version\":9")).contains("version 9"));
    assert!(refusal(r#"{"version":1,"rows":[]}"#).contains("rows of numbers"));
}
