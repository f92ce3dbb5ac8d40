//! A broken model gets an error with its line: no hang, no panic and no made-up posterior.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use ppl_infer::prelude::*;
use ppl_infer::{Error, Fault, Model};

use crate::agreement::{WEIGHTED, assert_agrees, assert_close, case, coin};

const ALL: [&str; 8] = [
    "enumerate",
    "rejection samples=100",
    "importance samples=100",
    "mh samples=100",
    "smc particles=100",
    "smc particles=100 rejuvenate=1 ess=1",
    "smc particles=100 temper=true",
    "pg particles=5 sweeps=20 ancestors=true",
];

#[track_caller]
fn assert_fails<T>(model: &Model<T>, keys: &str, line_number: u32, is_it: impl Fn(&Fault) -> bool)
where
    T: Clone + Send + Sync + 'static,
{
    for line in ALL {
        match infer(model, format!("{line} {keys}")) {
            Err(Error::Model(failure)) => {
                assert!(is_it(failure.fault()), "{line}: {failure}");
                assert!(
                    failure.to_string().starts_with(&format!("{}:{line_number}:", file!())),
                    "{line}: {failure}"
                );
            }
            other => panic!("{line}: {:?}", other.map(|_| "a posterior")),
        }
    }
}

#[test]
fn an_invalid_parameter() {
    let is_invalid = |fault: &Fault| matches!(fault, Fault::InvalidParameter(_));
    assert_fails(&|cx| cx.sample(Bernoulli::new(1.5)), "", line!(), is_invalid);
    assert_fails(&|cx| cx.observe(Normal::new(0.0, -1.0), 0.0), "", line!(), is_invalid);
    assert_fails(&|cx| cx.observe_all(Bernoulli::new(1.5), &[true]), "", line!(), is_invalid);
    let bad = Gamma::new(f64::NAN, 1.0);
    let step = (|cx: &mut Context, _, _| cx.sample(bad), line!());
    assert_fails(&|cx| cx.fold(0.0, 0..3, step.0), "", step.1, is_invalid);
    let error = infer(&|cx: &mut Context| cx.sample(Normal::new(0.0, 0.0)), "mh").unwrap_err();
    assert!(error.to_string().ends_with("Normal's sd must be positive and finite, but it is 0"));
}

#[test]
fn a_weight_that_is_nan_or_infinite() {
    let is_invalid = |fault: &Fault| matches!(fault, Fault::InvalidWeight(_));
    assert_fails(&|cx| cx.factor(f64::NAN), "", line!(), is_invalid);
    assert_fails(&|cx| cx.factor(f64::INFINITY), "", line!(), is_invalid);
    assert_fails(&|cx| cx.observe(Uniform::new(0.0, 1.0), f64::NAN), "", line!(), is_invalid);
}

#[test]
fn the_models_own_error_is_never_a_rejection() {
    let is_own = |fault: &Fault| matches!(fault, Fault::Model(_));
    assert_fails(&|_| Ok("x".parse::<u8>()?), "", line!(), is_own);
    assert_fails(&|cx| cx.choose::<u8>(&[]).copied(), "", line!(), is_own);
    let step = (|_: &mut Context, _, _| Ok("x".parse::<u8>()?), line!());
    assert_fails(&|cx| Ok(cx.fold(0, 0..2, step.0).unwrap_or(0)), "", step.1, is_own);
}

#[test]
fn a_condition_that_never_holds_is_named() {
    let never = line!() + 4;
    let model = |cx: &mut Context| {
        let x = cx.sample(DiscreteUniform::new(0, 9))?;
        cx.condition(x > 0)?;
        cx.condition(x > 9)
    };
    for line in ALL {
        let bounded = ["rejection", "mh", "pg"].iter().any(|name| line.starts_with(name));
        let keys = if bounded { "attempts=5000" } else { "" };
        let error = infer(&model, format!("{line} {keys}")).unwrap_err();
        assert!(error.found_nothing(), "{line}: {error}");
        assert!(error.to_string().contains(&format!("failures.rs:{never}:")), "{line}: {error}");
    }
}

#[test]
fn a_hopeless_search_ends_by_itself() {
    let model = |cx: &mut Context| cx.repeat(200, coin).and_then(|_| cx.factor(-1000.0));
    assert!(matches!(infer(&model, "rejection"), Err(Error::NoneAccepted { best: -1000.0, .. })));
    let model = |cx: &mut Context| {
        (0..200).try_for_each(|_| cx.factor(0.0)).and_then(|()| cx.condition(false))
    };
    assert!(matches!(infer(&model, "mh"), Err(Error::Impossible { .. })));
}

#[test]
fn a_model_that_never_ends() {
    let is_long = |fault: &Fault| matches!(fault, Fault::TooLong(5000));
    let sure = |cx: &mut Context| cx.sample(Delta::new(0)).map(drop);
    assert_fails(&|cx| (0..).try_for_each(|_| sure(cx)), "limit=5000", line!() - 1, is_long);
    assert_fails(&|cx| (0..).try_for_each(|_| cx.factor(0.0)), "limit=5000", line!(), is_long);
    assert_fails(&|cx| cx.fold((), 0_u64.., |_, (), _| Ok(())), "limit=5000", line!(), is_long);
}

/// The line of the effect in [`descend`].
const DESCENT: u32 = line!() + 4;

fn descend(cx: &mut Context, p: f64) -> Result<u32, Halt> {
    let frame = std::hint::black_box([0_u8; 2000]);
    let goes_on = cx.sample(Bernoulli::new(p))?;
    Ok(if goes_on { 1 + descend(cx, p)? + u32::from(std::hint::black_box(frame)[0]) } else { 0 })
}

#[test]
fn runaway_recursion_is_an_error_on_any_thread() {
    let is_deep = |fault: &Fault| matches!(fault, Fault::TooDeep);
    let on_a_small_stack = std::thread::Builder::new().stack_size(256 << 10);
    let fails = move || assert_fails(&|cx| descend(cx, 1.0), "", DESCENT, is_deep);
    on_a_small_stack.spawn(fails).unwrap().join().unwrap();

    let only_on_workers = |cx: &mut Context| {
        std::thread::sleep(Duration::from_millis(1));
        descend(cx, f64::from(rayon::current_thread_index().is_some()))
    };
    let error = infer(&only_on_workers, "importance samples=64 threads=2").unwrap_err();
    assert!(matches!(error, Error::Model(failure) if is_deep(failure.fault())));
}

#[test]
fn deep_recursion_that_ends_is_fine() {
    let depth = infer(&|cx: &mut Context| descend(cx, 0.9995), "importance samples=50").unwrap();
    assert!(depth.iter().any(|(&depth, _)| depth > 4000));
}

#[test]
fn endless_nesting_is_an_error() {
    fn nest(cx: &mut Context) -> Result<bool, Halt> {
        cx.sample(infer(&nest, "enumerate")?)
    }
    assert!(infer(&nest, "enumerate").unwrap_err().to_string().contains("nested 10,000 deep"));
}

#[test]
fn runaways_can_be_rejected_and_counted() {
    let model = |cx: &mut Context| {
        let endless = cx.sample(Bernoulli::new(0.25))?;
        while endless && cx.sample(Delta::new(true))? {}
        Ok(endless)
    };
    for line in ALL {
        let posterior = infer(&model, format!("{line} runaway=reject limit=20")).unwrap();
        assert_eq!(posterior.probability(|&endless| endless), 0.0, "{line}");
        assert!(posterior.report().runaways > 0, "{line}");
    }
    let share = |seed| {
        let posterior =
            infer(&model, format!("importance samples=500 runaway=reject limit=20 seed={seed}"))
                .unwrap();
        posterior.report().runaways as f64 / posterior.report().executions as f64
    };
    assert_agrees(&(0..20).map(share).collect::<Vec<_>>(), 0.25, 0.43, "the share of runaways");
}

#[test]
fn randomness_of_the_models_own_is_revealed() {
    let calls = AtomicU64::new(0);
    let own_bias = || 0.1 + 0.8 * Random::new(calls.fetch_add(1, Ordering::Relaxed)).uniform();
    let model = |cx: &mut Context| cx.sample(Bernoulli::new(own_bias()));
    // Rejection and importance sampling never replay, so it does them no harm.
    for line in
        ALL.iter().filter(|line| !line.contains("rejection") && !line.contains("importance"))
    {
        let error = infer(&model, line).unwrap_err();
        assert!(
            matches!(error, Error::Model(failure) if matches!(failure.fault(), Fault::NotRepeatable))
        );
    }
}

#[test]
fn a_halt_that_the_model_drops_still_counts() {
    let model = |cx: &mut Context| {
        let heads = coin(cx).unwrap_or(false);
        let _ = cx.condition(heads);
        let _ = cx.fold((), 0..2, |cx, (), _| cx.factor(-1.0).or(Ok(())));
        Ok(heads)
    };
    for line in ALL {
        assert_eq!(infer(&model, line).unwrap().probability(|&heads| heads), 1.0, "{line}");
    }
    let is_invalid = |fault: &Fault| matches!(fault, Fault::InvalidWeight(_));
    assert_fails(&|cx| Ok(cx.factor(f64::NAN).is_ok()), "", line!(), is_invalid);

    let stubborn = |cx: &mut Context| {
        while cx.condition(false).is_err() {}
        Ok(())
    };
    let error = infer(&stubborn, "importance limit=1000").unwrap_err();
    assert!(
        matches!(error, Error::Model(failure) if matches!(failure.fault(), Fault::IgnoredHalt))
    );
}

#[test]
fn a_continuous_choice_cannot_be_enumerated() {
    let error =
        infer(&|cx: &mut Context| cx.sample(Normal::new(0.0, 1.0)), "enumerate").unwrap_err();
    assert!(error.to_string().contains("continuous choice cannot be enumerated; use `importance`"));
}

#[test]
fn a_misspelt_name_gets_a_suggestion() {
    let model = |cx: &mut Context| cx.sample(Normal::new(0.0, 1.0).named("slope"));
    let inference = || Inference::new("mh samples=10").unwrap();
    let by_proposal =
        |_: &Choices, _: &mut Random| Some(Move::symmetric(Choices::new().with("slop", 1.0)));
    for wrong in [
        inference().fix("slop", 1.0),
        inference().given("slop", 1.0),
        inference().start("slop", 1.0),
        inference().proposal(1.0, by_proposal),
    ] {
        let message = wrong.run(&model).unwrap_err().to_string();
        assert_eq!(message, "no execution reached a choice named `slop`; did you mean `slope`?");
    }
    let flip = |cx: &mut Context| cx.sample(Bernoulli::new(0.5).named("heads"));
    for line in ALL {
        let started = |name| Inference::new(line).unwrap().start(name, true).run(&flip).map(drop);
        assert!(started("heads").is_ok(), "{line}");
        assert!(started("head").unwrap_err().to_string().ends_with("`heads`?"), "{line}");
    }
    let few_attempts = Inference::new("mh attempts=5").unwrap().start("head", true).run(&flip);
    assert!(matches!(few_attempts, Err(Error::UnknownName { .. })));
    let error = inference().fix("slope", true).run(&model).unwrap_err();
    assert!(error.to_string().ends_with("the value given for `slope` is not a `f64`"));
}

#[test]
fn a_stop_returns_what_was_gathered_marked_as_partial() {
    for line in [
        "enumerate",
        "rejection samples=1e11",
        "importance samples=1e11",
        "mh samples=1e11 warmup=10",
        "pg particles=2 sweeps=1e11 warmup=0",
    ] {
        let (stop, runs) = (AtomicBool::new(false), AtomicU64::new(0));
        let model = |cx: &mut Context| {
            stop.store(runs.fetch_add(1, Ordering::Relaxed) > 2000, Ordering::Relaxed);
            (0..60).try_fold(false, |_, _| coin(cx))
        };
        let posterior = Inference::new(line).unwrap().stop_when(&stop).run(&model).unwrap();
        assert!(posterior.is_partial() && posterior.report().partial, "{line}");
        assert!((0.2..0.8).contains(&posterior.probability(|&last| last)), "{line}");
    }
}

#[test]
fn a_timeout_ends_any_algorithm() {
    assert!(infer(&coin, "importance samples=1e11 timeout=500ms").unwrap().is_partial());
    let endless = |cx: &mut Context| cx.fold((), 0_u64.., |cx, (), _| cx.sample(Delta::new(())));
    for line in ALL {
        let error = infer(&endless, format!("{line} limit=1e15 timeout=20ms")).unwrap_err();
        assert!(matches!(error, Error::Interrupted), "{line}: {error}");
    }
}

#[test]
fn smc_under_a_timeout_gives_a_whole_run_with_fewer_particles() {
    let slow = |cx: &mut Context| {
        cx.fold(0, 0..4, |cx, steps, _| {
            std::thread::sleep(Duration::from_micros(100));
            coin(cx).and_then(|_| cx.factor(-1.0)).map(|()| steps + 1)
        })
    };
    let cut_short = infer(&slow, "smc particles=20000 timeout=700ms").unwrap();
    assert!(cut_short.is_partial() && (4..20_000).contains(&cut_short.report().particles));
    assert_eq!(cut_short.probability(|&steps| steps == 4), 1.0);
    assert_close(cut_short.log_evidence().unwrap(), -4.0);
    assert!(cut_short.to_string().contains("a whole run of that size"));

    // The small runs die here, and leave no mark on one that has time.
    let rare = |cx: &mut Context| {
        let x = cx.sample(Uniform::new(0.0, 1.0))?;
        cx.condition(x < 0.002).map(|()| x)
    };
    let [free, timed] = ["smc", "smc timeout=1h"].map(|line| infer(&rare, line).unwrap());
    assert!(!timed.is_partial() && free.iter().eq(timed.iter()));
}

#[test]
fn work_that_cannot_fit_in_memory_is_refused_early() {
    let runs = AtomicU64::new(0);
    let counted = |cx: &mut Context| {
        runs.fetch_add(1, Ordering::Relaxed);
        coin(cx)
    };
    for line in ["rejection samples=1e12", "importance samples=1e12", "mh samples=1e12 warmup=0"] {
        assert!(matches!(infer(&counted, line), Err(Error::TooManyDraws(_))), "{line}");
    }
    assert!(runs.into_inner() < 100_000_000);
    // Each needs over 200 terabytes, which is more than a process can address.
    let long = |cx: &mut Context| cx.repeat(100_000, coin);
    for line in
        ["smc particles=1e8 rejuvenate=1", "smc particles=1e8 traces=true", "pg particles=1e8"]
    {
        assert!(matches!(infer(&long, line), Err(Error::OutOfMemory { .. })), "{line}");
    }
}

#[test]
fn a_timeout_reaches_a_nested_inference() {
    let outer = |cx: &mut Context| {
        cx.sample(infer(&|cx: &mut Context| cx.condition(false), "rejection attempts=1e15")?)
    };
    assert!(matches!(infer(&outer, "importance timeout=20ms"), Err(Error::Interrupted)));
}

#[test]
fn a_run_with_no_effect_still_uses_up_patience() {
    let mut runner = ppl_infer::handler::Runner::new(0);
    runner.run(&|cx| cx.condition(false)).unwrap();
    assert_eq!(runner.tally.effects, 1);
}

#[test]
fn an_endless_loop_of_conditions_is_refused() {
    let model = |cx: &mut Context| {
        (0..).try_for_each(|_| cx.sample(Bernoulli::new(0.9)).and_then(|holds| cx.condition(holds)))
    };
    assert!(infer(&model, "smc particles=100").unwrap_err().to_string().contains("or no end"));
}

#[test]
fn the_limit_means_the_same_under_every_algorithm() {
    let endless_branch = |cx: &mut Context| {
        let endless = coin(cx)?;
        cx.fold((), 0..if endless { u64::MAX } else { 2 }, |_, (), _| Ok(())).map(|()| endless)
    };
    // A step of one coin and 30 factors is within the limit, and one with 60 is not.
    let long_steps = |cx: &mut Context| {
        cx.fold(0.0, 0..3, |cx, total, _| {
            let length = cx.sample(DiscreteUniform::new(0, 2))?;
            (0..30 * length).try_for_each(|_| cx.factor(0.0)).map(|()| total + f64::from(length))
        })
    };
    for line in ALL {
        let line = format!("{line} runaway=reject limit=50");
        assert_eq!(
            infer(&endless_branch, &line).unwrap().probability(|&endless| endless),
            0.0,
            "{line}"
        );
    }
    let lines = [WEIGHTED, &["enumerate"]]
        .concat()
        .iter()
        .map(|line| format!("{line} runaway=reject limit=50"))
        .collect::<Vec<_>>();
    let exact =
        case(long_steps).expect(|&total| total, 1.5).log_evidence(3.0 * (2.0_f64 / 3.0).ln());
    exact.holds_under(&lines.iter().map(String::as_str).collect::<Vec<_>>());
}
