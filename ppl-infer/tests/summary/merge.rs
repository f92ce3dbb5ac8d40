use ppl_infer::MergeError;
use ppl_infer::prelude::*;
use ppl_infer::summary::Concern;

use super::normal;

fn runs(line: &str, seeds: std::ops::Range<u64>) -> Vec<Posterior<f64>> {
    seeds.map(|seed| infer(&normal, format!("{line} seed={seed}").as_str()).unwrap()).collect()
}

#[test]
fn many_tiny_runs_merge_into_the_right_answer() {
    // Each run is badly biased, so only the right weights between runs give a mean of 1.
    let exact = Normal::new(0.0, 2.0_f64.sqrt()).log_prob(&2.0);
    for line in ["importance samples=2", "smc particles=2", "rejection samples=2"] {
        let merged = Posterior::merge(runs(line, 0..2000)).unwrap();
        assert!((merged.expectation(|&mean| mean) - 1.0).abs() < 0.07, "{merged}");
        let evidence = merged.summary().unwrap().log_evidence.unwrap();
        let error = evidence.error.unwrap();
        assert!(error < 0.03 && (evidence.value - exact).abs() < 4.0 * error, "{merged}");
    }
}

#[test]
fn merging_in_stages_equals_merging_at_once() {
    for line in ["importance samples=9", "smc particles=9", "mh samples=9", "rejection samples=9"] {
        let at_once = Posterior::merge(runs(line, 0..5)).unwrap();
        let parts = [3..5, 0..3].map(|seeds| Posterior::merge(runs(line, seeds)).unwrap());
        let staged = Posterior::merge(parts).unwrap();
        assert!(
            (staged.expectation(|&mean| mean) - at_once.expectation(|&mean| mean)).abs() < 1e-12
        );
        let [staged, at_once] = [staged, at_once].map(|own| own.log_evidence().unwrap_or(0.0));
        assert!((staged - at_once).abs() < 1e-12);
    }
}

#[test]
fn r_hat_sees_across_runs() {
    let mut runs = runs("mh chains=1 samples=4000", 0..2);
    runs[1] = runs[1].map(|mean| mean + 5.0);
    assert!(runs.iter().all(|run| run.summary().unwrap().largest_rhat().unwrap().1 < 1.01));
    let summary = Posterior::merge(runs).unwrap().summary().unwrap();
    assert_eq!((summary.chains, summary.draws), (2, 8000));
    assert_eq!(summary.warnings[0].concern, Concern::NotConverged);
}

#[test]
fn refuses_what_would_give_a_wrong_answer() {
    let merge = |parts: [Vec<Posterior<f64>>; 2]| Posterior::merge(parts.concat()).map(drop);
    let line = "smc particles=9";
    let earlier = vec![Posterior::merge(runs(line, 0..3)).unwrap()];
    assert_eq!(merge([earlier, runs(line, 2..4)]), Err(MergeError::RepeatedSeed(2)));
    assert_eq!(
        merge([runs(line, 0..1), runs("smc ess=1", 1..2)]),
        Err(MergeError::DifferentConfigs(line.into(), "smc ess=1 seed=1".into()))
    );
    assert_eq!(merge([runs(line, 0..1), runs("smc particles=8 threads=1", 1..2)]), Ok(()));
    assert_eq!(merge([vec![], vec![]]), Err(MergeError::Nothing));
}

#[test]
fn runs_of_different_models_or_data_do_not_merge() {
    let model = |prior_mean: f64, last_reading: f64, threshold: f64| {
        move |cx: &mut Context| {
            let mean = cx.sample(Normal::new(prior_mean, 1.0).named("mean"))?;
            cx.condition(mean > threshold)?;
            cx.observe_all(Normal::new(mean, 1.0), &[0.5, last_reading]).map(|()| mean)
        }
    };
    let usual = model(0.0, 1.0, -1.0);
    for line in ["rejection", "importance", "mh", "smc", "pg sweeps=50"] {
        let inference = |seed| Inference::new(format!("{line} seed={seed}")).unwrap();
        let first = inference(1).run(&usual).unwrap();
        let merged_with = |other| Posterior::merge([first.clone(), other]).map(drop);
        let refused = Err(MergeError::DifferentModels(1, 2));
        assert_eq!(merged_with(inference(2).start("mean", 2).run(&usual).unwrap()), Ok(()));
        assert_eq!(merged_with(inference(2).fix("mean", 2).run(&usual).unwrap()), refused);
        for other in [model(0.001, 1.0, -1.0), model(0.0, 1.001, -1.0), model(0.0, 1.0, 0.0)] {
            assert_eq!(merged_with(inference(2).run(&other).unwrap()), refused, "{line}");
        }
    }
}

#[test]
fn rounding_and_the_order_of_the_data_do_not_make_another_model() {
    let run = |seed, readings: [f64; 3]| {
        let model = |cx: &mut Context| {
            let mean = cx.sample(Normal::new(0.0, 1.0))?;
            cx.factor(readings.iter().sum::<f64>())?;
            cx.observe_all(Normal::new(mean, 1.0), &readings)
        };
        infer(&model, format!("importance seed={seed}")).unwrap()
    };
    assert!(Posterior::merge([run(1, [0.1, 0.2, -0.3]), run(2, [-0.3, 0.2, 0.1])]).is_ok());
}

#[test]
fn an_identity_stands_in_for_the_fingerprint() {
    let run = |seed: u32, name| {
        let model = |cx: &mut Context| cx.factor(-f64::from(seed));
        Inference::new(format!("importance seed={seed}"))
            .unwrap()
            .identity(name)
            .run(&model)
            .unwrap()
    };
    assert!(Posterior::merge([run(1, "noisy"), run(2, "noisy")]).is_ok());
    assert!(Posterior::merge([run(1, "noisy"), run(2, "other")]).is_err());
}

#[test]
fn filters_merge_only_after_the_same_items() {
    let filtered = |seed, reading: f64| {
        let step = |cx: &mut Context, mean, &seen: &f64| {
            cx.observe(Normal::new(mean, 1.0), seen).map(|()| mean)
        };
        let mut filter = Filter::new(format!("smc particles=9 seed={seed}"), normal, step).unwrap();
        filter.push(reading).unwrap();
        filter.posterior().unwrap()
    };
    assert!(Posterior::merge([filtered(1, 0.5), filtered(2, 0.5)]).is_ok());
    assert!(Posterior::merge([filtered(1, 0.5), filtered(2, 0.6)]).is_err());
}

#[test]
fn a_slow_machine_has_time_for_draws_and_its_run_still_merges() {
    let run = |seed, milliseconds| {
        let model = |cx: &mut Context| {
            std::thread::sleep(std::time::Duration::from_millis(milliseconds));
            normal(cx)
        };
        infer(&model, format!("importance samples=2000 timeout=1s seed={seed}")).unwrap()
    };
    let (fast, slow) = (run(1, 0), run(2, 60));
    assert_eq!(slow.report().fingerprint.len(), 1);
    assert!(Posterior::merge([fast, slow]).is_ok());
}
