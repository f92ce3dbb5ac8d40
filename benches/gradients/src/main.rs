//! Times a config line on the thirteen posteriors and their other spellings, and checks its means
//! against their references.
//!
//!     gradient-bench LINE SEEDS [POSTERIOR...]
//!     gradient-bench twins | sizes
//!
//! It prints a line of JSON for each posterior, and fails if a run is off by more than 0.15 sd.
//! The data is in `$PPL_DATA/engine/gradients`.

mod costs;
mod models;
mod spellings;

use std::collections::BTreeMap;
use std::error::Error;

use cpu_time::ProcessTime;
use models::{ALL, Data, Model};
use ppl_infer::prelude::*;
use serde_json::{Value as Json, json};
use spellings::SPELLINGS;

const TOLERANCE: f64 = 0.15;

fn read(name: &str) -> Result<Json, Box<dyn Error>> {
    let folder =
        std::env::var("PPL_DATA").map_err(|_| "set PPL_DATA to the folder of data sets")?;
    Ok(serde_json::from_str(&std::fs::read_to_string(format!(
        "{folder}/engine/gradients/{name}"
    ))?)?)
}

fn data(name: &str) -> Result<Data, Box<dyn Error>> {
    let mut data = read(&format!("data/{name}.json"))?;
    if data["y"][0].is_array() {
        data["table"] = std::mem::replace(&mut data["y"], json!([]));
    }
    Ok(serde_json::from_value(data)?)
}

/// The mean and sd of each parameter, where `z` stands for z[1], z[2] and so on.
fn reference(name: &str, stems: &[&str]) -> Result<Vec<[f64; 2]>, Box<dyn Error>> {
    let all = &read("reference.json")?[name]["parameters"];
    let parts = |&stem: &&str| {
        let numbered = (1..).map_while(move |index| all.get(format!("{stem}[{index}]")));
        all.get(stem).into_iter().chain(numbered).collect::<Vec<_>>()
    };
    let figures =
        |own: &Json| ["mean", "sd"].map(|figure| own[figure].as_f64().unwrap_or(f64::NAN));
    Ok(stems.iter().flat_map(parts).map(figures).collect())
}

fn measure(line: &str, seeds: u64, (name, model): (&str, Model)) -> Result<Json, Box<dyn Error>> {
    let (posterior, _, stems) =
        ALL.into_iter().find(|own| name.starts_with(own.0)).ok_or("no such posterior")?;
    let (data, reference) = (data(posterior)?, reference(posterior, stems)?);
    let (mut seconds, mut effective, mut error, mut gradients, mut divergences) =
        (0.0, 0.0, 0.0, 0, 0);
    let mut concerns = BTreeMap::<String, u64>::new();
    for seed in 1..=seeds {
        let started = ProcessTime::now();
        let posterior = infer(&|cx: &mut Context| model(cx, &data), format!("{line} seed={seed}"))?;
        seconds += started.elapsed().as_secs_f64();
        let mut least = f64::INFINITY;
        for (index, [mean, sd]) in reference.iter().enumerate() {
            let column = posterior.map(|parameters| parameters[index].value());
            let summary = column.summary()?;
            least =
                least.min(summary.estimates[0].ess_bulk.or(summary.effective_draws).unwrap_or(0.0));
            error = ((column.expectation(|&own| own) - mean).abs() / sd).max(error);
        }
        effective += least;
        let stats = &posterior.report().stats;
        gradients += stats.counts.get("gradients").unwrap_or(&0);
        divergences += stats.counts.get("divergences").unwrap_or(&0);
        for warning in &stats.warnings {
            *concerns.entry(format!("{:?}", warning.concern)).or_default() += 1;
        }
    }
    let round = |figure: f64| format!("{figure:.2e}").parse::<f64>().unwrap_or(figure);
    let mean = |total: f64| round(total / seeds as f64);
    Ok(json!({
        "name": name, "cpu_s": mean(seconds), "min_ess": mean(effective), "ess_per_s": round(effective / seconds),
        "gradients": mean(gradients as f64), "divergences": divergences, "max_err": round(error), "concerns": concerns,
    }))
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.first().map(String::as_str) {
        Some("twins") => return Ok(costs::twins()?),
        Some("sizes") => return Ok(costs::sizes()?),
        _ => {}
    }
    let [line, seeds, names @ ..] = &arguments[..] else {
        return Err("expected LINE SEEDS [POSTERIOR...]".into());
    };
    let mut wrong = Vec::new();
    let all = ALL.map(|(name, model, _)| (name, model)).into_iter().chain(SPELLINGS);
    for posterior in all.filter(|own| names.is_empty() || names.iter().any(|name| name == own.0)) {
        let row = measure(line, seeds.parse()?, posterior)
            .unwrap_or_else(|error| json!({"name": posterior.0, "error": error.to_string()}));
        println!("{row}");
        if !row["max_err"].as_f64().is_some_and(|error| error <= TOLERANCE) {
            wrong.push(posterior.0);
        }
    }
    if wrong.is_empty() {
        Ok(())
    } else {
        Err(format!("off by more than {TOLERANCE} sd: {wrong:?}").into())
    }
}
