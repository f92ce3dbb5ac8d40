use std::collections::BTreeMap;
use std::fs;

use ppl_infer::prelude::*;
use ppl_infer::summary::Plain;
use ppl_report::{Error, load, merge, save, stream, write_csv};

use super::{Fit, exactly, normal};

const LINES: [&str; 6] = [
    "rejection samples=30",
    "importance samples=300",
    "mh samples=40",
    "smc particles=40",
    "pg sweeps=9 particles=4",
    "pg sweeps=9 particles=4 population=true",
];

fn assert_same(found: &Posterior<Fit>, expected: &Posterior<Fit>) {
    assert_eq!(found.draws().count(), expected.draws().count());
    for (found, expected) in found.draws().zip(expected.draws()) {
        assert_eq!((found.value, found.chain), (expected.value, expected.chain));
        assert!((found.weight.unwrap_or(2.0) / expected.weight.unwrap_or(2.0) - 1.0).abs() < 1e-12);
    }
    assert_eq!(found.log_evidence(), expected.log_evidence());
    assert_eq!(found.report().config, expected.report().config);
}

fn csv<T: serde::Serialize>(posterior: &Posterior<T>) -> String {
    let mut bytes = Vec::new();
    write_csv(posterior, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn saved_and_streamed_results_merge_as_those_in_memory_do() {
    let folder = tempfile::tempdir().unwrap();
    let paths = ["saved.json", "streamed.JSON"].map(|name| folder.path().join(name));
    for line in LINES {
        let lines = [1, 2].map(|seed| format!("{line} seed={seed}"));
        let runs = lines.each_ref().map(|line| infer(&normal, line).unwrap());
        save(&runs[0], &paths[0]).unwrap();
        stream(Inference::new(&lines[1]).unwrap(), &normal, &paths[1]).unwrap();
        assert_same(&load(&paths[1]).unwrap(), &runs[1]);
        assert_same(&merge(&paths).unwrap(), &Posterior::merge(runs).unwrap());
        assert_eq!(csv(&merge::<Plain>(&paths).unwrap()), csv(&merge::<Fit>(&paths).unwrap()));
    }
    assert!(
        merge::<Fit>([&paths[0], &paths[0]])
            .unwrap_err()
            .to_string()
            .contains("seed 1 comes twice")
    );
}

#[test]
fn a_streamed_csv_has_the_rows_of_a_saved_one() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("draws.csv");
    let streamed = |line| {
        stream(Inference::new(line).unwrap(), &normal, &path).unwrap();
        fs::read_to_string(&path).unwrap()
    };
    let sorted =
        |text: String| text.lines().map(String::from).collect::<std::collections::BTreeSet<_>>();
    assert_eq!(sorted(streamed(LINES[2])), sorted(csv(&infer(&normal, LINES[2]).unwrap())));
    assert!(streamed(LINES[1]).starts_with("chain,draw,log_weight,mean,next[0],next[1]\n"));
}

#[test]
fn a_failed_stream_leaves_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("draws.csv");
    fs::write(&path, "old").unwrap();
    let ragged = |cx: &mut Context| Ok(vec![0; cx.sample(Geometric::new(0.1))?]);
    let error =
        stream(Inference::new("rejection samples=60").unwrap(), &ragged, &path).unwrap_err();
    assert!(error.to_string().contains("stream to JSON"), "{error}");
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn csv_keeps_gaps_weights_and_text_apart() {
    let ragged = exactly(&[(vec![f64::NAN], u64::MAX), (vec![-1.0, 1e-300], 0)]);
    assert_eq!(
        csv(&ragged),
        "chain,draw,weight,value[0][0],value[0][1],value[1]\n0,0,0.5,NaN,,18446744073709551615\n0,1,0.5,-1.0,1e-300,0\n"
    );
    let hostile = exactly(&[BTreeMap::from([("=a", "a,\"b\""), ("weight", "=1+1")])]);
    assert_eq!(
        csv(&hostile),
        "chain,draw,weight,'=a,value.weight\n0,0,1.0,\"a,\"\"b\"\"\",'=1+1\n"
    );
}

#[test]
fn a_damaged_file_is_an_error_that_names_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("result.json");
    save(&infer(&normal, "smc particles=2").unwrap(), &path).unwrap();
    let text = fs::read_to_string(&path).unwrap();
    let error_for = |text: &str| {
        fs::write(&path, text).unwrap();
        load::<Fit>(&path).unwrap_err().to_string()
    };
    for length in (0..text.len() - 1).step_by(23) {
        assert!(error_for(&text[..length]).contains("result.json: not a result"));
    }
    assert!(error_for(&text.replace("result/1", "result/2")).contains("cannot read"));
    assert!(error_for(&text.replacen("log_weight", "other", 1)).contains("all weighted"));
    assert!(matches!(
        save(&exactly(&[1]), folder.path().join("draws.txt")),
        Err(Error::File { .. })
    ));
}
