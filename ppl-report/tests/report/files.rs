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
    assert!(error_for(&text.replace("result/2", "result/3")).contains("cannot read"));
    assert!(error_for(&text.replacen("log_weight", "other", 1)).contains("all weighted"));
    assert!(matches!(
        save(&exactly(&[1]), folder.path().join("draws.txt")),
        Err(Error::File { .. })
    ));
}

#[test]
fn saved_runs_of_different_models_do_not_merge() {
    let folder = tempfile::tempdir().unwrap();
    let paths = [1, 2].map(|seed| {
        let path = folder.path().join(format!("{seed}.json"));
        let model = |cx: &mut Context| cx.sample(Normal::new(f64::from(seed), 1.0));
        stream(Inference::new(format!("mh samples=9 seed={seed}")).unwrap(), &model, &path)
            .unwrap();
        path
    });
    assert!(merge::<f64>(paths).unwrap_err().to_string().contains("different models or data"));
}

#[test]
fn a_file_that_an_editor_saved_again_loads_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("result.json");
    let posterior = infer(&normal, "smc particles=3").unwrap();
    save(&posterior, &path).unwrap();
    let marked = format!("\u{feff}{}", fs::read_to_string(&path).unwrap().replace('\n', "\r\n"));
    for bytes in [marked.encode_utf16().flat_map(u16::to_le_bytes).collect(), marked.into_bytes()] {
        fs::write(&path, bytes).unwrap();
        assert_same(&load(&path).unwrap(), &posterior);
    }
}

#[test]
fn no_number_in_a_file_makes_its_report_panic() {
    let folder = tempfile::tempdir().unwrap();
    let [path, other] = ["edited.json", "other.json"].map(|name| folder.path().join(name));
    for line in ["smc particles=2 rejuvenate=1 ess=1", "mh samples=4 chains=1"] {
        let run = |seed| infer(&normal, format!("{line} seed={seed}")).unwrap().map(|fit| fit.mean);
        save(&run(1), &path).unwrap();
        save(&run(2), &other).unwrap();
        let saved = fs::read_to_string(&path).unwrap();
        let mut loaded = 0;
        for (colon, _) in saved.match_indices("\":") {
            let (before, after) = saved.split_at(colon + 2);
            let after =
                after.trim_start_matches(|own: char| own.is_ascii_digit() || "-.e".contains(own));
            for number in ["0", "99", "-1e308", "18446744073709551615"] {
                fs::write(&path, format!("{before}{number}{after}")).unwrap();
                if let Ok(merged) = merge::<f64>([&path, &other]) {
                    assert!(
                        ppl_report::Comparison::of("", [merged]).unwrap().html().contains("<svg")
                    );
                    loaded += 1;
                }
            }
        }
        assert!(loaded > 50, "{loaded}");
    }
}

#[test]
#[cfg(unix)]
fn saving_keeps_a_private_file_private_and_a_link_a_link() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let [file, link] = ["file.csv", "link.csv"].map(|name| folder.path().join(name));
    fs::write(&file, "old").unwrap();
    fs::set_permissions(&file, PermissionsExt::from_mode(0o600)).unwrap();
    symlink(&file, &link).unwrap();
    save(&exactly(&[1]), &link).unwrap();
    assert_eq!(fs::read_to_string(&file).unwrap(), csv(&exactly(&[1])));
    assert!(link.is_symlink() && file.metadata().unwrap().permissions().mode() & 0o777 == 0o600);
}

#[test]
fn a_folder_of_results_loses_none() {
    let folder = tempfile::tempdir().unwrap();
    let run = |mean: f64, seeds: [u64; 3]| {
        let model = |cx: &mut Context| cx.sample(Normal::new(mean, 0.001));
        ppl_report::compare(&model, ["importance samples=9"], seeds)
            .unwrap()
            .save(&folder)
            .unwrap();
    };
    for (mean, seeds) in [(1.0, [1, 2, 9]), (2.0, [1, 2, 9]), (3.0, [1, 2, 9]), (4.0, [1, 5, 9])] {
        run(mean, seeds);
    }
    let places = [("earlier/1", "1-2_9"), ("earlier/2", "1-2_9"), (".", "1-2_9"), (".", "1_5_9")];
    let means = places.map(|(place, seeds)| {
        let name = format!("{place}/importance_samples=9_seeds={seeds}.json");
        load::<f64>(folder.path().join(name)).unwrap().expectation(|&value| value).round()
    });
    assert_eq!(means, [1.0, 2.0, 3.0, 4.0]);
    assert!(folder.path().join("earlier/3/report.html").is_file());
}

#[test]
fn trajectories_are_exported_beside_their_draws() {
    let model = |cx: &mut Context| cx.sample_real(Normal::new(0.0, 1.0));
    let mut csv = Vec::new();
    ppl_report::write_csv(&infer(&model, "nuts samples=100 thin=7").unwrap(), &mut csv).unwrap();
    let csv = String::from_utf8(csv).unwrap();
    assert_eq!(csv.lines().next(), Some("chain,draw,diverging__,energy__,tree_depth__,value"));
    assert_eq!(csv.lines().count(), 1 + 4 * 15);
    for row in csv.lines().skip(1) {
        let cells: Vec<f64> = row.split(',').map(|cell| cell.parse().unwrap()).collect();
        // The energy is the draw's own potential, and some momentum.
        assert!(cells[3] >= -Normal::new(0.0, 1.0).log_prob(&cells[5]) && cells[4] >= 1.0, "{row}");
    }
}

#[test]
fn an_integer_too_large_to_save_is_named() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["draws.json", "draws.csv"] {
        let path = folder.path().join(name);
        let message = save(&exactly(&[u128::MAX]), &path).unwrap_err().to_string();
        assert!(message.contains(&format!("holds {}, and no integer", u128::MAX)), "{message}");
        save(&exactly(&[u128::MAX >> 1]), &path).unwrap();
    }
    let loaded = load::<u128>(folder.path().join("draws.json")).unwrap();
    assert_eq!(loaded.probability(|&value| value == u128::MAX >> 1), 1.0);
}
