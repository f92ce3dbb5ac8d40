//! What was saved loads as it was.

use std::collections::BTreeMap;
use std::fmt::Debug;

use ppl_infer::prelude::*;
use ppl_infer::summary::Plain;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::exactly;

fn reloaded<T: Serialize, U: DeserializeOwned>(posterior: &Posterior<T>) -> Posterior<U> {
    let folder = tempfile::tempdir().unwrap();
    ppl_report::save(posterior, folder.path().join("draws.json")).unwrap();
    ppl_report::load(folder.path().join("draws.json")).unwrap()
}

#[test]
fn results_of_the_first_format_open_whole() {
    for (name, mean, draws, fact) in [
        ("mh", 0.628_193_07, 200, "200 draws in 4 chains; 76% accepted"),
        ("smc", 0.622_174_43, 100, "100 weighted draws, worth 72; log evidence -2.866"),
        ("enumerate", 2.0 / 3.0, 3, "exact, from 4 executions"),
    ] {
        let path = format!("{}/tests/report/version-1/{name}.json", env!("CARGO_MANIFEST_DIR"));
        let posterior: Posterior<f64> = ppl_report::load(path).unwrap();
        assert!((posterior.expectation(|&value| value) - mean).abs() < 1e-8, "{name}");
        assert_eq!(posterior.draws().count(), draws);
        assert!(posterior.to_string().contains(fact), "{posterior}");
        assert_eq!(reloaded::<_, f64>(&posterior).to_string(), posterior.to_string());
    }
}

/// It does so by way of `Plain` too, as a merge on the command line takes it.
fn assert_survives<T: Clone + Debug + Serialize + DeserializeOwned + Send + Sync + 'static>(
    values: &[T],
) {
    let posterior = exactly(values);
    let plain: Posterior<Plain> = reloaded(&posterior);
    assert_eq!(plain.to_string(), posterior.to_string());
    for loaded in [reloaded::<_, T>(&posterior), reloaded(&plain)] {
        let loaded: Vec<_> = loaded.iter().map(|(value, _)| value).collect();
        assert_eq!(format!("{loaded:?}"), format!("{values:?}"));
    }
}

#[test]
fn values_that_json_has_no_form_for_survive() {
    #[derive(Clone, Debug, Serialize, Deserialize)]
    enum Shape {
        Dot,
        Line(f64),
        Grid { cells: BTreeMap<(u8, char), Option<()>>, name: String },
    }
    assert_survives(&[None, Some(None), Some(Some(1.5))]);
    assert_survives(&[BTreeMap::from([((1, 2), 0.5), ((3, 4), 1.0)])]);
    assert_survives(&[
        BTreeMap::from([("A".to_owned(), 2)]),
        BTreeMap::from([("A".into(), 1), ("B".into(), 1)]),
    ]);
    assert_survives(&[(BTreeMap::from([(-3, 1)]), f64::NEG_INFINITY)]);
    let cells = BTreeMap::from([((1, 'a'), Some(())), ((2, 'b'), None)]);
    assert_survives(&[vec![
        Shape::Dot,
        Shape::Line(f64::INFINITY),
        Shape::Grid { cells, name: "g".into() },
    ]]);
}

#[test]
fn values_that_were_held_are_still_held_in_a_prediction() {
    let dose = |cx: &mut Context| cx.sample(Normal::new(0.0, 1.0).named(("dose", 2)));
    let posterior =
        Inference::new("importance samples=10").unwrap().fix(("dose", 2), 5.0).run(&dose).unwrap();
    let next = reloaded::<_, f64>(&posterior).predict(|cx, _| dose(cx)).unwrap();
    assert_eq!(next.probability(|&dose| dose == 5.0), 1.0);

    let letter = |cx: &mut Context| cx.sample(Delta::new('a').named("letter"));
    let posterior = Inference::new("enumerate").unwrap().fix("letter", 'b').run(&letter).unwrap();
    assert!(reloaded::<_, char>(&posterior).predict(|cx, _| letter(cx)).is_err());
}

#[test]
fn merged_runs_keep_their_errors() {
    let run = |seed: u32| {
        let model = |cx: &mut Context| cx.sample(Normal::new(f64::from(seed), 1.0));
        let inference = Inference::new(format!("rejection samples=100 seed={seed}")).unwrap();
        inference.identity("one model").run(&model).unwrap()
    };
    let merged = Posterior::merge([run(1), run(2)]).unwrap();
    assert!(merged.to_string().contains("The runs disagree"));
    assert_eq!(reloaded::<_, f64>(&merged).to_string(), merged.to_string());
}
