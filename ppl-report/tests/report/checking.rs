use ppl_infer::prelude::*;
use ppl_report::{
    Analysis, Error, Ranking, Score, Workbench, calibrate, calibrate_with, check_posterior,
    check_prior, groups, loo, plot,
};

const DATA: [f64; 8] = [0.3, 1.2, 0.8, -0.1, 1.9, 0.6, 1.1, 0.2];

fn centred(cx: &mut Context, data: &[f64], sd: f64) -> Result<f64, Halt> {
    let mean = cx.sample(Normal::new(0.0, 1.0))?;
    cx.observe_all(Normal::new(mean, sd), data)?;
    Ok(mean)
}

/// One type for every model of numbers, so that the tests compile each check once.
type Model<'a> = &'a ppl_infer::Model<'a, f64>;

fn fit(model: Model, line: &str) -> Posterior<f64> {
    infer(&model, format!("{line} traces=true")).unwrap()
}

fn scored(model: Model, line: &str) -> Result<ppl_report::Loo, Error> {
    loo(&fit(model, line), &model)
}

#[test]
fn cross_validation_is_within_its_error_of_the_exact_one() {
    let (count, total) = (DATA.len() as f64, DATA.iter().sum::<f64>());
    let left_out =
        |y: f64| Normal::new((total - y) / count, (1.0 + 1.0 / count).sqrt()).log_prob(&y);
    let exact: f64 = DATA.map(left_out).iter().sum();
    for line in ["mh samples=1000", "importance samples=2000", "smc particles=2000"] {
        let mut squares = 0.0;
        for seed in 0..20 {
            let loo =
                scored(&|cx| centred(cx, &DATA, 1.0), &format!("{line} seed={seed}")).unwrap();
            squares += ((loo.elpd.value - exact) / loo.elpd.error.unwrap()).powi(2) / 20.0;
        }
        assert!((0.25..2.6).contains(&squares), "{line}: {squares}");
    }
}

#[test]
fn an_enumeration_is_cross_validated_exactly_and_replicated_afresh() {
    let coin: Model = &|cx| {
        let bias = if cx.sample(Bernoulli::new(0.5))? { 0.9 } else { 0.5 };
        cx.observe_all(Bernoulli::new(bias), &[true, true])?;
        Ok(bias)
    };
    let loo = scored(coin, "enumerate").unwrap();
    assert!(
        (loo.elpd.value - 2.0 * (1.06_f64 / 1.4).ln()).abs() < 1e-12 && loo.flagged().is_empty()
    );
    let check = check_posterior(&fit(coin, "enumerate"), &coin).unwrap();
    let heads = check.replicates.iter().map(|own| own[0]).sum::<f64>() / 1000.0;
    assert!((heads - (0.729 + 0.125) / 1.06).abs() < 0.04, "{heads}");
}

#[test]
fn an_outlier_is_flagged_and_misfits() {
    let data = [0.3, -0.2, 0.1, 25.0];
    let model: Model = &|cx| centred(cx, &data, 1.0);
    assert!(scored(model, "mh").unwrap().flagged().contains(&3));
    let check = check_posterior(&fit(model, "mh"), &model).unwrap();
    assert!(check.to_string().contains("misfit: ") && check.test(|data| data[3]).above == 0.0);
    let sound: Model = &|cx| centred(cx, &DATA, 0.7);
    assert!(!check_posterior(&fit(sound, "mh"), &sound).unwrap().to_string().contains("misfit"));
}

#[test]
fn noise_that_a_steep_trend_hides_is_a_misfit() {
    let line: Model = &|cx| {
        let slope = cx.sample(Normal::new(100.0, 1.0))?;
        let point = |x: i32| {
            (
                f64::from(x),
                100.0 * f64::from(x) + if x % 19 < 2 { 0.0 } else { 3.0 * (-1_f64).powi(x) },
            )
        };
        cx.observe_each((0..21).map(point), |(x, y)| (Normal::new(slope * x, 1.0), y))
            .map(|()| slope)
    };
    let text = check_posterior(&fit(line, "mh"), &line).unwrap().to_string();
    assert!(text.ends_with("in: `scatter`."), "{text}");
}

#[test]
fn a_prior_check_ignores_the_data_but_not_a_guide() {
    let guided: Model = &|cx| {
        let mean = cx.guided(Normal::new(0.0, 1.0), Normal::new(0.7, 1.5))?;
        cx.observe(Normal::new(mean, 0.1).named("far"), 50.0)?;
        cx.observe(Normal::new(mean, 0.1).named("near"), 0.0)?;
        Ok(mean)
    };
    let tests = check_prior(&guided, 1).unwrap().tests();
    assert_eq!((&*tests[0].0, tests[0].1.is_misfit()), ("far mean", true));
    assert!((tests[1].1.above - 0.5).abs() < 0.07, "{tests:?}");
    let printed = predict_prior(&guided, 100, 1).unwrap().to_string();
    assert!(printed.contains("\nvalue ") && printed.contains("\nreplicates[1] "), "{printed}");
}

#[test]
fn what_cannot_be_compared_is_refused() {
    let residual: Model = &|cx| {
        let mean = cx.sample(Normal::new(0.0, 1.0))?;
        cx.observe(Normal::new(0.0, 1.0), 2.0 - mean).map(|()| mean)
    };
    assert!(matches!(scored(residual, "mh samples=99"), Err(Error::CannotCheck(_))));
    assert!(matches!(check_prior(&residual, 1), Err(Error::CannotCheck(_))));
    let scores = [DATA, DATA.map(f64::exp)].map(|data| {
        Score::new("", scored(&|cx| centred(cx, &data, 1.0), "mh samples=99").unwrap())
    });
    assert!(matches!(Ranking::of(scores), Err(Error::DifferentData(..))));
}

#[test]
fn calibration_names_what_is_wrong() {
    let verdict = |simulated_sd: f64, shift: f64| {
        let simulator = |cx: &mut Context| {
            let mean = cx.sample(Normal::new(0.0, 1.0))?;
            Ok((mean, cx.repeat(4, |cx| cx.sample(Normal::new(mean + shift, simulated_sd)))?))
        };
        let model = |cx: &mut Context, data: &Vec<f64>| centred(cx, data, 0.5);
        calibrate_with(&simulator, &model, "importance samples=1000", 200).unwrap().to_string()
    };
    for (sd, shift, word) in [
        (0.5, 0.0, "passes"),
        (1.2, 0.0, "too narrow"),
        (0.1, 0.0, "too wide"),
        (0.5, 0.2, "too high"),
    ] {
        assert!(verdict(sd, shift).contains(word), "{}", verdict(sd, shift));
    }
}

#[test]
fn data_that_depends_on_itself_is_simulated_in_turn() {
    fn series(cx: &mut Context, data: &[f64], skipped: usize) -> Result<(f64, bool), Halt> {
        let slope = cx.sample(Uniform::new(-1.0, 1.0))?;
        let mut last = 0.0;
        for &next in &data[skipped..] {
            cx.observe(Normal::new(slope * last, 1.0), next)?;
            last = next;
        }
        Ok((slope, slope > 0.5))
    }
    let [whole, part] = [0, 1].map(|skipped| {
        calibrate(&|cx, data| series(cx, data, skipped), &[9.0; 12], "importance samples=500", 200)
    });
    assert!(whole.as_ref().unwrap().passes(), "{whole:?}");
    assert!(matches!(part, Err(Error::CannotCheck(_))));
}

#[test]
fn a_study_ranks_its_models_and_reports_them() {
    let (near, far): (Model, Model) =
        (&|cx| centred(cx, &DATA, 0.7), &|cx| centred(cx, &DATA, 9.0));
    let bench = Workbench::new("").lines(["mh samples=2000", "importance samples=4000"]);
    let conclusions = bench.model("../<far>", &far).model("near", &near).run().unwrap();
    let text = conclusions.to_string();
    assert!(text.contains("Cross-validation prefers `near`"), "{text}");
    assert!(text.contains("The evidence prefers `near`"), "{text}");
    let folder = tempfile::tempdir().unwrap();
    conclusions.save(folder.path()).unwrap();
    for name in [
        "far/mh_samples=2000_traces=true.csv",
        "plots/near_replicates_prior.svg",
        "plots/ranking.svg",
    ] {
        assert!(folder.path().join(name).is_file(), "{name}");
    }
    assert!(!conclusions.html().contains("<far>"));
}

#[test]
fn labels_name_the_rows_and_leave_room_for_the_rest() {
    #[derive(serde::Serialize)]
    struct Effects {
        county: ppl_report::Labelled<f64>,
        last: f64,
    }
    let counties = groups((0..85).map(|number| format!("St. {number}")));
    let posterior = fit(&|cx| centred(cx, &DATA, 1.0), "mh samples=99")
        .map(|&last| Effects { county: counties.label(vec![last; 85]), last });
    let text = posterior.to_string();
    assert!(text.contains("\ncounty.\"St. 84\" ") && text.contains("\nlast "), "{text}");
    let forest = plot::forest(&[Analysis::of(&posterior).unwrap()], "county").unwrap();
    assert_eq!(forest.to_string().matches("<circle").count(), 85);
}

#[test]
fn divergences_are_marked() {
    let cliff: Model = &|cx| {
        let scale = cx.sample_real(LogNormal::new(0.0, 1.0))?;
        cx.factor(-(1e8 * (scale - 8.0).max(0.0)).powi(2)).map(|()| scale.value())
    };
    let posterior = fit(cliff, "nuts samples=200").map(|&own| [own, own.ln()]);
    let divergences = posterior.report().counts["divergences"] as usize;
    let svg = plot::pairs(&Analysis::of(&posterior).unwrap(), &["value[0]", "value[1]"]).unwrap();
    assert!((1..=200).contains(&divergences), "{divergences}");
    assert_eq!(svg.to_string().matches("<circle").count(), 500 + divergences);
}
