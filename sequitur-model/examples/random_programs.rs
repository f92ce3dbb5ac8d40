//! Scores the structure learner on random programs, and shows each one that it gets wrong.
//!
//! `cargo run --release -p sequitur-model --example random_programs -- FIRST_SEED SEEDS [FAMILY]`

#[path = "../tests/all/structure/programs.rs"]
mod programs;

use programs::{FAMILIES, Trial};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let first: u64 = arguments.next().map_or(Ok(0), |text| text.parse())?;
    let seeds: u32 = arguments.next().map_or(Ok(20), |text| text.parse())?;
    let only = arguments.next();
    println!(
        "| family | programs passed | fresh accepted | near misses rejected | samples valid |"
    );
    for family in FAMILIES.into_iter().filter(|it| only.as_ref().is_none_or(|only| only == it.name))
    {
        let (mut passed, mut totals) = (0, [0.0; 3]);
        for seed in first..first + u64::from(seeds) {
            let trial = Trial::run(family, seed);
            totals.iter_mut().zip(trial.scores).for_each(|(total, score)| *total += score);
            if trial.passes() {
                passed += 1;
            } else {
                let Trial { pattern, structure, scores } = trial;
                let learned = structure.outline(char::to_string).join_characters();
                eprintln!("{} {seed}: {scores:?}\n{pattern}\n{learned}", family.name);
            }
        }
        let means = totals.map(|total| format!("{:.1}%", 100.0 * total / f64::from(seeds)));
        println!("| {} | {passed} of {seeds} | {} |", family.name, means.join(" | "));
    }
    Ok(())
}
