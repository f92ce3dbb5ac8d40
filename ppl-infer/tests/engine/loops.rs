//! `iterate`, and enumeration that merges the states of a loop.

use std::collections::BTreeSet;
use std::ops::ControlFlow::{Break, Continue};
use std::sync::atomic::{AtomicU64, Ordering};

use ppl_infer::algorithm::Dependence;
use ppl_infer::prelude::*;
use ppl_infer::{Error, State};

use crate::agreement::{ENUMERATE, assert_close, case, coin};

const ROWS: [[f64; 3]; 3] = [[0.8, 0.15, 0.05], [0.1, 0.7, 0.2], [0.25, 0.0, 0.75]];

fn readings(count: usize) -> Vec<f64> {
    (0..count).map(|time| 1.0 + 1.3 * (time as f64 / 3.0).sin()).collect()
}

fn hidden_step(cx: &mut Context, before: usize, &reading: &f64) -> Result<usize, Halt> {
    let state = cx.sample(Categorical::new(&ROWS[before]))?;
    cx.observe(Normal::new(state as f64, 1.0), reading).map(|()| state)
}

fn hidden_path(cx: &mut Context, readings: &[f64]) -> Result<Vec<usize>, Halt> {
    cx.scan(0, readings, |cx, before, own| hidden_step(cx, before, own).map(|now| (now, now)))
}

/// The log evidence, and each state's probability at each time.
fn forward_backward(readings: &[f64]) -> (f64, Vec<[f64; 3]>) {
    let fit = |time: usize, k: usize| Normal::new(k as f64, 1.0).log_prob(&readings[time]).exp();
    let scale = |row: [f64; 3]| row.map(|own| own / row.iter().sum::<f64>());
    let (mut log_evidence, mut ahead, mut all) = (0.0, [1.0, 0.0, 0.0], Vec::new());
    for time in 0..readings.len() {
        ahead =
            [0, 1, 2].map(|k| fit(time, k) * (0..3).map(|j| ahead[j] * ROWS[j][k]).sum::<f64>());
        log_evidence += ahead.iter().sum::<f64>().ln();
        ahead = *all.push_mut(scale(ahead));
    }
    let mut behind = [1.0; 3];
    for (time, row) in all.iter_mut().enumerate().rev() {
        *row = scale([0, 1, 2].map(|k| row[k] * behind[k]));
        behind = scale(ROWS.map(|row| (0..3).map(|k| row[k] * fit(time, k) * behind[k]).sum()));
    }
    (log_evidence, all)
}

#[test]
fn a_long_chain_is_exact_under_every_strategy_and_within_a_bound() {
    let readings = readings(5000);
    let (log_evidence, states) = forward_backward(&readings);
    for line in [ENUMERATE, &["enumerate executions=50000"]].concat() {
        let last = infer(&|cx: &mut Context| cx.fold(0, &readings, hidden_step), line).unwrap();
        assert!((last.log_evidence().unwrap() - log_evidence).abs() < 1e-9, "{line}");
        assert_close(last.probability(|&state| state == 1), states[4999][1]);
        assert!(last.report().is_exact() && !last.is_partial());
    }
    let short = |cx: &mut Context| cx.fold(0, &readings[..8], hidden_step);
    assert_eq!(infer(&short, "enumerate executions=5").unwrap().iter().count(), 5);
}

#[test]
fn paths_are_listed_while_they_are_few_and_then_drawn() {
    for (length, dependence) in [(6, Dependence::Exact), (40, Dependence::Independent)] {
        let readings = readings(length);
        let (log_evidence, states) = forward_backward(&readings);
        let paths = infer(&|cx: &mut Context| hidden_path(cx, &readings), "enumerate").unwrap();
        let last = |cx: &mut Context| cx.fold(0, &readings, hidden_step);
        let traced = infer(&last, "enumerate traces=true").unwrap();
        let choices = |trace: Trace<usize>| {
            let choice = |event: &ppl_infer::Event| match &event.effect {
                ppl_infer::Effect::Choice(value) => value.get(),
                _ => None,
            };
            trace.events.iter().filter_map(choice).collect::<Vec<usize>>()
        };
        // Five standard errors of 10,000 draws.
        let tolerance = if dependence == Dependence::Exact { 1e-10 } else { 0.025 };
        for paths in [paths, traced.traces(&last, choices).unwrap()] {
            assert_eq!(paths.report().dependence, dependence);
            assert_close(paths.log_evidence().unwrap(), log_evidence);
            for (time, exact) in states.iter().enumerate() {
                assert!((paths.probability(|path| path[time] == 1) - exact[1]).abs() < tolerance);
            }
            assert_eq!(paths.probability(|path| path.windows(2).any(|own| own == [2, 1])), 0.0);
        }
    }
}

#[test]
fn drawn_paths_keep_the_choices_around_them_and_never_hide_a_weight() {
    let (short, long) = (readings(29), readings(30));
    let either = |cx: &mut Context| {
        let is_long = cx.fold(false, 0..3, |cx, odd, _| Ok(odd ^ coin(cx)?))?;
        Ok((hidden_path(cx, if is_long { &long } else { &short })?.len(), coin(cx)?))
    };
    let odds = (forward_backward(&long).0 - forward_backward(&short).0).exp();
    let found = infer(&either, "enumerate").unwrap();
    assert!((found.probability(|&own| own == (30, true)) - 0.5 * odds / (1.0 + odds)).abs() < 0.02);
    assert!(found.to_string().contains("exact draws"), "{found}");

    let weighed = |cx: &mut Context| {
        let path = hidden_path(cx, &short[..6])?;
        cx.condition(path != [2; 6])
    };
    let found = infer(&weighed, "enumerate samples=10").unwrap();
    assert!(found.report().is_exact());
    assert!(found.log_evidence().unwrap() < forward_backward(&short[..6]).0 - 1e-6);
}

/// Checks that a sum of dice is exact, in no more runs than a few for each distinct state.
#[track_caller]
fn assert_merges<S: State>(dice: usize, wrap: fn(usize) -> S, unwrap: fn(&S) -> usize) {
    let roll = |cx: &mut Context, sum: S, _| {
        Ok(wrap(unwrap(&sum) + cx.sample(DiscreteUniform::new(0, 5))?))
    };
    let sums = infer(&|cx: &mut Context| cx.fold(wrap(0), 0..dice, roll), "enumerate").unwrap();
    assert_close(sums.sd(|sum| unwrap(sum) as f64).powi(2), dice as f64 * 35.0 / 12.0);
    assert_close(sums.probability(|sum| unwrap(sum) == 0).ln(), -(dice as f64) * 6.0_f64.ln());
    assert!(sums.report().executions < 8 * 15 * (dice * dice) as u64);
}

#[test]
fn states_of_every_layout_merge() {
    static COMPARISONS: AtomicU64 = AtomicU64::new(0);
    #[derive(Clone)]
    struct Padded(u8, u64);
    impl PartialEq for Padded {
        fn eq(&self, other: &Self) -> bool {
            COMPARISONS.fetch_add(1, Ordering::Relaxed);
            (self.0, self.1) == (other.0, other.1)
        }
    }
    assert_merges(200, |sum| Padded(sum as u8, sum as u64), |own| own.1 as usize);
    assert!(COMPARISONS.load(Ordering::Relaxed) < 12 * 15 * 200 * 200);
    assert_merges(40, |sum| sum.checked_sub(1), |own| own.map_or(0, |less| less + 1));
    assert_merges(40, |sum| [sum as u8; 3], |own| own[2].into());
    assert_merges(40, |sum| vec![sum], |own| own[0]);
    assert_merges(25, |sum| BTreeSet::from([sum]), |own| own.iter().sum());
}

#[test]
fn zeros_of_opposite_signs_do_not_merge() {
    fn check<S: State>(wrap: fn(f64) -> S, unwrap: fn(&S) -> f64) {
        let step = |cx: &mut Context, state: S, time| match time {
            0 => Ok(wrap(if coin(cx)? { 0.0 } else { -0.0 })),
            _ => Ok(wrap(unwrap(&state).signum())),
        };
        for steps in [1, 2] {
            let model =
                |cx: &mut Context| Ok(unwrap(&cx.fold(wrap(1.0), 0..steps, step)?).signum());
            assert_close(infer(&model, "enumerate").unwrap().expectation(|&sign| sign), 0.0);
        }
    }
    check(|x| x, |&x| x);
    check(|x| vec![x], |own| own[0]);
    check(|x| (1, Box::new(x)), |own| *own.1);
}

#[test]
fn states_that_never_merge_are_searched_one_by_one() {
    let bits =
        |cx: &mut Context| cx.fold(0, 0..17, |cx, bits, _| Ok(2 * bits + u32::from(coin(cx)?)));
    let all = infer(&bits, "enumerate").unwrap();
    assert_eq!((all.report().executions, all.iter().count()), (1 << 17, 1 << 17));
}

#[test]
fn a_step_may_have_an_endless_support_or_a_fault_or_no_way_on() {
    let arrivals = |cx: &mut Context| {
        let total = cx.fold(0, 0..6, |cx, total, _| Ok(total + cx.sample(Poisson::new(0.5))?))?;
        Ok(total as f64)
    };
    case(arrivals).moments(3.0, 3.0_f64.sqrt()).log_evidence(0.0).holds_under(&["enumerate"]);
    let dead = |cx: &mut Context| cx.fold((), 0..3, |cx, (), time| cx.condition(time < 2));
    let line = line!() - 1;
    let error = infer(&dead, "enumerate").unwrap_err();
    assert!(
        matches!(error, Error::Impossible { most_rejecting: Some(at), .. } if at.line() == line)
    );
    let real = |cx: &mut Context| cx.fold(0.0, 0..3, |cx, x, _| cx.sample(Normal::new(x, 1.0)));
    assert!(infer(&real, "enumerate").unwrap_err().to_string().contains("continuous"));
}

fn failures(cx: &mut Context, chance: f64, weight: f64) -> Result<f64, Halt> {
    cx.iterate(0.0, |cx, count| {
        cx.observe(Bernoulli::new(weight), true)?;
        Ok(if cx.sample(Bernoulli::new(chance))? { Break(count) } else { Continue(count + 1.0) })
    })
}

#[test]
fn an_open_loop_is_right_under_every_algorithm() {
    // Each further step has weight 0.6 × 0.9, and so does each of the second loop's, with 0.5.
    let two = |cx: &mut Context| {
        let first = failures(cx, 0.4, 0.9)?;
        cx.observe(Bernoulli::new(f64::exp(-0.1)), true)?;
        Ok(first + failures(cx, 0.5, 1.0)?)
    };
    let (mean, variance) = (0.54 / 0.46 + 1.0, 0.54 / 0.46_f64.powi(2) + 2.0);
    let log_evidence = f64::ln(0.36 / 0.46) - 0.1;
    case(two).moments(mean, variance.sqrt()).log_evidence(log_evidence).holds_everywhere();
}

#[test]
fn an_open_loop_is_summed_as_far_as_what_follows_needs() {
    let late = |cx: &mut Context| {
        let count = failures(cx, 0.5, 1.0)?;
        cx.condition(count >= 400.0).map(|()| count)
    };
    case(late)
        .moments(401.0, 2.0_f64.sqrt())
        .log_evidence(400.0 * 0.5_f64.ln())
        .holds_under(ENUMERATE);
    let ruin = |cx: &mut Context| {
        cx.iterate(3, |cx, purse| {
            let purse = if coin(cx)? { purse + 1 } else { purse - 1 };
            Ok(if purse % 20 == 0 { Break(purse == 20) } else { Continue(purse) })
        })
    };
    case(ruin).chances([(true, 0.15)]).log_evidence(0.0).holds_under(ENUMERATE);
    let faint = infer(&|cx: &mut Context| failures(cx, 0.5, 1e-30), "enumerate").unwrap();
    assert!(faint.summary().unwrap().warnings.is_empty(), "{faint}");
}

#[test]
fn a_loop_that_never_ends_is_an_error() {
    let endless = |cx: &mut Context| cx.iterate((), |_, ()| Ok(Continue::<(), ()>(())));
    for name in ["enumerate", "importance", "mh", "smc", "pg"] {
        let error = infer(&endless, format!("{name} limit=5000")).unwrap_err();
        assert!(error.to_string().contains("did not end"), "{name}: {error}");
    }
}

#[test]
fn ancestor_sampling_of_a_path_takes_work_linear_in_its_length() {
    let runs = |length| {
        let (readings, runs) = (readings(length), AtomicU64::new(0));
        let model = |cx: &mut Context| {
            cx.scan(0.0, &readings, |cx, before, &reading| {
                runs.fetch_add(1, Ordering::Relaxed);
                let now = cx.sample(Normal::new(before, 1.0))?;
                cx.observe(Normal::new(now, 1.0), reading).map(|()| (now, now))
            })
        };
        let line = "pg particles=10 sweeps=3 warmup=0 chains=1 ess=1 ancestors=true";
        assert!(infer(&model, line).unwrap().iter().all(|(path, _)| path.len() == length));
        runs.into_inner()
    };
    assert!(runs(1000) < 12 * runs(100));
}
