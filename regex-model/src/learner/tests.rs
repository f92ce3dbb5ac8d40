//! The model's distributions against their own samplers, and its samplers against enumeration.

use ppl_infer::prelude::*;
use rustc_hash::FxHashMap;

use super::guide::Edits;
use super::model::Typing;
use super::odds::{KINDS, Logs};
use super::pattern::{Field, Sort, row_of};
use super::typing::Aim;
use super::{Fields, Found, Guide, Model, Pattern};
use crate::{Examples, Regex};

fn model(positive: &[&str], negative: &[&str], alphabet: &str) -> Model {
    let examples = Examples::new(positive.iter().copied(), negative.iter().copied()).unwrap();
    Model::new(&examples.with_alphabet(alphabet.chars().collect()).unwrap(), &Fields::default())
}

/// Each value that was drawn often, and the mass of all the rest, is within five standard errors.
#[track_caller]
fn assert_draws_as_it_weighs<V>(
    law: &impl Distribution<Value = V>,
    draws: u32,
    is_weighed: fn(&V) -> bool,
) where
    V: std::hash::Hash + Eq + std::fmt::Debug,
{
    let (mut random, mut counts) = (Random::new(1), FxHashMap::<V, f64>::default());
    for _ in 0..draws {
        *counts.entry(law.sample(&mut random)).or_default() += 1.0;
    }
    let mut tested = 0;
    for (value, count) in counts.iter().filter(|it| is_weighed(it.0)) {
        let log_prob = law.log_prob(value);
        assert!(log_prob.is_finite(), "{value:?} was drawn");
        let expected = log_prob.exp() * f64::from(draws);
        if expected.max(*count) > 25.0 {
            tested += 1;
            assert!(
                (count - expected).abs() < 5.0 * expected.sqrt(),
                "{value:?}: {count}, not {expected}"
            );
        }
    }
    assert!(tested >= 5, "only {tested} values were common");
}

#[test]
fn the_prior_draws_as_it_weighs() {
    let model = model(&["a"], &[], "ab1-(");
    for user in [0, 1, 3] {
        assert_draws_as_it_weighs(&model.patterns(user), 30_000, |it| it.to_regex().size() < 30);
    }
}

#[test]
fn the_typist_types_as_it_reads() {
    let model = model(&["a", "b"], &["1"], "ab1");
    for (regex, user, aims) in [
        ("[ab]{1,2}1?", 0, &[Aim::Match, Aim::Match][..]),
        ("(ab|1)+[ab]?b?", 1, &[Aim::Match]),
        ("[ab]{2}", 2, &[Aim::Match, Aim::Match, Aim::Miss]),
        ("(ab)?1{2,}", 2, &[Aim::Miss]),
    ] {
        let pattern = &Pattern(row_of(&regex.parse().unwrap(), &|_| Sort::Set));
        assert_draws_as_it_weighs(
            &Typing { model: &model, user, pattern, aims },
            8000,
            Option::is_some,
        );
    }
}

#[test]
fn the_chances_of_all_matches_sum_to_one() {
    let model = model(&["a", "b"], &[], "ab");
    let pattern = &Pattern(row_of(&"a{1,2}([ab]{2}|ab?)?".parse().unwrap(), &|_| Sort::Set));
    let spell = |n: u32| format!("{n:b}")[1..].replace('0', "a").replace('1', "b");
    for user in 0..KINDS {
        let typing = Typing { model: &model, user, pattern, aims: &[Aim::Match; 2] };
        let pairs = (1..32).flat_map(|a| (1..32).map(move |b| [a, b].map(spell)));
        let total: f64 = pairs.map(|texts| typing.log_prob(&Some(texts.into())).exp()).sum();
        assert!((total - 1.0).abs() < 1e-4, "{total}");
    }
}

/// Keeps to some patterns, and moves among them by edits alone.
struct Editing<'a>(&'a Found<'a>);

impl Guide for Editing<'_> {
    fn users(&self) -> &[f64] {
        self.0.users()
    }

    fn patterns(&self, user: usize) -> impl Distribution<Value = Pattern> {
        self.0.patterns(user).with_proposal(Edits(self.0))
    }

    fn covers(&self, user: usize, pattern: &Pattern) -> bool {
        self.0.covers(user, pattern)
    }
}

/// Draws as the first guide does, but keeps to the patterns of the second, which can be enumerated.
struct Within<'a>(&'a Found<'a>, &'a Found<'a>);

impl Guide for Within<'_> {
    fn users(&self) -> &[f64] {
        self.0.users()
    }

    fn patterns(&self, user: usize) -> impl Distribution<Value = Pattern> {
        self.0.patterns(user)
    }

    fn covers(&self, user: usize, pattern: &Pattern) -> bool {
        self.1.covers(user, pattern)
    }
}

#[test]
fn the_samplers_agree_with_enumeration() {
    let model = model(&["aa", "aaa"], &["b"], "ab");
    let (listed, open) = (model.search(1.0).listed(), model.search(1.0));
    let exact = infer(&|cx: &mut Context| model.run(cx, &listed), "enumerate")
        .unwrap()
        .marginal(Clone::clone);
    let agrees = |line: &str, sampled: Posterior<Option<Regex>>| {
        let sampled = sampled.marginal(Clone::clone);
        for (regex, probability) in exact.iter().take(6) {
            let error = (sampled.probability(regex) - probability).abs();
            assert!(error < 0.035, "{line}: {regex:?} is off {probability} by {error}");
        }
    };
    assert!(exact.probability(exact.mode()) < 0.7, "the posterior must be spread out");
    // Resampling before the strings are weighed would undo the guide, and leave few particles.
    for line in [
        "importance samples=8000",
        "smc particles=8000 ess=0",
        "mh samples=12000 warmup=500 chains=1",
    ] {
        agrees(
            line,
            infer(&|cx: &mut Context| model.run(cx, &Within(&open, &listed)), line).unwrap(),
        );
    }
    let (line, editing) = ("mh samples=30000 warmup=500 chains=1 redraw=0.1", Editing(&listed));
    agrees(line, infer(&|cx: &mut Context| model.run(cx, &editing), line).unwrap());
}

#[test]
fn the_search_scores_as_the_closure_weighs() {
    let model = model(&["a-1", "b-11"], &["a1"], "ab1-");
    let guide = model.search(0.2).listed();
    let posterior = infer(&|cx: &mut Context| model.run(cx, &guide), "enumerate").unwrap();
    let found = posterior.log_evidence().unwrap();
    let scores = guide.ranked.iter().map(|it| f64::from(Logs::total(it.1)));
    assert!((found - log_sum_exp(scores) + (KINDS as f64).ln()).abs() < 0.01);
}

#[test]
fn a_range_holds_its_integers_and_no_others() {
    for (low, high, width) in
        [(0, 255, 1), (1, 31, 2), (17, 1203, 1), (0, 23, 2), (5, 7, 1), (99, 100, 1)]
    {
        let regex = Field::integers(low, high, width).regex;
        for text in (0..1300).flat_map(|n| [format!("{n}"), format!("0{n}")]) {
            let is_in = (low..=high).any(|n| format!("{n:0width$}") == text);
            assert_eq!(regex.matches(&text), is_in, "{regex} on {text}");
        }
    }
}
