//! Fitting the odds to tasks whose targets are known. `examples/fit_regex_learner.rs` runs it.
//!
//! It maximises the posterior probability of each target among the patterns that a search found,
//! plus a little of the joint probability of the target and its examples, which keeps the odds
//! meaning what they say. A user departs from the common odds only where the tasks insist.

mod tape;

use std::fmt::Write;
use std::sync::Arc;

use ppl_infer::prelude::Random;

use self::tape::{Tape, Taped};
use super::odds::{Chance, KINDS, Logs, Odds};
use super::pattern::{Pattern, row_of};
use super::{Fields, USERS, explore, posterior};
use crate::{CharSet, Error, Examples, Language, Regex};

/// How many of the best patterns are kept, with as many from further down, and for each user.
const RIVALS: (usize, usize) = (30, 4);
const EPOCHS: usize = 14;
const BATCH: usize = 24;
/// The pulls on a user's departures: to zero, and towards it.
const LASSO: f32 = 0.45;
const RIDGE: f32 = 0.12;
/// The weight of the joint probability, the share of the posterior's for the task's own user, and
/// the log chance that a twist gives just the target: at first, and then for good.
const MIX: [[f32; 3]; 2] = [[2.0, 1.0, -60.0], [0.35, 0.2, -5.5]];

/// A set of odds.
#[derive(Clone)]
pub struct Fitted(Arc<Odds>);

/// Examples, the regex that they were meant to show, and the kind of user who gave them.
pub struct Problem {
    pub examples: Examples,
    pub target: Regex,
    pub user: usize,
    pub weight: f32,
}

/// A task's target and its rivals, ready to be scored under any odds.
pub struct Case {
    tape: Tape,
    /// For each pattern, and then the listing. The tape's last output is a twist on any pattern.
    is_right: Vec<bool>,
    user: usize,
    weight: f32,
    /// The weight of the joint probability, which would otherwise grow with the examples.
    joint: f32,
}

impl Problem {
    fn language(&self, regex: &Regex) -> Option<Language> {
        Language::over(regex, self.examples.alphabet().unwrap_or(&CharSet::printable_ascii())).ok()
    }

    /// The first ten candidates, each with its probability and whether it is right.
    ///
    /// # Errors
    /// If inference fails.
    pub fn solve(&self, odds: &Fitted, effort: f64) -> Result<Vec<(Language, f64, bool)>, Error> {
        let (model, ranked) = explore(&self.examples, &Fields::default(), &odds.0, effort, 10);
        let target = self.language(&self.target);
        let listed = posterior(model, ranked, &self.examples, 10, None)?.into_iter().take(10);
        Ok(listed
            .map(|(language, (regex, share))| (language, share, self.language(&regex) == target))
            .collect())
    }

    /// Searches with `odds`, and records the scores. It is `None` if the target is too complex.
    #[must_use]
    pub fn case(&self, odds: &Fitted, effort: f64) -> Option<Case> {
        let (mut model, mut ranked) =
            explore(&self.examples, &Fields::default(), &odds.0, effort, 10);
        let target = self.language(&self.target)?;
        let shortest = target.shortest()?;
        let is_right = |regex: Regex| {
            regex.matches(&shortest) && self.language(&regex).as_ref() == Some(&target)
        };
        let mut patterns: indexmap::IndexSet<Pattern> = ranked
            .iter()
            .take(RIVALS.0)
            .chain(ranked.iter().step_by(12).take(RIVALS.0))
            .map(|it| it.0.clone())
            .collect();
        for user in 0..KINDS {
            ranked.sort_by(|a, b| b.1.0[user].total_cmp(&a.1.0[user]));
            patterns.extend(ranked.iter().take(RIVALS.1).map(|it| it.0.clone()));
        }
        let was_found = patterns.iter().any(|it| is_right(it.to_regex()));
        if !was_found && self.target.size() < 60 {
            patterns.extend(
                [&self.target, &self.target.simplified()]
                    .map(|it| Pattern(row_of(it, &|set| model.prior.sort_of(set)))),
            );
        }
        let mut typist = model.typist::<Taped>(&model.texts);
        // Slips would otherwise teach the odds to do what `heed_labels` does.
        model.slip = model.slip.min(1e-15);
        let scored = patterns.iter().filter_map(|pattern| {
            let (chance, aims) = typist.chance(&pattern.0, None)?;
            let score = model.prior.chance::<Taped>(pattern)
                * (model.lesson::<Taped>() * chance)
                * Taped::from_log(model.log_slips(&aims));
            let rules = [0, 1, 2].map(|rule| score * model.rule(pattern, rule));
            score.logs().best().is_finite().then(|| (rules, is_right(pattern.to_regex())))
        });
        let (rules, mut are_right): (Vec<[Taped; 3]>, Vec<bool>) = scored.unzip();
        let any = |rule: usize| {
            let open = rules.iter().map(|it| it[rule]).filter(|it| it.logs().best().is_finite());
            open.reduce(Taped::or).unwrap_or_else(|| Taped::from_log(f32::NEG_INFINITY))
        };
        let tape =
            Tape::cut(&rules.iter().map(|it| it[0]).chain([any(2), any(1)]).collect::<Vec<_>>());
        are_right.push(is_right(model.listing()));
        let joint = 1.0 / (1.0 + model.texts.concat().len() as f32 / 50.0);
        (!rules.is_empty()).then_some(Case {
            tape,
            is_right: are_right,
            user: self.user,
            weight: self.weight,
            joint,
        })
    }
}

impl Case {
    fn add_gradient(
        &self,
        odds: &Odds,
        [joint, own_user, twist]: [f32; 3],
        gradient: &mut [[f32; KINDS]],
    ) {
        let values = self.tape.values(odds);
        let credits = self.is_right.iter().map(|&is_right| f32::from(is_right).ln()).chain([twist]);
        let scores = self.tape.outputs.iter().map(|&at| values[at]).zip(credits);
        let all = scores.clone().fold(Logs::NEVER, |all, it| all.or(it.0)).total();
        let right = scores.clone().fold(Logs::NEVER, |all, it| all.or(it.0 * Logs::from_log(it.1)));
        let total = right.total();
        let slope = |(score, credit): (Logs, f32)| {
            std::array::from_fn(|user| {
                let share = |of: f32| (score.0[user] - of).exp();
                let as_own = if user == self.user { share(right.0[user] - credit) } else { 0.0 };
                let as_target = (1.0 - own_user) * share(total - credit) + own_user * as_own;
                self.weight * (as_target - share(all) + joint * self.joint * as_own)
            })
        };
        self.tape.differentiate(odds, &values, &scores.map(slope).collect::<Vec<_>>(), gradient);
    }
}

impl Fitted {
    #[must_use]
    pub fn read(text: &str) -> Self {
        Self(Arc::new(Odds::read(text)))
    }
}

/// The text of the best odds: by Adam from even ones, with a lasso on each user's departures.
#[must_use]
pub fn fit(cases: &[&Case]) -> String {
    let mut odds = Odds::read("");
    // For each way: each user's departure, and last the common log odds.
    let zeros = vec![[0.0_f32; KINDS + 1]; odds.ways.len()];
    let (mut logs, mut means, mut squares) = (zeros.clone(), zeros.clone(), zeros);
    let (mut random, mut order, mut step) = (Random::new(1), cases.to_vec(), 0);
    for epoch in 0..EPOCHS {
        (1..order.len()).for_each(|at| order.swap(at, random.below(at + 1)));
        let rate = 0.15 * (1.0 - epoch as f32 / EPOCHS as f32);
        let mix = MIX[usize::from(epoch > 1)];
        for batch in order.chunks(BATCH) {
            let mut gradient = vec![[0.0; KINDS]; odds.ways.len()];
            batch.iter().for_each(|case| case.add_gradient(&odds, mix, &mut gradient));
            step += 1;
            let part = batch.len() as f32 / cases.len() as f32;
            for (way, gradient) in gradient.iter().enumerate() {
                for at in 0..=KINDS {
                    let log = &mut logs[way][at];
                    let (slope, pull) =
                        gradient.get(at).map_or((gradient.iter().sum(), 0.02), |&it| (it, RIDGE));
                    let slope = if slope.is_finite() { slope } else { 0.0 } - pull * part * *log;
                    means[way][at] += 0.1 * (slope - means[way][at]);
                    squares[way][at] += 0.01 * (slope * slope - squares[way][at]);
                    let scale =
                        rate / ((squares[way][at] / (1.0 - 0.99_f32.powi(step))).sqrt() + 0.02);
                    *log += scale * means[way][at];
                    if at < KINDS {
                        *log = (log.abs() - scale * LASSO * part).max(0.0).copysign(*log);
                    }
                }
                odds.ways[way] =
                    std::array::from_fn(|user| (logs[way][KINDS] + logs[way][user]).exp());
            }
        }
    }
    text(&logs)
}

/// The lines of `odds.txt`. A departure of under a quarter is dropped.
fn text(logs: &[[f32; KINDS + 1]]) -> String {
    let (mut text, mut logs) =
        (String::from("# Written by examples/fit_regex_learner.rs. See odds.rs.\n"), logs);
    for (_, names) in Odds::tables() {
        let own = logs.split_off(..names.len()).unwrap_or_default();
        let total: f32 = own.iter().map(|logs| logs[KINDS].exp()).sum();
        for (name, logs) in names.iter().zip(own) {
            let _ = write!(text, "\n{:30} {:.2e}", name.join(" "), logs[KINDS].exp() / total);
            for (user, log) in USERS.iter().zip(logs).filter(|it| it.1.abs() > 0.22) {
                let _ = write!(text, " {user}*{:.*}", if *log < -2.0 { 4 } else { 2 }, log.exp());
            }
        }
    }
    text + "\n"
}
