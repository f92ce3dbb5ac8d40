//! The orders in which the recognition model can meet the positive examples, each as a closure.

use std::collections::BTreeMap;
use std::sync::Arc;

use ppl_infer::Error;
use ppl_infer::prelude::*;

use super::Grammar;
use super::recognition::{Recognition, Step};

/// How the positive examples are processed (the paper's section 4 and its footnote 3).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// One after another, shortest first.
    Serial,
    /// One after another, in an order that is itself a random choice.
    Random,
    /// A character of each in turn.
    Parallel,
    /// A run of inference for each, which starts from the grammars of the run before.
    Staged,
}

/// Each distinct grammar, with its posterior weight.
pub(super) type Weighted = BTreeMap<Arc<Grammar>, f64>;

impl Order {
    /// Runs the model on `positives`, none of them empty, under `config`.
    pub(super) fn run(
        self,
        model: &Recognition,
        positives: &[&str],
        config: &Config,
    ) -> Result<Weighted, Error> {
        let spelled = positives.iter().enumerate().map(|(index, text)| self.steps(index, text));
        let strings: Vec<Vec<Step>> = spelled.collect();
        match self {
            Self::Serial => in_fixed_order(model, &strings.concat(), config),
            Self::Parallel => in_fixed_order(model, &interleaved(&strings), config),
            Self::Random => in_random_order(model, &strings, config),
            Self::Staged => in_stages(model, &strings, config),
        }
    }

    fn steps(self, index: usize, text: &str) -> Vec<Step> {
        let lane = if self == Self::Parallel { index } else { 0 };
        let step = |(at, character): (usize, char)| Step {
            character,
            is_last: at + character.len_utf8() == text.len(),
            lane,
        };
        text.char_indices().map(step).collect()
    }
}

fn interleaved(strings: &[Vec<Step>]) -> Vec<Step> {
    let longest = strings.iter().map(Vec::len).max().unwrap_or(0);
    (0..longest)
        .flat_map(|at| strings.iter().filter_map(move |steps| steps.get(at)))
        .copied()
        .collect()
}

fn in_fixed_order(model: &Recognition, steps: &[Step], config: &Config) -> Result<Weighted, Error> {
    let blank = Arc::new(Grammar::default());
    let closure = |cx: &mut Context| {
        let grammar = model.grow(cx, blank.clone(), steps.iter())?;
        model.settle(cx, grammar)
    };
    Ok(tally(&infer(&closure, config)?))
}

fn in_random_order(
    model: &Recognition,
    strings: &[Vec<Step>],
    config: &Config,
) -> Result<Weighted, Error> {
    let blank = Arc::new(Grammar::default());
    let closure = |cx: &mut Context| {
        let mut shuffled: Vec<&[Step]> = strings.iter().map(Vec::as_slice).collect();
        for last in (1..shuffled.len()).rev() {
            shuffled.swap(last, cx.sample(DiscreteUniform::new(0, last))?);
        }
        let grammar = model.grow(cx, blank.clone(), shuffled.iter().copied().flatten())?;
        model.settle(cx, grammar)
    };
    Ok(tally(&infer(&closure, config)?))
}

fn in_stages(
    model: &Recognition,
    strings: &[Vec<Step>],
    config: &Config,
) -> Result<Weighted, Error> {
    let mut found = Weighted::from([(Arc::default(), 1.0)]);
    for (stage, steps) in strings.iter().enumerate() {
        let (grammars, weights): (Vec<Arc<Grammar>>, Vec<f64>) = found.into_iter().unzip();
        let closure = |cx: &mut Context| {
            let start = grammars[cx.sample(Categorical::new(&weights))?].clone();
            let grammar = model.grow(cx, start, steps.iter())?;
            if stage + 1 == strings.len() { model.settle(cx, grammar) } else { Ok(grammar) }
        };
        let seed = config.seed.wrapping_add(stage as u64);
        found = tally(&infer(&closure, Config { seed, ..config.clone() })?);
    }
    Ok(found)
}

fn tally(posterior: &Posterior<Arc<Grammar>>) -> Weighted {
    let mut found = Weighted::new();
    for (grammar, weight) in posterior.iter() {
        *found.entry(grammar.clone()).or_default() += weight;
    }
    found
}

#[cfg(test)]
#[test]
fn the_fast_model_has_the_posterior_of_algorithm_1() {
    use super::{Alphas, Keyboard, algorithm_1};

    let examples = crate::Examples::new(["a", "a1", "1a"], ["11", "aaa"]).unwrap();
    let (keyboard, config) = (Keyboard::new(&examples), "enumerate".parse().unwrap());
    let positives: Vec<&str> = examples.positive().iter().map(String::as_str).collect();
    let (alphas, negatives) = (Alphas::Printed, examples.negative());
    let literal = |cx: &mut Context| algorithm_1(cx, &examples, &keyboard, alphas).map(Arc::new);
    let literal = tally(&infer(&literal, &config).unwrap());
    let fast =
        Recognition { negatives, keyboard: &keyboard, alphas, lanes: 1, weighs_by_prior: false };
    let fast = Order::Serial.run(&fast, &positives, &config).unwrap();
    assert!(literal.len() > 100 && literal.keys().eq(fast.keys()));
    assert!(literal.values().zip(fast.values()).all(|(a, b)| (a / b - 1.0).abs() < 1e-9));
}
