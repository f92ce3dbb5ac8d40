//! The Monte Carlo errors that a run states, against the spread that runs really have.

use ppl_infer::prelude::*;
use ppl_infer::summary::{Measured, Summary};

use super::{normal, walk};

/// Over 100 seeds, the spread is known to 7%, so that an honest error is within these bounds.
fn assert_honest(what: &str, runs: &[Summary], pick: impl Fn(&Summary) -> Measured) {
    let count = runs.len() as f64;
    let all = || runs.iter().map(&pick);
    let mean = all().map(|own| own.value).sum::<f64>() / count;
    let real = all().map(|own| (own.value - mean).powi(2)).sum::<f64>() / (count - 1.0);
    let stated = all().map(|own| own.error.unwrap().powi(2)).sum::<f64>() / count;
    let ratio = (stated / real).sqrt();
    assert!((0.65..1.5).contains(&ratio), "{what}: the stated error is {ratio} times the real one");
}

fn summaries<T: Clone + Send + Sync + serde::Serialize + 'static>(
    model: &(impl Fn(&mut Context) -> Result<T, Halt> + Sync),
    line: &str,
) -> Vec<Summary> {
    let run = |seed| {
        infer(model, format!("{line} seed={seed} threads=1").as_str()).unwrap().summary().unwrap()
    };
    (0..100).map(run).collect()
}

#[test]
fn every_sampler_states_its_real_error() {
    for line in [
        "rejection samples=500",
        "importance samples=1000",
        "mh samples=500",
        "smc particles=1000 temper=true rejuvenate=1",
        "pg sweeps=200 particles=4 rejuvenate=0",
        "pg sweeps=100 particles=4 rejuvenate=0 population=true",
    ] {
        let runs = summaries(&normal, line);
        assert_honest(line, &runs, |own| own.estimates[0].mean);
        assert_honest(line, &runs, |own| own.estimates[0].sd);
        assert_honest(line, &runs, |own| own.estimates[0].quantiles[1]);
        if runs[0].log_evidence.is_some_and(|evidence| evidence.error.is_some()) {
            assert_honest(line, &runs, |own| own.log_evidence.unwrap());
        }
    }
}

#[test]
fn resampled_particles_do_not_pass_for_independent() {
    let ends = |cx: &mut Context| walk(cx, 20, 1.0).map(|path| (path[0], path[19]));
    for resampling in ["systematic", "multinomial", "residual"] {
        let runs = summaries(&ends, &format!("smc particles=2000 ess=1 resampling={resampling}"));
        assert_honest(resampling, &runs, |own| own.estimates[0].mean);
        assert_honest(resampling, &runs, |own| own.estimates[1].mean);
        let [start, end] = [0, 1].map(|column| runs[0].estimates[column].ess_bulk.unwrap());
        assert!(start < end / 4.0, "{start} against {end}");
    }
}

#[test]
fn probabilities_and_rare_columns_state_their_real_error() {
    let large = |cx: &mut Context| normal(cx).map(|mean| mean > 0.5);
    assert_honest("tally", &summaries(&large, "mh samples=500"), |own| own.tallies[0].top[0].1);
    let if_large = |cx: &mut Context| normal(cx).map(|mean| (mean > 1.0).then_some(mean));
    assert_honest("option", &summaries(&if_large, "mh samples=500"), |own| own.estimates[0].mean);
}

#[test]
fn a_prediction_is_no_surer_than_the_draws_that_it_starts_from() {
    for line in ["importance samples=200", "smc particles=200"] {
        let predicted = |seed| {
            let posterior = infer(&normal, format!("{line} seed={seed}")).unwrap();
            posterior
                .predict(|cx, &mean| cx.sample(Normal::new(mean, 0.1)))
                .unwrap()
                .summary()
                .unwrap()
        };
        let runs: Vec<_> = (0..100).map(predicted).collect();
        assert_honest(line, &runs, |own| own.estimates[0].mean);
    }
}
