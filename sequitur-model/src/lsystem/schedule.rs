//! Shares a budget among searches of every depth and number of variables.
//!
//! No one can tell beforehand which search will succeed, and some would run for ever. So each takes
//! turns, trying ever larger sizes, and the plainer kinds of system get longer turns.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::LSystem;
use super::factors::INDEXED;
use super::search::{Likeness, MAX_DEPTH, MAX_VARIABLES, Method, Scope, Unifier};

/// The largest [`LSystem::size`] that is looked for.
pub const MAX_SIZE: usize = 256;

/// The steps for all searches together: some in any case, and some for each symbol of the text.
const STEPS: u64 = 90_000_000;
const STEPS_A_SYMBOL: u64 = 10;

/// The steps in a search's first turn. One that is cut short starts again with more.
const FIRST_TURN: u64 = 2000;

/// Once a system is found, a smaller one gets as many steps again, and these besides.
const STEPS_TO_IMPROVE: u64 = 6_000_000;

pub(super) fn smallest_system(text: &[u32], alphabet: usize, effort: u32) -> Option<LSystem<u32>> {
    // Every symbol of the text has to be written somewhere in the system.
    if alphabet >= MAX_SIZE.min(text.len() / 2) {
        return None;
    }
    let mut queue = BinaryHeap::new();
    for variables in 1..=MAX_VARIABLES.min(alphabet) {
        for method in methods(text.len().min(INDEXED)) {
            let scope = Scope { variables, max_size: alphabet + variables + 2, method };
            queue.push(Reverse((handicap(scope), 0, scope)));
        }
    }
    let effort = u64::from(effort);
    let mut search = Unifier::new(text, alphabet);
    let (mut total, mut limit) = (0, effort * (STEPS + STEPS_A_SYMBOL * text.len() as u64));
    while let Some(Reverse((_, spent, mut scope))) = queue.pop().filter(|_| total < limit) {
        let ceiling =
            MAX_SIZE.min(search.best.as_ref().map_or(text.len() / 2, |best| best.size() - 1));
        scope.max_size = scope.max_size.min(ceiling);
        let allowed = (2 * spent + FIRST_TURN).min(limit - total);
        let left = search.run(scope, allowed);
        total += allowed - left;
        if search.best.is_some() {
            limit = limit.min(2 * total + effort * STEPS_TO_IMPROVE);
        }
        if left == 0 || scope.max_size < ceiling {
            let spent = spent + allowed - left;
            scope.max_size += if left == 0 { 0 } else { growth(scope) };
            queue.push(Reverse((spent * handicap(scope), spent, scope)));
        }
    }
    search.best
}

/// Peeling must start between two rules' outputs, at a stretch that the generation before had too.
/// So it tries the first few places, and neighbouring places in several parts of the text.
fn methods(length: usize) -> impl Iterator<Item = Method> {
    let peels = move |likeness, parts: &'static [usize]| {
        let inner = parts.iter().flat_map(move |part| (length * part / 11..).take(8));
        (0..4).chain(inner).map(move |start| Method::Peel { start, likeness })
    };
    let unifications = (2..=MAX_DEPTH).map(|depth| Method::Unify { depth });
    peels(Likeness::Close, &[1, 4, 6, 9]).chain(peels(Likeness::Loose, &[4])).chain(unifications)
}

/// How much larger a system to look for, once none was found in this scope.
fn growth(scope: Scope) -> usize {
    match scope.method {
        // The text limits the lengths of its rules, so more room costs it little.
        Method::Peel { likeness: Likeness::Close, .. } => scope.max_size.div_ceil(2),
        _ => scope.max_size.div_ceil(5),
    }
}

/// How many steps the plainest search takes for each step of this one.
fn handicap(scope: Scope) -> u64 {
    let method = match scope.method {
        Method::Peel { start, likeness } => {
            (if start == 0 { 1 } else { 12 }) * (if likeness == Likeness::Close { 1 } else { 3 })
        }
        Method::Unify { depth } => depth as u64 * 16,
    };
    method * scope.variables.max(4).pow(2) as u64
}
