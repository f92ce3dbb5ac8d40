//! A summary claims no more than its run has earned.

use std::collections::BTreeMap;

use ppl_infer::prelude::*;
use ppl_infer::summary::{Concern, Summary};
use ppl_infer::{Draws, MergeError};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::normal;

fn summary<T: Clone + Send + Sync + serde::Serialize + 'static>(
    model: &(impl Fn(&mut Context) -> Result<T, Halt> + Sync),
    line: &str,
) -> Summary {
    infer(model, line).unwrap().summary().unwrap()
}

fn has(summary: &Summary, concern: Concern) -> bool {
    summary.warnings.iter().any(|warning| warning.concern == concern)
}

/// The runs that are over four stated errors off with no warning.
fn quiet_misses(runs: impl Iterator<Item = Summary>, exact: f64) -> usize {
    let is_off = |own: &Summary| {
        let mean = own.estimates[0].mean;
        (mean.value - exact).abs() > 4.0 * mean.error.unwrap_or(0.0)
    };
    runs.filter(|own| own.warnings.is_empty() && is_off(own)).count()
}

#[test]
fn a_vague_prior_does_not_cancel_the_mean_away() {
    let model = |cx: &mut Context| {
        let variance = cx.sample(InverseGamma::new(0.001, 0.001))?;
        cx.observe_all(Normal::new(0.0, variance.sqrt()), &[1.0; 10]).map(|()| variance)
    };
    let posterior = infer(&model, "importance samples=100000").unwrap();
    let mean = posterior.summary().unwrap().estimates[0].mean.value;
    assert!(
        (mean - posterior.expectation(|&own| own)).abs() < 1e-12 && (mean - 1.25).abs() < 0.2,
        "{mean}"
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// Two points have the mean a + p (b − a) and the sd |b − a| √(p (1 − p)), whatever their scale and
    /// whatever comes before them with no weight to speak of.
    #[test]
    fn moments_hold_over_the_whole_range(scale in -300..308, odds in -600.0..0.0_f64, flip: bool) {
        let unit = 10.0_f64.powi(scale) * if flip { -1.0 } else { 1.0 };
        let points = [(f64::MAX, -5000.0), (-1.5 * unit, odds), (1.7 * unit, 0.0)];
        let model = |cx: &mut Context| {
            let &(value, log_weight) = cx.choose(&points)?;
            cx.factor(log_weight).map(|()| value)
        };
        let posterior = infer(&model, "enumerate").unwrap();
        let (found, p) = (&posterior.summary().unwrap().estimates[0], 1.0 / (1.0 + (-odds).exp()));
        prop_assert!((found.mean.value / unit - (1.7 - 3.2 * p)).abs() < 1e-12);
        let sd = 3.2 * (p * (1.0 - p)).sqrt();
        prop_assume!((sd * unit).is_normal());
        prop_assert!((found.sd.value / unit.abs() / sd - 1.0).abs() < 1e-9, "{:?}", found.sd);
        prop_assert_eq!(found.sd.value, posterior.sd(|&value| value));
    }
}

#[test]
fn errors_and_diagnostics_do_not_depend_on_the_units() {
    for line in ["importance samples=500", "mh samples=500 warmup=500", "smc particles=500"] {
        let posterior = infer(&normal, line).unwrap();
        let figures = |unit: f64| {
            let own = posterior.map(|mean| mean * unit).summary().unwrap().estimates.remove(0);
            [
                own.sd.value / unit,
                own.mean.error.unwrap() / unit,
                own.sd.error.unwrap() / unit,
                own.ess_bulk.unwrap(),
            ]
        };
        for unit in [1e-250, 1e250] {
            let agree = figures(unit)
                .iter()
                .zip(figures(1.0))
                .all(|(own, usual)| (own / usual - 1.0).abs() < 1e-6);
            assert!(agree, "{line}: {:?}", figures(unit));
        }
    }
}

#[test]
fn the_doubts_of_an_inner_inference_reach_the_outer_result() {
    let geometric = |cx: &mut Context| cx.sample(Geometric::new(0.1));
    let cut = infer(&geometric, "enumerate executions=10").unwrap();
    let (marginal, _) = enumerate(&geometric, "enumerate executions=10").unwrap();
    let uses: [&ppl_infer::Model<usize>; 4] = [
        &|cx| cx.sample(infer(&geometric, "enumerate executions=10")?),
        &|cx| cx.sample(&cut),
        &|cx| cx.sample(&marginal),
        &|cx| cx.sample(infer(&|cx: &mut Context| cx.sample(&cut), "enumerate")?),
    ];
    for model in uses {
        let outer = infer(model, "enumerate").unwrap();
        assert!(outer.is_partial() && !outer.to_string().contains("exact"), "{outer}");
        assert!(has(&outer.summary().unwrap(), Concern::Inner));
    }

    let sharp = |cx: &mut Context| {
        normal(cx).and_then(|mean| cx.observe(Normal::new(mean, 0.001), 1.0).map(|()| mean))
    };
    let cache = Cache::new();
    for _ in 0..2 {
        let cached =
            |cx: &mut Context| cx.sample(cache.infer((), &sharp, "importance samples=100")?);
        assert!(has(&summary(&cached, "importance samples=1000"), Concern::Inner));
    }
    // A sound inner sampler only adds its error.
    let inner = infer(&normal, "rejection samples=400").unwrap();
    for line in ["enumerate", "importance samples=50000"] {
        let outer = summary(&|cx: &mut Context| cx.sample(&inner), line);
        let error = outer.estimates[0].mean.error.unwrap();
        assert!(
            (error / (0.5_f64.sqrt() / 20.0) - 1.0).abs() < 0.15 && outer.warnings.is_empty(),
            "{outer}"
        );
    }
}

#[test]
fn heavy_tailed_weights_are_called_out() {
    let model = |sd| {
        move |cx: &mut Context| Ok(cx.guided(Normal::new(0.0, 1.0), Normal::new(0.0, sd))?.powi(2))
    };
    for line in ["importance samples=5000", "smc particles=5000"] {
        let runs =
            |sd| (0..40).map(move |seed| summary(&model(sd), &format!("{line} seed={seed}")));
        assert_eq!(quiet_misses(runs(0.45), 1.0), 0, "{line}");
        assert!(runs(1.2).all(|own| own.warnings.is_empty()), "{line}");
    }
}

#[test]
fn short_chains_get_a_whole_warm_up_and_an_error_from_their_spread() {
    let model = |cx: &mut Context| {
        let x = cx.sample(Normal::new(0.0, 1.0))?;
        cx.observe(Normal::new(x, 0.1), 2.0).map(|()| x)
    };
    let mean = summary(&model, "mh samples=3 chains=100").estimates[0].mean;
    let error = mean.error.unwrap();
    assert!(
        (mean.value - 2.0 / 1.01).abs() < 4.0 * error && (0.004..0.015).contains(&error),
        "{mean}"
    );
}

#[test]
fn a_value_that_never_varied_has_an_unknown_error_whatever_its_type() {
    let heads = |cx: &mut Context| {
        let heads = (0..24).try_fold(0, |heads, _| {
            Ok::<_, Halt>(heads + i32::from(cx.sample(Bernoulli::new(0.5))?))
        })?;
        cx.factor(4.0 * f64::from(heads - 12).abs()).map(|()| heads)
    };
    let stuck = infer(&heads, "mh samples=2000 warmup=300 chains=1 redraw=0")
        .unwrap()
        .map(|&heads| heads > 12);
    let summaries = [
        stuck.summary(),
        stuck.map(|&own| (u8::from(own), 0.5)).summary(),
        stuck.as_text().summary(),
    ];
    for summary in summaries.map(Result::unwrap) {
        assert!(
            has(&summary, Concern::Constant) && summary.to_string().contains("±?"),
            "{summary}"
        );
        assert!(
            summary.estimates.iter().all(|own| own.mean.error.is_none() && own.ess_bulk.is_none())
        );
        assert!(
            summary.tallies.iter().all(|own| own.top[0].1.error.is_none() && own.ess.is_none())
        );
    }
}

#[test]
fn models_that_differ_in_a_threshold_do_not_merge_or_keep_a_small_error() {
    let above = |least: f64| {
        move |cx: &mut Context| {
            let x = cx.sample(Normal::new(0.0, 1.0))?;
            cx.condition(x > least).map(|()| x)
        }
    };
    for line in ["rejection", "importance", "mh", "smc"] {
        let runs = |identity: bool| {
            [(1, 2.0), (2, 2.2)].map(|(seed, least)| {
                let inference = Inference::new(format!("{line} seed={seed}")).unwrap();
                if identity { inference.identity("same") } else { inference }
                    .run(&above(least))
                    .unwrap()
            })
        };
        assert_eq!(
            Posterior::merge(runs(false)).map(drop),
            Err(MergeError::DifferentModels(1, 2)),
            "{line}"
        );
        let forced = Posterior::merge(runs(true)).unwrap().summary().unwrap();
        assert!(forced.estimates[0].mean.error.unwrap() > 0.025, "{forced}");
        let concern =
            if line == "smc" { Concern::FewEffectiveDraws } else { Concern::NotConverged };
        assert!(has(&forced, concern), "{forced}");
    }
}

#[test]
fn a_maps_keys_may_be_capitals() {
    let counts = |keys: [&'static str; 2]| {
        let model = |cx: &mut Context| {
            let mut counts = BTreeMap::new();
            for _ in 0..2 {
                *counts.entry(*cx.choose(&keys)?).or_insert(0) += 1;
            }
            Ok(counts)
        };
        let estimates = summary(&model, "enumerate").estimates;
        estimates.iter().map(|own| (own.mean.value, own.presence)).collect::<Vec<_>>()
    };
    assert_eq!(counts(["A", "B"]), counts(["a", "b"]));
    assert_eq!(counts(["A", "B"]).len(), 2);
}

#[test]
fn a_borrowed_report_does_not_make_draws_exact() {
    let exact = infer(&|cx: &mut Context| cx.sample(Bernoulli::new(0.5)), "enumerate").unwrap();
    for draws in [
        Draws::from_values(vec![0.1, 0.7, 0.4]),
        Draws::from_log_weights([(0.1, 0.0), (0.7, -1.0)]),
    ] {
        let posterior = Posterior::from_draws([draws], exact.report().clone()).unwrap();
        assert!(!posterior.to_string().contains("exact"), "{posterior}");
        assert!(posterior.summary().unwrap().estimates[0].mean.error.is_some());
    }
}

#[test]
fn sound_sweeps_get_no_warning_for_a_first_choice_that_is_certain() {
    for first in [1.0, 0.995] {
        let seats = |cx: &mut Context| {
            cx.sample(Bernoulli::new(first))?;
            let mut room = Restaurant::new(1.0);
            cx.repeat(4, |cx| room.seat(cx))
        };
        assert_eq!(summary(&seats, "pg particles=5 sweeps=500").warnings, []);
    }
}
