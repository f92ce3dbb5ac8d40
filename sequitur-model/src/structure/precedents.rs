//! Doubts a sequence that the program allows, but that the sequences behind it speak against.
//!
//! A program forgets how the counts of its parts go together, and messy data leaves it loose. So a
//! new sequence is suspected by how many known ones it is a slip away from, for each known one with
//! its own counts. The limit is set by leaving each known sequence out in turn, as in conformal
//! prediction, so it adapts to how varied they are.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// The share of sequences like the known ones that may be doubted.
const FALSE_ALARMS: f64 = 0.02;
/// With fewer sequences that share cannot be measured, and nothing is doubted.
const FEWEST_SEQUENCES: u32 = 200;
/// What a slip counts for if it shows in the counts alone. With known counts, less is no suspicion.
const FAINT: f64 = 0.03;

/// How a doubted sequence differs from those most like it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Slip<T> {
    /// The token whose count differs.
    pub token: T,
    /// How often the sequence has it.
    pub count: u32,
    /// How often those have it.
    pub usual: u32,
}

/// The weight of some slips, and the heaviest of them.
#[derive(Clone, Copy, Debug, Default)]
struct Suspicion {
    weight: f64,
    heaviest: Option<(f64, Slip<u32>)>,
}

impl Suspicion {
    fn add(&mut self, weight: f64, slip: Slip<u32>) {
        self.weight += weight;
        self.heaviest = self.heaviest.filter(|it| it.0 >= weight).or(Some((weight, slip)));
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Precedents {
    /// Each distinct sequence with its number of copies.
    pub sequences: IndexMap<Vec<u32>, u32, FxBuildHasher>,
    /// How many sequences have each hash of counts.
    with_counts: FxHashMap<u64, u32>,
    /// For each token, how many sequences have it each number of times.
    by_token: Vec<BTreeMap<u32, u32>>,
    /// How many sequences have each length.
    by_length: BTreeMap<u32, u32>,
    /// The tokens that every sequence has, or all but one.
    staples: Vec<u32>,
    /// By the hash of each sequence, and of its counts, with one token dropped or doubled.
    slips: FxHashMap<u64, Suspicion>,
    /// More suspicion than this is a doubt. With none, nothing is.
    limit: Option<f64>,
}

impl Precedents {
    pub fn new(distinct: &[(&[u32], u32)], alphabet: usize) -> Self {
        let sequences = distinct.iter().map(|&(it, copies)| (it.to_vec(), copies)).collect();
        let mut known = Self { sequences, ..Self::default() };
        let total = known.count();
        if total < FEWEST_SEQUENCES {
            return known;
        }
        known.by_token = vec![BTreeMap::new(); alphabet];
        distinct.iter().for_each(|&(sequence, copies)| known.add(sequence, copies));
        for (token, tally) in (0..).zip(&mut known.by_token) {
            let without = total - tally.values().sum::<u32>();
            tally.extend((without > 0).then_some((0, without)));
            known.staples.extend((without <= 1).then_some(token));
        }
        let lone = distinct.iter().filter(|(_, copies)| *copies == 1);
        let suspected = lone.filter_map(|(sequence, _)| known.suspect(sequence, 1));
        let mut weights: Vec<_> = suspected.map(|suspicion| suspicion.weight).collect();
        weights.sort_by(|left, right| right.total_cmp(left));
        let allowed = (FALSE_ALARMS * f64::from(total)) as usize;
        known.limit = Some(weights.get(allowed - 1).copied().unwrap_or(f64::NEG_INFINITY));
        known
    }

    pub fn count(&self) -> u32 {
        self.sequences.values().sum()
    }

    fn add(&mut self, sequence: &[u32], copies: u32) {
        let (counts, bag) = (counts(sequence), hash_of_counts(sequence));
        *self.with_counts.entry(bag).or_default() += copies;
        *self.by_length.entry(sequence.len() as u32).or_default() += copies;
        for (&token, &count) in &counts {
            *self.by_token[token as usize].entry(count).or_default() += copies;
        }
        // A hash is a sum over places, so a slip takes the sum before it and a shifted one after.
        let sum = |shift: usize| hash_in_order(sequence, shift);
        let (mut before, mut earlier, mut later) = (0_u64, sum(0), sum(2));
        let weight = f64::from(copies) / sequence.len() as f64;
        for (place, &token) in sequence.iter().enumerate() {
            earlier = earlier.wrapping_sub(hash((place, token)));
            let dropped = (before.wrapping_add(earlier), bag.wrapping_sub(hash(token)));
            before = before.wrapping_add(hash((place + 1, token)));
            let doubled = (before.wrapping_add(later), bag.wrapping_add(hash(token)));
            later = later.wrapping_sub(hash((place + 2, token)));
            let usual = counts[&token];
            for ((in_order, counted), count) in [(dropped, usual - 1), (doubled, usual + 1)] {
                let slip = Slip { token, count, usual };
                self.slips.entry(in_order).or_default().add(weight, slip);
                self.slips.entry(counted).or_default().add(FAINT * weight, slip);
            }
        }
    }

    /// `None` if there is no doubt, and otherwise the likeliest slip, if any is in sight.
    pub fn doubt(&self, sequence: &[u32]) -> Option<Option<Slip<u32>>> {
        let limit = self.limit.filter(|_| !self.sequences.contains_key(sequence))?;
        let suspicion = self.suspect(sequence, 0).filter(|it| it.weight > limit)?;
        Some(suspicion.heaviest.map(|(_, slip)| slip))
    }

    /// What speaks against a sequence, if its `own` copies among the known ones are left out.
    fn suspect(&self, sequence: &[u32], own: u32) -> Option<Suspicion> {
        let slips = |hash| self.slips.get(&hash).copied().unwrap_or_default();
        let (mut suspicion, bag) = (slips(hash_in_order(sequence, 1)), hash_of_counts(sequence));
        let alike = self.with_counts.get(&bag).map_or(0, |copies| copies - own);
        if alike > 0 {
            suspicion.weight /= f64::from(1 + 2 * alike);
            return (suspicion.weight > FAINT).then_some(suspicion);
        }
        if let Suspicion { weight, heaviest: Some((_, slip)) } = slips(bag) {
            suspicion.add(weight, slip);
        }
        let mut counts = counts(sequence);
        self.staples.iter().for_each(|&token| _ = counts.entry(token).or_default());
        let weight = |copies| FAINT * f64::from(copies) / sequence.len().max(1) as f64;
        for (token, count) in counts {
            for (usual, copies) in around_new(&self.by_token[token as usize], count, own) {
                suspicion.add(weight(copies), Slip { token, count, usual });
            }
        }
        let lengths = around_new(&self.by_length, sequence.len() as u32, own);
        suspicion.weight += lengths.map(|(_, copies)| weight(copies)).sum::<f64>();
        Some(suspicion)
    }
}

/// The nearest entries of a tally on both sides of `count`, if none but its `own` copies have it.
fn around_new(
    tally: &BTreeMap<u32, u32>,
    count: u32,
    own: u32,
) -> impl Iterator<Item = (u32, u32)> {
    let is_new = tally.get(&count).is_none_or(|&copies| copies == own);
    let nearest = [tally.range(..count).next_back(), tally.range(count + 1..).next()];
    nearest.into_iter().flatten().filter(move |_| is_new).map(|(&usual, &copies)| (usual, copies))
}

fn counts(sequence: &[u32]) -> BTreeMap<u32, u32> {
    let mut counts = BTreeMap::new();
    sequence.iter().for_each(|&token| *counts.entry(token).or_default() += 1);
    counts
}

/// Sums of these must not collide, which takes a hash that mixes well.
fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn hash_of_counts(sequence: &[u32]) -> u64 {
    // The start tells the counts of the empty sequence from its order.
    sequence.iter().map(|&token| hash(token)).fold(1, u64::wrapping_add)
}

/// A sequence's own hash has its `first` place at 1.
fn hash_in_order(sequence: &[u32], first: usize) -> u64 {
    (first..).zip(sequence.iter().copied()).map(hash).fold(0, u64::wrapping_add)
}
