//! A small structure for the common sequences, where that of all of them is too large to read.

use std::hash::Hash;
use std::iter::repeat_n;

use rustc_hash::FxHashMap;

use super::Structure;
use super::budget::Budget;
use super::judge::Judge;
use super::process::Process;
use super::program::steps;
use super::transformation::Vetoes;

/// A structure with more items than this does not fit on a screen as a grammar.
const LARGEST_WHOLE: usize = 150;
/// Nor does one with more than this as pseudo-code.
const LARGEST_SUMMARY: usize = 20;
/// The shares of the sequences that are tried in turn, those with the rarest steps being left out.
const SHARES: [f64; 5] = [0.95, 0.9, 0.8, 0.7, 0.5];
/// So many sequences are too few to pay for a part that only fine-tunes the odds.
const SAMPLE: usize = 150;
const STEPS: u64 = 100_000_000;

impl<T: Clone + Eq + Hash> Structure<T> {
    /// How many sequences it was learned from.
    #[must_use]
    pub fn sequence_count(&self) -> usize {
        self.precedents.count() as usize
    }

    /// A structure without the rare paths, fitted to those of the sequences that it produces.
    /// `None` if this one is easy to read, or if no half of the sequences is any easier.
    #[must_use]
    pub fn summary(&self) -> Option<Self> {
        let size = |process: &Process| process.count(|_| true);
        let whole = size(&self.process);
        // One that fits gives way only to a summary that is much smaller, and leaves out little.
        let fits = whole <= LARGEST_WHOLE && !self.process.is_tangled();
        let (largest, least_share) = if fits { (whole / 2, 0.8) } else { (LARGEST_WHOLE, 0.5) };
        if fits && (whole <= LARGEST_SUMMARY || self.sequence_count() < SAMPLE) {
            return None;
        }
        let known = self.precedents.sequences.iter();
        let mut ranked: Vec<_> =
            known.flat_map(|(it, &copies)| repeat_n(&it[..], copies as usize)).collect();
        let mut uses = FxHashMap::<_, u32>::default();
        ranked.iter().copied().flat_map(steps).for_each(|step| *uses.entry(step).or_default() += 1);
        let rarest = |sequence: &[u32]| steps(sequence).map(|step| uses[&step]).min();
        ranked.sort_by_cached_key(|sequence| std::cmp::Reverse(rarest(sequence)));
        let mut lengths =
            Vec::from_iter(SHARES.iter().filter(|&&it| it >= least_share).map(|share| {
                let least = rarest(ranked[(share * ranked.len() as f64) as usize]);
                ranked.partition_point(|sequence| rarest(sequence) >= least)
            }));
        lengths.dedup();

        let (alphabet, vetoes) = (self.tokens.len(), Vetoes::default());
        let mut best = None::<Process>;
        for length in lengths.into_iter().filter(|&length| length < ranked.len()) {
            let sample: Vec<_> =
                ranked[..length].iter().step_by(length.div_ceil(SAMPLE)).copied().collect();
            let process = Process::learn(&Judge::new(&sample, alphabet, &vetoes), None, STEPS);
            if size(&process) < best.as_ref().map_or(largest, size)
                && !process.is_tangled()
                && produced(&process, &ranked).len() as f64 >= least_share * ranked.len() as f64
            {
                best = Some(process);
            }
            if best.as_ref().is_some_and(|best| size(best) <= LARGEST_SUMMARY) {
                break;
            }
        }
        let best = best?;
        let common = produced(&best, &ranked);
        let judge = Judge::new(&common, alphabet, &vetoes);
        let process = Process::fit(best.shape(), &judge, &mut Budget::unlimited())?;
        Some(Self::new(self.tokens.clone(), process, &judge))
    }
}

fn produced<'a>(process: &Process, sequences: &[&'a [u32]]) -> Vec<&'a [u32]> {
    let copies = sequences.chunk_by(|left, right| left == right);
    copies.filter(|copies| process.produces(copies[0])).flatten().copied().collect()
}
