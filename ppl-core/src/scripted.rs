//! Runs randomised code under every outcome of its own decisions, for tests with no Monte Carlo
//! error.
//!
//! It covers [`Random`](crate::Random)'s `flip`, `accept`, `below`, `pick` and `uniform_among`, on
//! the calling thread.

use std::cell::RefCell;

thread_local! {
    static SCRIPT: RefCell<Option<Script>> = const { RefCell::new(None) };
}

#[derive(Default)]
struct Script {
    decisions: Vec<Decision>,
    made: usize,
    probability: f64,
}

struct Decision {
    taken: usize,
    options: usize,
}

/// Calls `visit` with the result of each way that `experiment` can go, and its probability.
///
/// ```
/// use ppl_core::{Random, scripted::for_each_outcome};
///
/// let mut both = 0.0;
/// let two_flips = || Random::new(0).flip(0.5) && Random::new(0).flip(0.2);
/// for_each_outcome(two_flips, |heads, probability| both += f64::from(heads) * probability);
/// assert!((both - 0.1).abs() < 1e-15);
/// ```
pub fn for_each_outcome<R>(mut experiment: impl FnMut() -> R, mut visit: impl FnMut(R, f64)) {
    let mut decisions = Vec::new();
    loop {
        SCRIPT.set(Some(Script { decisions, made: 0, probability: 1.0 }));
        let result = experiment();
        let script = SCRIPT.take().unwrap_or_default();
        visit(result, script.probability);

        decisions = script.decisions;
        while decisions.pop_if(|last| last.taken + 1 == last.options).is_some() {}
        let Some(last) = decisions.last_mut() else { return };
        last.taken += 1;
    }
}

#[inline]
pub(crate) fn is_active() -> bool {
    SCRIPT.with_borrow(Option::is_some)
}

/// The middle of the interval between `thresholds` that the script takes next.
pub(crate) fn decide(mut thresholds: Vec<f64>) -> f64 {
    // Narrower intervals come from rounding alone.
    const NARROWEST: f64 = 1e-13;
    thresholds.retain(|threshold| (NARROWEST..1.0 - NARROWEST).contains(threshold));
    thresholds.extend([0.0, 1.0]);
    thresholds.sort_by(f64::total_cmp);
    thresholds.dedup_by(|next, kept| *next - *kept < NARROWEST);

    SCRIPT.with_borrow_mut(|script| {
        let script = script.get_or_insert_default();
        if script.made == script.decisions.len() {
            script.decisions.push(Decision { taken: 0, options: thresholds.len() - 1 });
        }
        let taken = script.decisions[script.made].taken;
        script.made += 1;
        script.probability *= thresholds[taken + 1] - thresholds[taken];
        thresholds[taken].midpoint(thresholds[taken + 1])
    })
}
