//! Fits the regex learner's weights, and cross-validates them by target.
//!
//! ```sh
//! cargo run --release -p regex-model --example fit_regex_learner -- DATA [--parts]
//! ```
//!
//! `DATA/regex` holds the sets of tasks. The weights go to `src/learner/score/weights.txt`, and the
//! cross-validated scores to standard output. `--parts` writes no weights: it gives the scores
//! without each part of the model, on a smaller budget.

mod derived;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use indexmap::IndexSet;
use ppl_infer::Config;
use regex_model::Examples;
use regex_model::learner::fit::{Case, Part, Task, fit};
use regex_model::learner::{UserKind, Weights, learn_with};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const ROUNDS: usize = 3;
/// Inference in all but the last round, whose weights are still rough, and for `--parts`.
const QUICK: &str = "smc particles=30 ess=1 rejuvenate=15 redraw=0.05 threads=1";
const FOLDS: usize = 4;
const SETS: [(&str, UserKind); 11] = [
    ("ouyang", UserKind::Casual),
    ("prax-replay", UserKind::Teacher),
    ("forest", UserKind::Form),
    ("columns", UserKind::Column),
    ("regel", UserKind::Programmer),
    ("one-wrong-label", UserKind::Casual),
    ("prax-annotated", UserKind::Teacher),
    ("structured-regex", UserKind::Generator),
    ("alpharegex", UserKind::Textbook),
    ("automata-tutor", UserKind::Textbook),
    ("everyday", UserKind::Everyday),
];
/// The parts are measured on this many of the sets.
const MAIN_SETS: usize = 6;
const PARTS: [Part; 7] = [
    Part::User,
    Part::Context,
    Part::Size,
    Part::Typing,
    Part::Bounds,
    Part::Teaching,
    Part::Noise,
];

struct Member {
    case: Case,
    /// `None` for a task that was derived from another, and is only fitted to.
    set: Option<&'static str>,
    fold: usize,
}

/// How the learner did on one task.
struct Outcome {
    set: &'static str,
    rank: Option<usize>,
    confidence: f64,
}

fn main() -> Result<()> {
    let data = env::args().nth(1).or_else(|| env::var("PPL_DATA").ok());
    let data = PathBuf::from(data.ok_or("give the data folder, or set PPL_DATA")?);
    let home = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut members = read_all(&data.join("regex"), &home.join("data"))?;

    let quick: Config = QUICK.parse()?;
    let sets = SETS.map(|(name, _)| name);
    if env::args().any(|argument| argument == "--parts") {
        members.iter_mut().try_for_each(|it| it.case.gather(Weights::fitted(), Some(&quick)))?;
        for without in [None].into_iter().chain(PARTS.map(Some)) {
            let outcomes = cross_validate(&members, &sets[..MAIN_SETS], without, Some(&quick))?;
            print_scores(&format!("without {without:?}"), &outcomes);
        }
        return Ok(());
    }

    let mut weights = Weights::unfitted();
    for round in 1..=ROUNDS {
        eprintln!("round {round} of {ROUNDS}");
        let infer = (round < ROUNDS).then_some(&quick);
        members.iter_mut().try_for_each(|member| member.case.gather(&weights, infer))?;
        weights = fit(&members.iter().map(|member| &member.case).collect::<Vec<_>>(), None);
    }
    fs::write(home.join("src/learner/score/weights.txt"), weights.to_string())?;
    let outcomes = cross_validate(&members, &sets, None, None)?;
    print_scores("cross-validated", &outcomes);
    print_calibration(&outcomes);
    Ok(())
}

/// Every task, with all those of one target in one fold.
fn read_all(public: &Path, own: &Path) -> Result<Vec<Member>> {
    let (mut members, mut targets) = (Vec::new(), IndexSet::new());
    let mut add = |task: Task, set| {
        let fold = targets.insert_full(task.target.simplified()).0 % FOLDS;
        members.push(Member { case: Case::new(task), set, fold });
    };
    for (set, kind) in SETS {
        let folder = if kind == UserKind::Everyday { own } else { public };
        for (serial, line) in read(folder, set)?.lines().enumerate() {
            let task = read_task(line, kind)?;
            derived::tasks(&task, serial)?.into_iter().for_each(|task| add(task, None));
            add(task, Some(set));
        }
    }
    for (serial, line) in read(own, "columns")?.lines().enumerate() {
        for seed in [2 * serial, 2 * serial + 1] {
            add(read_column(line, seed)?, None);
        }
    }
    Ok(members)
}

fn read(folder: &Path, set: &str) -> Result<String> {
    let path = folder.join(format!("{set}.jsonl"));
    Ok(fs::read_to_string(&path).map_err(|error| format!("{}: {error}", path.display()))?)
}

/// A column whose values are narrower than its format, as real dates and amounts are.
fn read_column(line: &str, seed: usize) -> Result<Task> {
    #[derive(serde::Deserialize)]
    struct Line {
        target: String,
        values: String,
    }
    let line: Line = serde_json::from_str(line)?;
    let examples = Examples::new(derived::column(&line.values.parse()?, seed), [""; 0])?;
    Ok(Task { examples, target: line.target.parse()?, kind: UserKind::Form })
}

fn read_task(line: &str, kind: UserKind) -> Result<Task> {
    #[derive(serde::Deserialize)]
    struct Line {
        target: String,
        positive: Vec<String>,
        negative: Vec<String>,
        alphabet: Option<String>,
    }
    let line: Line = serde_json::from_str(line)?;
    let mut examples = Examples::new(line.positive, line.negative)?;
    if let Some(alphabet) = line.alphabet {
        examples = examples.with_alphabet(alphabet.chars().collect())?;
    }
    Ok(Task { examples, target: line.target.parse()?, kind })
}

/// Runs the learner on each task of `sets`, with weights that were fitted to the other folds.
fn cross_validate(
    members: &[Member],
    sets: &[&str],
    without: Option<Part>,
    infer: Option<&Config>,
) -> Result<Vec<Outcome>> {
    let mut outcomes = Vec::new();
    for fold in 0..FOLDS {
        let (held_out, rest): (Vec<_>, Vec<_>) = members.iter().partition(|it| it.fold == fold);
        let weights = fit(&rest.iter().map(|member| &member.case).collect::<Vec<_>>(), without);
        for Member { case, set, .. } in held_out {
            let Some(set) = set.filter(|set| sets.contains(set)) else { continue };
            let candidates = learn_with(&weights, &case.task.examples, 10, infer)?.candidates;
            let is_target = case.task.judge();
            let rank = candidates.iter().position(|candidate| is_target(&candidate.regex));
            let confidence = candidates.first().map_or(0.0, |first| first.probability);
            outcomes.push(Outcome { set, rank, confidence });
        }
    }
    Ok(outcomes)
}

fn percent_within(top: usize, outcomes: &[&Outcome]) -> f64 {
    let hits = outcomes.iter().filter(|outcome| outcome.rank.is_some_and(|rank| rank < top));
    100.0 * hits.count() as f64 / outcomes.len() as f64
}

fn print_scores(title: &str, outcomes: &[Outcome]) {
    println!("{title}: top-1 / top-10");
    for (set, _) in SETS {
        let own: Vec<&Outcome> = outcomes.iter().filter(|outcome| outcome.set == set).collect();
        if !own.is_empty() {
            println!(
                "  {set:<17} {:5.1} / {:5.1}",
                percent_within(1, &own),
                percent_within(10, &own)
            );
        }
    }
}

fn print_calibration(outcomes: &[Outcome]) {
    println!("first candidate's probability: tasks, percent right");
    for fifth in 0..5 {
        let is_inside = |outcome: &&Outcome| ((5.0 * outcome.confidence) as usize).min(4) == fifth;
        let inside: Vec<&Outcome> = outcomes.iter().filter(is_inside).collect();
        let right = percent_within(1, &inside);
        println!("  {:3}-{:3}% {:5} {right:5.1}", 20 * fifth, 20 * fifth + 20, inside.len());
    }
}
