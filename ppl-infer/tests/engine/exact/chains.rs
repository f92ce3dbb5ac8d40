//! Each Markov transition leaves its target invariant.

use super::*;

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
fn assert_fitted_moves_are_invariant(
    kind: &str,
    model: impl Fn(&mut Context) -> Result<(), Halt> + Sync,
) {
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
    assert!(kinds.contains("leap") && kinds.contains(kind), "{kinds:?}");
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
    assert_fitted_moves_are_invariant("split or merge", labelled);
    assert_fitted_moves_are_invariant("split or merge", seated);
}

#[test]
fn switches_and_splices_leave_the_posterior_invariant() {
    fn tree(cx: &mut Context, depth: u32) -> Result<usize, Halt> {
        if depth > 0 && cx.sample(Bernoulli::new(0.4))? {
            return Ok(2 * tree(cx, depth - 1)? + tree(cx, 0)?);
        }
        cx.sample(Bernoulli::new(0.3)).map(usize::from)
    }
    let trees = |cx: &mut Context| {
        let total = tree(cx, 2)? + 3 * tree(cx, 0)?;
        cx.observe(Poisson::new(0.5 + total as f64), 3)
    };
    assert_fitted_moves_are_invariant("splice", trees);
    for first in [0, 1] {
        let switched = |cx: &mut Context| {
            let coins = cx.repeat(2, |cx| cx.sample(Bernoulli::new(0.4)))?;
            let count = first + coins.iter().filter(|&&own| own).count();
            let levels = cx.repeat(count, |cx| cx.sample(Categorical::new(&[0.2, 0.8])))?;
            let total = levels.iter().fold(usize::from(coins[0]), |sum, own| 2 * sum + own);
            cx.observe(Poisson::new(0.5 + total as f64), 3)
        };
        assert_fitted_moves_are_invariant("split or merge", switched);
    }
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
