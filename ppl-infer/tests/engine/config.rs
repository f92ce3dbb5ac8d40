//! Config lines.

use std::time::Duration;

use ppl_infer::config::{ConfigError, Smc};
use ppl_infer::prelude::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn message(line: &str) -> String {
    line.parse::<Config>().unwrap_err().to_string()
}

#[test]
fn numbers_and_times_are_read_as_people_write_them() {
    let config: Config = "  smc  particles=1e4 seed=1_000 timeout=1.5\n".parse().unwrap();
    assert!(matches!(config.algorithm.get(), Some(Smc { particles: 10_000, .. })));
    assert_eq!((config.seed, config.timeout), (1000, Some(Duration::from_millis(1500))));
    assert_eq!(config, "smc particles=10000 seed=1000 timeout=1500ms".parse().unwrap());
    assert_eq!(config, "smc particles=10000 seed=1000 timeout=1.5s".parse().unwrap());
}

#[test]
fn each_mistake_is_named() {
    assert!(message("smc particels=10").ends_with("did you mean `particles`?"));
    assert!(message("rejecton").ends_with("did you mean `rejection`?"));
    assert!(message("").contains("enumerate, rejection, importance, mh, smc, pg"));
    assert!(message("mh samples = 5").contains("no spaces around the `=`"));
    assert_eq!(message("mh seed=1 seed=2"), "`seed` is given twice");
    assert_eq!(message("mh samples=1.5"), r#"`samples` must be a whole number, not "1.5""#);
    assert_eq!(message("smc ess=2"), r#"`ess` must be between 0 and 1, not "2""#);
    assert_eq!(message("pg ancestors=yes"), r#"`ancestors` must be one of true, false, not "yes""#);
    assert!(message("smc particles=1e9").contains("between 1 and 100000000"));
    assert!(message("mh timeout=18446744073709551615s1000ms").contains("must be a time"));
    assert!(message("mh timeout=1e19").contains("between 0 and 1000000000"));
}

#[test]
fn a_typed_config_is_held_to_the_same_limits() {
    for settings in
        [Smc { particles: 0, ..Smc::default() }, Smc { ess: f64::NAN, ..Smc::default() }]
    {
        assert!(matches!(
            infer(&|_: &mut Context| Ok(()), settings),
            Err(ppl_infer::Error::Config(_))
        ));
    }
}

const PAIR: &str = "(samples|particles|seed|threads|limit|chains|warmup|temper|timeout)=[1-9][0-9]{0,2}\
    |(ess|bound|redraw|timeout)=0\\.[0-9]{1,20}|(traces|ancestors|temper)=(true|false)\
    |strategy=(depth|likely)-first|runaway=reject|\\PC{0,6}=\\PC{0,6}";

const VALUE: &str = "[-+]?[0-9]{1,21}|-?[0-9]{0,3}\\.?[0-9]{0,3}(e-?[0-9]{1,3})?|inf|NaN|true|false\
    |([0-9]{1,11}(\\.[0-9])?(ns|us|ms|s|m|h|d|w|M|y)){1,3}|[a-z]{0,9}|residual|breadth-first|error";

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_line_that_parses_survives_printing_and_serde(
        name in "enumerate|rejection|importance|mh|smc|pg|\\PC{0,4}",
        pairs in prop::collection::vec(PAIR, 0..3),
    ) {
        if let Ok(config) = format!("{name} {}", pairs.join(" ")).parse::<Config>() {
            prop_assert_eq!(&config.to_string().parse::<Config>().unwrap(), &config);
            prop_assert_eq!(serde_json::from_value::<Config>(serde_json::json!(config)).unwrap(), config);
        }
    }

    #[test]
    fn every_key_takes_back_what_it_prints_or_refuses_by_name(
        name in "enumerate|rejection|importance|mh|smc|pg",
        place: prop::sample::Index,
        value in VALUE,
    ) {
        let unknown = format!("{name} ?=1").parse::<Config>();
        let Err(ConfigError::UnknownKey { known, .. }) = unknown else { panic!("{unknown:?}") };
        let key = *place.get(&known);
        match format!("{name} {key}={value}").parse::<Config>() {
            Ok(config) => {
                prop_assert_eq!(&format!("{config:#}").parse::<Config>().unwrap(), &config);
                prop_assert_eq!(&config.to_string().parse::<Config>().unwrap(), &config);
            }
            Err(error) => {
                let names_it = matches!(error, ConfigError::InvalidValue { key: own, .. } if own == key);
                prop_assert!(names_it, "{}", error);
            }
        }
    }

    #[test]
    fn a_whole_number_means_the_same_in_every_spelling(lead in 1_u64..9000, zeros in 0_usize..12) {
        let seed = |text: String| format!("mh seed={text}").parse::<Config>().unwrap().seed;
        let expected = lead * 10_u64.pow(zeros as u32);
        prop_assert_eq!(seed(format!("{lead}e{zeros}")), expected);
        prop_assert_eq!(seed(format!("{lead}_{}", "0".repeat(zeros))), expected);
    }
}
