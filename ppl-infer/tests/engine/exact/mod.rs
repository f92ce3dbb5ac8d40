//! The algorithms with no Monte Carlo error: every random decision that they make is enumerated.

mod chains;
mod particles;

use std::collections::HashMap;
use std::ops::ControlFlow::{Break, Continue};
use std::sync::Mutex;

use ppl_core::scripted::for_each_outcome;
use ppl_infer::algorithm::{
    Gibbs, Jump, Mix, Redraw, Runner, Selection, Single, Stats, Target, Transition, Tuned, Typed,
};
use ppl_infer::prelude::*;
use ppl_infer::{Effect, Error, Model};

use crate::agreement::assert_close;

/// A whole execution: the value of each named choice.
type Path = Vec<(&'static str, usize, usize)>;

/// Samples a choice whose name and value go on the path.
#[track_caller]
fn pick(
    cx: &mut Context,
    path: &mut Path,
    name: (&'static str, usize),
    weights: &[f64],
) -> Result<usize, Halt> {
    let value = cx.sample(Categorical::new(weights).named(name))?;
    path.push((name.0, name.1, value));
    Ok(value)
}

/// Runs `step` in a scan, and puts its choices on the path.
#[track_caller]
fn steps(
    cx: &mut Context,
    path: &mut Path,
    init: usize,
    times: std::ops::Range<usize>,
    step: impl Fn(&mut Context, &mut Path, usize, usize) -> Result<usize, Halt> + Sync,
) -> Result<(), Halt> {
    let pieces = cx.scan(init, times, |cx, state, time| {
        let mut piece = Path::new();
        Ok((step(cx, &mut piece, state, time)?, piece))
    })?;
    path.extend(pieces.concat());
    Ok(())
}

fn sticky_step(
    cx: &mut Context,
    path: &mut Path,
    before: usize,
    time: usize,
) -> Result<usize, Halt> {
    let state = pick(cx, path, ("z", time), &[[0.8, 0.2], [0.2, 0.8], [0.7, 0.3]][before])?;
    cx.factor(f64::ln([[0.2, 0.9], [0.9, 0.3], [0.1, 0.8]][time][state]))?;
    Ok(state)
}

fn chain_in_a_scan(cx: &mut Context) -> Result<Path, Halt> {
    let mut path = Path::new();
    steps(cx, &mut path, 2, 0..3, sticky_step)?;
    Ok(path)
}

/// A plain `fold` returns too little to tell its path from, so the tests read its trace.
fn chain_in_a_fold(cx: &mut Context) -> Result<Path, Halt> {
    cx.fold(2, 0..3, |cx, before, time| sticky_step(cx, &mut Path::new(), before, time))?;
    Ok(Path::new())
}

/// The number of choices, their supports and the number of weights all vary.
fn changing_shape(cx: &mut Context) -> Result<Path, Halt> {
    let mut path = Path::new();
    let wide = pick(cx, &mut path, ("wide", 0), &[0.4, 0.6])?;
    cx.factor([0.0, -0.5][wide])?;
    let index = pick(cx, &mut path, ("index", 0), &[0.5, 0.3, 0.2][..2 + wide])?;
    cx.condition(index != wide)?;
    if index == 0 {
        let extra = pick(cx, &mut path, ("extra", 0), &[0.3, 0.7])?;
        cx.factor([-0.2, -1.0][extra])?;
    }
    Ok(path)
}

/// A parameter sets the length and the law of a scan, whose outputs then matter.
fn parameter_and_tail(cx: &mut Context) -> Result<Path, Halt> {
    let mut path = Path::new();
    let long = pick(cx, &mut path, ("long", 0), &[0.5, 0.5])?;
    steps(cx, &mut path, 0, 0..1 + long, |cx, path, before, time| {
        let state = pick(cx, path, ("z", time), &[1.0 + (long + before) as f64, 1.0])?;
        cx.factor(-0.7 * state as f64)?;
        Ok(state)
    })?;
    cx.factor(if path[1].2 == 0 { -1.2 } else { 0.0 })?;
    Ok(path)
}

/// A memoised coin is drawn in whichever step first needs it, and a second fold follows.
fn memo_in_the_state(cx: &mut Context) -> Result<Path, Halt> {
    let (_, last) = cx.fold((Memo::new(), 0), 0..2, |cx, (mut coins, _), time| {
        let path = &mut Path::new();
        if pick(cx, path, ("asks", time), &[0.5, 0.5])? == 0 {
            return Ok((coins, 0));
        }
        let coin = coins.get(cx, (), |cx, _| pick(cx, path, ("coin", time), &[0.5, 0.5]))?;
        cx.factor(f64::ln([0.1, 0.9][coin]))?;
        Ok((coins, coin * time))
    })?;
    cx.fold((), 0..1, |cx, (), _| cx.factor(-0.4 * last as f64))?;
    Ok(Path::new())
}

/// The scan's state never changes, but its outputs reach the fold after it.
fn outputs_into_a_fold(cx: &mut Context) -> Result<Path, Halt> {
    let mut path = Path::new();
    steps(cx, &mut path, 0, 0..2, |cx, path, _, time| {
        pick(cx, path, ("z", time), &[0.6, 0.4]).map(|_| 0)
    })?;
    cx.fold((), 0..1, |cx, (), _| cx.factor(-0.9 * path[0].2 as f64))?;
    Ok(path)
}

/// Hops between these values are screened by their prior, which the weight then undoes.
fn steep_prior(cx: &mut Context) -> Result<Path, Halt> {
    let mut path = Path::new();
    let value = pick(cx, &mut path, ("x", 0), &[1.0, 4e-6])?;
    cx.factor([-12.0, 0.0][value]).map(|()| path)
}

/// Executions leave the loop at different steps, and may rejoin one another inside it.
fn open_loop(cx: &mut Context) -> Result<Path, Halt> {
    let steps = cx.iterate(0, |cx, time| {
        let weights: &[f64] = [&[0.3, 0.3, 0.4][..], &[0.6, 0.4]][time];
        let value = pick(cx, &mut Path::new(), ("z", time), weights)?;
        cx.factor(-0.6 * value as f64)?;
        Ok(if value == 0 || time == 1 { Break(time) } else { Continue(time + 1) })
    })?;
    cx.factor(-0.8 * steps as f64).map(|()| vec![("steps", 0, steps)])
}

const MODELS: [(&str, &Model<Path>); 7] = [
    ("open loop", &open_loop),
    ("outputs into a fold", &outputs_into_a_fold),
    ("chain in a scan", &chain_in_a_scan),
    ("chain in a fold", &chain_in_a_fold),
    ("changing shape", &changing_shape),
    ("parameter and tail", &parameter_and_tail),
    ("memo in the state", &memo_in_the_state),
];

/// An execution as its named values, and what it returned.
type State = (Vec<(ppl_infer::Name, usize)>, Path);

fn state_of(trace: Trace<Path>) -> State {
    let choice = |event: &ppl_infer::Event| match &event.effect {
        Effect::Choice(value) => Some((event.name?, value.get()?)),
        _ => None,
    };
    (trace.events.iter().filter_map(choice).collect(), trace.value.unwrap())
}

/// The posterior over executions, each of which must have returned what its choices give.
fn states(model: &Model<Path>, posterior: &Posterior<Path>) -> Vec<(State, f64)> {
    let states = posterior.traces(&|cx| model(cx), state_of).unwrap();
    assert!(states.iter().zip(posterior.iter()).all(|((state, _), (path, _))| state.1 == *path));
    states.iter().map(|(state, weight)| (state.clone(), weight)).collect()
}

fn exact(model: &Model<Path>) -> (Vec<(State, f64)>, f64) {
    let posterior = infer(model, "enumerate traces=true").unwrap();
    (states(model, &posterior), posterior.log_evidence().unwrap().exp())
}

#[track_caller]
fn assert_same_law(found: &HashMap<State, f64>, exact: &[(State, f64)], scale: f64, what: &str) {
    for (state, probability) in exact {
        let found = found.get(state).unwrap_or(&0.0) / scale;
        assert!(
            (found - probability).abs() < 1e-10,
            "{what}: {found}, not {probability}, for {state:?}"
        );
    }
    assert_close(found.values().sum::<f64>() / scale, 1.0);
}

/// Like `for_each_outcome`, but as part of a model: an inference that is nested starts much faster.
fn enumerate_outcomes<R>(experiment: impl Fn() -> R + Sync, visit: impl FnMut(R, f64) + Send) {
    let visit = Mutex::new(Some(visit));
    let once = |_: &mut Context| {
        if let Some(visit) = visit.lock().unwrap().take() {
            for_each_outcome(&experiment, visit);
        }
        Ok(())
    };
    infer(&once, "importance samples=1").unwrap();
}

/// Checks that πK = π, and that K does move.
fn assert_invariant(
    what: &str,
    model: &Model<Path>,
    transition: impl Fn(&State) -> Vec<(State, f64)> + Sync,
) {
    let (exact, _) = exact(model);
    let mut after = HashMap::new();
    let mut stays = 0.0;
    for (from, probability) in &exact {
        enumerate_outcomes(
            || transition(from),
            |targets, chance| {
                for (to, weight) in targets {
                    stays += f64::from(to == *from) * probability * chance * weight;
                    *after.entry(to).or_default() += probability * chance * weight;
                }
            },
        );
    }
    assert_same_law(&after, &exact, 1.0, what);
    assert!(stays < 0.99, "{what} hardly moves");
}

fn started_at<'a>(line: &str, (choices, _): &State) -> Inference<'a> {
    let inference =
        Inference::new(format!("{line} warmup=0 chains=1 threads=1 traces=true")).unwrap();
    choices.iter().fold(inference, |inference, &(name, value)| inference.start(name, value))
}

#[test]
fn the_oracle_enumerates_the_chain_as_a_sum_over_its_paths_does() {
    let (states, evidence) = exact(&chain_in_a_fold);
    assert_close(evidence, 0.084_168);
    for (time, exact) in [0.646_707, 0.573_995, 0.840_605].into_iter().enumerate() {
        let on: f64 =
            states.iter().map(|((choices, _), weight)| choices[time].1 as f64 * weight).sum();
        assert!((on - exact).abs() < 1e-6);
    }
}
