//! A linear-Gaussian model against the Kalman smoother, and a hidden Markov model against a sum
//! over its paths.

use ppl_infer::prelude::*;

use crate::agreement::{ENUMERATE, REJECTION, WEIGHTED, assert_agrees, assert_close, case};

const READINGS: [f64; 5] = [0.4, -0.6, 1.1, 1.9, 0.7];

fn step(cx: &mut Context, before: f64, reading: f64) -> Result<f64, Halt> {
    let position = cx.sample(Normal::new(0.9 * before, 1.0))?;
    cx.observe(Normal::new(position, 1.0), reading)?;
    Ok(position)
}

struct Kalman {
    filtered: Vec<(f64, f64)>,
    smoothed: Vec<(f64, f64)>,
    log_evidence: f64,
}

fn kalman(readings: &[f64]) -> Kalman {
    let (mut mean, mut variance, mut log_evidence) = (0.0, 0.0, 0.0);
    let mut filtered = Vec::new();
    for reading in readings {
        (mean, variance) = (0.9 * mean, 0.81 * variance + 1.0_f64);
        log_evidence += Normal::new(mean, (variance + 1.0).sqrt()).log_prob(reading);
        let gain = variance / (variance + 1.0);
        (mean, variance) = (mean + gain * (reading - mean), (1.0 - gain) * variance);
        filtered.push((mean, variance));
    }
    let mut smoothed = filtered.clone();
    for time in (0..readings.len() - 1).rev() {
        let ((mean, variance), (next_mean, next_variance)) = (filtered[time], smoothed[time + 1]);
        let predicted = 0.81 * variance + 1.0;
        let gain = 0.9 * variance / predicted;
        smoothed[time] = (
            mean + gain * (next_mean - 0.9 * mean),
            variance + gain * gain * (next_variance - predicted),
        );
    }
    Kalman { filtered, smoothed, log_evidence }
}

#[test]
fn the_oracle_agrees_with_a_joint_normal() {
    // Two readings have covariance [[2, 0.9], [0.9, 2.81]], and (1, 0.9) with the first position.
    let exact = kalman(&READINGS[..2]);
    let joint = MultivariateNormal::new(&[0.0, 0.0], &[[2.0, 0.9], [0.9, 2.81]]);
    assert_close(exact.log_evidence, joint.log_prob(&READINGS[..2].to_vec()));
    assert_close(exact.smoothed[0].0, (2.0 * READINGS[0] + 0.9 * READINGS[1]) / 4.81);
    assert_close(exact.smoothed[0].1, 1.0 - (2.0 + 0.81) / 4.81);
}

fn assert_smooths(
    readings: &[f64],
    model: impl Fn(&mut Context) -> Result<Vec<f64>, Halt> + Sync,
    lines: &[&str],
) {
    let exact = kalman(readings);
    let mut case = case(model).log_evidence(exact.log_evidence);
    for (time, (mean, variance)) in exact.smoothed.into_iter().enumerate() {
        case = case.expect(move |path| path[time], mean);
        case = case.expect(move |path| (path[time] - mean).powi(2), variance);
    }
    case.holds_under(lines);
}

fn scan(cx: &mut Context, start: f64, readings: &[f64]) -> Result<Vec<f64>, Halt> {
    cx.scan(start, readings, |cx, before, &reading| step(cx, before, reading).map(|now| (now, now)))
}

#[test]
fn the_smoothed_path_from_a_scan() {
    assert_smooths(&READINGS, |cx| scan(cx, 0.0, &READINGS), WEIGHTED);
    assert_smooths(
        &READINGS,
        |cx| scan(cx, 0.0, &READINGS),
        &["rejection samples=300 bound=-4.59"],
    );
}

#[test]
fn the_smoothed_path_from_a_plain_loop() {
    let model = |cx: &mut Context| {
        let mut path = vec![0.0];
        for (time, &reading) in READINGS.iter().enumerate() {
            path.push(step(cx, path[time], reading)?);
        }
        Ok(path.split_off(1))
    };
    assert_smooths(&READINGS, model, WEIGHTED);
}

#[test]
fn the_smoothed_path_from_scans_with_a_step_between_them() {
    let model = |cx: &mut Context| {
        let mut path = scan(cx, 0.0, &READINGS[..2])?;
        path.push(step(cx, path[1], READINGS[2])?);
        path.extend(scan(cx, path[2], &[])?);
        path.extend(scan(cx, path[2], &READINGS[3..])?);
        Ok(path)
    };
    assert_smooths(&READINGS, model, WEIGHTED);
}

#[test]
fn a_long_path_survives_the_pruning_of_its_lineage() {
    let readings: Vec<f64> = (0..120).map(|time| (f64::from(time) / 5.0).sin() * 3.0).collect();
    let exact = kalman(&readings);
    let mut case = case(|cx| scan(cx, 0.0, &readings));
    for time in [0, 60, 119] {
        case = case.expect(move |path| path[time], exact.smoothed[time].0);
    }
    case.holds_under(&["smc particles=10000"]);
}

#[test]
fn tempering_moves_every_choice_of_a_long_path() {
    let readings: Vec<f64> = (0..40).map(|at| 2.0 * (0.37 * f64::from(at)).sin()).collect();
    let model =
        |cx: &mut Context| cx.fold(0.0, &readings, |cx, at, &reading| step(cx, at, reading));
    let exact = kalman(&readings);
    for seed in 0..3 {
        let posterior =
            infer(&model, format!("smc temper=true particles=1000 seed={seed}").as_str());
        let mean = posterior.unwrap().expectation(|&position| position);
        // A fifth of the posterior's standard deviation.
        assert!((mean - exact.filtered[39].0).abs() < 0.16, "{mean}");
    }
}

#[test]
fn a_filter_follows_the_kalman_filter_item_by_item() {
    let exact = kalman(&READINGS);
    for line in ["smc particles=2000", "smc particles=1000 rejuvenate=2 ess=1"] {
        let run = |seed| {
            let advance = |cx: &mut Context, before, &reading: &f64| step(cx, before, reading);
            let mut filter =
                Filter::new(format!("{line} seed={seed}"), |_| Ok(0.0), advance).unwrap();
            READINGS.map(|reading| {
                filter.push(reading).unwrap();
                filter.posterior().unwrap()
            })
        };
        let runs: Vec<_> = (0..20).map(run).collect();
        for (time, &(mean, variance)) in exact.filtered.iter().enumerate() {
            let means: Vec<_> = runs.iter().map(|run| run[time].expectation(|&x| x)).collect();
            assert_agrees(&means, mean, variance.sqrt(), line);
        }
        let ratio =
            |run: &[Posterior<f64>; 5]| (run[4].log_evidence().unwrap() - exact.log_evidence).exp();
        assert_agrees(&runs.iter().map(ratio).collect::<Vec<_>>(), 1.0, 1.0, line);
    }
}

/// Three binary states that tend to stay, with a weight for each.
pub fn sticky_chain(cx: &mut Context) -> Result<Vec<bool>, Halt> {
    cx.scan(None, [(0.2_f64, 0.9), (0.9, 0.3), (0.1, 0.8)], |cx, before, (if_off, if_on)| {
        let state =
            cx.sample(Bernoulli::new(before.map_or(0.3, |on| if on { 0.8 } else { 0.2 })))?;
        cx.factor(if state { if_on } else { if_off }.ln())?;
        Ok((Some(state), state))
    })
}

#[test]
fn a_hidden_markov_model() {
    let weight = |path: [usize; 3]| {
        let stays = |from: usize, to: usize| if from == to { 0.8 } else { 0.2 };
        let prior = [0.7, 0.3][path[0]] * stays(path[0], path[1]) * stays(path[1], path[2]);
        prior * [0.2, 0.9][path[0]] * [0.9, 0.3][path[1]] * [0.1, 0.8][path[2]]
    };
    let paths = (0..8).map(|bits| [bits & 1, bits >> 1 & 1, bits >> 2]);
    let evidence: f64 = paths.clone().map(weight).sum();
    assert_close(evidence, 0.084_168);
    let histogram =
        paths.map(|path| (path.map(|state| state == 1).to_vec(), weight(path) / evidence));
    let exact = case(sticky_chain).chances(histogram).log_evidence(evidence.ln());
    exact.holds_under(&[ENUMERATE, REJECTION, WEIGHTED].concat());
}
