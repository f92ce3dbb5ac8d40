//! How time and memory grow with a job's size, and how much a second core gives.

use std::time::Instant;

use ppl_infer::Model;
use ppl_infer::prelude::*;

use crate::{Data, fastest, models, run};

fn drifting(cx: &mut Context, position: f64, noise: f64, reading: f64) -> Result<f64, Halt> {
    let position = cx.sample(Normal::new(0.9 * position, 1.0))?;
    cx.observe(Normal::new(position, noise), reading)?;
    Ok(position)
}

fn after_a_parameter(cx: &mut Context, readings: &[f64]) -> Result<f64, Halt> {
    let noise = cx.sample(Gamma::new(2.0, 1.0))?;
    cx.fold(0.0, readings, |cx, position, &reading| drifting(cx, position, noise, reading))
}

fn smc<T: Clone + Send + Sync + 'static>(model: &Model<T>, steps: usize, particles: usize) -> f64 {
    fastest(steps * particles, || run(model, &format!("smc particles={particles} ess=1"), 1))
}

/// Linux's record of this process's peak memory.
fn peak_megabytes() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    kilobytes.and_then(|number| number.trim().parse().ok()).unwrap_or(f64::NAN) / 1024.0
}

pub fn print_sizes(data: &Data) {
    println!("| job | unit | size | ns | at 10× the size |\n|---|---|---|---|---|");
    let row = |job: &str, unit: &str, size: usize, time: &dyn Fn(usize) -> f64| {
        println!("| {job} | {unit} | {size} | {:.1} | {:.1} |", time(size), time(10 * size));
    };
    let readings = Data::linear_gaussian(1_000_000);
    let step = "particle-step";
    let peaks = std::cell::RefCell::new(vec![peak_megabytes()]);
    row("`fold`, 100 particles, by steps", step, 100_000, &|steps| {
        let time = smc(&|cx| models::tracker(cx, &readings[..steps]), steps, 100);
        peaks.borrow_mut().push(peak_megabytes());
        time
    });
    row("`fold`, 20 steps, by particles", step, 1_000_000, &|count| {
        smc(&|cx| models::tracker(cx, &readings[..20]), 20, count)
    });
    row("`fold`, 1,000 particles, by steps", step, 100, &|steps| {
        smc(&|cx| models::tracker(cx, &readings[..steps]), steps, 1000)
    });
    row("the same after a sampled parameter", step, 100, &|steps| {
        smc(&|cx| after_a_parameter(cx, &readings[..steps]), steps, 1000)
    });
    row("`scan`, 1,000 particles, by steps", step, 1000, &|steps| {
        let step = |cx: &mut Context, before, &reading: &f64| {
            drifting(cx, before, 1.0, reading).map(|now| (now, now))
        };
        smc(&|cx| cx.scan(0.0, &readings[..steps], step), steps, 1000)
    });
    row("four consecutive folds, 1,000 particles, by steps", step, 1000, &|steps| {
        let step = |cx: &mut Context, before, &reading: &f64| drifting(cx, before, 1.0, reading);
        let parts = || readings[..steps].chunks(steps / 4);
        smc(
            &|cx| parts().try_fold(0.0, |position, part| cx.fold(position, part, step)),
            steps,
            1000,
        )
    });
    row("`mh` on the HMM, by its length", "proposal", 1000, &|steps| {
        let readings = data.sticky_chain(steps);
        fastest(1_000_000, || {
            run(&|cx| models::hmm(cx, data, &readings), "mh samples=1e6 warmup=0 chains=1", 1)
        })
    });
    row("`mh` on a plain loop, by its choices", "choice in a proposal", 100_000, &|steps| {
        let model = |cx: &mut Context| models::tracker_in_a_loop(cx, &readings[..steps]);
        fastest(20 * steps, || run(&model, "mh samples=20 warmup=0 chains=1", 1))
    });
    let peaks = peaks.into_inner();
    println!(
        "\nPeak memory grew by {:.1} MB for 100,000 steps, and {:.1} MB for 1,000,000.",
        peaks[1] - peaks[0],
        peaks[2] - peaks[0]
    );
}

fn compare_threads<T: Clone + Send + Sync + 'static>(job: &str, model: &Model<T>, line: &str) {
    let time = |threads: &str| {
        let once = |_| {
            let started = Instant::now();
            std::hint::black_box(infer(model, format!("{line} {threads}")).expect("a sound model"));
            started.elapsed().as_secs_f64() * 1e3
        };
        (0..7).map(once).fold(f64::INFINITY, f64::min)
    };
    let (one, all) = (time("threads=1"), time(""));
    println!("| {job} | `{line}` | {one:.3} | {all:.3} | {:.2}× |", one / all);
}

pub fn print_threads(data: &Data) {
    println!("| model | line | ms on one thread | by default | gain |\n|---|---|---|---|---|");
    let regression = |cx: &mut Context| models::regression(cx, data);
    compare_threads("regression", &regression, "mh samples=200000");
    compare_threads("regression", &regression, "importance samples=1000000");
    compare_threads("sprinkler", &models::sprinkler, "rejection samples=10000000");
    compare_threads("tracker", &|cx| models::tracker(cx, &data.readings[..100]), "pg sweeps=200");
    let slow_steps = |cx: &mut Context| {
        cx.fold(0.0, &data.readings[..100], |cx, mut position, &reading| {
            for _ in 0..400 {
                position = cx.sample(Normal::new(position, 0.05))?;
            }
            cx.observe(Normal::new(position, 1.0), reading).map(|()| position)
        })
    };
    compare_threads("tracker with steps of about 1 µs", &slow_steps, "smc particles=2000");
    compare_threads("sprinkler", &models::sprinkler, "rejection samples=1000");
    compare_threads(
        "tracker",
        &|cx| models::tracker(cx, &data.readings[..20]),
        "smc particles=200",
    );
}
