//! Inference inside a model: `marginalize`, beliefs as keys, and deep recursion.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};

use ppl_core::scripted::for_each_outcome;
use ppl_infer::algorithm::{Concern, Runner, Single, Target, Transition, Typed};
use ppl_infer::prelude::*;

use crate::agreement::{assert_close, case, coin};

const SEEN: [bool; 2] = [true, false];

/// A chain of two states, which the last observation can rule out.
fn chain(cx: &mut Context, stay: Real, seen: &[bool]) -> Result<bool, Halt> {
    cx.fold(true, seen, |cx, before, &seen| {
        let now = cx.sample(Bernoulli::new(stay))? == before;
        cx.observe(Bernoulli::new(if now { 1.0 } else { 0.3 }), seen).map(|()| now)
    })
}

/// The evidence of `chain` on `SEEN`.
fn evidence(stay: f64) -> f64 {
    0.7 * (stay * (1.0 - stay) + (1.0 - stay) * 0.3 * stay)
}

fn sticky(cx: &mut Context, line: &str) -> Result<bool, Halt> {
    let is_sticky = coin(cx)?;
    let stay = if is_sticky { 0.9 } else { 0.4 };
    cx.marginalize(line, &|cx: &mut Context| chain(cx, stay.into(), &SEEN)).map(|_| is_sticky)
}

#[test]
fn every_pair_of_algorithms_gives_the_exact_answer() {
    let total = evidence(0.9) + evidence(0.4);
    let exact = |line| {
        case(move |cx| sticky(cx, line))
            .chances([(true, evidence(0.9) / total)])
            .log_evidence((total / 2.0).ln())
    };
    exact("enumerate").holds_under(&["enumerate", "rejection samples=300", "smc particles=1000"]);
    for line in ["smc particles=3", "importance samples=2"] {
        exact(line).holds_under(&[
            "importance samples=1000",
            "mh samples=2000 warmup=100 chains=1",
            "smc particles=1000",
            "pg particles=5 sweeps=200 warmup=5 chains=1 rejuvenate=1",
        ]);
    }
}

/// Draws of the prior, weighted by their estimates, are the chain's target on the extended space.
#[test]
fn a_pseudo_marginal_step_leaves_its_target_invariant() {
    for line in ["smc particles=2 ess=1", "importance samples=1"] {
        let model = Typed(&|cx: &mut Context| sticky(cx, line));
        let step = || {
            let (mut target, mut runner) = (Target::new(&model), Runner::new(0));
            let mut at = target.draw(&mut runner).unwrap()?;
            let state = |at: &ppl_infer::algorithm::Execution| {
                (at.values()[0].get() == Some(true), (at.log_weight().exp() * 1e9).round() as u64)
            };
            let (from, weight) = (state(&at), at.log_weight().exp());
            Single::default().step(&mut target, &mut at, &mut runner).unwrap();
            Some((from, state(&at), weight))
        };
        let (mut flows, mut moved, mut sticky) = (HashMap::<_, f64>::new(), 0.0, 0.0);
        for_each_outcome(step, |outcome, chance| {
            let Some((from, to, weight)) = outcome else { return };
            *flows.entry(from).or_default() -= chance * weight;
            *flows.entry(to).or_default() += chance * weight;
            moved += f64::from(from.0 != to.0) * chance;
            sticky += f64::from(to.0) * chance * weight;
        });
        flows.values().for_each(|&flow| assert_close(flow, 0.0));
        assert_close(sticky, evidence(0.9) / 2.0);
        assert!(moved > 0.001, "{line} hardly moves");
    }
}

#[test]
fn a_filter_inside_a_filter_is_unbiased() {
    let nested = |cx: &mut Context| {
        cx.fold(true, &SEEN, |cx, before, &seen| {
            let step = |cx: &mut Context| {
                let now = cx.sample(Bernoulli::new(0.9))? == before;
                cx.observe(Bernoulli::new(if now { 1.0 } else { 0.3 }), seen).map(|()| now)
            };
            let inner = cx.marginalize("smc particles=2", &step)?;
            cx.sample(&inner)
        })
    };
    // As if inside a model, so that no audit draws too.
    let (_enclosure, mut total) = (Runner::new(0).environment().enclose(), 0.0);
    let run = || infer(&nested, "smc particles=2 ess=1").ok()?.log_evidence();
    for_each_outcome(run, |own, chance| total += chance * own.map_or(0.0, f64::exp));
    assert_close(total, evidence(0.9));
}

#[test]
fn an_estimate_adds_no_doubt_unless_it_is_too_noisy() {
    let run = |inner: &str| {
        let model = |cx: &mut Context| {
            let mean = cx.sample(Normal::new(0.0, 1.0))?;
            let effects = |cx: &mut Context| {
                cx.fold((), 0..70, |cx, (), _| {
                    let effect = cx.sample(Normal::new(mean, 1.0))?;
                    cx.observe(Normal::new(effect, 1.0), 1.0)
                })
            };
            cx.marginalize(inner, &effects).map(|_| mean)
        };
        infer(&model, "mh samples=5000 warmup=2000 chains=2").unwrap()
    };
    let sound = run("smc particles=14 ess=1");
    assert!((sound.expectation(|&mean| mean) - 35.0 / 36.0).abs() < 0.04, "{sound}");
    assert!(
        sound.summary().unwrap().warnings.is_empty() && sound.report().inner.error == 0.0,
        "{sound}"
    );
    let warnings = run("smc particles=2 ess=1").summary().unwrap().warnings;
    let noisy = warnings.iter().find(|own| own.concern == Concern::NoisyEstimate).unwrap();
    let mut numbers = noisy.message.split(' ').filter_map(|word| word.parse::<u32>().ok());
    assert!((5..40).contains(&numbers.next_back().unwrap()), "{}", noisy.message);
}

#[test]
fn a_line_that_would_bias_the_evidence_is_refused() {
    for line in ["mh", "rejection", "smc temper=true", "smc timeout=1s"] {
        let error = infer(&|cx: &mut Context| sticky(cx, line), "importance").unwrap_err();
        assert!(error.to_string().contains("`marginalize`"), "{error}");
    }
    let error = infer(&|cx: &mut Context| sticky(cx, "smc"), "enumerate").unwrap_err();
    assert!(error.to_string().contains("nesting.rs"), "{error}");
}

#[test]
fn a_sum_is_differentiated_with_no_finite_differences() {
    let runs = AtomicU64::new(0);
    let model = |cx: &mut Context| {
        runs.fetch_add(1, Ordering::Relaxed);
        let stay = cx.sample_real(Uniform::new(0.0, 1.0))?;
        let inner = |cx: &mut Context| {
            let last = chain(cx, stay, &SEEN)?;
            // Equal values with unequal derivatives, in a state, and a scan of many paths.
            let kept =
                cx.fold(stay, 0..1, |cx, own, _| Ok(if coin(cx)? { own } else { own * own }))?;
            cx.observe(Bernoulli::new(kept), !last)?;
            cx.scan((), 0..13, |cx, (), _| Ok(((), cx.sample(Bernoulli::new(stay))?)))
        };
        cx.marginalize("enumerate samples=2", &inner).map(|_| stay.value())
    };
    // The density is s(1 − s)(s + s²), whose mean is (1/4 − 1/6) / (1/3 − 1/5).
    let found = infer(&model, "nuts samples=1000 warmup=200 chains=1").unwrap();
    assert!((found.expectation(|&stay| stay) - 0.625).abs() < 0.04, "{found}");
    assert!(runs.into_inner() < 3000 && !found.to_string().contains("differences"), "{found}");
}

#[test]
fn a_weight_that_reads_the_inner_posterior_still_counts_under_nuts() {
    let model = |cx: &mut Context| {
        let share = cx.sample_real(Uniform::new(0.0, 1.0))?;
        let inner =
            cx.marginalize("enumerate", &|cx: &mut Context| cx.sample(Bernoulli::new(share)))?;
        cx.observe(&inner, true).map(|()| share.value())
    };
    let lines = ["nuts samples=400 warmup=100 chains=1"];
    case(model).moments(2.0 / 3.0, 18.0_f64.sqrt().recip()).holds_under(&lines);
}

#[test]
fn a_belief_is_a_key_however_it_was_reached() {
    let update = |belief: &Posterior<usize>, heads: bool| {
        let model = |cx: &mut Context| {
            let kind = cx.sample(belief)?;
            cx.observe(Bernoulli::new([0.3, 0.6, 0.7][kind]), heads).map(|()| kind)
        };
        infer(&model, "enumerate").unwrap()
    };
    let prior = infer(&|cx: &mut Context| cx.sample(DiscreteUniform::new(0, 2)), "enumerate");
    let (prior, cache, runs) = (prior.unwrap(), Cache::new(), AtomicU64::new(0));
    for flips in
        [[true, true, false], [true, false, true], [false, true, true], [false, false, true]]
    {
        let belief = flips.iter().fold(prior.clone(), |belief, &heads| update(&belief, heads));
        let count = |_: &mut Context| Ok(runs.load(Ordering::Relaxed));
        let key = (belief.marginal(|&kind| kind), belief);
        let known = cache.infer(key, &count, "enumerate").unwrap();
        let first = known.expectation(|&run| run as f64);
        assert_eq!(first, if flips[0] || flips[1] { 0.0 } else { 3.0 });
        runs.fetch_add(1, Ordering::Relaxed);
    }
}

#[test]
fn a_recursion_a_thousand_inferences_deep_works_and_names_its_fault_once() {
    fn level(cache: &Cache<u32, bool>, depth: u32, base: f64) -> Result<f64, ppl_infer::Error> {
        let model = |cx: &mut Context| {
            let chance = if depth == 0 { base } else { 0.999 * level(cache, depth - 1, base)? };
            cx.sample(Bernoulli::new(chance))
        };
        Ok(cache.infer(depth, &model, "enumerate")?.probability(|&heads| heads))
    }
    assert_close(level(&Cache::new(), 1000, 1.0).unwrap(), 0.999_f64.powi(1000));
    let message = level(&Cache::new(), 1000, 2.0).unwrap_err().to_string();
    assert!(message.matches("Bernoulli").count() == 1 && message.len() < 400, "{message}");
}
