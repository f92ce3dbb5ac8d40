//! Moves between structures, and `auto`, against exact answers.

use ppl_infer::Error;
use ppl_infer::algorithm::{Jump, Selection, Single, Transition, Tuned};
use ppl_infer::prelude::*;

use crate::agreement::coin;
use crate::known::{self, Known};

#[track_caller]
fn assert_right(known: &Known, line: &str) {
    let posterior = infer(&known.model, line).unwrap();
    let (mean, what) = (posterior.expectation(|&own| own), format!("{line} on {}", known.name));
    assert!(
        (mean - known.mean).abs() < 0.15 * known.sd + 1e-6,
        "{what}: {mean}, not {}",
        known.mean
    );
    if let Some(found) = posterior.log_evidence() {
        assert!((found - known.log_evidence).abs() < 0.3, "{what}: log evidence {found}");
    }
}

/// Within four of its own errors, and those small.
#[track_caller]
fn assert_mean(posterior: Result<Posterior<f64>, Error>, exact: f64, most_error: f64) {
    let mean = posterior.unwrap().summary().unwrap().estimates[0].mean;
    let error = mean.error.unwrap();
    assert!((mean.value - exact).abs() < 4.0 * error && error < most_error, "{mean}, not {exact}");
}

#[test]
fn the_structure_with_more_choices_is_found() {
    let groups = known::groups();
    assert!(
        (groups[0].mean - 0.99236).abs() < 1e-5 && (groups[0].log_evidence + 20.018).abs() < 1e-3
    );
    for known in &groups {
        for line in ["mh", "pg", "smc temper=true particles=500"] {
            assert_right(known, line);
        }
    }
    assert_right(&groups[0], "auto");
}

#[test]
fn parts_are_split_and_merged() {
    let (segments, clusters) = (known::change_points(), known::clusters());
    assert!((segments.mean - 4.5614).abs() < 1e-4 && (clusters.mean - 4.4715).abs() < 1e-4);
    assert_right(&segments, "mh samples=100000");
    assert_right(&clusters, "mh samples=100000");
    assert_right(&known::concept(), "smc temper=true particles=1500");
}

/// The number of parts, each with a share and a level, which is 2 on average.
fn parts(cx: &mut Context) -> Result<f64, Halt> {
    let count = 1 + cx.sample(Poisson::new(1.0))?;
    cx.sample(Dirichlet::new(&vec![1.0; count]))?;
    cx.repeat(count, |cx| cx.sample(Normal::new(0.0, 1.0))).map(|all| all.len() as f64)
}

#[test]
fn tilting_splitting_and_leaping_keep_a_prior() {
    let posterior = infer(&parts, "smc temper=true particles=4000");
    assert!(posterior.as_ref().unwrap().log_evidence().unwrap().abs() < 0.05);
    assert_mean(posterior, 2.0, 0.03);
}

#[test]
fn a_split_is_not_made_where_its_merge_is_barred() {
    let model = |cx: &mut Context| {
        let count = cx.sample(DiscreteUniform::new(1, 2))?;
        cx.repeat(count, coin)?;
        cx.repeat(count - 1, |cx| cx.sample(Uniform::new(0.0, 1.0))).map(|_| count as f64)
    };
    let moves = Tuned::default().on(Selection::discrete());
    assert_mean(Inference::new("mh").unwrap().transition(moves).run(&model), 1.5, 0.02);
}

#[test]
fn a_population_that_dies_counts_as_no_evidence() {
    let model =
        |cx: &mut Context| cx.sample(Bernoulli::new(0.01)).and_then(|own| cx.condition(own));
    let posterior = infer(&model, "smc particles=100 populations=400").unwrap();
    assert!((posterior.log_evidence().unwrap() - 0.01_f64.ln()).abs() < 0.2);
}

#[test]
fn auto_finds_a_structure_that_the_prior_rarely_draws() {
    let model = |cx: &mut Context| {
        let is_faulty = cx.sample(Bernoulli::new(0.001))?;
        for reading in [5.0, -4.0, 6.0] {
            let mean = if is_faulty { cx.sample(Normal::new(0.0, 100.0))? } else { 0.0 };
            cx.observe(Normal::new(mean, 1.0), reading)?;
        }
        Ok(is_faulty)
    };
    assert!(infer(&model, "auto").unwrap().probability(|&own| own) > 0.999);
}

#[test]
fn chains_leave_a_trap_that_most_of_them_start_in() {
    let model = |cx: &mut Context| {
        let x = cx.sample(Normal::new(0.0, 1.0))?;
        cx.factor(f64::max(-1e4 * x * x, 60.0 - 1e4 * (x - 1.0).powi(2))).map(|()| x)
    };
    assert_mean(infer(&model, "mh samples=5000"), 1.0 - 5e-5, 0.001);
}

#[test]
fn a_value_that_is_moved_far_down_its_prior_is_no_fault() {
    let model = |cx: &mut Context| {
        let is_wide = coin(cx)?;
        cx.repeat(usize::from(is_wide), coin)?;
        let x = cx.sample(Normal::new(0.0, if is_wide { 1000.0 } else { 1.0 }))?;
        cx.observe(Normal::new(if is_wide { x } else { x.exp() }, 1.0), 800.0).map(|()| is_wide)
    };
    assert!(infer(&model, "mh samples=5000").unwrap().probability(|&own| own) > 0.999);
}

#[test]
fn every_population_gives_its_draws() {
    let model = |cx: &mut Context| cx.fold(0.0, 0..50, |cx, at, _| cx.sample(Normal::new(at, 1.0)));
    let posterior = infer(&model, "smc particles=100 populations=4").unwrap();
    assert_eq!(posterior.draws().count(), 400);
}

#[test]
fn draws_from_the_prior_say_when_they_miss_a_structure() {
    let is_doubted = |model: &ppl_infer::Model<f64>, line: &str| {
        let warnings = infer(model, line).unwrap().summary().unwrap().warnings;
        warnings.iter().any(|own| own.concern.casts_doubt())
    };
    let [one_or_six, ..] = known::groups();
    for line in ["importance", "smc", "smc particles=200000"] {
        assert!(
            (0..3).all(|seed| is_doubted(&one_or_six.model, &format!("{line} seed={seed}"))),
            "{line}"
        );
    }
    assert!(!is_doubted(&one_or_six.model, "smc temper=true particles=500 rejuvenate=40"));
    assert!(!is_doubted(&known::clusters().model, "smc"));
}

/// Splits a level in two at `stretch` times a drawn gap, and merges them at their middle.
fn split(sd: f64, stretch: f64) -> Jump<'static> {
    let draw = move |cx: &mut Context, now: &Choices| match now.get::<f64>("one") {
        Some(_) => cx.sample(Normal::new(0.0, sd).named("gap")).map(drop),
        None => Ok(()),
    };
    Jump::new(draw, move |now, drawn| {
        let new = Choices::new();
        if let Some(one) = now.get::<f64>("one") {
            let gap = stretch * drawn.get::<f64>("gap")?;
            let halves = new.with("two", true).with("low", one - gap).with("high", one + gap);
            return Some((halves, Choices::new()));
        }
        let (low, high): (f64, f64) = (now.get("low")?, now.get("high")?);
        let back = Choices::new().with("gap", (high - low) / 2.0);
        Some((new.with("two", false).with("one", low.midpoint(high)), back))
    })
}

fn levels(mean: f64, sd: f64) -> impl Fn(&mut Context) -> Result<f64, Halt> {
    move |cx| {
        let two = cx.sample(Bernoulli::new(0.3).named("two"))?;
        for name in if two { &["low", "high"][..] } else { &["one"] } {
            cx.sample(Normal::new(mean, sd).named(*name))?;
        }
        Ok(f64::from(two))
    }
}

#[test]
fn a_jump_has_its_jacobian_at_any_scale() {
    for (mean, sd) in [(0.0, 1.0), (1.7e9, 10.0), (1e-10, 1e-11)] {
        let moves = split(sd, 1.0).then(Single::default().on(Selection::continuous()));
        let inference = Inference::new("mh samples=3000 warmup=500").unwrap().transition(moves);
        assert_mean(inference.run(&levels(mean, sd)), 0.3, 0.015);
    }
}

#[test]
fn a_jump_that_does_not_reverse_is_an_error() {
    let run = Inference::new("mh").unwrap().also(0.5, split(1.0, 2.0)).run(&levels(0.0, 1.0));
    assert!(matches!(run, Err(Error::Irreversible(_))), "{run:?}");
}

#[test]
fn auto_says_what_it_chose() {
    let choice = |model: &ppl_infer::Model<f64>| {
        infer(model, "auto").unwrap().summary().unwrap().to_string()
    };
    assert!(choice(&|cx| coin(cx).map(f64::from)).contains("chose `enumerate`"));
    let smooth = |cx: &mut Context| {
        let mean = cx.sample_real(Normal::new(0.0, 1.0))?;
        cx.observe(Normal::new(mean, 1.0), 2.0).map(|()| mean.value())
    };
    assert!(choice(&smooth).contains("chose `nuts`"));
    let plain = |cx: &mut Context| {
        let mean = cx.sample(Normal::new(0.0, 1.0))?;
        cx.observe(Normal::new(mean, 1.0), 2.0).map(|()| mean)
    };
    assert!(choice(&plain).contains("chose `mh`"));
    assert!(choice(&parts).contains("temper=true"));
}

#[test]
fn a_drift_does_not_drain_a_point_mass() {
    let model = |cx: &mut Context| {
        let censored = Censored::below(Normal::new(0.0, 1.0), 0.0);
        cx.sample(censored.with_drift(|&x| Normal::new(x, 0.5))).map(|x| f64::from(x == 0.0))
    };
    assert_mean(infer(&model, "mh"), 0.5, 0.02);
}
