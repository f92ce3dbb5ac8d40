use std::sync::atomic::{AtomicBool, Ordering};

use ppl_infer::MergeError;
use ppl_infer::prelude::*;
use ppl_report::{Error, Workbench, compare};

use super::normal;

fn either_coin(cx: &mut Context) -> Result<bool, Halt> {
    let (first, second) = (cx.sample(Bernoulli::new(0.5))?, cx.sample(Bernoulli::new(0.5))?);
    cx.condition(first || second)?;
    Ok(first)
}

#[test]
fn an_enumeration_among_the_lines_is_the_exact_answer() {
    let comparison = compare(&either_coin, ["rejection samples=50", "enumerate"], 1..=3).unwrap();
    let [exact, sampled] = comparison.analyses() else { panic!("{comparison}") };
    assert_eq!((exact.distance, sampled.summary.draws), (Some(0.0), 150));
    let error = (comparison.posteriors()[1].probability(|&first| first) - 2.0 / 3.0).abs();
    assert!((sampled.distance.unwrap() - error).abs() < 1e-12);
    assert!(comparison.to_string().ends_with("total variation from the enumeration"));

    let cut_short = compare(&either_coin, ["enumerate executions=2"], []).unwrap();
    assert_eq!(cut_short.analyses()[0].distance, None);
}

#[test]
fn error_falls_along_the_curve() {
    let bench =
        Workbench::new("").lines(["importance samples=2000"]).seeds(1..=8).with_error_curves();
    for bench in [
        Workbench::new("").lines(["mh samples=1000"]).with_error_curves(),
        bench.exact("mean", 1.0, 0.5_f64.sqrt()),
    ] {
        let comparison = bench.run(&normal).unwrap();
        let curve = &comparison.analyses()[0].error_curve;
        assert!(curve.len() == 4 && curve[3].1 < curve[0].1 / 3.0, "{curve:?}");
    }
}

#[test]
fn a_failure_costs_only_its_own_line() {
    let bench = Workbench::new("").lines(["enumerate", "smc particles=50 seed=7"]).seeds(1..=3);
    let comparison = bench.exact("maen", 1.0, 1.0).run(&normal).unwrap();
    assert_eq!(comparison.analyses()[0].label, "smc particles=50 seed=7");
    assert!(matches!(comparison.failures(), [(_, Error::Infer(_)), (_, Error::UnknownColumn(_))]));
}

#[test]
fn a_wrong_plan_is_refused() {
    assert!(matches!(compare(&normal, ["mh", "mhh"], []), Err(Error::Config(_))));
    assert!(matches!(
        compare(&normal, ["mh"], [1, 2, 1]),
        Err(Error::Merge(MergeError::RepeatedSeed(1)))
    ));
}

#[test]
fn a_stop_keeps_what_was_gathered() {
    let stop = AtomicBool::new(false);
    let comparison = Workbench::new("")
        .lines(["mh samples=100000000 warmup=0", "smc"])
        .seeds(1..=3)
        .stop_when(&stop)
        .prepare(|inference| {
            inference.on_progress(|progress| stop.store(progress.done > 100, Ordering::Relaxed))
        })
        .run(&normal)
        .unwrap();
    let [kept] = comparison.posteriors() else { panic!("{comparison}") };
    assert!(kept.is_partial() && kept.draws().count() > 100);
}
