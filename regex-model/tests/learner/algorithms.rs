use regex_model::{Answer, Error, Examples, Options, learn};

use crate::assert_within;

fn under(line: &str) -> Result<Answer, Error> {
    let examples = Examples::new(["A-12", "Q-907", "K-5"], ["A12", "AB-1"])?;
    learn(&examples, &Options { infer: Some(line.parse().unwrap()), ..Options::default() })
}

#[test]
fn every_sampler_finds_the_regex() {
    for line in [
        "enumerate",
        "importance samples=2000",
        "mh samples=500 warmup=0",
        "smc particles=2000",
        "smc particles=50 temper=true",
        "pg particles=20 sweeps=20",
    ] {
        assert_within(1, "[A-Z]-[0-9]+", &under(line).unwrap());
    }
}

#[test]
fn threads_do_not_change_the_answer() {
    let line = "mh samples=500 warmup=0";
    assert_eq!(
        under(&format!("{line} threads=1")).unwrap(),
        under(&format!("{line} threads=3")).unwrap()
    );
}
