//! Names, traces, prediction, streaming and self-tuning.

use ppl_infer::prelude::*;

use crate::agreement::{WEIGHTED, assert_close, case, coin};

fn lawn(cx: &mut Context) -> Result<(bool, bool), Halt> {
    let rain = cx.sample(Bernoulli::new(0.2).named("rain"))?;
    let wet = cx.sample(Bernoulli::new(if rain { 0.9 } else { 0.3 }).named("wet"))?;
    cx.record("both", &(rain && wet));
    cx.observe(Bernoulli::new(if wet { 0.8 } else { 0.1 }), true).map(|()| (rain, wet))
}

#[test]
fn giving_a_choice_conditions_and_fixing_it_intervenes() {
    for line in [WEIGHTED, &["enumerate", "rejection"]].concat() {
        let rain = |inference: Inference| {
            let posterior = inference.run(&lawn).unwrap();
            assert_eq!(posterior.probability(|&(_, wet)| wet), 1.0);
            posterior.probability(|&(rain, _)| rain)
        };
        // Five standard errors of the smallest run, which has 400 draws.
        let given = rain(Inference::new(line).unwrap().given("wet", true));
        assert!((given - 3.0 / 7.0).abs() < 0.12, "{line}: {given}");
        let fixed = rain(Inference::new(line).unwrap().fix("wet", true));
        assert!((fixed - 0.2).abs() < 0.1, "{line}: {fixed}");
    }
}

#[test]
fn every_algorithm_can_keep_traces_and_give_the_best() {
    for line in [WEIGHTED, &["enumerate", "rejection samples=100"]].concat() {
        let posterior = infer(&lawn, format!("{line} traces=true")).unwrap();
        let recorded = posterior.traces(&lawn, |trace| trace.get::<bool>("both")).unwrap();
        let mut pairs = recorded.iter().zip(posterior.iter());
        assert!(pairs.all(|((&both, _), (&(rain, wet), _))| both == Some(rain && wet)), "{line}");
        let best = posterior.best_trace(&lawn).unwrap();
        assert_eq!(best.value, Some((false, true)), "{line}");
        assert_close(best.log_joint(), (0.8_f64 * 0.3 * 0.8).ln());
        assert_eq!(best.log_likelihoods().collect::<Vec<_>>(), [0.8_f64.ln()]);
    }
    assert!(
        infer(&lawn, "mh")
            .unwrap()
            .best_trace(&lawn)
            .unwrap_err()
            .to_string()
            .contains("traces=true")
    );
}

#[test]
fn a_trace_prints_each_effect_with_its_line() {
    let line = line!() + 2;
    let model = |cx: &mut Context| {
        cx.fold(0, 0..2, |cx, _, step| cx.sample(Delta::new(7).named(("x", step))))
    };
    let printed = Trace::run(&model, 1).unwrap().to_string();
    let words: Vec<_> = printed.lines().nth(2).unwrap().split_whitespace().collect();
    assert_eq!(
        words,
        [&format!("{}:{line}", file!()), "step", "1", "sample", "0.0000", "x[1]", "=", "7"]
    );
    assert!(printed.ends_with("returned 7, log joint 0.0000"));
}

#[test]
fn prior_prediction_ignores_observations_but_keeps_conditions() {
    let model = |cx: &mut Context| {
        let (a, b) = (coin(cx)?, coin(cx)?);
        cx.condition(a || b)?;
        cx.observe(Delta::new(a), false)
    };
    let prior = predict_prior(&model, 20_000, 1).unwrap();
    // Five standard errors.
    assert!(
        (prior.probability(|trace| trace.replicates::<bool>() == [true]) - 2.0 / 3.0).abs() < 0.02
    );
}

#[test]
fn posterior_prediction_draws_anew_for_each_repeat_of_a_chain() {
    let stuck = infer(&|_: &mut Context| Ok(0.25), "mh samples=5000 redraw=0").unwrap();
    let flips = stuck.predict(|cx, &p| cx.sample(Bernoulli::new(p))).unwrap();
    assert_eq!(flips.chains().map(Iterator::count).collect::<Vec<_>>(), [5000; 4]);
    assert!((flips.probability(|&heads| heads) - 0.25).abs() < 0.016);
    assert!(stuck.predict(|cx, _| cx.factor(-1.0)).is_err());
}

#[test]
fn streaming_and_thinning_give_the_draws_that_a_run_keeps() {
    let model = |cx: &mut Context| cx.sample(Normal::new(0.0, 1.0));
    let all = infer(&model, "mh samples=999 chains=2").unwrap();
    let mut streamed = [Vec::new(), Vec::new()];
    let receive = |draws: ppl_infer::Draws<f64>| {
        streamed[draws.chain()].extend(draws.iter().map(|(&value, _)| value));
        Ok::<_, std::io::Error>(())
    };
    Inference::new("mh samples=999 chains=2 thin=10").unwrap().stream(&model, receive).unwrap();
    assert!(
        all.chains().zip(streamed).all(|(chain, thinned)| chain.step_by(10).copied().eq(thinned))
    );
}

#[test]
fn a_chain_finds_a_start_through_a_long_row_of_conditions_or_takes_one() {
    let model = |cx: &mut Context| {
        cx.fold(0, 0..60, |cx, _, step| {
            let digit = cx.sample(DiscreteUniform::new(0, 9))?;
            cx.condition(digit == step % 10).map(|()| digit)
        })
    };
    for line in ["mh samples=10", "pg particles=3 sweeps=2"] {
        assert_eq!(infer(&model, line).unwrap().probability(|&last| last == 9), 1.0);
    }
    let needle = |cx: &mut Context| {
        let x = cx.sample(Normal::new(0.0, 1.0).named("x"))?;
        cx.condition((x - 9.0).abs() < 1e-6).map(|()| x)
    };
    let found = Inference::new("mh samples=1000").unwrap().start("x", 9).run(&needle).unwrap();
    assert!((4e-7..7e-7).contains(&found.sd(|&x| x)));
}

#[test]
fn metropolis_hastings_tunes_itself_to_a_narrow_ridge() {
    // The sum is known 10,000 times better than either part.
    let model = |cx: &mut Context| {
        let (a, b) = (cx.sample(Normal::new(0.0, 10.0))?, cx.sample(Normal::new(0.0, 10.0))?);
        cx.observe(Normal::new(a + b, 0.001), 4.0).map(|()| a)
    };
    case(model)
        .moments(2.000_000_0 - 1e-8, 50.0_f64.sqrt())
        .holds_under(&["mh chains=1", "smc particles=500 temper=true"]);
}

#[test]
fn an_integer_far_from_its_prior_is_reached_by_hops() {
    let model = |cx: &mut Context| {
        let count = cx.sample(DiscreteUniform::new(0, 1_000_000))?;
        cx.observe(Normal::new(f64::from(count), 3.0), 123_456.0).map(|()| f64::from(count))
    };
    case(model).moments(123_456.0, 3.0).holds_under(&["mh samples=20000 chains=1"]);
}

#[test]
fn predictions_from_few_values_and_from_predictions_are_right() {
    let rain = infer(&|cx: &mut Context| cx.sample(Bernoulli::new(0.2)), "enumerate").unwrap();
    let wet =
        rain.predict(|cx, &rain| cx.sample(Bernoulli::new(if rain { 0.9 } else { 0.3 }))).unwrap();
    // Five standard errors, here and below.
    assert!((wet.probability(|&wet| wet) - 0.42).abs() < 0.025);
    assert!(!wet.to_string().contains("exact"));

    let step = |cx: &mut Context, &x: &f64| cx.sample(Normal::new(x, 1.0));
    let start = infer(&|_: &mut Context| Ok(0.0), "rejection").unwrap();
    let twice = start.predict(step).unwrap().predict(step).unwrap();
    assert!((twice.sd(|&x| x) - 2.0_f64.sqrt()).abs() < 0.05);
}

#[test]
fn a_posterior_scores_equal_values_that_print_differently() {
    let model = |cx: &mut Context| {
        let digits = cx.repeat(4, |cx| cx.sample(DiscreteUniform::new(0, 6)))?;
        Ok(digits.into_iter().collect::<std::collections::HashSet<_>>())
    };
    assert_close(
        infer(&model, "enumerate").unwrap().log_prob(&[3, 4, 5, 6].into()).exp(),
        24.0 / 2401.0,
    );
    // Thousands of sets come up before the first of them comes again.
    let subset = |cx: &mut Context| {
        let flips = cx.repeat(13, coin)?;
        Ok((1..13).filter(|&index| flips[index]).collect::<std::collections::HashSet<_>>())
    };
    let subsets = infer(&subset, "enumerate").unwrap();
    assert_close(subsets.log_prob(&(3..12).collect()).exp(), 1.0 / 4096.0);
}

#[test]
fn a_start_may_name_a_choice_that_only_some_executions_make() {
    let model = |cx: &mut Context| {
        let rare = cx.sample(Bernoulli::new(0.1))?;
        Ok(rare && cx.sample(Bernoulli::new(0.5).named("x"))?)
    };
    assert!(Inference::new("mh samples=10").unwrap().start("x", true).run(&model).is_ok());
}

#[test]
fn steps_that_overflow_a_sound_model_are_only_rejected() {
    let exponentiated = |cx: &mut Context| {
        let x = cx.sample(Exponential::new(1.0))?;
        cx.observe(Poisson::new(x.exp()), 3)?;
        cx.sample(Normal::new(0.0, (-x * x).exp())).map(|_| x)
    };
    let by_quadrature = |power| {
        (1..40_000)
            .map(|k| (f64::from(k) - 0.5) / 1e4)
            .map(|x| x.powi(power) * (2.0 * x - x.exp()).exp())
            .sum::<f64>()
    };
    case(exponentiated)
        .expect(|&x| x, by_quadrature(1) / by_quadrature(0))
        .holds_under(&["mh chains=1", "pg particles=5 sweeps=200 chains=1"]);

    let doubling = |cx: &mut Context| {
        let depth = cx.sample(Poisson::new(1.0))?;
        assert!(depth < 25);
        cx.repeat(1 << depth, |cx| cx.sample(Delta::new(()))).map(|_| depth as f64)
    };
    assert!(infer(&doubling, "mh samples=2000").is_ok());
}
