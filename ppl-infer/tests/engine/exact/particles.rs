//! Particle Gibbs leaves the posterior invariant, and SMC is unbiased.

use super::*;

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
