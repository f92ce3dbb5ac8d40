//! The algorithms with no Monte Carlo error: every random decision that they make is enumerated.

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

#[test]
fn metropolis_hastings_leaves_the_posterior_invariant() {
    for (name, model) in MODELS.into_iter().chain([("steep prior", &steep_prior as _)]) {
        // The second step starts from the checkpoints that the first has patched.
        for line in ["mh samples=1 redraw=0.25", "mh samples=2 redraw=0"] {
            let step = |from: &State| states(model, &started_at(line, from).run(model).unwrap());
            assert_invariant(&format!("{line} on {name}"), model, step);
        }
    }
}

#[test]
fn a_proposal_over_named_choices_leaves_the_posterior_invariant() {
    // It sets two choices to one value, three times in four to 1, and only from such a pair.
    let both = |current: &Choices, random: &mut Random| {
        let old: usize = current.get(("z", 0)).filter(|old| current.get(("z", 2)) == Some(*old))?;
        let new = usize::from(random.flip(0.75));
        let log_ratio = f64::ln([0.25, 0.75][old] / [0.25, 0.75][new]);
        Some(Move { value: Choices::new().with(("z", 0), new).with(("z", 2), new), log_ratio })
    };
    let model = &chain_in_a_fold;
    let run =
        |from: &State| started_at("mh samples=1 redraw=0", from).proposal(0.9, both).run(model);
    assert_invariant("a named proposal", model, |from| states(model, &run(from).unwrap()));
}

struct Nudge;

impl LocalMove<usize> for Nudge {
    type Undo = usize;

    fn apply(&self, value: &mut usize, random: &mut Random) -> Option<Change<usize>> {
        let (undo, up) = (*value, random.flip(0.7));
        *value = (undo + if up { 1 } else { 2 }) % 3;
        // A score that is not the posterior: the engine must correct for it.
        let log_gain = 0.5 * (*value as f64 - undo as f64);
        Some(Change { log_gain, log_ratio: f64::ln(if up { 3.0 / 7.0 } else { 7.0 / 3.0 }), undo })
    }

    fn undo(&self, value: &mut usize, undo: usize) {
        *value = undo;
    }
}

#[test]
fn a_models_own_proposals_leave_the_posterior_invariant() {
    let model = |cx: &mut Context| {
        const ROWS: [[f64; 3]; 3] = [[0.1, 0.6, 0.3], [0.5, 0.0, 0.5], [0.0, 0.9, 0.1]];
        let drift = ppl_core::Drift(|&value: &usize| Categorical::new(&ROWS[value]));
        let prior = Categorical::new(&[0.2, 0.3, 0.5]).named("x");
        let value = cx.sample(prior.with_proposal(Sweep::new(Nudge, 3).or(drift, 0.4)))?;
        cx.factor(-(value as f64))?;
        Ok(vec![("x", 0, value)])
    };
    let step = |from: &State| {
        states(&model, &started_at("mh samples=1 redraw=0", from).run(&model).unwrap())
    };
    assert_invariant("a sweep or a drift", &model, step);
}

#[test]
fn a_transition_at_power_zero_leaves_the_prior_invariant() {
    let model = Typed(&|cx: &mut Context| {
        let heads = cx.sample(Bernoulli::new(0.3))?;
        cx.observe(Bernoulli::new(0.9), heads)
    });
    let step = || {
        let (mut target, mut runner) = (Target::new(&model), Runner::new(0));
        let mut execution = target.draw(&mut runner).unwrap().unwrap();
        target.power = 0.0;
        Tuned::default().step(&mut target, &mut execution, &mut runner).unwrap();
        execution.values()[0].get() == Some(true)
    };
    let mut heads = 0.0;
    for_each_outcome(step, |is_heads, chance| heads += f64::from(is_heads) * chance);
    assert_close(heads, 0.3);
}

#[test]
fn composed_transitions_leave_the_posterior_invariant() {
    let on = |labels: &[&'static str]| Selection::named(labels.to_vec());
    // The first part changes how many choices it may pick from, and the second skips the folds.
    let singles = Single::default().on(on(&["long", "z", "index", "extra", "asks"]));
    let redraws = Redraw::default().on(on(&["wide", "coin", "long"]));
    let parameters = Single::default().on(Selection::parameters());
    let moves = singles.then(Mix::of(1.0, redraws).or(2.0, parameters));
    for (name, model) in MODELS {
        let run =
            |from: &State| started_at("mh samples=1", from).transition(moves.clone()).run(model);
        assert_invariant(name, model, |from| states(model, &run(from).unwrap()));
    }
}

#[test]
fn gibbs_steps_leave_the_posterior_invariant() {
    for (name, model) in MODELS {
        let run =
            |from: &State| started_at("mh samples=1", from).transition(Gibbs::default()).run(model);
        assert_invariant(name, model, |from| states(model, &run(from).unwrap()));
    }
}

/// Checks that πK = π for the moves that `Tuned` fits to the model's own posterior, and that leaps and
/// splits are among those that are accepted.
fn assert_fitted_moves_are_invariant(model: impl Fn(&mut Context) -> Result<(), Halt> + Sync) {
    let model = Typed(&model);
    let mut all = Vec::new();
    let draw = || Target::new(&model).draw(&mut Runner::new(0)).unwrap().unwrap();
    for_each_outcome(draw, |own, prior| all.push((prior * own.log_weight().exp(), own)));
    let mut moves = Tuned::new(Some(0.0), None);
    let population: Vec<_> = all.iter().flat_map(|own| [&own.1; 50]).collect();
    moves.fit(&mut Target::new(&model), &population, &mut Runner::new(0)).unwrap();
    let (mut after, mut kinds) = (vec![0.0; all.len()], std::collections::HashSet::new());
    for (mass, from) in &all {
        let step = || {
            let (mut at, mut moves, mut stats) = (from.clone(), moves.clone(), Stats::default());
            let has_moved =
                moves.step(&mut Target::new(&model), &mut at, &mut Runner::new(0)).unwrap();
            moves.report(&mut stats);
            let kind = stats.moves.iter().find(|own| has_moved && own.1.accepted > 0);
            (at.values(), kind.map(|own| own.0.to_owned()))
        };
        for_each_outcome(step, |(values, kind), chance| {
            after[all.iter().position(|own| own.1.values() == values).unwrap()] += mass * chance;
            kinds.extend(kind);
        });
    }
    all.iter().zip(after).for_each(|(own, after)| assert_close(after, own.0));
    assert!(kinds.contains("leap") && kinds.contains("split or merge"), "{kinds:?}");
}

#[test]
fn leaps_splits_and_merges_leave_the_posterior_invariant() {
    let labelled = |cx: &mut Context| {
        let parts = cx.sample(DiscreteUniform::new(1, 3))?;
        let levels = cx.repeat(parts, |cx| cx.sample(Bernoulli::new(0.3)))?;
        let level = levels[cx.sample(DiscreteUniform::new(0, parts - 1))?];
        cx.observe(Bernoulli::new(if level { 0.8 } else { 0.1 }), true)
    };
    let seated = |cx: &mut Context| {
        let (mut weights, mut levels) = (vec![0.7], Vec::new());
        [true, false, true].into_iter().try_for_each(|seen| {
            let table = cx.sample(Categorical::new(&weights))?;
            if table == levels.len() {
                levels.push(cx.sample(Bernoulli::new(0.3))?);
                weights.insert(table, 0.0);
            }
            weights[table] += 1.0;
            cx.observe(Bernoulli::new(if levels[table] { 0.8 } else { 0.1 }), seen)
        })
    };
    assert_fitted_moves_are_invariant(labelled);
    assert_fitted_moves_are_invariant(seated);
}

#[test]
fn a_modellers_jump_leaves_the_posterior_invariant() {
    let model = |cx: &mut Context| {
        let last = cx.sample(Categorical::new(&[0.5, 0.3, 0.2]).named("last"))?;
        let mut path = vec![("last", 0, last)];
        for at in 0..last {
            path.push(("z", at, cx.sample(Categorical::new(&[0.4, 0.6]).named(("z", at)))?));
            cx.factor(path[at + 1].2 as f64)?;
        }
        Ok(path)
    };
    let draw = |cx: &mut Context, _: &Choices| {
        if cx.sample(Bernoulli::new(0.3).named("birth"))? {
            cx.sample(Categorical::new(&[0.8, 0.2]).named("new"))?;
        }
        Ok(())
    };
    let map = |now: &Choices, drawn: &Choices| {
        let (last, back): (usize, _) = (now.get("last")?, Choices::new());
        Some(match drawn.get::<usize>("new") {
            Some(new) => (
                Choices::new().with("last", last + 1).with(("z", last), new),
                back.with("birth", false),
            ),
            None => {
                let gone: usize = now.get(("z", last.checked_sub(1)?))?;
                (Choices::new().with("last", last - 1), back.with("birth", true).with("new", gone))
            }
        })
    };
    let run = |from: &State| {
        started_at("mh samples=1", from).transition(Jump::new(draw, map)).run(&model)
    };
    assert_invariant("births and deaths", &model, |from| states(&model, &run(from).unwrap()));
}

#[test]
fn a_restricted_transition_moves_only_its_choices() {
    let only_middle = Selection::of(|name, _| name == Some(("z", 1).into()));
    let moves = Single::default().then(Redraw::default()).on(only_middle).times(3);
    let inference =
        Inference::new("mh samples=200 chains=1").unwrap().start(("z", 0), 1).start(("z", 2), 0);
    let paths = inference.transition(moves).run(&chain_in_a_scan).unwrap();
    let seen = paths.marginal(|path| [path[0].2, path[1].2, path[2].2]);
    assert_eq!(seen.iter().len(), 2);
    assert_close(seen.probability(&[1, 0, 0]) + seen.probability(&[1, 1, 0]), 1.0);
}

fn assert_sweeps_are_invariant(keys: &str, name: &str, model: &Model<Path>) {
    let line = format!("pg sweeps=1 rejuvenate=0 {keys}");
    let sweep = |from: &State| states(model, &started_at(&line, from).run(model).unwrap());
    assert_invariant(&format!("{line} on {name}"), model, sweep);
}

/// Two particles would hide a wrong resampling, and children that copy the reference.
#[test]
fn particle_gibbs_with_three_particles_leaves_the_posterior_invariant() {
    let two_steps = |cx: &mut Context| {
        let mut path = Path::new();
        steps(cx, &mut path, 2, 0..2, sticky_step).map(|()| path)
    };
    for keys in ["particles=3 ess=1", "particles=3 ess=1 ancestors=true"] {
        assert_sweeps_are_invariant(keys, "two steps", &two_steps);
    }
    assert_sweeps_are_invariant("particles=3 ess=0.7", "chain in a fold", &chain_in_a_fold);
}

#[test]
fn particle_gibbs_leaves_the_posterior_of_every_shape_invariant() {
    for (name, model) in MODELS {
        for keys in ["ess=1", "ess=1 ancestors=true", "ess=0.9 ancestors=true"] {
            assert_sweeps_are_invariant(&format!("particles=2 {keys}"), name, model);
        }
    }
}

#[test]
fn particle_gibbs_composes_with_moves_on_parameters_and_can_give_its_population() {
    let model = &parameter_and_tail;
    for keys in ["rejuvenate=1", "rejuvenate=0 population=true"] {
        let line = format!("pg particles=2 sweeps=1 ess=1 {keys}");
        assert_invariant(&line, model, |from| {
            states(model, &started_at(&line, from).run(model).unwrap())
        });
    }
}

/// Checks that E[Ẑ · posterior estimate] = Z · posterior, a run in which all die counting as zero.
fn assert_unbiased(line: &str, name: &str, model: &Model<Path>) {
    let (exact, evidence) = exact(model);
    let mut mass = HashMap::new();
    let run = || match infer(model, format!("{line} threads=1 traces=true")) {
        Ok(posterior) => (states(model, &posterior), posterior.log_evidence().unwrap().exp()),
        Err(Error::AllParticlesDead { .. }) => (Vec::new(), 0.0),
        Err(error) => panic!("{error}"),
    };
    enumerate_outcomes(run, |(states, estimate), chance| {
        for (state, weight) in states {
            *mass.entry(state).or_default() += chance * estimate * weight;
        }
    });
    assert_same_law(&mass, &exact, evidence, &format!("{line} on {name}"));
}

#[test]
fn smc_is_unbiased_for_the_evidence_and_the_unnormalised_posterior() {
    for (name, model) in MODELS {
        for ess in [0.0, 0.8, 1.0] {
            assert_unbiased(&format!("smc particles=2 ess={ess}"), name, model);
        }
    }
    for scheme in ["systematic", "stratified", "residual", "multinomial"] {
        assert_unbiased(
            &format!("smc particles=3 ess=0.8 resampling={scheme}"),
            "a shape",
            &changing_shape,
        );
    }
}

#[test]
fn rejuvenation_and_tempering_keep_smc_unbiased() {
    for (name, model) in MODELS {
        assert_unbiased("smc particles=1 ess=1 rejuvenate=1 redraw=0", name, model);
        assert_unbiased("smc particles=1 temper=2 rejuvenate=1 redraw=0.2", name, model);
    }
    // A lone particle that is moved toward its target is right more often than a draw of the prior.
    let informed = |cx: &mut Context| {
        let heads = cx.sample(Bernoulli::new(0.5))?;
        cx.observe(Bernoulli::new(if heads { 0.9 } else { 0.1 }), true).map(|()| heads)
    };
    for keys in ["ess=1", "temper=1"] {
        let line = format!("smc particles=1 rejuvenate=1 redraw=1 {keys}");
        let mut heads = 0.0;
        let run = || infer(&informed, &line).unwrap().probability(|&heads| heads);
        enumerate_outcomes(run, |own, chance| heads += own * chance);
        assert_close(heads, 0.5 * (1.0 - 0.5 / 9.0) + 0.5 * 0.5);
    }
    // With `ess` below 1, whether a particle moves depends on its own weight. That is consistent, but
    // not exactly unbiased.
    let early_finish = |cx: &mut Context| {
        let mut path = Path::new();
        let goes_on = pick(cx, &mut path, ("goes on", 0), &[0.4, 0.6])?;
        (0..=goes_on).try_for_each(|_| cx.factor([-0.1, -0.6][goes_on])).map(|()| path)
    };
    assert_unbiased(
        "smc particles=2 ess=1 rejuvenate=1 redraw=0",
        "an early finish",
        &early_finish,
    );
}
