//! Tasks made from others, for the ways of giving examples that the sets lack.

use ppl_infer::prelude::Random;
use regex_model::learner::UserKind;
use regex_model::learner::fit::Task;
use regex_model::{CharSet, Error, Examples, Regex};

/// The tasks to fit to beside `task`. `serial` spreads the rarer ones evenly.
pub fn tasks(task: &Task, serial: usize) -> Result<Vec<Task>, Error> {
    let (positives, negatives) = (task.examples.positive(), task.examples.negative());
    let mut sides = Vec::new();
    if task.kind == UserKind::Form {
        // A form's negatives rule out the loose regexes, so its weights would never learn to.
        let few = positives.iter().step_by(positives.len().div_ceil(4)).cloned().collect();
        sides.push((UserKind::Form, positives.to_vec(), Vec::new()));
        sides.push((UserKind::Everyday, few, Vec::new()));
    }
    if task.kind == UserKind::Everyday && positives.len() > 1 && serial.is_multiple_of(3) {
        // A long column, in which the tightest regex is the right one.
        sides.push((UserKind::Form, column(&task.target, serial), Vec::new()));
    }
    let teaches = matches!(task.kind, UserKind::Casual | UserKind::Form);
    if teaches && negatives.len() >= 3 && serial.is_multiple_of(2) {
        sides.push((task.kind, Vec::new(), negatives.iter().take(6).cloned().collect()));
    }
    let derive = |(kind, positives, negatives)| {
        Ok(Task {
            examples: Examples::new(positives, negatives)?,
            target: task.target.clone(),
            kind,
        })
    };
    sides.into_iter().map(derive).collect()
}

/// A few dozen random strings that `values` matches.
pub fn column(values: &Regex, seed: usize) -> Vec<String> {
    let mut random = Random::new(seed as u64);
    (0..12 + random.below(30)).map(|_| draw(values, &mut random)).collect()
}

/// A random string that `regex` matches.
fn draw(regex: &Regex, random: &mut Random) -> String {
    match regex {
        Regex::Set(set) => {
            let ascii = set.intersection(&CharSet::printable_ascii());
            let set = if ascii.is_empty() { set } else { &ascii };
            set.chars().nth(random.below(set.len())).into_iter().collect()
        }
        Regex::Concat(parts) => parts.iter().map(|part| draw(part, random)).collect(),
        Regex::Alt(branches) => draw(&branches[random.below(branches.len())], random),
        Regex::Repeat { body, min, max } => {
            let spread = if matches!(**body, Regex::Set(_)) { 8 } else { 3 };
            let more = random.below(1 + max.map_or(spread, |max| (max - min) as usize));
            (0..*min as usize + more).map(|_| draw(body, random)).collect()
        }
    }
}
