//! Maximum a posteriori weights, by Adam over small batches.
//!
//! A weight is its starting value, plus changes that circles of users share, plus one of the
//! kind's own. Each has a normal prior, so a kind with few tasks borrows from the others.

use rustc_hash::FxHashMap;

use super::case::{Case, Features};
use crate::Regex;
use crate::learner::score::{Feature, KindScores, Part, Scorer, log_sum_exp, softmax};
use crate::learner::{UserKind, Weights};

const KINDS: usize = UserKind::ALL.len();
const EPOCHS: usize = 30;
const BATCHES: usize = 24;
const STEP: f32 = 0.03;
/// A target less likely than this is written off, so that it cannot bend the weights.
const HOPELESS: f32 = 1e-4;

/// The kinds of user that share a change, beyond each kind alone: all, those with rules from real
/// life, and those whose rules a program made up.
const CIRCLES: [&[UserKind]; 3] = [
    &UserKind::ALL,
    &[UserKind::Casual, UserKind::Programmer, UserKind::Form, UserKind::Column, UserKind::Everyday],
    &[UserKind::Teacher, UserKind::Generator],
];

/// One feature's changes: each kind's own, then each circle's.
type Row = [f32; KINDS + CIRCLES.len()];

/// The kinds of user that the change in `column` applies to.
fn members(column: usize) -> &'static [UserKind] {
    column
        .checked_sub(KINDS)
        .map_or_else(|| &UserKind::ALL[column..=column], |circle| CIRCLES[circle])
}

/// The weights under which the targets of `cases` are likeliest, with one part of the model left
/// out if `without` names it.
#[must_use]
pub fn fit(cases: &[&Case], without: Option<Part>) -> Weights {
    let entries: Vec<(Feature, usize)> = Feature::entries().collect();
    let mut changes = vec![Row::default(); Feature::TOTAL];
    let mut moments = vec![[(0.0, 0.0); KINDS + CIRCLES.len()]; Feature::TOTAL];
    let importances = importances(cases);
    let steps = EPOCHS * BATCHES;
    for step in 0..steps {
        let weights = weights(&changes, without);
        let mut slopes = vec![KindScores::default(); Feature::TOTAL];
        for (case, importance) in
            cases.iter().zip(&importances).skip(step % BATCHES).step_by(BATCHES)
        {
            add_slopes(case, &weights, importance * BATCHES as f32, &mut slopes);
        }
        let rate = STEP * (1.0 - step as f32 / steps as f32);
        for (place, slope) in slopes.iter().enumerate() {
            for (column, change) in changes[place].iter_mut().enumerate() {
                if without == Some(Part::User) && members(column).len() < KINDS {
                    continue;
                }
                let slope = members(column).iter().map(|&kind| slope[kind as usize]).sum::<f32>();
                let slope = slope - *change / spread(entries[place].0.part(), column).powi(2);
                let (mean, square) = &mut moments[place][column];
                *mean += 0.1 * (slope - *mean);
                *square += (slope * slope - *square) / (step + 1).min(100) as f32;
                *change += rate * *mean / (square.sqrt() + 1e-6);
            }
            keep_below_ceiling(entries[place], &mut changes[place]);
        }
    }
    weights(&changes, without)
}

/// One feature's weight for each kind of user.
fn summed((table, index): (Feature, usize), changes: &Row) -> KindScores {
    let mut weights = [table.start()[index]; KINDS];
    for (column, change) in changes.iter().enumerate() {
        for &kind in members(column) {
            weights[kind as usize] += change;
        }
    }
    weights
}

/// Takes any excess out of what all the kinds share, and the rest out of each kind's own change.
fn keep_below_ceiling(entry: (Feature, usize), changes: &mut Row) {
    let excess = summed(entry, changes).map(|weight| (weight - entry.0.ceiling()).max(0.0));
    let shared = excess.into_iter().fold(f32::INFINITY, f32::min);
    changes[KINDS] -= shared;
    changes.iter_mut().zip(excess).for_each(|(own, excess)| *own -= excess - shared);
}

/// The standard deviation of the prior on a change.
fn spread(part: Part, column: usize) -> f32 {
    let usual = if column < KINDS { 0.45 } else { 0.7 };
    match part {
        Part::User | Part::Coverage => 1.0,
        // These are summed over every character, so a little goes a long way.
        Part::Size => 0.6 * usual,
        // These have many features that few tasks show.
        Part::Typing | Part::Teaching => 0.5 * usual,
        _ => usual,
    }
}

/// How much each case counts. Many tasks with one target, or of one kind of user, say less than
/// as many that differ.
fn importances(cases: &[&Case]) -> Vec<f32> {
    let mut tasks: FxHashMap<(&Regex, UserKind), f32> = FxHashMap::default();
    for case in cases {
        *tasks.entry((&case.task.target, case.task.kind)).or_default() += 1.0;
    }
    let own = |case: &Case| tasks[&(&case.task.target, case.task.kind)].sqrt().recip();
    let mut totals = KindScores::default();
    for case in cases {
        totals[case.task.kind as usize] += own(case);
    }
    cases
        .iter()
        .map(|case| own(case) * (100.0 / totals[case.task.kind as usize].max(100.0)).sqrt())
        .collect()
}

fn weights(changes: &[Row], without: Option<Part>) -> Weights {
    let row = |(entry, changes): ((Feature, usize), &Row)| match entry.0.part() {
        part if Some(part) != without || part == Part::User => summed(entry, changes),
        Part::Noise => [-1000.0; KINDS],
        _ => [0.0; KINDS],
    };
    Weights(Feature::entries().zip(changes).map(row).collect())
}

/// Adds the slopes of the log probabilities of the case's kind of user, of its target being met,
/// and of its target among its rivals.
fn add_slopes(case: &Case, weights: &Weights, scale: f32, slopes: &mut [KindScores]) {
    let kind = case.task.kind as usize;
    let mut add = |features: &Features, kind: usize, error: f32| {
        for &(place, value) in &features.0 {
            slopes[usize::from(place)][kind] += scale * error * value;
        }
    };
    let score = |features: &Features| -> f32 {
        features.0.iter().map(|&(place, value)| weights.0[usize::from(place)][kind] * value).sum()
    };

    let mut habits = Scorer::new(weights);
    case.habits.0.iter().for_each(|&(place, value)| habits.add_at(place.into(), value));
    for (other, probability) in softmax(habits.scores).into_iter().enumerate() {
        add(&case.habits, other, f32::from(other == kind) - probability);
    }
    let coverage = 1.0 / (1.0 + (-score(&case.coverage)).exp());
    add(&case.coverage, kind, f32::from(case.is_covered) - coverage);

    let scores: Vec<f32> = case.rivals.iter().map(|rival| score(&rival.features)).collect();
    let total = log_sum_exp(scores.iter().copied());
    let rivals = case.rivals.iter().zip(scores.iter().map(|score| (score - total).exp()));
    let target: f32 = rivals.clone().filter(|(rival, _)| rival.is_target).map(|it| it.1).sum();
    for (rival, probability) in rivals {
        let error = probability * (f32::from(rival.is_target) - target) / (target + HOPELESS);
        if error.abs() > 1e-5 {
            add(&rival.features, kind, error);
        }
    }
}
