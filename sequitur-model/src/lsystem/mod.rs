//! Recursion: the L-system that grew a string.
//!
//! ```
//! use sequitur_model::lsystem::LSystem;
//!
//! let text: Vec<char> = "abaababaabaab".chars().collect();
//! let system = LSystem::infer(&text).expect("the Fibonacci word is an L-system's");
//! assert_eq!((&system.axiom[..], system.depth), (&['a'][..], 5));
//! assert_eq!(system.rules, [('a', vec!['a', 'b']), ('b', vec!['a'])]);
//! assert_eq!(system.expand(6)?.len(), 21);
//! # Ok::<(), sequitur_model::lsystem::LSystemError>(())
//! ```

mod factors;
mod schedule;
mod search;
mod turtle;

use std::hash::Hash;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub use schedule::MAX_SIZE;
pub use search::{MAX_DEPTH, MAX_VARIABLES};
pub use turtle::Turtle;

/// The most symbols that an expansion may have.
pub const MAX_LENGTH: usize = 50_000_000;

/// The most generations that may be grown.
pub const MAX_GENERATIONS: usize = 1000;

/// Why a system could not be grown or drawn.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LSystemError {
    /// This generation is past [`MAX_LENGTH`].
    #[error("generation {0} has more than the limit of {MAX_LENGTH} symbols")]
    TooLong(usize),
    /// The depth is past [`MAX_GENERATIONS`].
    #[error("at most {MAX_GENERATIONS} generations can be grown")]
    TooDeep,
    /// The turtle met no symbol that draws.
    #[error("no symbol draws a line")]
    NothingToDraw,
}

/// A deterministic, context-free L-system, and how many generations it grew.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LSystem<T> {
    /// Generation 0.
    pub axiom: Vec<T>,
    /// What each variable becomes. Any other symbol stays as it is.
    pub rules: Vec<(T, Vec<T>)>,
    /// The generation that was observed.
    pub depth: usize,
}

impl<T: Clone + Eq + Hash> LSystem<T> {
    /// The smallest recursive system found that grows exactly `text`, in two or more generations,
    /// and is at most half its length. (Chance alone gives short texts systems that save less.)
    #[must_use]
    pub fn infer(text: &[T]) -> Option<Self> {
        Self::infer_with_effort(text, 1)
    }

    /// As [`LSystem::infer`], but searches `effort` times as long, under a second each.
    #[must_use]
    pub fn infer_with_effort(text: &[T], effort: u32) -> Option<Self> {
        let mut symbols = IndexSet::<&T, FxBuildHasher>::default();
        let numbers: Vec<_> =
            text.iter().map(|symbol| symbols.insert_full(symbol).0 as u32).collect();
        let found = schedule::smallest_system(&numbers, symbols.len(), effort)?;
        // The search never builds the string, so this is an independent check.
        let is_exact = found.expand(found.depth).is_ok_and(|grown| grown == numbers);
        is_exact.then(|| found.map(|&number| symbols[number as usize].clone()))
    }

    /// Generation `depth`, where the axiom is generation 0.
    ///
    /// # Errors
    /// Past [`MAX_GENERATIONS`] or [`MAX_LENGTH`], before any of it is built.
    pub fn expand(&self, depth: usize) -> Result<Vec<T>, LSystemError> {
        if depth > MAX_GENERATIONS {
            return Err(LSystemError::TooDeep);
        }
        let variables: FxHashMap<_, _> = self.rules.iter().map(|rule| &rule.0).zip(0..).collect();
        let length = |body: &[T], lengths: &[usize]| {
            let each = body
                .iter()
                .map(|symbol| variables.get(symbol).map_or(1, |&it: &usize| lengths[it]));
            each.fold(0, usize::saturating_add)
        };
        let mut lengths = vec![1; self.rules.len()];
        for _ in 0..depth {
            lengths = self.rules.iter().map(|(_, body)| length(body, &lengths)).collect();
        }
        if length(&self.axiom, &lengths) > MAX_LENGTH {
            return Err(LSystemError::TooLong(depth));
        }

        // A variable is grown once for each level. Every other use copies that stretch.
        let mut grown = Vec::with_capacity(length(&self.axiom, &lengths));
        let mut stretches = FxHashMap::<(usize, usize), std::ops::Range<usize>>::default();
        let mut open = vec![(None, 0, self.axiom.iter())];
        while let Some(level) = (depth + 1).checked_sub(open.len())
            && let Some((owner, start, body)) = open.last_mut()
        {
            let Some(symbol) = body.next() else {
                stretches.extend(owner.map(|owner| (owner, *start..grown.len())));
                open.pop();
                continue;
            };
            match variables.get(symbol).filter(|_| level > 0) {
                None => grown.push(symbol.clone()),
                Some(&rule) => match stretches.get(&(rule, level)) {
                    Some(stretch) => grown.extend_from_within(stretch.clone()),
                    None => {
                        open.push((Some((rule, level)), grown.len(), self.rules[rule].1.iter()));
                    }
                },
            }
        }
        Ok(grown)
    }
}

impl<T> LSystem<T> {
    /// The symbols that it takes to write down: the axiom, and both sides of each rule.
    #[must_use]
    pub fn size(&self) -> usize {
        self.axiom.len() + self.rules.iter().map(|(_, body)| 1 + body.len()).sum::<usize>()
    }

    fn map<U>(&self, convert: impl Fn(&T) -> U) -> LSystem<U> {
        let all = |symbols: &[T]| symbols.iter().map(&convert).collect();
        let rules = self.rules.iter().map(|(variable, body)| (convert(variable), all(body)));
        LSystem { axiom: all(&self.axiom), rules: rules.collect(), depth: self.depth }
    }
}
