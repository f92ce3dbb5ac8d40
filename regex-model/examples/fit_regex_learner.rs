//! Fits the default learner's odds, and measures it on tasks that were left out of a fit.
//!
//! ```sh
//! python3 benches/regex/teachers.py DATA > tasks.jsonl
//! cargo run --release -p regex-model --features fit --example fit_regex_learner -- tasks.jsonl MODE
//! ```
//!
//! | mode | |
//! |---|---|
//! | `fit` | rewrites `odds.txt` |
//! | `targets SOURCE…` | scores those sources in four folds, with all tasks of one target in one |
//! | `sources SOURCE…` | scores each with odds that were fitted without it |
//! | `budget SOURCE…` | how far the first probability moves at 30 times the budget, on every 12th task |
//!
//! Modes may follow one another. Every fit starts from even odds; those in `odds.txt` only steer the
//! search for each target's rivals.

use std::error::Error;
use std::{env, fs};

use regex_model::Examples;
use regex_model::learner::USERS;
use regex_model::learner::fit::{Case, Fitted, Problem, fit};

const ODDS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/learner/odds.txt");
const MODES: [&str; 4] = ["fit", "targets", "sources", "budget"];
/// The share of the usual budget that goes to finding rivals.
const EFFORT: f64 = 0.5;

#[derive(serde::Deserialize)]
struct Line {
    source: String,
    user: String,
    weight: f32,
    fold: usize,
    target: String,
    positive: Vec<String>,
    negative: Vec<String>,
    #[serde(default)]
    unchecked: Vec<String>,
    alphabet: Option<String>,
}

impl Line {
    fn task(&self) -> Result<Problem, Box<dyn Error>> {
        let mut examples =
            Examples::with_unchecked(&self.unchecked, &self.positive, &self.negative)?;
        if let Some(alphabet) = &self.alphabet {
            examples = examples.with_alphabet(alphabet.chars().collect())?;
        }
        let user = USERS.iter().position(|&user| user == self.user).ok_or("no such user")?;
        Ok(Problem { examples, target: self.target.parse()?, user, weight: self.weight })
    }

    /// Whether its task is of `source`, or was made from one that is. Sources such as `prax-replay`
    /// and `prax-annotated`, which share the start of a name, come from one study and count as one.
    fn is_from(&self, source: &str) -> bool {
        self.source.split('-').next() == source.split('-').next()
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let (file, modes) = arguments.split_first().ok_or("give a file of tasks, and a mode")?;
    let lines: Vec<Line> =
        fs::read_to_string(file)?.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
    let tasks: Vec<(&Line, Problem)> =
        lines.iter().filter_map(|line| Some((line, line.task().ok()?))).collect();
    let odds = Fitted::read(&fs::read_to_string(ODDS)?);
    let cases = std::cell::LazyCell::new(|| {
        Vec::<(&Line, Case)>::from_iter(
            tasks.iter().filter_map(|(line, task)| Some((*line, task.case(&odds, EFFORT)?))),
        )
    });
    let fit_without = |is_left_out: &dyn Fn(&Line) -> bool| {
        fit(&cases.iter().filter(|it| !is_left_out(it.0)).map(|it| &it.1).collect::<Vec<_>>())
    };
    for call in modes.chunk_by(|_, next| !MODES.contains(&next.as_str())) {
        let of = |source: &str| Vec::from_iter(tasks.iter().filter(|it| it.0.source == source));
        match call[0].as_str() {
            "fit" => fs::write(ODDS, fit_without(&|_| false))?,
            "targets" => {
                let folds =
                    [0, 1, 2, 3].map(|fold| Fitted::read(&fit_without(&|it| it.fold == fold)));
                for source in &call[1..] {
                    report(
                        source,
                        of(source).iter().map(|(line, task)| (task, &folds[line.fold])),
                    )?;
                }
            }
            "sources" => {
                for source in &call[1..] {
                    let odds = Fitted::read(&fit_without(&|it| it.is_from(source)));
                    report(
                        &format!("{source}, unseen"),
                        of(source).iter().map(|(_, task)| (task, &odds)),
                    )?;
                }
            }
            "budget" => {
                let mut moves = Vec::new();
                for (_, task) in call[1..].iter().flat_map(|source| of(source)).step_by(12) {
                    let (usual, long) = (task.solve(&odds, 1.0)?, task.solve(&odds, 30.0)?);
                    let later = long.iter().find(|it| it.0 == usual[0].0).map_or(0.0, |it| it.1);
                    moves.push((usual[0].1 - later).abs());
                }
                let steady = moves.iter().filter(|&&moved| moved < 0.05).count();
                println!(
                    "the first probability moves by under 0.05 in {steady} of {} tasks",
                    moves.len()
                );
            }
            other => return Err(format!("{other} is not one of {MODES:?}").into()),
        }
    }
    Ok(())
}

fn report<'a>(
    name: &str,
    tasks: impl Iterator<Item = (&'a Problem, &'a Fitted)>,
) -> Result<(), Box<dyn Error>> {
    let lists = tasks.map(|(task, odds)| task.solve(odds, 1.0)).collect::<Result<Vec<_>, _>>()?;
    let within = |top| {
        let hits = lists.iter().filter(|list| list.iter().take(top).any(|it| it.2)).count();
        100.0 * hits as f64 / lists.len() as f64
    };
    let sure: Vec<_> =
        lists.iter().filter_map(|list| list.first()).filter(|it| it.1 >= 0.8).collect();
    let right = sure.iter().filter(|it| it.2).count();
    println!(
        "{name:24} {:.1} / {:.1}; given 80%, right in {right} of {}",
        within(1),
        within(10),
        sure.len()
    );
    Ok(())
}
