//! Each warning comes when it should, and goes when its advice is taken.

use ppl_infer::prelude::*;
use ppl_infer::summary::Concern;

use super::{normal, walk};

fn concerns<T: Clone + Send + Sync + serde::Serialize + 'static>(
    model: &(impl Fn(&mut Context) -> Result<T, Halt> + Sync),
    line: &str,
) -> Vec<Concern> {
    let summary = infer(model, line).unwrap().summary().unwrap();
    summary.warnings.iter().map(|warning| warning.concern).collect()
}

#[track_caller]
fn assert_cured(
    model: &(impl Fn(&mut Context) -> Result<f64, Halt> + Sync),
    concern: Concern,
    bad: &str,
    good: &str,
) {
    assert!(concerns(model, bad).contains(&concern), "{:?}", concerns(model, bad));
    assert!(!concerns(model, good).contains(&concern));
}

#[test]
fn sound_runs_get_none() {
    for line in ["rejection", "importance samples=5000", "mh", "smc", "pg particles=10"] {
        assert_eq!(concerns(&normal, line), [], "{line}");
    }
}

#[test]
fn short_and_stopped_runs() {
    assert_cured(
        &normal,
        Concern::FewEffectiveDraws,
        "rejection samples=50",
        "rejection samples=500",
    );
    assert_cured(&normal, Concern::Partial, "rejection attempts=1000", "rejection samples=10");
    assert!(
        concerns(&|cx: &mut Context| normal(cx).map(f64::ln), "smc").contains(&Concern::NotFinite)
    );
}

#[test]
fn chains_in_separate_modes() {
    let two_modes = |cx: &mut Context| {
        let x = cx.sample(Normal::new(0.0, 10.0).with_drift(|&x| Normal::new(x, 0.2)))?;
        cx.observe(Normal::new(x.abs(), 0.1), 5.0)?;
        Ok(x)
    };
    assert_cured(
        &two_modes,
        Concern::NotConverged,
        "mh chains=8 samples=999 redraw=0",
        "mh redraw=0.9 samples=30000",
    );
}

#[test]
fn data_far_from_the_prior() {
    let sharp = |cx: &mut Context| {
        let mean = cx.sample(Normal::new(0.0, 1.0))?;
        cx.observe(Normal::new(mean, 0.1), 4.0)?;
        Ok(mean)
    };
    assert_cured(
        &sharp,
        Concern::UnevenWeights,
        "importance samples=5000",
        "smc particles=500 temper=true",
    );
    assert_cured(&sharp, Concern::Bottleneck, "smc particles=500", "smc particles=500 temper=true");
    assert_cured(&sharp, Concern::RarelyAccepted, "mh redraw=1 samples=2000", "mh samples=2000");
}

#[test]
fn degenerate_particles() {
    let noise = |cx: &mut Context| {
        let noise = cx.sample(Gamma::new(2.0, 2.0))?;
        walk(cx, 40, noise).map(|_| noise)
    };
    assert_cured(
        &noise,
        Concern::FewHistories,
        "smc particles=200",
        "smc particles=200 rejuvenate=1",
    );
    let start = |cx: &mut Context| walk(cx, 60, 0.5).map(|path| path[0]);
    let line = "pg particles=5 sweeps=50";
    assert_cured(&start, Concern::RarelyRenewed, line, &format!("{line} ancestors=true"));
    assert_cured(&start, Concern::Constant, "smc particles=10", "smc particles=5000");
}

#[test]
fn a_long_loop_is_pointed_to_fold() {
    let looped = |cx: &mut Context| (0..40).try_for_each(|_| normal(cx).map(drop));
    let folded = |cx: &mut Context| cx.fold((), 0..40, |cx, (), _| normal(cx).map(drop));
    assert!(concerns(&looped, "smc particles=20").contains(&Concern::SlowReplay));
    assert!(!concerns(&folded, "smc particles=20").contains(&Concern::SlowReplay));
}

#[test]
fn endless_models() {
    fn heads(cx: &mut Context) -> Result<f64, Halt> {
        Ok(if cx.sample(Bernoulli::new(0.5))? { 1.0 + heads(cx)? } else { 0.0 })
    }
    assert_cured(&heads, Concern::Unexplored, "enumerate executions=3", "enumerate");
    assert!(
        infer(&heads, "enumerate executions=2")
            .unwrap()
            .to_string()
            .contains("25% of the prior mass")
    );
    let sometimes_endless = |cx: &mut Context| {
        let is_endless = cx.sample(Bernoulli::new(0.1))?;
        while cx.sample(Bernoulli::new(f64::from(is_endless)))? {}
        Ok(is_endless)
    };
    let line = "importance samples=200 limit=1000 runaway=reject";
    assert_eq!(concerns(&sometimes_endless, line), [Concern::Runaways]);
}
