use std::collections::BTreeMap;

use ppl_infer::prelude::*;
use ppl_infer::summary::text::{count, percent, printable};
use ppl_infer::summary::{Measured, Plain, Table, TableError};
use serde::Serialize;

use super::{normal, walk};

#[derive(Clone, Serialize)]
enum Curve {
    Flat,
    Line { slope: f64 },
    Sum(Box<Curve>, Box<Curve>),
}

fn exactly<T: Clone + Send + Sync + 'static>(values: &[T]) -> Posterior<T> {
    let model = |cx: &mut Context| Ok(cx.choose(values)?.clone());
    infer(&model, "enumerate").unwrap()
}

fn names<T: Serialize>(posterior: &Posterior<T>) -> Vec<String> {
    Table::of(posterior).unwrap().columns().map(|(name, _)| name.to_owned()).collect()
}

#[test]
fn a_discrete_result_prints_as_bars() {
    let expected = "enumerate: exact, from 4 executions; log evidence 0
value  probability
true        0.7500  ██████████████████████████████
false       0.2500  ██████████";
    let posterior = exactly(&[true, true, false, true]);
    assert_eq!(posterior.to_string(), expected);
    assert_eq!(posterior.marginal(Clone::clone).to_string(), expected.split_once('\n').unwrap().1);
}

#[test]
fn structs_flatten_in_order_with_vectors_together() {
    #[derive(Clone, Serialize)]
    struct Fit {
        sizes: Vec<u8>,
        curve: Curve,
        by_key: BTreeMap<&'static str, (bool, f32)>,
    }
    let by_key = BTreeMap::from([("a.b", (true, 1.0))]);
    let short = Fit { sizes: vec![1], curve: Curve::Flat, by_key };
    let long = Fit { sizes: vec![1, 4], curve: Curve::Line { slope: 2.0 }, ..short.clone() };
    let posterior = exactly(&[short, long]);
    assert_eq!(
        names(&posterior),
        [
            "sizes[0]",
            "sizes[1]",
            "curve",
            r#"by_key."a.b"[0]"#,
            r#"by_key."a.b"[1]"#,
            "curve.Line.slope"
        ]
    );
    let summary = posterior.summary().unwrap();
    let second = summary.estimate("sizes[1]").unwrap();
    assert_eq!((second.presence, second.mean.value), (0.5, 4.0));
    assert_eq!(summary.tallies[0].top[1].0, "Line");
}

#[test]
fn a_program_stays_whole_and_a_deep_one_is_refused() {
    let grow = |curve, _| Curve::Sum(Box::new(curve), Box::new(Curve::Flat));
    let summary = exactly(&[(0..2).fold(Curve::Flat, grow)]).summary().unwrap();
    assert_eq!(summary.tallies[0].top[0].0, "Sum(Sum(Flat, Flat), Flat)");
    let deep = exactly(&[(0..500).fold(Curve::Flat, grow)]);
    assert!(matches!(deep.summary(), Err(TableError::TooDeep(_))));
    assert!(deep.to_string().contains("nested more than"));
}

#[test]
fn a_long_vector_is_thinned_and_says_so() {
    let posterior = infer(&|cx: &mut Context| walk(cx, 100, 1.0), "smc particles=50").unwrap();
    let text = posterior.to_string();
    assert!(text.contains("value[0] ") && text.contains("value[99] ") && text.contains("70 more"));
    assert_eq!(format!("{posterior:#}").matches("\nvalue[").count(), 100);
}

#[test]
fn odd_results_and_tiny_runs_print() {
    for line in [
        "mh samples=1",
        "mh samples=4 chains=1",
        "importance samples=1",
        "smc particles=1",
        "pg sweeps=5",
    ] {
        let posterior = infer(&normal, line).unwrap();
        assert!(posterior.to_string().contains("warning: "), "{posterior}");
        for odd in [f64::NAN, f64::INFINITY, f64::MAX, f64::MIN_POSITIVE] {
            let posterior = posterior.map(|&mean| (odd, if mean > 1.0 { odd } else { -odd }));
            assert!(posterior.to_string().contains("value[1]"));
        }
        assert!(names(&posterior.map(|_| ())).is_empty());
        assert!(posterior.map(|_| None::<f64>).to_string().contains("none"));
    }
}

#[test]
fn text_cannot_command_the_terminal() {
    assert_eq!(printable("\u{1b}[2J \\d \"é\"\n\u{202e}"), r#"\u{1b}[2J \d "é"\n\u{202e}"#);
    assert!(
        !exactly(&[BTreeMap::from([("\u{7}", "\u{7}"), ("b", "\u{7}")])])
            .to_string()
            .contains('\u{7}')
    );
    assert!(exactly(&[std::cmp::Ordering::Less]).as_text().to_string().contains("\nLess "));
}

#[test]
fn numbers_print_as_far_as_they_are_known() {
    let text = |value, error| Measured { value, error }.to_string();
    assert_eq!(text(4.41236, Some(0.031)), "4.41±0.03");
    assert_eq!(text(-0.0001, Some(0.097)), "0.0±0.1");
    assert_eq!(text(3.217e-9, Some(2e-11)), "3.22e-9±2e-11");
    assert_eq!(text(-1234.56789, None), "-1234.568");
    assert_eq!([count(999.4), count(1_234_567.0), percent(0.0312)], ["999", "1,234,567", "3.1%"]);
}

#[test]
fn plain_data_survives_json() {
    let value =
        Plain::of(&(f64::NEG_INFINITY, 1.0, u64::MAX, None::<u8>, Curve::Line { slope: 0.1 }))
            .unwrap();
    let json = serde_json::to_string(&value).unwrap();
    assert_eq!(json, r#"["-Infinity",1.0,18446744073709551615,null,{"Line":{"slope":0.1}}]"#);
    assert_eq!(serde_json::from_str::<Plain>(&json).unwrap(), value);
}

#[test]
fn log_likelihoods_are_those_of_each_draw() {
    let posterior = infer(&normal, "mh samples=20 traces=true").unwrap();
    let pointwise = posterior.log_likelihoods(&normal).unwrap();
    assert_eq!(pointwise.draws().count(), 80);
    for (mean, own) in posterior.draws().zip(pointwise.draws()) {
        assert_eq!(*own.value, [Normal::new(*mean.value, 1.0).log_prob(&2.0)]);
    }
}

#[test]
fn integers_too_large_for_a_float_stay_apart() {
    let summary = exactly(&[7, u64::MAX - 1, u64::MAX, u64::MAX]).summary().unwrap();
    let labels: Vec<_> = summary.tallies[0].top.iter().map(|(label, _)| label.as_str()).collect();
    assert_eq!(labels, ["18446744073709551615", "7", "18446744073709551614"]);
}

#[test]
fn a_tiny_sd_adds_no_row_of_zeros_and_hides_no_digit() {
    let row = |usual: f64, other: f64, chance: f64| {
        let model =
            |cx: &mut Context| Ok(if cx.sample(Bernoulli::new(chance))? { other } else { usual });
        infer(&model, "enumerate").unwrap().summary().unwrap().grid().rows[1][1..].join(" ")
    };
    assert_eq!(row(120.0, 121.0, 7.396e-21), "120.0 8.600e-11 120.0 120.0 120.0");
    let narrow = row(120.0, 120.000_000_002, 0.5);
    assert!(narrow.starts_with("120.000000001 ") && narrow.ends_with(" 120.000000002"), "{narrow}");
}
