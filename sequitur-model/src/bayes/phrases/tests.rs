use std::collections::HashMap;
use std::f64::consts::LN_2;

use ppl_core::scripted::for_each_outcome;
use ppl_infer::prelude::{Bernoulli, Context, Halt, Inference, Proposal, Random, Sweep, infer};

use super::editor::{to_forest, to_grammar};
use super::guide::Guide;
use super::search::Rephrase;
use super::{Findings, PhraseModel, Prior};
use crate::Grammar;
use crate::bayes::Error;

type Table = HashMap<Grammar<u32>, f64>;

/// The model of some sequences of letters, with `|` between them.
fn model_of(text: &str) -> PhraseModel {
    let number = |letter| u32::from(letter - b'a');
    let lines: Vec<Vec<_>> =
        text.split('|').map(|line| line.bytes().map(number).collect()).collect();
    PhraseModel::new(lines.iter().map(Vec::as_slice)).unwrap()
}

fn fixed(text: &str) -> PhraseModel {
    let prior =
        Prior { alphabet: 2, concentration: 2.5, discount: 0.3, token_weight: 0.8, stop: 0.3 };
    model_of(text).with_prior(prior).unwrap()
}

fn some_words() -> PhraseModel {
    let mut random = Random::new(1);
    let words = ["the", "then", "other", "there", "here", "her", "hen", "on", "|"];
    model_of(&(0..600).map(|_| words[random.below(words.len())]).collect::<String>())
}

/// The posterior and log evidence of a closure.
fn run(
    closure: &(dyn Fn(&mut Context) -> Result<Grammar<u32>, Halt> + Sync),
    line: &str,
) -> (Table, Option<f64>) {
    let posterior = infer(closure, format!("{line} threads=1").as_str()).unwrap();
    let mut table = Table::new();
    posterior
        .iter()
        .for_each(|(grammar, share)| *table.entry(grammar.clone()).or_default() += share);
    (table, posterior.log_evidence())
}

fn find(model: &PhraseModel, line: &str) -> Findings {
    model.infer(&model.config(&format!("{line} threads=1")).unwrap(), 10, |_| {}).unwrap()
}

#[test]
fn a_probability_worked_by_hand() {
    // Go on, new phrase, a, b, close, go on, reuse, stop.
    let expected: f64 =
        0.7 * (2.5 / 4.1) * (0.8 / 4.1) * (0.8 / 5.1) * (2.0 / 3.0) * 0.7 * (0.7 / 7.1) * 0.3;
    let model = fixed("abab");
    assert_eq!(model.greedy.to_string(), "S → R1 R1\nR1 → 0 1\n");
    assert!((model.prior.bits(&model.greedy) + expected.log2()).abs() < 1e-12);
}

#[test]
fn recognition_equals_conditioned_generation_on_every_short_string() {
    let spell = |length, bits: u32| {
        (0..length).map(|place| if bits >> place & 1 == 0 { 'a' } else { 'b' }).collect()
    };
    let strings = (0..=6).flat_map(|length| (0..1 << length).map(move |bits| spell(length, bits)));
    for text in strings.chain(["ab|ab", "|aba||ba|", "aa|aaa"].map(String::from)) {
        let model = fixed(&text);
        let (generated, evidence) = run(&|cx| model.generate(cx), "enumerate");
        let (recognised, same_evidence) = run(&|cx| model.recognise(cx), "enumerate");
        let evidence = evidence.unwrap();
        assert!((evidence - same_evidence.unwrap()).abs() < 1e-9, "{text}");
        assert_eq!(generated.len(), recognised.len(), "{text}");
        for (grammar, probability) in generated {
            assert!((recognised[&grammar] / probability).ln().abs() < 1e-9, "{grammar}");
            let from_bits = -model.prior.bits(&grammar) * LN_2 - evidence;
            assert!((from_bits - probability.ln()).abs() < 1e-9, "{grammar}");
        }
    }
}

#[test]
fn no_plan_changes_the_posterior_or_the_evidence() {
    for text in ["ababab", "aaaaa", "aba|aba"] {
        let model = fixed(text);
        let (exact, evidence) = run(&|cx| model.generate(cx), "enumerate");
        let mut plans: Vec<_> = exact.keys().collect();
        plans.sort_by_key(ToString::to_string);
        for plan in plans.iter().step_by(plans.len() / 8) {
            let planned = PhraseModel { guide: Guide::by_plan(&model, plan, 3.0), ..model.clone() };
            let (guided, same_evidence) = run(&|cx| planned.recognise(cx), "enumerate");
            assert!((evidence.unwrap() - same_evidence.unwrap()).abs() < 1e-9, "{plan}");
            assert!(
                exact.iter().all(|(it, share)| (guided[it] / share).ln().abs() < 1e-9),
                "{plan}"
            );
        }
    }
}

#[test]
fn particles_keep_up_with_the_search_on_a_long_text() {
    let model = some_words();
    let found = find(&model, "smc particles=50");
    let evidence_bits = -found.report.log_evidence.unwrap() / LN_2;
    assert!(evidence_bits < found.grammars[0].bits + 1.0, "{evidence_bits}");
    assert!(evidence_bits < 0.95 * model.prior.bits(&model.greedy));
}

#[test]
fn running_forward_makes_a_string_as_often_as_its_evidence_says() {
    let model = fixed("aaa");
    let evidence = run(&|cx| model.recognise(cx), "enumerate").1.unwrap().exp();
    let forward =
        infer(&|cx: &mut Context| model.prior.generate(cx, 1), "rejection samples=20000").unwrap();
    let share = forward.probability(|grammar| grammar.expand(0).eq(&[0, 0, 0]));
    assert!((share - evidence).abs() < 4.0 * (evidence / 20_000.0).sqrt(), "{share}, {evidence}");
    assert!(
        forward.probability(|grammar| (1..grammar.rule_count())
            .any(|it| grammar.uses(it) > 1 && grammar.depth(it) > 1))
            > 0.02
    );
}

#[test]
fn hindsight_is_in_detailed_balance_and_reaches_every_grammar() {
    for text in ["aaaaa", "abab", "aba|ab"] {
        let model = fixed(text);
        let posterior = run(&|cx| model.recognise(cx), "enumerate").0;
        let sweep = Sweep::new(Rephrase { prior: &model.prior, power: 1.0 }, 1);
        let (mut flows, mut reached) = (HashMap::new(), vec![model.greedy.clone()]);
        for index in 0..posterior.len() {
            let from = reached[index].clone();
            let forest = to_forest(&model.text, &from);
            let propose = || sweep.propose(&forest, &mut Random::new(0)).unwrap();
            for_each_outcome(propose, |moved, probability| {
                let to = to_grammar(&moved.value);
                let acceptance =
                    (posterior[&to] / posterior[&from] * moved.log_ratio.exp()).min(1.0);
                let place = reached.iter().position(|known| *known == to).unwrap_or(reached.len());
                reached.extend((place == reached.len()).then_some(to));
                *flows.entry((index, place)).or_insert(0.0) +=
                    posterior[&from] * probability * acceptance;
            });
        }
        for (&(from, to), flow) in &flows {
            assert!(
                (flows[&(to, from)] / flow).ln().abs() < 1e-9,
                "{}\n{}",
                reached[from],
                reached[to]
            );
        }
    }
}

#[test]
fn every_sampler_agrees_with_enumeration() {
    let lines = [
        "importance samples=10000",
        "mh samples=10000",
        "smc particles=10000",
        "pg particles=8 sweeps=3000",
    ];
    // Rejection keeps a share of its runs equal to the evidence, so it gets a likelier string.
    let cases =
        lines.map(|line| ("aaaaab", line)).into_iter().chain([("aaaaa", "rejection samples=2500")]);
    for (text, line) in cases {
        let model = fixed(text);
        let exact = find(&model, "enumerate");
        let found = find(&model, line);
        for (found, exact) in found.grammars.iter().zip(&exact.grammars) {
            assert!((found.bits - exact.bits).abs() < 1e-9, "{line}");
            let ratio = found.probability.unwrap() / exact.probability.unwrap();
            assert!((ratio - 1.0).abs() < 0.12, "{line}");
        }
        assert!(
            found
                .boundaries
                .iter()
                .zip(&exact.boundaries)
                .all(|(found, exact)| (found - exact).abs() < 0.04),
            "{line}"
        );
        if let Some(evidence) = found.report.log_evidence {
            assert!((evidence - exact.report.log_evidence.unwrap()).abs() < 0.08, "{line}");
        }
    }
}

#[test]
fn the_engines_own_moves_work_on_the_recognition_closure() {
    let model = fixed("abab");
    let exact = run(&|cx| model.recognise(cx), "enumerate").0;
    for line in [
        "mh samples=8000",
        "smc particles=4000 rejuvenate=2 ess=1",
        "pg particles=5 sweeps=1500 ancestors=true",
    ] {
        let found = run(&|cx| model.recognise(cx), line).0;
        let error =
            |(grammar, exact): (_, &f64)| (found.get(grammar).unwrap_or(&0.0) - exact).abs();
        assert!(exact.iter().map(error).all(|error| error < 0.035), "{line}");
    }
}

#[test]
fn hindsight_suits_a_model_with_choices_and_weights_of_its_own() {
    let model = fixed("aaaaa").with_search(0);
    let model = PhraseModel { guide: Guide::by_plan(&model, &model.greedy, 1.0), ..model };
    let changed: &(dyn Fn(&mut Context) -> _ + Sync) = &|cx| {
        let is_strict = cx.sample(Bernoulli::new(0.5))?;
        let grammar = model.recognise(cx)?;
        cx.condition(!is_strict || (1..grammar.rule_count()).all(|it| grammar.uses(it) > 1))?;
        cx.factor(grammar.rule_count() as f64)?;
        Ok(grammar)
    };
    let exact = run(changed, "enumerate").0;
    for line in ["mh samples=6000 warmup=9", "smc particles=6000 temper=3 rejuvenate=3"] {
        let found =
            Inference::new(line).unwrap().also(0.8, model.hindsight()).run(changed).unwrap();
        assert!(found.report().moves.iter().any(|it| it.0 == "hindsight" && it.1.accepted > 99));
        let error = |(grammar, exact): (_, &f64)| found.probability(|it| it == grammar) - exact;
        assert!(exact.iter().map(error).all(|error| error.abs() < 0.02), "{line}");
    }
}

#[test]
fn each_algorithm_lists_the_grammar_that_greedy_parsing_misses() {
    let model = model_of("bcdbcdbcefacef");
    let smaller = "S → R1 R1 1 R2 0 R2\nR1 → 1 2 3\nR2 → 2 4 5\n";
    assert_ne!(model.greedy.to_string(), smaller);
    for line in ["mh samples=2000", "smc particles=4000", "pg sweeps=500", "auto effective=80"] {
        let found = find(&model, line);
        assert!(
            found.grammars.iter().any(|listed| listed.grammar.to_string() == smaller),
            "{line}"
        );
    }
}

#[test]
fn the_search_beats_greedy_parsing_and_keeps_the_text() {
    let model = some_words();
    let found = find(&model, "mh warmup=0 samples=10");
    assert!(found.grammars[0].bits < 0.95 * model.prior.bits(&model.greedy));
    assert!(found.report.moves.total().rate().unwrap() > 0.3);
    for listed in &found.grammars {
        let lines = listed.grammar.sequences().map(|line| listed.grammar.expand_symbols(line));
        assert!(lines.zip(model.text.slices()).all(|(made, wanted)| made.eq(wanted)));
    }
}

#[test]
fn an_empty_input_has_one_grammar() {
    for line in ["enumerate", "rejection", "importance samples=9", "mh", "smc", "pg sweeps=9"] {
        let found = find(&PhraseModel::new([]).unwrap(), line);
        assert_eq!((found.grammars.len(), found.grammars[0].grammar.size()), (1, 0));
        assert!((found.grammars[0].probability.unwrap() - 1.0).abs() < 1e-9);
    }
}

#[test]
fn limits_are_refused_by_name() {
    let model = model_of("abcabcabcabcabc");
    let refusal = |line| model.infer(&model.config(line).unwrap(), 1, |_| {}).unwrap_err();
    assert!(matches!(refusal("enumerate"), Error::TooManyGrammars));
    assert!(matches!(refusal("smc particles=2000000"), Error::TooManyCopies { .. }));
    assert!(matches!(PhraseModel::new([&[u32::MAX][..]]), Err(Error::TooLong)));
    assert!(matches!(
        model.with_prior(Prior { discount: 1.0, ..Prior::new(3) }),
        Err(Error::Prior(_))
    ));
}
