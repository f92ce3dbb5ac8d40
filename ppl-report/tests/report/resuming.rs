use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::Path;
use std::time::Duration;

use ppl_infer::prelude::*;
use ppl_report::{Checkpoints, Error, load, stream};

type Model<'a> = &'a ppl_infer::Model<'a, (f64, usize)>;
type Drawn = Posterior<(f64, usize)>;

fn series(cx: &mut Context, last: f64) -> Result<(f64, usize), Halt> {
    let noise = cx.sample_real(Gamma::new(4.0, 4.0))?;
    let count = cx.sample(Poisson::new(2.0))?;
    cx.fold(Real::from(count as f64), [0.5, 1.0, last], |cx, at, reading| {
        let at = cx.sample_real(Normal::new(at, 1.0))?;
        cx.observe(Normal::new(at, noise), reading).map(|()| at)
    })?;
    Ok((noise.value(), count))
}

fn smooth(cx: &mut Context) -> Result<(f64, usize), Halt> {
    let scale = cx.sample_real(Beta::new(2.0, 2.0))?;
    let mean = cx.sample_real(Gamma::new(2.0, 1.0))?;
    cx.observe_all(Normal::new(mean, scale), &[0.9, 1.4, 0.2])?;
    Ok((scale.value(), 0))
}

const SERIES: Model = &|cx| series(cx, 2.0);

fn resume(folder: &Path, line: &str, model: Model) -> Result<Drawn, Error> {
    Checkpoints::new(folder).run(Inference::new(line)?, &model)
}

/// Ends the run without warning after `rounds` rounds, and gives how far its first one came.
fn kill(folder: &Path, line: &str, model: Model, mut rounds: u32) -> (u64, Option<Drawn>) {
    let mut first = None;
    let inference = Inference::new(line).unwrap().on_progress(|progress| {
        first.get_or_insert(progress.done);
        rounds = rounds.checked_sub(1).unwrap_or_else(|| resume_unwind(Box::new(())));
    });
    let checkpoints = Checkpoints::new(folder).every(Duration::ZERO);
    let ended = catch_unwind(AssertUnwindSafe(|| checkpoints.run(inference, &model)));
    (first.unwrap_or(0), ended.ok().map(Result::unwrap))
}

/// All that is saved of it, but for its time.
fn bits(posterior: &Drawn) -> serde_json::Value {
    let mut text = Vec::new();
    ppl_report::write_json(posterior, &mut text).unwrap();
    let mut saved: serde_json::Value = serde_json::from_slice(&text).unwrap();
    saved["report"]["elapsed"] = posterior.expectation(|own| own.0).into();
    // Where trajectories diverged is told from those since the last checkpoint.
    let warnings = saved["report"]["warnings"].as_array_mut().unwrap();
    warnings.iter_mut().for_each(|warning| warning["message"] = "".into());
    saved
}

#[test]
fn a_run_that_is_killed_again_and_again_ends_with_the_same_bits() {
    let sticky: Model = &|cx| {
        let mut at = 0.0;
        for _ in 0..40 {
            at = cx.sample(StudentT::new(3.0, at, 1.0))?;
        }
        Ok((at, 0))
    };
    let even: Model = &|cx| {
        let count = cx.sample(Poisson::new(5.0))?;
        cx.condition(count % 2 == 0).map(|()| (0.0, count))
    };
    // Some chains first meet these after their warm-up.
    let far_wall: Model = &|cx| {
        let x = cx.sample_real(Normal::new(0.0, 1.0))?;
        cx.condition(x < 3.0).map(|()| (x.value(), 0))
    };
    let late_weight: Model = &|cx| {
        let x = cx.sample_real(Normal::new(0.0, 1.0))?.value();
        if x > 2.0 { cx.factor(1.0) } else { Ok(()) }.map(|()| (x, 0))
    };
    // Too large to list, so that `auto` gives up its first line.
    let coins: Model = &|cx| {
        let heads =
            cx.repeat(70, |cx| cx.sample(Bernoulli::new(0.5)))?.iter().filter(|&&own| own).count();
        cx.observe(Normal::new(heads as f64, 3.0), 40.0).map(|()| (0.0, heads))
    };
    let lines: [(&str, Model); 13] = [
        ("auto effective=50", coins),
        ("auto", &smooth),
        ("mh samples=3001 warmup=50 thin=3 traces=true", SERIES),
        ("mh warmup=20 chains=2", sticky),
        ("pg particles=5 sweeps=300 warmup=10", SERIES),
        ("pg particles=5 sweeps=300 warmup=10 population=true", SERIES),
        ("nuts samples=400 warmup=60 accept=0.95", &smooth),
        ("nuts samples=300 warmup=60", SERIES),
        ("nuts samples=600 warmup=20", far_wall),
        ("nuts samples=600 warmup=20 chains=3", late_weight),
        ("importance samples=9000 threads=1 traces=true", SERIES),
        ("rejection samples=300 threads=1", even),
        ("vi samples=2000 threads=1", &smooth),
    ];
    for (line, model) in lines {
        let folder = tempfile::tempdir().unwrap();
        let mut starts = Vec::new();
        // Each resumption makes the enumeration that was given up again, so it is killed less often.
        let pace = if line == "auto effective=50" { 8 } else { 1 };
        let resumed = (1..).step_by(pace).find_map(|rounds| {
            let (start, ended) = kill(folder.path(), line, model, rounds);
            starts.push(start);
            ended
        });
        let (resumed, whole) = (resumed.unwrap(), infer(&model, line).unwrap());
        assert!(starts.last() > starts.first(), "{line}: {starts:?}");
        assert!(bits(&resumed)["draws"] == bits(&whole)["draws"], "{line}");
        assert!(bits(&resumed) == bits(&whole), "{line}");
        assert!(bits(&resume(folder.path(), line, model).unwrap()) == bits(&whole), "{line}");
        assert_eq!(
            whole.report().attempt > 0,
            ["mh warmup=20 chains=2", "auto effective=50"].contains(&line)
        );
        if line.ends_with("traces=true") {
            let best = |own: &Drawn| own.best_trace(&model).unwrap().log_joint();
            assert_eq!(best(&resumed), best(&whole));
        }
    }
}

#[test]
fn a_finished_run_is_topped_up_and_merges_with_a_shorter_one() {
    let folder = tempfile::tempdir().unwrap();
    let short = resume(folder.path(), "mh samples=800", SERIES).unwrap();
    let (start, long) = kill(folder.path(), "mh samples=2000", SERIES, u32::MAX);
    let (long, whole) = (long.unwrap(), infer(&SERIES, "mh samples=2000").unwrap());
    assert!(start > 4 * 10_800 && bits(&long)["draws"] == bits(&whole)["draws"]);
    assert!(bits(&resume(folder.path(), "mh samples=800", SERIES).unwrap()) == bits(&short));
    let other = infer(&SERIES, "mh samples=500 seed=1").unwrap();
    assert_eq!(Posterior::merge([long, other]).unwrap().draws().count(), 10_000);

    resume(folder.path(), "auto effective=50", &smooth).unwrap();
    let long = resume(folder.path(), "auto", &smooth).unwrap();
    assert!(bits(&long)["draws"] == bits(&infer(&smooth, "auto").unwrap())["draws"]);

    resume(folder.path(), "importance samples=1000", SERIES).unwrap();
    let long = resume(folder.path(), "importance samples=5000", SERIES).unwrap();
    let distinct = long.marginal(|own| own.0.to_bits()).iter().len();
    assert_eq!((distinct, long.report().executions), (long.iter().count(), 5000));
}

#[test]
fn another_model_or_a_damaged_file_is_refused() {
    let (folder, line) = (tempfile::tempdir().unwrap(), "mh samples=99");
    let refusal = |line, model| resume(folder.path(), line, model).unwrap_err().to_string();
    let first = resume(folder.path(), line, SERIES).unwrap();
    let other_result: Model = &|cx| series(cx, 2.0).map(|(noise, count)| (noise * noise, count));
    for model in [&|cx: &mut Context| series(cx, 2.1), other_result] {
        for line in [line, "mh samples=500"] {
            assert!(refusal(line, model).contains("another model"));
        }
    }
    for name in ["mh_samples=99.checkpoint", "mh_samples=99.draws"] {
        let path = folder.path().join(name);
        let whole = std::fs::read(&path).unwrap();
        for place in (0..whole.len()).step_by(whole.len() / 20) {
            let mut flipped = whole.clone();
            flipped[place] ^= 1;
            for damaged in [&flipped[..], &whole[..place]] {
                std::fs::write(&path, damaged).unwrap();
                assert!(refusal(line, SERIES).contains("remove it"));
            }
        }
        std::fs::write(&path, whole).unwrap();
    }
    assert!(bits(&resume(folder.path(), line, SERIES).unwrap()) == bits(&first));
}

#[test]
fn what_cannot_be_saved_says_so_before_its_first_round() {
    let folder = tempfile::tempdir().unwrap();
    let odd: Model = &|cx| cx.sample(Delta::new((0.5, 1)));
    for (line, model) in [("smc", SERIES), ("enumerate", odd), ("mh", odd)] {
        let inference = Inference::new(line).unwrap().on_progress(|_| panic!("{line} began"));
        let error = Checkpoints::new(folder.path()).run(inference, &model).unwrap_err();
        assert!(matches!(error, Error::Infer(ppl_infer::Error::CannotSave(_))), "{error}");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_stream_that_was_cut_off_loads_its_whole_draws() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.json");
    for (line, loads) in
        [("mh samples=5", true), ("importance samples=20", true), ("smc particles=20", false)]
    {
        stream(Inference::new(line).unwrap(), &SERIES, &path).unwrap();
        let text = std::fs::read_to_string(&path).unwrap();
        for end in (0..text.len() - 2).step_by(7) {
            std::fs::write(&path, &text[..end]).unwrap();
            let draws = text[..end]
                .lines()
                .filter(|own| own.starts_with(r#"{"chain""#) && own.contains("]}"));
            let found = load(&path).ok().map(|own: Drawn| (own.draws().count(), own.is_partial()));
            assert_eq!(found, Some((draws.count(), true)).filter(|&(count, _)| loads && count > 0));
        }
        if loads {
            let other = |model: Model| infer(&model, format!("{line} seed=1")).unwrap();
            let merged = Posterior::merge([other(SERIES), load(&path).unwrap()]).unwrap();
            assert_eq!(merged.log_evidence(), None);
            assert!(Posterior::merge([other(&smooth), load(&path).unwrap()]).is_err());
        }
    }
}
