//! The rules that keep incremental and replayed executions right, and their cost in steps.

use std::collections::HashSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use ppl_infer::prelude::*;

use crate::agreement::{WEIGHTED, case, coin};

#[test]
fn a_memo_in_the_state_stops_an_early_exit() {
    // The coin is drawn in the first step, and weighed only in the last.
    let model = |cx: &mut Context| {
        let mut table = cx.fold(Memo::new(), 0..3, |cx, mut table, step| {
            let heads = table.get(cx, (), |cx, _| coin(cx))?;
            if step == 2 {
                cx.observe(Bernoulli::new(if heads { 0.9 } else { 0.1 }), true)?;
            }
            Ok(table)
        })?;
        table.get(cx, (), |cx, _| coin(cx))
    };
    let exact = case(model).chances([(true, 0.9)]);
    exact.holds_everywhere();
    exact.holds_under(&["mh samples=3000 chains=1 redraw=0"]);
}

#[test]
fn a_restaurant_in_the_state_gives_the_stirling_numbers() {
    let tables = |cx: &mut Context| {
        let seat = |cx: &mut Context, mut room: Restaurant, _| room.seat(cx).map(|_| room);
        Ok(cx.fold(Restaurant::new(1.0), 0..4, seat)?.sizes().len())
    };
    case(tables).chances([(1, 6.0 / 24.0), (2, 11.0 / 24.0), (3, 6.0 / 24.0)]).holds_everywhere();
}

#[test]
fn a_change_before_a_fold_reaches_steps_whose_state_is_unchanged() {
    let model = |cx: &mut Context| {
        let p = if coin(cx)? { 0.8 } else { 0.4 };
        cx.fold((), 0..3, |cx, (), _| coin(cx).and_then(|_| cx.observe(Bernoulli::new(p), true)))?;
        Ok(p)
    };
    case(model).chances([(0.8, 8.0 / 9.0)]).log_evidence(0.288_f64.ln()).holds_everywhere();
}

#[test]
fn a_fold_inside_a_step_is_a_plain_loop() {
    let model = |cx: &mut Context| {
        cx.fold(0, 0..2, |cx, total, _| {
            let heads = cx.fold(0, 0..2, |cx, heads, _| Ok(heads + i32::from(coin(cx)?)))?;
            cx.condition(heads > 0).map(|()| total + heads)
        })
    };
    case(model)
        .chances([(2, 4.0 / 9.0), (4, 1.0 / 9.0)])
        .log_evidence(0.5625_f64.ln())
        .holds_everywhere();
}

#[test]
fn a_value_keeps_its_place_between_bounds_that_move() {
    let model = |cx: &mut Context| {
        let high = cx.sample(Uniform::new(1.0, 3.0))?;
        let x = cx.sample(Uniform::new(0.0, high))?;
        let above = cx.sample(Truncated::new(Exponential::new(1.0), x, f64::INFINITY))?;
        cx.factor(x.ln() - 2.0).map(|()| (high, above))
    };
    // p(high) ∝ high, E[x | high] = 2 high / 3, and the exponential forgets.
    let exact = case(model).expect(|pair| pair.0, 13.0 / 6.0).expect(|pair| pair.1, 22.0 / 9.0);
    exact.holds_under(&[WEIGHTED, &["mh samples=5000 chains=1 redraw=0"]].concat());
}

#[test]
fn choices_that_must_be_equal_still_mix() {
    let model = |cx: &mut Context| {
        let (a, b) =
            (cx.sample(DiscreteUniform::new(1, 3))?, cx.sample(DiscreteUniform::new(1, 3))?);
        cx.condition(a == b).map(|()| a)
    };
    case(model).chances([(1, 1.0 / 3.0), (3, 1.0 / 3.0)]).holds_everywhere();
}

#[test]
fn a_guides_correction_counts_once_wherever_it_stands() {
    for steps in [0, 2] {
        let model = |cx: &mut Context| {
            let first = cx.guided(Bernoulli::new(0.2), Bernoulli::new(0.6))?;
            let guided_step =
                |cx: &mut Context, _, _| cx.guided(Bernoulli::new(0.3), Bernoulli::new(0.5));
            let last = cx.fold(true, 0..steps, guided_step)?;
            cx.observe(Bernoulli::new(if first { 0.9 } else { 0.3 }), true).map(|()| (first, last))
        };
        let exact = case(model).expect(|pair| f64::from(pair.0), 3.0 / 7.0);
        let exact = exact.expect(|pair| f64::from(pair.1), if steps == 0 { 1.0 } else { 0.3 });
        exact.log_evidence(0.42_f64.ln()).holds_under(&[WEIGHTED, &["enumerate"]].concat());
    }
}

/// How often a chain of `length` steps runs its step under `line`.
fn steps_run(length: u64, line: &str) -> u64 {
    let count = AtomicU64::new(0);
    let model = |cx: &mut Context| {
        cx.fold(false, 0..length, |cx, before, _| {
            count.fetch_add(1, Ordering::Relaxed);
            let state = cx.sample(Bernoulli::new(if before { 0.7 } else { 0.3 }))?;
            cx.factor(-0.1 * f64::from(state)).map(|()| state)
        })
    };
    infer(&model, line).unwrap();
    count.into_inner()
}

#[test]
fn particles_run_each_step_once() {
    // The slack is for the checks that the model is repeatable and has an end.
    assert!(steps_run(2000, "smc particles=100 ess=1") < 100 * 2000 + 10_000);
    let sweeps = "pg particles=20 sweeps=4 warmup=0 chains=1 ess=1";
    assert!(steps_run(500, sweeps) < 5 * 21 * 500 + 10_000);
    assert!(steps_run(500, &format!("{sweeps} ancestors=true")) < 2 * 5 * 21 * 500 + 10_000);
}

#[test]
fn a_proposal_runs_a_few_steps_however_long_the_chain() {
    // The changed step and the next; and by default, full redraws that average one step more.
    let line = "mh samples=50000 warmup=0 chains=1";
    assert!(steps_run(2000, &format!("{line} redraw=0")) < 2 * 50_000);
    assert!(steps_run(2000, line) < 4 * 50_000);
}

#[test]
fn a_plain_loop_is_reported_as_replayed() {
    let model = |cx: &mut Context| (0..80).try_for_each(|_| coin(cx).and_then(|_| cx.factor(-0.1)));
    assert_eq!(infer(&model, "smc particles=10").unwrap().report().replayed_stages, 80);
    let folded = |cx: &mut Context| cx.fold((), 0..80, |cx, (), _| cx.factor(-0.1));
    assert_eq!(infer(&folded, "smc particles=10").unwrap().report().replayed_stages, 0);
}

#[test]
fn the_same_seed_gives_the_same_bits_on_any_number_of_threads() {
    // Slow enough for every algorithm to turn to its threads.
    let threads = Mutex::new(HashSet::new());
    let work = |x: f64| {
        // A thread that has just come in sleeps, so that the others must take some of the work.
        if rayon::current_thread_index().is_some_and(|index| threads.lock().unwrap().insert(index))
        {
            std::thread::sleep(Duration::from_millis(20));
        }
        (0..300).fold(x, |x, _| std::hint::black_box(x.sin()))
    };
    let model = |cx: &mut Context| {
        let start = cx.scan(0.0, 0..3, |cx, before, _| {
            let x = cx.sample(Normal::new(before, 1.0))?;
            cx.condition(x > -2.0)?;
            cx.factor(-work(x).abs()).map(|()| (x, x))
        })?;
        let noise = cx.sample(Gamma::new(2.0, 1.0))?;
        cx.factor(-work(noise).abs())?;
        cx.fold(start[1], 0..3, |cx, before, _| {
            let x = cx.sample(Normal::new(before, noise))?;
            cx.factor(-work(x).abs()).map(|()| x)
        })
    };
    for line in [
        "rejection samples=300",
        "importance samples=500",
        "mh samples=200 warmup=200 chains=3",
        "smc particles=500 ess=1",
        "smc particles=100 ess=1 rejuvenate=1",
        "smc particles=100 temper=3 rejuvenate=1",
        "pg particles=10 sweeps=10 warmup=5 chains=3",
    ] {
        let run = |keys: &str| {
            let posterior = infer(&model, format!("{line} {keys}")).unwrap();
            let weighted: Vec<_> =
                posterior.iter().map(|(&value, weight)| (value, weight)).collect();
            (weighted, posterior.log_evidence())
        };
        let alone = run("threads=1");
        for count in [2, 5] {
            threads.lock().unwrap().clear();
            assert!(alone == run(&format!("threads={count}")), "{line}");
            assert!(threads.lock().unwrap().len() > 1, "{line} stayed on one of {count} threads");
        }
        assert!(alone != run("seed=1"), "{line}");
    }
}
