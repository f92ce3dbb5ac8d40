use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

use ppl_core::scripted::for_each_outcome;
use ppl_infer::prelude::{Context, Marginal, Proposal, Random, Sweep, enumerate};

use super::layers::Layers;
use super::moves::Revise;
use super::seating::Habits;
use super::{LEVELS, WordModel, level, vowels};
use crate::bayes::forest::{Forest, SymbolId};
use crate::bayes::text::Text;

/// Lines of words from a random lexicon, in which the first of `a` to `t` are the vowels.
fn language(lines: usize, spell: impl Fn(&mut Random) -> Vec<u32>) -> Vec<Vec<Vec<u32>>> {
    let mut random = Random::new(1);
    let lexicon: Vec<_> = (0..60).map(|_| spell(&mut random)).collect();
    let weights: Vec<_> = (3..63).map(|rank| 1.0 / f64::from(rank)).collect();
    let line =
        |_| (0..2 + random.below(4)).map(|_| lexicon[random.pick(&weights)].clone()).collect();
    (0..lines).map(line).collect()
}

fn any_letters(random: &mut Random) -> Vec<u32> {
    (0..3 + random.below(4)).map(|_| random.below(20) as u32).collect()
}

fn syllables(random: &mut Random) -> Vec<u32> {
    (0..2 + random.below(2))
        .flat_map(|_| [5 + random.below(15) as u32, random.below(5) as u32])
        .collect()
}

fn unspaced(lines: &[Vec<Vec<u32>>]) -> Text {
    let lines: Vec<_> = lines.iter().map(|words| words.concat()).collect();
    Text::new(lines.iter().map(Vec::as_slice)).unwrap()
}

/// The same for two parses exactly when they differ only in their numbering.
fn key(forest: &Forest) -> String {
    fn write(forest: &Forest, symbol: SymbolId, seen: &mut Vec<SymbolId>, out: &mut String) {
        if let Some(number) = seen.iter().position(|&other| other == symbol) {
            return write!(out, "#{number}").unwrap();
        }
        seen.push(symbol);
        write!(out, "({}", forest.entry(symbol).length).unwrap();
        forest.parts(symbol).for_each(|part| write(forest, part, seen, out));
        out.push(')');
    }
    let (mut seen, mut out) = Default::default();
    forest.sequences().for_each(|sequence| write(forest, sequence, &mut seen, &mut out));
    out
}

/// Every parse that one move leads to, with its probability.
fn transitions(from: &Arc<Layers>) -> BTreeMap<String, (Arc<Layers>, f64)> {
    let mut found = BTreeMap::new();
    let step = || {
        Sweep::new(Revise { retuning: 0.0 }, 1).propose(from, &mut Random::new(0)).unwrap().value
    };
    for_each_outcome(step, |to, probability| {
        found.entry(key(&to.forest)).or_insert((to, 0.0)).1 += probability;
    });
    found
}

#[test]
fn parsing_again_is_in_detailed_balance() {
    let mut pairs = 0;
    let cases: [(&[&[u32]], _); 2] =
        [(&[&[0, 0], &[0, 0], &[0]], [true, true]), (&[&[0, 1, 0], &[1, 0], &[1]], [true, false])];
    for (lines, vowels) in cases {
        let mut random = Random::new(2);
        let mut from = Arc::new(Layers::random(
            &Text::new(lines.iter().copied()).unwrap(),
            Some(&vowels),
            &mut random,
        ));
        for _ in 0..4 {
            from =
                Sweep::new(Revise { retuning: 0.1 }, 40).propose(&from, &mut random).unwrap().value;
            let outward = transitions(&from);
            for (to, there) in outward.values().step_by(outward.len().div_ceil(6)) {
                let back = transitions(to)[&key(&from.forest)].1;
                let imbalance = (there / back).ln() + from.seating.score() - to.seating.score();
                assert!(
                    imbalance.abs() < 1e-6,
                    "{} and {}: {imbalance}",
                    key(&from.forest),
                    key(&to.forest)
                );
                pairs += 1;
            }
        }
    }
    assert!(pairs > 30);
}

#[test]
fn the_sampler_has_the_posterior_of_the_generative_closure() {
    let lines: [&[u32]; 3] = [&[0, 1, 0], &[1], &[0, 1]];
    let model = WordModel::new(lines).unwrap().with_vowels(&[0]);
    let habits = [(0.7, 0.1, 0.3), (1.5, 0.6, 0.6), (0.4, 0.3, 0.2), (2.0, 0.2, 0.5)]
        .map(|(concentration, discount, more)| Habits { concentration, discount, more });
    let gaps =
        |model: &WordModel, posterior: Marginal<[Vec<u32>; LEVELS]>, retuning, draws: u32| {
            let mut random = Random::new(1);
            let mut layers = Layers::random(&model.text, model.vowels.as_deref(), &mut random);
            layers.seating.levels.iter_mut().zip(habits).for_each(|(level, it)| level.habits = it);
            layers.seating.spelling.smoothing = 1.5;
            let (mut layers, sweep) = (Arc::new(layers), Sweep::new(Revise { retuning }, 20));
            let mut gaps: BTreeMap<_, _> =
                posterior.iter().map(|(it, p)| (it.clone(), p)).collect();
            for _ in 0..draws {
                layers = sweep.propose(&layers, &mut random).unwrap().value;
                *gaps.entry(layers.ends()).or_default() -= 1.0 / f64::from(draws);
            }
            gaps
        };
    let given = |cx: &mut Context| model.generate_with(cx, &habits, 1.5);
    let exact = gaps(&model, enumerate(&given, "enumerate").unwrap().0, 0.0, 20_000);
    assert!(exact.values().map(|gap| gap.abs() / 2.0).sum::<f64>() < 0.015, "{exact:?}");
    // The hyperparameters cannot be enumerated, so with them only each boundary is compared.
    let model = WordModel::new([&[0, 0, 0][..]]).unwrap();
    let whole = enumerate(&|cx: &mut Context| model.generate(cx), "importance samples=300000");
    let estimated = gaps(&model, whole.unwrap().0, 0.7, 100_000);
    for (level, end) in (0..LEVELS).flat_map(|level| [(level, 1), (level, 2)]) {
        let gap: f64 =
            estimated.iter().filter(|it| it.0[level].contains(&end)).map(|it| it.1).sum();
        assert!(gap.abs() < 0.03, "{gap} at {level}, {end}");
    }
}

#[test]
fn the_gains_of_a_sweep_add_up_to_the_change_in_score() {
    let mut lines = language(30, syllables);
    lines.push(lines.concat());
    lines.push(vec![vec![7; 300], vec![0]]);
    let (text, mut random) = (unspaced(&lines), Random::new(3));
    let vowels: Vec<_> = (0..text.alphabet).map(|token| token < 5).collect();
    let old = Arc::new(Layers::random(&text, Some(&vowels), &mut random));
    let moved = Sweep::new(Revise { retuning: 0.1 }, 5000).propose(&old, &mut random).unwrap();
    let gain = moved.value.seating.score() - old.seating.score();
    assert!(gain > 100.0 && (gain + moved.log_ratio).abs() < 1e-6, "{gain}, {}", moved.log_ratio);
}

#[test]
fn vowels_are_found_only_where_they_alternate() {
    let expected: Vec<_> = (0..20).map(|token| token < 5).collect();
    assert_eq!(vowels::find(&unspaced(&language(400, syllables))), Some(expected));
    assert_eq!(vowels::find(&unspaced(&language(400, any_letters))), None);
}

#[test]
fn the_words_of_made_up_languages_are_recovered() {
    for lines in [language(300, any_letters), language(300, syllables)] {
        let model = WordModel::new(unspaced(&lines).slices()).unwrap();
        let config = model.config("mh chains=1 warmup=30 samples=10 threads=1").unwrap();
        let found = model.segment(&config, |_| {}).unwrap();
        let right = lines
            .iter()
            .enumerate()
            .filter(|(index, words)| found.words(*index).eq(*words))
            .count();
        assert!(right > 240, "{right} of 300 lines");
    }
}

#[test]
fn a_level_of_single_tokens_is_passed_over() {
    let lines = language(300, any_letters);
    let ends = |piece: &Vec<u32>| (1..piece.len()).map(|_| 0.0).chain([1.0]);
    let words: Vec<_> = lines.iter().flatten().flat_map(ends).collect();
    let whole_lines = lines.iter().flat_map(|line| ends(&line.concat())).collect();
    assert_eq!(
        level::of_words(&unspaced(&lines), &[vec![1.0; words.len()], words, whole_lines]),
        1
    );
}

#[test]
fn every_sequence_comes_back_whole() {
    let lines: [&[u32]; 5] = [&[], &[1, 1], &[0, 1, 0], &[], &[1; 100]];
    for (lines, line) in [(&lines[..], "mh samples=5"), (&lines[..2], "mh")] {
        let model = WordModel::new(lines.iter().copied()).unwrap().with_vowels(&[0]);
        let found = model.segment(&model.config(line).unwrap(), |_| {}).unwrap();
        assert!(
            lines.iter().enumerate().all(|(index, line)| found.words(index).flatten().eq(*line))
        );
    }
}
