//! A list of states in which those that are alike are kept once.
//!
//! States have only equality. Their bytes suggest a match in constant time, and a comparison decides.
//! A match that is missed costs time later, and never changes a result.

use std::any::Any;
use std::hash::{BuildHasher, Hasher};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHasher};

use super::kind::Kind;
use super::state::{State, alike_steps_needed, are_alike, word_of};
use crate::real::identical;

/// Among this many states, comparing with each is faster than making a key.
const FEW: usize = 8;
/// The comparisons that each state earns, for searches that may find nothing.
const ALLOWANCE: usize = 8;

pub(crate) struct Distinct<S> {
    pub states: Vec<S>,
    /// For each, the first that is alike.
    pub classes: Vec<usize>,
    index: Index,
}

/// How a state was reached: the step, the class of the state before, and which of its runs it was.
pub(crate) type Origin = [usize; 3];

impl<S: State> Distinct<S> {
    /// While `records`, `Real`s are alike only if their derivatives are too.
    pub fn new(records: bool) -> Self {
        let index = Index { records, credit: 4096, ..Index::default() };
        Self { states: Vec::new(), classes: Vec::new(), index }
    }

    /// The place of `state`, which is the end of the list if it is new.
    #[inline]
    pub fn add<K: Kind<S>>(&mut self, state: S, origin: Origin) -> usize {
        let (new, states, records) = (self.states.len(), &self.states, self.index.records);
        let is_alike = |own: usize| {
            (!records || identical(&states[own], &state)) && are_alike(&states[own], &state)
        };
        let contents = |own: usize| K::contents(states.get(own).unwrap_or(&state));
        let firsts = &self.index.firsts;
        let found = if firsts.len() <= FEW {
            firsts.iter().copied().find(|&own| is_alike(own))
        } else {
            self.index.find(new, std::mem::needs_drop::<S>(), &is_alike, &contents)
        };
        let class = found.unwrap_or_else(|| *self.index.firsts.push_mut(new));
        // The zeros behind a pointer cannot be seen, so such states merge a step later, once the
        // same run has taken alike states to alike states.
        let needs_proof = alike_steps_needed::<S>() > 1 && key_of_list(contents(new)).is_none();
        let place = if needs_proof { self.index.proven(class, origin, new) } else { class };
        if place == new {
            self.states.push(state);
            self.classes.push(class);
        }
        place
    }

    /// Starts afresh, and leaves what it held in `states` and `classes`.
    pub fn move_to(&mut self, states: &mut Vec<S>, classes: &mut Vec<usize>) {
        states.clear();
        classes.clear();
        std::mem::swap(states, &mut self.states);
        std::mem::swap(classes, &mut self.classes);
        self.index.clear();
    }
}

/// The part that is compiled only once.
#[derive(Default)]
struct Index {
    records: bool,
    /// The first state of each class, of which `keyed` are in `by_key`.
    firsts: Vec<usize>,
    keyed: usize,
    by_key: FxHashMap<u64, usize>,
    /// The bytes in which alike states have differed: padding and pointers.
    noise: Vec<u32>,
    /// How many comparisons are left for searches. One that succeeds pays for more.
    credit: usize,
    proofs: FxHashMap<(usize, Origin), usize>,
}

impl Index {
    fn clear(&mut self) {
        self.firsts.clear();
        self.keyed = 0;
        self.by_key.clear();
        self.proofs.clear();
    }

    fn proven(&mut self, class: usize, origin: Origin, new: usize) -> usize {
        *self.proofs.entry((class, origin)).or_insert(new)
    }

    fn find<'a>(
        &mut self,
        new: usize,
        owns_memory: bool,
        is_alike: &dyn Fn(usize) -> bool,
        contents: &dyn Fn(usize) -> &'a dyn Any,
    ) -> Option<usize> {
        // A byte may be noise in one variant of an enum alone, so the whole keeps a key too.
        let keys = |own: usize, noise: &[u32]| {
            let listed = owns_memory.then(|| key_of_list(contents(own))).flatten();
            let quiet =
                (listed.is_none() && !noise.is_empty()).then(|| key_of(contents(own), noise));
            [listed.unwrap_or_else(|| key_of(contents(own), &[]))].into_iter().chain(quiet)
        };
        for &own in &self.firsts[self.keyed..] {
            keys(own, &self.noise).for_each(|key| _ = self.by_key.entry(key).or_insert(own));
        }
        (self.keyed, self.credit) = (self.firsts.len(), self.credit + ALLOWANCE);
        let mut suggested = keys(new, &self.noise).filter_map(|key| self.by_key.get(&key).copied());
        if let Some(found) = suggested.find(|&own| is_alike(own)) {
            return Some(found);
        }

        self.credit = self.credit.checked_sub(self.keyed)?;
        let found = self.firsts.iter().copied().find(|&own| is_alike(own))?;
        self.credit += 2 * ALLOWANCE * self.keyed;
        let words =
            (0..).map_while(|at| word_of(contents(found), at).zip(word_of(contents(new), at)));
        self.noise.resize(size_of_val(contents(new)).div_ceil(4), 0);
        for (noise, (left, right)) in self.noise.iter_mut().zip(words) {
            let differing =
                (left ^ right).to_ne_bytes().map(|byte| if byte == 0 { 0 } else { 0xFF });
            if u32::from_ne_bytes(differing) & !*noise != 0 {
                (*noise, self.keyed) = (*noise | u32::from_ne_bytes(differing), 0);
            }
        }
        Some(found)
    }
}

fn key_of(value: &dyn Any, noise: &[u32]) -> u64 {
    let mut hasher = FxHasher::with_seed(noise.len());
    for (at, word) in (0..).map_while(|at| word_of(value, at)).enumerate() {
        hasher.write_u32(word & !noise.get(at).unwrap_or(&0));
    }
    hasher.finish()
}

/// A hash of a text or a list of integers, which holds no float.
fn key_of_list(value: &dyn Any) -> Option<u64> {
    macro_rules! among {
        ($($list:ty),*) => {
            None$(.or_else(|| Some(FxBuildHasher.hash_one(value.downcast_ref::<$list>()?))))*
        };
    }
    among!(
        Vec<usize>,
        Vec<bool>,
        Vec<u8>,
        Vec<i32>,
        Vec<u32>,
        Vec<i64>,
        Vec<u64>,
        Vec<char>,
        String
    )
}
