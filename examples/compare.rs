//! Which algorithm should you believe? Four of them on a regression whose answer is known.
//!
//! `cargo run --release --example compare -- --out results` also writes a report and the draws.

use std::process::ExitCode;

use ppl_infer::prelude::*;
use ppl_report::Workbench;

const HEIGHTS: [f64; 12] = [1.3, 1.2, 2.4, 2.3, 3.4, 3.2, 3.7, 4.9, 4.8, 5.7, 5.6, 6.8];
const PRIOR_SD: f64 = 5.0;
const NOISE: f64 = 0.4;

#[derive(Clone, serde::Serialize)]
struct Line {
    intercept: f64,
    slope: f64,
    /// The line's height at x = 15.
    forecast: f64,
}

fn regression(cx: &mut Context) -> Result<Line, Halt> {
    let intercept = cx.sample(Normal::new(0.0, PRIOR_SD))?;
    let slope = cx.sample(Normal::new(0.0, PRIOR_SD))?;
    for (x, height) in (0..).map(f64::from).zip(HEIGHTS) {
        cx.observe(Normal::new(intercept + slope * x, NOISE), height)?;
    }
    Ok(Line { intercept, slope, forecast: intercept + slope * 15.0 })
}

/// Adds the exact answer, by conditioning a normal belief on one point after another.
fn with_exact_answer(workbench: Workbench) -> Workbench {
    let (mut mean, mut variance, mut covariance) = ([0.0; 2], [PRIOR_SD.powi(2); 2], 0.0);
    let mut log_evidence = 0.0;
    for (x, height) in (0..).map(f64::from).zip(HEIGHTS) {
        let gain = [variance[0] + covariance * x, covariance + variance[1] * x];
        let spread = gain[0] + gain[1] * x + NOISE * NOISE;
        let surprise = height - mean[0] - mean[1] * x;
        log_evidence += Normal::new(0.0, spread.sqrt()).log_prob(&surprise);
        mean = [0, 1].map(|own| mean[own] + gain[own] * surprise / spread);
        variance = [0, 1].map(|own| variance[own] - gain[own] * gain[own] / spread);
        covariance -= gain[0] * gain[1] / spread;
    }
    workbench
        .exact("intercept", mean[0], variance[0].sqrt())
        .exact("slope", mean[1], variance[1].sqrt())
        .exact_log_evidence(log_evidence)
}

fn main() -> ExitCode {
    let lines = [
        "importance samples=20000",
        "mh samples=5000",
        "smc particles=2000 rejuvenate=3",
        "smc particles=2000 temper=true",
    ];
    with_exact_answer(Workbench::new("A line through twelve points"))
        .lines(lines)
        .seeds(1..=4)
        .main(&regression)
}
