use regex_model::paper::{Order, Settings};
use regex_model::{Answer, Error, Examples, Learner, Options, learn};

fn paper(examples: &Examples, line: Option<&str>, order: Option<Order>) -> Result<Answer, Error> {
    let learner = Learner::Paper(Settings { order, ..Settings::default() });
    let infer = line.map(|line| line.parse().unwrap());
    learn(examples, &Options { learner, infer, ..Options::default() })
}

fn positives(texts: &[&str]) -> Examples {
    Examples::new(texts.iter().copied(), None::<&str>).unwrap()
}

fn regexes(answer: &Answer) -> Vec<String> {
    answer.candidates.iter().map(|candidate| candidate.regex.to_string()).collect()
}

#[test]
fn an_algorithm_too_large_for_memory_is_refused() {
    let run = |line| paper(&positives(&["ab"]), Some(line), None);
    assert!(matches!(run("smc particles=100001"), Err(Error::TooManyParticles(100_001))));
    assert!(matches!(run("pg particles=60000 chains=2"), Err(Error::TooManyParticles(120_000))));
    assert!(matches!(run("mh samples=2000000 chains=2"), Err(Error::TooManySamples(4_000_000))));
    let infer = "mh samples=9000000 timeout=1s".parse().unwrap();
    assert!(Options { infer: Some(infer), ..Options::default() }.check().is_ok());
}

#[test]
fn every_algorithm_in_every_order_lists_ab_plus() {
    let examples = positives(&["ab", "abb", "abbbb"]);
    for line in [
        "enumerate executions=5000",
        "rejection samples=100",
        "mh samples=5000 chains=1",
        "smc",
        "pg particles=100 sweeps=20",
    ] {
        for order in [Order::Serial, Order::Random, Order::Parallel, Order::Staged] {
            let listed = regexes(&paper(&examples, Some(line), Some(order)).unwrap());
            assert!(listed.contains(&"ab+".to_owned()), "{line}, {order:?}: {listed:?}");
        }
    }
}

#[test]
fn every_order_puts_ab_plus_first() {
    let examples = positives(&["ab", "abb", "abbbb"]);
    for order in [Order::Serial, Order::Random, Order::Parallel, Order::Staged] {
        let answer = paper(&examples, Some("smc"), Some(order)).unwrap();
        assert_eq!(regexes(&answer)[0], "ab+", "{order:?}");
    }
}

#[test]
fn the_odds_of_two_regexes_are_the_papers() {
    let answer = paper(&positives(&["a"]), None, None).unwrap();
    assert_eq!(regexes(&answer), ["a", "[a-z]", "."]);
    let scores = [1.0, 10.0 / 26.0, 10.0 / 95.0];
    for (candidate, score) in answer.candidates.iter().zip(scores) {
        assert!((candidate.probability - score / scores.iter().sum::<f64>()).abs() < 1e-12);
    }
}

#[test]
fn the_ensemble_repeats_itself_and_fits_every_example() {
    let examples = Examples::new(["", "[é]", "[x1]"], ["[", "x]"]).unwrap();
    let answer = paper(&examples, None, None).unwrap();
    assert_eq!(answer, paper(&examples, None, None).unwrap());
    assert_eq!(answer.candidates.len(), 10);
    assert!(
        answer.candidates.iter().all(|it| it.contradicts.is_empty() && !it.regex.may_backtrack())
    );
    assert_eq!(regexes(&paper(&positives(&[""]), None, None).unwrap()), ["()"]);
}

#[test]
fn the_papers_model_refuses_long_input() {
    let refusal = paper(&positives(&[&"a".repeat(3000)]), None, None);
    assert!(matches!(refusal, Err(Error::TooLongForPaper(3000))));
}

#[test]
fn ignoring_case_gives_every_case_one_verdict() {
    let examples = Examples::new(["Größe-12", "GRÖßE-7", "größe-345"], ["Größe-", "x-1"]).unwrap();
    let answer = learn(&examples, &Options { ignore_case: true, ..Options::default() }).unwrap();
    assert!(answer.candidates[0].regex.matches("gRÖße-12"));
    for candidate in &answer.candidates {
        for (lower, upper) in [("größe-9", "GRÖßE-9"), ("x-1", "X-1"), ("abc-12", "ABC-12")] {
            assert_eq!(candidate.regex.matches(lower), candidate.regex.matches(upper));
        }
    }
}
