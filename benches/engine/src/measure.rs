//! Times a workload.

use cpu_time::ProcessTime;
use serde::Serialize;

/// What a run found, to be checked against the exact answer or the other runners.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Answer {
    Number(f64),
    /// A chain's draws, row by row.
    Draws {
        columns: usize,
        values: Vec<f64>,
    },
}

pub struct Workload<'a> {
    pub name: String,
    pub runner: &'static str,
    /// The executions, proposals or particle-steps in one run.
    pub units: u64,
    /// From a seed.
    pub run: Box<dyn Fn(u64) -> Answer + 'a>,
}

impl<'a> Workload<'a> {
    pub fn new(
        name: &str,
        runner: &'static str,
        units: u64,
        run: impl Fn(u64) -> Answer + 'a,
    ) -> Self {
        Self { name: name.to_owned(), runner, units, run: Box::new(run) }
    }

    /// Prints a line of JSON for each of `repeats` runs, after one that warms the caches.
    pub fn report(&self, repeats: u64) {
        (self.run)(0);
        for seed in 1..=repeats {
            let started = ProcessTime::now();
            let answer = (self.run)(seed);
            let seconds = started.elapsed().as_secs_f64();
            let Self { name, runner, units, .. } = self;
            let row = serde_json::json!({ "workload": name, "runner": runner, "units": units, "seconds": seconds, "answer": answer });
            println!("{row}");
        }
    }
}

/// The least CPU time of three calls, in nanoseconds for each of `units`.
pub fn fastest<R>(units: usize, work: impl Fn() -> R) -> f64 {
    let time = |_| {
        let started = ProcessTime::now();
        std::hint::black_box(work());
        started.elapsed().as_secs_f64()
    };
    (0..3).map(time).fold(f64::INFINITY, f64::min) * 1e9 / units as f64
}
