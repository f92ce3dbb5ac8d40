//! Replays against recordings, and recordings against finite differences, on random programs.

use ppl_core::real::{Ode, Recording, identical, log_sum_exp};
use ppl_core::{Random, Real};

use crate::densities::assert_near;

/// Records `function` at `at`, and gives its value and gradient.
pub fn recorded(function: &impl Fn(&[Real]) -> Real, at: &[f64]) -> (Recording, Real, Vec<f64>) {
    let mut recording = Recording::default();
    let inputs = || at.iter().copied().map(Recording::input).collect::<Vec<_>>();
    let output = recording.record(|| function(&inputs()));
    let mut gradient = vec![0.0; at.len()];
    recording.gradient(&[(output, 1.0)], &mut gradient);
    (recording, output, gradient)
}

/// Checks the gradient at `at`, and that a replay recorded there is right at `elsewhere` if it
/// claims to be. Returns whether it did.
#[track_caller]
pub fn differentiates(
    function: impl Fn(&[Real]) -> Real,
    [at, elsewhere]: [&[f64]; 2],
    what: &str,
) -> bool {
    let plain = |at: &[f64]| function(&at.iter().map(|&x| x.into()).collect::<Vec<_>>()).value();
    let (mut recording, output, gradient) = recorded(&function, at);
    assert_near(output.value(), plain(at), 1e-12, what);
    assert_eq!(recording.escaped_inputs(true), [], "{what}");
    for (index, &slope) in gradient.iter().enumerate() {
        let moved = |step: f64| {
            let mut moved = at.to_vec();
            moved[index] += step;
            plain(&moved)
        };
        let noise = 1e-9 * output.value().abs();
        assert_near(slope, (moved(1e-6) - moved(-1e-6)) / 2e-6, 1e-5 + noise, what);
    }
    let (mut replay, mut found) = (recording.compile(&[output]), vec![0.0; at.len()]);
    let holds = recording.is_replayable() && replay.run(elsewhere, &[1.0], &mut found);
    if holds {
        let (_, output, gradient) = recorded(&function, elsewhere);
        assert_near(replay.output(0), output.value(), 1e-9, what);
        found
            .iter()
            .zip(gradient)
            .for_each(|(&found, right)| assert_near(found, right, 1e-8, what));
    }
    holds
}

fn unary(kind: usize, x: Real) -> Real {
    let (positive, within) = (|| x * x + 0.5, || x.tanh() * 0.9);
    match kind {
        0 => x.sin() + x.cos() + within().tan() + x.atan(),
        1 => positive().ln() - positive().sqrt().ln() + positive().ln_1p(),
        2 => within().exp().ln() + within().exp() + within().exp_m1(),
        3 => 2.0 / positive() + positive().sqrt().powi(2).recip() + positive().cbrt(),
        4 => (x * 1.0).softplus() - (-x).logistic(),
        5 => within().asin() * within().acos() + within().atanh() + x.asinh(),
        6 => within().sinh() * within().cosh() + (positive() + 1.0).acosh(),
        7 => positive().log_gamma().tanh() + within().ln_normal_tail() + x.error_function(),
        8 => (-positive()).ln_complement() + within().less_ln_1p() + within().powi(5),
        9 => (x - 0.1).abs() - (3.0 - x).floor(),
        _ => 1.5 - x / 3.0 + (x / positive().sqrt()).powi(2) + (2.0 / within().exp()).powi(2),
    }
}

fn binary(kind: usize, x: Real, y: Real) -> Real {
    match kind {
        0 => x + y,
        1 => x - 2.0 * y,
        2 => x.tanh() * y,
        3 => x / (y * y + 1.0),
        4 => log_sum_exp([x, y, Real::from(0.5), Real::from(f64::NEG_INFINITY), 0.3.into()]),
        5 => x.max(y + 0.01) + 0.5 * x.min(y - 0.01),
        6 => (x.logistic() + 0.5).powf(y.tanh()) + x.atan2(y * y + 1.0),
        7 => (x.logistic() + 0.5).ln_rising(y.logistic()),
        _ if x < y + 0.01 => x * 0.5,
        _ => y.sin(),
    }
}

/// Single steps, loops over groups, recurrences and sums of squares, on each other's results.
fn program(seed: u64, inputs: &[Real]) -> Real {
    let random = &mut Random::new(seed);
    let (mut known, mut total) = (inputs.to_vec(), Real::from(0.0));
    for _ in 0..6 {
        let count = [1, 3, 9, 40, 600][random.below(5)];
        let pick = |random: &mut Random| known[random.below(known.len())];
        let (first, second) = (pick(random), pick(random));
        let kinds = (random.below(11), random.below(if count > 3 { 8 } else { 9 }));
        let groups: Vec<Real> = (0..1 + random.below(12)).map(|_| pick(random)).collect();
        let (shape, is_sorted) = (random.below(8), random.flip(0.5));
        let mut state = first;
        let step = |row: usize| {
            let place =
                if is_sorted { row * groups.len() / count } else { random.below(groups.len()) };
            let line =
                groups[place] + first * random.normal() + f64::from(random.flip(0.5)) * second;
            state = match shape {
                0 => unary(kinds.0, line),
                1 => binary(kinds.1, line, second),
                2 => second.tanh() * state + line,
                3 => unary(kinds.0, 0.5 * state.tanh() - line),
                4 => line + second.tanh() * (0.9 * state - first),
                5 => line.tanh() * state - 0.5,
                6 => (line * line + 0.1 + second.logistic() * state * state).sqrt(),
                _ => -0.5 * ((random.normal() - line) / (second * second + 1.0)).powi(2),
            };
            state
        };
        let results: Vec<Real> = (0..count).map(step).collect();
        let sum = results.iter().sum::<Real>() / count as f64;
        total += sum;
        known.extend([sum.tanh(), results[count - 1].tanh()]);
    }
    total
}

#[test]
fn random_programs_replay_or_say_that_they_cannot() {
    let random = &mut Random::new(1);
    let mut replayed = 0;
    for seed in 0..300 {
        let [at, elsewhere] = [(); 2].map(|()| [(); 4].map(|()| random.normal()));
        let what = format!("program {seed}");
        replayed += u32::from(differentiates(|x| program(seed, x), [&at, &elsewhere], &what));
    }
    assert!((250..300).contains(&replayed), "{replayed}");
}

#[test]
fn a_regression_shrinks_to_its_columns_in_any_spelling() {
    type Spelling = fn(&[Real], Real) -> Real;
    let spellings: [Spelling; 3] = [
        |errors, sd| errors.iter().map(|error| -0.5 * (error / sd).powi(2)).sum(),
        |errors, sd| errors.iter().map(|error| error * error).sum::<Real>() / (sd * sd),
        |errors, sd| errors.iter().map(|error| error.powi(2) * sd).sum(),
    ];
    for spelling in spellings {
        let regression = |x: &[Real]| {
            let random = &mut Random::new(1);
            let error = |row: usize| 1e3 + random.normal() - x[row % 5] - x[5] * random.normal();
            spelling(&(0..2000).map(error).collect::<Vec<_>>(), x[6])
        };
        assert!(differentiates(regression, [&[1.0; 7], &[999.0; 7]], "a regression"));
        let (mut recording, output, _) = recorded(&regression, &[1.0; 7]);
        assert!(recording.compile(&[output]).work() < 2000);
    }
}

#[test]
fn a_linear_recurrence_is_one_loop_in_any_spelling() {
    type Link = fn(&[Real], Real, f64) -> Real;
    let links: [Link; 3] = [
        |x, before, shock| x[0] * before + x[1] * shock,
        |x, before, shock| x[1] + x[0] * (before - x[1]) + shock,
        |x, before, shock| (x[1] * shock * shock + x[0] * before * before).sqrt(),
    ];
    for link in links {
        let series = |x: &[Real]| {
            let (random, mut state) = (&mut Random::new(1), Real::from(1.0));
            let step = |_| {
                state = link(x, state, random.normal());
                (-state.square()).exp()
            };
            (0..1000).map(step).sum()
        };
        assert!(differentiates(series, [&[0.5, 1.0], &[0.9, 0.2]], "a recurrence"));
        let (mut recording, output, _) = recorded(&series, &[0.5, 1.0]);
        assert!(recording.compile(&[output]).work() < 80_000);
    }
}

#[test]
fn a_value_escapes_and_an_old_real_is_a_constant() {
    let (recording, old, _) = recorded(&|x| x[0] * (x[1] + x[2]).value(), &[2.0, 3.0, 4.0]);
    assert_eq!(
        (recording.escaped_inputs(true), recording.escaped_inputs(false)),
        (vec![1, 2], vec![])
    );
    assert_eq!(recorded(&|x| x[0] * old + x[1] * x[1], &[1.0, 1.0]).2, [14.0, 2.0]);
    let equal_values = |x: &[Real]| {
        assert!(x[0] == x[1] && !identical(&x[0], &x[1]) && identical(&x[0], &x[0]));
        x[0]
    };
    recorded(&equal_values, &[1.0, 1.0]);
}

#[test]
fn an_equation_has_its_sensitivities_and_is_never_replayed() {
    let solver = Ode { relative: 1e-10, absolute: 1e-10, ..Ode::default() };
    let spring = |x: &[Real]| {
        let rate = |_, [place, speed]: [Real; 2]| [speed, -x[0] * x[0] * place];
        solver.solve(rate, 0.0, [x[1], 0.0.into()], &[0.0, 1.0, 3.0]).unwrap()[2][0]
    };
    let (recording, place, slopes) = recorded(&spring, &[2.0, 0.5]);
    let right = [0.5 * 6.0_f64.cos(), -1.5 * 6.0_f64.sin(), 6.0_f64.cos()];
    for (found, right) in [place.value(), slopes[0], slopes[1]].into_iter().zip(right) {
        assert_near(found, right, 1e-8, "a spring");
    }
    assert!(!recording.is_replayable());
    assert!(solver.solve(|_, [y]: [f64; 1]| [y * y], 0.0, [1.0], &[2.0]).is_err());
    assert!(solver.solve(|_, y: [f64; 1]| y, 0.0, [1.0], &[2.0, 1.0]).is_err());
}
