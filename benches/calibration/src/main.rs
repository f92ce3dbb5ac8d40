//! How often a default line is wrong without saying so, and warns when it is right.
//!
//! `calibration [SEEDS [LINE,… [MODEL,…]]]`, where SEEDS is like `100..120` and MODEL is part of a name.

mod fixed;
#[path = "../../../ppl-infer/tests/engine/known.rs"]
mod known;
mod open;

use cpu_time::ProcessTime;
use known::Known;
use ppl_infer::prelude::*;

const LINES: &str = "auto,importance,mh,smc,smc temper=true,pg";

/// Counts of runs.
#[derive(Default)]
struct Score {
    runs: u32,
    /// Within 0.15 sd, and 0.3 of the log evidence.
    right: u32,
    right_but_warned: u32,
    /// Over four stated errors off, with no warning but about speed.
    quietly_wrong: u32,
    longest: f64,
}

impl Score {
    /// Counts a run, and describes it unless all is well.
    fn add(&mut self, known: &Known, line: &str) -> Option<String> {
        let began = ProcessTime::now();
        let summary = infer(&known.model, line).map(|own| own.summary());
        (self.runs, self.longest) =
            (self.runs + 1, self.longest.max(began.elapsed().as_secs_f64()));
        let summary = match summary {
            Ok(summary) => summary.expect("a number is a table"),
            Err(error) => return Some(error.to_string()),
        };
        let mean = summary.estimates[0].mean;
        // No run could tell a chance of one in a million from none.
        let figures = [
            (Some(mean), known.mean, (0.15 * known.sd).max(1e-6)),
            (summary.log_evidence, known.log_evidence, 0.3),
        ];
        let misses = figures.iter().filter_map(|&(found, exact, allowed)| {
            found.map(|found| ((found.value - exact).abs(), found.error, allowed))
        });
        let is_right = misses.clone().all(|(miss, _, allowed)| miss <= allowed);
        let is_off = misses
            .clone()
            .any(|(miss, error, allowed)| miss > error.map_or(allowed, |own| 4.0 * own + 1e-9));
        let is_warned = !summary.warnings.is_empty();
        let is_doubted = summary.warnings.iter().any(|own| own.concern.casts_doubt());
        self.right += u32::from(is_right);
        self.right_but_warned += u32::from(is_right && is_warned);
        self.quietly_wrong += u32::from(is_off && !is_doubted);
        let evidence = summary
            .log_evidence
            .map_or(String::new(), |own| format!(", {own} for {:.3}", known.log_evidence));
        let warning = summary.warnings.first().map_or(String::new(), |own| format!("{own:?}"));
        (!is_right || is_off || is_warned)
            .then(|| format!("{mean} for {:.5}{evidence}. {warning}", known.mean))
    }

    fn print(&self, line: &str, model: &str) {
        let Self { runs, right, right_but_warned, quietly_wrong, longest } = self;
        println!(
            "| `{line}` | {model} | {runs} | {right} | {right_but_warned} | {quietly_wrong} | {longest:.2} |"
        );
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let argument = |at, usual: &str| std::env::args().nth(at).unwrap_or(usual.to_owned());
    let (seeds, lines, part) = (argument(1, "100..120"), argument(2, LINES), argument(3, ""));
    let (first, end) = seeds.split_once("..").ok_or("seeds are a range, such as 100..120")?;
    let seeds = first.parse::<u64>()?..end.parse()?;
    let mut models = Vec::from(known::groups());
    models.extend([known::change_points(), known::clusters(), known::concept()]);
    models.extend(open::all().into_iter().chain(fixed::all()));
    models.retain(|known| part.split(',').any(|part| known.name.contains(part)));
    println!(
        "| line | model | runs | right | right, warned | quietly wrong | most CPU s |\n|---|---|---|---|---|---|---|"
    );
    for line in lines.split(',') {
        let mut total = Score::default();
        for known in &models {
            let mut score = Score::default();
            for seed in seeds.clone() {
                let trouble = score.add(known, &format!("{line} seed={seed} threads=1"));
                trouble.inspect(|what| eprintln!("    seed {seed}: {what}"));
            }
            score.print(line, known.name);
            total.runs += score.runs;
            total.right += score.right;
            total.right_but_warned += score.right_but_warned;
            total.quietly_wrong += score.quietly_wrong;
            total.longest = total.longest.max(score.longest);
        }
        total.print(line, "all");
    }
    Ok(())
}
