//! Proposes an interleaving. First-order Markov chains stand in for the programs, which are slow to
//! find, and which have the last word.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::lanes::{Lanes, MAX_TOKENS, Sequences};
use crate::structure::budget::Budget;
use crate::structure::judge::{Judge, MIN_GAIN};
use crate::structure::program::{choice_bits, steps, token_bits};

/// About how many tokens of distinct sequences are looked at.
const SAMPLE_TOKENS: usize = 6000;

/// The lanes that shorten a Markov description the most, if any do.
pub(super) fn lanes(judge: &Judge, budget: &mut Budget) -> Option<Lanes> {
    let tokens: usize = judge.distinct.iter().map(|(sequence, _)| sequence.len()).sum();
    let stride = tokens.div_ceil(SAMPLE_TOKENS).max(1);
    let beginning =
        |&(it, copies): &(&[u32], _)| (it[..it.len().min(SAMPLE_TOKENS)].to_vec(), copies);
    let sample: Sequences = judge.distinct.iter().step_by(stride).map(beginning).collect();
    let size: usize = sample.iter().map(|(sequence, _)| sequence.len() + 1).sum();
    let price = |lanes: &Lanes, budget: &mut Budget| {
        budget.spend(size * (20 + 10 * lanes.count()));
        let (parts, race) = lanes.deal(sample.iter().map(|(it, copies)| (&it[..], *copies)));
        let chains: f64 = parts.iter().map(|part| markov_bits(part, judge.alphabet)).sum();
        chains + race.model_bits + race.data_bits
    };

    let present: BTreeSet<u32> = sample.iter().flat_map(|it| &it.0).copied().collect();
    let (mut best, mut to_beat) = (None, markov_bits(&sample, judge.alphabet));
    for (group, once) in swapping_groups(&sample).iter().flat_map(|it| [(it, false), (it, true)]) {
        let mut lanes = Lanes { members: group.iter().copied().zip(0..).collect(), once };
        let (mut bits, mut fruitless) = (price(&lanes, budget), 0);
        for &token in present.iter().cycle() {
            if fruitless == present.len() || budget.is_spent() {
                break;
            }
            fruitless += 1;
            for moved in moves(&lanes.clone(), token) {
                let moved_bits = price(&moved, budget);
                if moved_bits < bits - MIN_GAIN {
                    (lanes, bits, fruitless) = (moved, moved_bits, 0);
                }
            }
        }
        if bits < to_beat {
            (best, to_beat) = (Some(lanes), bits);
        }
    }
    best
}

/// The tokens that are linked, directly or not, by standing side by side in both orders.
fn swapping_groups(sequences: &Sequences) -> Vec<BTreeSet<u32>> {
    let pairs: BTreeSet<_> = sequences.iter().flat_map(|it| it.0.array_windows()).collect();
    let mut groups: Vec<BTreeSet<u32>> = Vec::new();
    for &&[one, other] in &pairs {
        if one < other && pairs.contains(&[other, one]) {
            let linked = groups.extract_if(.., |it| it.contains(&one) || it.contains(&other));
            let mut linked: Vec<_> = linked.collect();
            linked.sort_by_key(BTreeSet::len);
            let mut group = linked.pop().unwrap_or_default();
            group.extend(linked.into_iter().flatten().chain([one, other]));
            groups.push(group);
        }
    }
    groups.retain(|group| group.len() <= MAX_TOKENS);
    groups
}

/// Takes a token out of the lanes, or puts it in another or a new one, alone or with all its lane.
fn moves(lanes: &Lanes, token: u32) -> impl Iterator<Item = Lanes> {
    let own = lanes.of(token);
    let is_first =
        lanes.members.iter().find(|it| Some(it.1) == own).is_some_and(|it| it.0 == token);
    let has_mates = lanes.members.iter().any(|it| Some(it.1) == own && it.0 != token);
    let targets = (0..=lanes.count()).map(Some).chain([None]).filter(move |&it| it != own);
    let alone = targets.clone().map(|target| (target, false));
    let together = targets.filter(move |_| is_first && has_mates).map(|target| (target, true));
    alone.chain(together).filter_map(move |(target, with_mates)| {
        let mut members = lanes.members.clone();
        members.retain(|it| it.0 != token);
        let mates = members.extract_if(.., |it| with_mates && Some(it.1) == own).map(|it| it.0);
        let movers: Vec<_> = mates.chain([token]).collect();
        members.extend(movers.into_iter().filter_map(|mover| Some((mover, target?))));
        members.sort_unstable();
        let mut numbers = indexmap::IndexSet::new();
        members.iter_mut().for_each(|member| member.1 = numbers.insert_full(member.1).0);
        let is_valid = numbers.len() > 1 && members.len() <= MAX_TOKENS;
        is_valid.then_some(Lanes { members, once: lanes.once })
    })
}

fn markov_bits(sequences: &Sequences, alphabet: usize) -> f64 {
    let mut counts = FxHashMap::<_, u32>::default();
    for (sequence, copies) in sequences {
        steps(sequence).for_each(|step| *counts.entry(step).or_default() += copies);
    }
    let mut edges: Vec<_> = counts.into_iter().collect();
    edges.sort_unstable();
    let nodes = edges.chunk_by(|left, right| left.0.0 == right.0.0);
    nodes.map(|edges| choice_bits(edges.iter().map(|edge| edge.1))).sum::<f64>()
        + edges.len() as f64 * token_bits(alphabet)
}
