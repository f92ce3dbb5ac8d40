use std::collections::BTreeMap;

use ppl_infer::prelude::*;
use ppl_report::{Analysis, Comparison, Error, Workbench, histogram, plot};

use super::{exactly, normal};

#[test]
fn a_histogram_follows_the_weights() {
    let text = histogram(&exactly(&[1.0, 2.0, 2.0, 3.0, 3.0, 3.0]), |&value| value).to_string();
    let filled: Vec<_> = text.lines().take(6).map(|row| row.matches('█').count()).collect();
    assert_eq!(filled, [20, 20, 40, 40, 60, 60], "\n{text}");
}

#[test]
fn the_report_has_every_kind_of_plot_and_its_files() {
    let bench = Workbench::new("Normal").lines(["mh samples=100", "smc particles=100"]);
    let folder = tempfile::tempdir().unwrap();
    bench.seeds([3, 5]).with_error_curves().run(&normal).unwrap().save(folder.path()).unwrap();
    for name in [
        "mh_samples=100_seeds=3_5.csv",
        "smc_particles=100_seeds=3_5.json",
        "plots/marginal_next_1.svg",
        "plots/trace_mean_mh_samples=100_seeds=3_5.svg",
        "plots/pair_mean_next_0_smc_particles=100_seeds=3_5.svg",
        "plots/ess_by_step.svg",
        "plots/error_by_time.svg",
    ] {
        assert!(folder.path().join(name).is_file(), "{name}");
    }
    let html = std::fs::read_to_string(folder.path().join("report.html")).unwrap();
    assert_eq!(
        html.matches("<svg").count(),
        std::fs::read_dir(folder.path().join("plots")).unwrap().count()
    );
}

#[test]
fn text_stays_text() {
    let text = "\"></svg></title><script>alert(1)</script>&\u{0}";
    let labels = exactly(&[BTreeMap::from([(text, text)]), BTreeMap::from([(text, "../a")])]);
    let numbers =
        infer(&normal, "mh samples=9").unwrap().map(|fit| BTreeMap::from([(text, fit.next)]));
    for html in [
        Comparison::of(text, [labels]).unwrap().html(),
        Comparison::of(text, [numbers]).unwrap().html(),
    ] {
        assert!(
            html.contains("&lt;script&gt;") && !html.contains("<script") && !html.contains('\0')
        );
        assert_eq!(html.matches("<svg").count(), html.matches("</svg>").count());
    }
}

#[test]
fn odd_numbers_give_sound_pictures() {
    let posterior = infer(&normal, "mh samples=9").unwrap();
    for odd in [0.0, 1e-320, 7.0, 1e14, 1e300, f64::MAX, f64::INFINITY, f64::NAN] {
        let odd = posterior.map(|fit| [odd, odd * fit.mean.signum(), odd + fit.mean]);
        for column in 0..3 {
            assert!(histogram(&odd, |own| own[column]).to_string().contains('─'));
        }
        let html = Comparison::of("", [odd]).unwrap().html();
        let pictures =
            html.split("<svg").skip(1).filter_map(|rest| Some(rest.split_once("</svg>")?.0));
        pictures.for_each(|svg| assert!(!svg.contains("NaN") && !svg.contains("inf,"), "{svg}"));
    }
}

#[test]
fn a_plot_says_what_it_lacks() {
    let smc = [Analysis::of(&infer(&normal, "smc particles=9").unwrap()).unwrap()];
    assert!(matches!(plot::marginal(&smc, "maen"), Err(Error::UnknownColumn(_))));
    assert!(matches!(plot::trace(&smc[0], "mean"), Err(Error::NothingToPlot(_))));
    let pairs = plot::pairs(&smc[0], &["mean", "next[0]", "next[1]"]).unwrap().to_string();
    assert_eq!(pairs.matches("<circle").count(), 3 * 500);
}
