//! How much work a backtracking engine can be made to do.
//!
//! On a string that fails, such an engine walks every path of the position automaton. So its work
//! for each character is the number of paths that can read one string into one state, which this
//! module bounds from above.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::nfa::Nfa;
use crate::Regex;

/// The length of string for which paths are counted.
const LENGTH: f64 = 1000.0;
/// Allows one loop that can be entered anywhere, as in `.*@.*`, but not two.
const MAX_PATHS: f64 = 16.0 * LENGTH;
/// A regex with more pairs of edges than this to compare is presumed to be slow.
const MAX_COMPARISONS: usize = 2_000_000;

impl Regex {
    /// Whether some string might make a backtracking engine, such as Python's or JavaScript's,
    /// take more than quadratic time. It errs towards `true`.
    ///
    /// ```
    /// let risky = |pattern: &str| pattern.parse::<regex_model::Regex>().unwrap().may_backtrack();
    /// assert!(risky("([a-z]+ ?)+") && !risky("[a-z]+( [a-z]+)*"));
    /// ```
    #[must_use]
    pub fn may_backtrack(&self) -> bool {
        let paths = || most_paths(&Nfa::new(self).ok()?);
        self.is_empty_in_many_ways() || paths().is_none_or(|paths| paths > MAX_PATHS)
    }

    /// The automaton has no empty moves, so it cannot show this kind of ambiguity.
    fn is_empty_in_many_ways(&self) -> bool {
        let here = match self {
            Self::Alt(branches) => {
                branches.iter().filter(|branch| branch.is_nullable()).count() > 1
            }
            Self::Repeat { body, .. } => body.is_nullable(),
            _ => false,
        };
        here || self.children().iter().any(Self::is_empty_in_many_ways)
    }
}

/// A bound on the paths that read one string into one state; `None` if it may be exponential.
fn most_paths(nfa: &Nfa) -> Option<f64> {
    let rivals = Rivals::new(nfa)?;
    let mut sources = vec![Vec::new(); nfa.next.len()];
    for (from, targets) in nfa.next.iter().enumerate() {
        for &to in targets {
            sources[to as usize].push(from);
        }
    }
    let mut paths = vec![1.0; nfa.next.len()];
    for component in components(nfa) {
        // Paths that enter a loop at different times can meet in it, and then add up.
        let (mut at_once, mut times) = (1.0_f64, 1.0_f64);
        for state in component.clone() {
            let (inner, outer): (Vec<usize>, Vec<usize>) =
                sources[state].iter().partition(|from| component.contains(from));
            for (index, &from) in inner.iter().enumerate() {
                if inner[..index].iter().any(|&other| rivals.time_apart(from, other).is_some()) {
                    return None;
                }
            }
            for &from in &outer {
                let together =
                    outer.iter().filter(|&&other| rivals.time_apart(from, other).is_some());
                at_once = at_once.max(together.map(|&other| paths[other]).sum());
                let apart = inner.iter().filter_map(|&other| rivals.time_apart(from, other));
                times = apart.fold(times, |times, apart| times.max(apart + 1.0));
            }
        }
        paths[component].fill(at_once * times);
    }
    Some(paths.into_iter().fold(0.0, f64::max))
}

/// The outermost loops, and each state outside them, from left to right.
fn components(nfa: &Nfa) -> Vec<Range<usize>> {
    let mut components: Vec<Range<usize>> = Vec::new();
    for (state, targets) in nfa.next.iter().enumerate() {
        let mut start = targets.iter().fold(state, |lowest, &to| lowest.min(to as usize));
        while let Some(covered) = components.pop_if(|earlier| earlier.end > start) {
            start = start.min(covered.start);
        }
        components.push(start..state + 1);
    }
    components
}

/// The pairs of states that one string can lead to, with the most characters that the two paths
/// can have read since they last shared a state.
struct Rivals(FxHashMap<(usize, usize), f64>);

impl Rivals {
    fn new(nfa: &Nfa) -> Option<Self> {
        let mut numbers = FxHashMap::from_iter([((0, 0), 0)]);
        let (mut pairs, mut edges, mut comparisons) = (vec![(0, 0)], Vec::new(), 0);
        while let Some(&(left, right)) = pairs.get(edges.len()) {
            comparisons += nfa.next[left].len() * nfa.next[right].len();
            if comparisons > MAX_COMPARISONS {
                return None;
            }
            let mut targets = Vec::new();
            for a in nfa.next[left].iter().map(|&to| to as usize) {
                let others = nfa.next[right].iter().map(|&to| to as usize);
                for b in others.filter(|&b| nfa.sets[a].intersects(&nfa.sets[b])) {
                    let number = *numbers.entry((a.min(b), a.max(b))).or_insert_with_key(|&pair| {
                        pairs.push(pair);
                        pairs.len() - 1
                    });
                    targets.extend((a != b).then_some(number));
                }
            }
            edges.push(targets);
        }
        Some(Self(pairs.into_iter().zip(longest_paths(&edges)).collect()))
    }

    fn time_apart(&self, a: usize, b: usize) -> Option<f64> {
        self.0.get(&(a.min(b), a.max(b))).copied()
    }
}

/// The length of the longest path into each node, or [`LENGTH`] after a cycle.
fn longest_paths(edges: &[Vec<usize>]) -> Vec<f64> {
    let mut waiting = vec![0; edges.len()];
    for &to in edges.iter().flatten() {
        waiting[to] += 1;
    }
    let mut lengths = vec![0.0_f64; edges.len()];
    let mut ready: Vec<usize> = (0..edges.len()).filter(|&node| waiting[node] == 0).collect();
    while let Some(node) = ready.pop() {
        for &to in &edges[node] {
            lengths[to] = lengths[to].max(lengths[node] + 1.0);
            waiting[to] -= 1;
            ready.extend((waiting[to] == 0).then_some(to));
        }
    }
    lengths
        .iter()
        .zip(waiting)
        .map(|(&length, left)| if left == 0 { length } else { LENGTH })
        .collect()
}
