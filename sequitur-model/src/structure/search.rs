//! The search for the program that describes the sequences in the fewest bits.

use indexmap::IndexMap;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::network::{Network, Strategy};
use super::program::{Item, Machine, Program, Usage, token_bits};
use super::revise::revise;
use super::transformation::Vetoes;

/// The search ends once this many starts in a row have brought nothing better.
const PATIENCE: u64 = 12;

/// Makes a vetoed construct dearer than any description without it.
const VETO_BITS: f64 = 1e9;

/// More than tidying a program is likely to save on the bits of its decisions.
const TIDYING_BITS: f64 = 8.0;

/// Steps of work, each of a few nanoseconds. Counting them, not time, keeps results repeatable.
#[derive(Debug)]
pub(crate) struct Budget(pub u64);

impl Budget {
    pub fn spend(&mut self, steps: usize) {
        self.0 = self.0.saturating_sub(steps as u64);
    }

    pub fn is_spent(&self) -> bool {
        self.0 == 0
    }

    /// Runs `job` on at most `steps` of this budget.
    fn lend<R>(&mut self, steps: u64, job: impl FnOnce(&mut Self) -> R) -> R {
        let mut loan = Self(steps.min(self.0));
        self.0 -= loan.0;
        let result = job(&mut loan);
        self.0 += loan.0;
        result
    }
}

/// A tidy program that produces every sequence, with no part unused.
#[derive(Clone, Debug)]
pub(crate) struct Candidate {
    pub program: Program,
    pub usage: Usage,
    pub bits: f64,
}

pub(super) struct Judge<'a> {
    /// Each distinct sequence with its number of copies.
    sequences: Vec<(&'a [u32], u32)>,
    alphabet: usize,
    vetoes: &'a Vetoes,
}

impl<'a> Judge<'a> {
    pub fn new(sequences: &[&'a [u32]], alphabet: usize, vetoes: &'a Vetoes) -> Self {
        let mut copies = IndexMap::<_, u32, FxBuildHasher>::default();
        sequences.iter().for_each(|&sequence| *copies.entry(sequence).or_default() += 1);
        Self { sequences: copies.into_iter().collect(), alphabet, vetoes }
    }

    /// Fits a program to the sequences and prices it, if it produces them all.
    pub fn appraise(&self, program: Program, budget: &mut Budget) -> Option<Candidate> {
        self.appraise_against(f64::INFINITY, program, budget)
    }

    /// As [`Judge::appraise`], but gives up on a program that is far from beating `rival` bits.
    pub fn appraise_against(
        &self,
        rival: f64,
        mut program: Program,
        budget: &mut Budget,
    ) -> Option<Candidate> {
        // Narrowing can change how the sequences parse, but seldom more than once.
        for attempts_left in (0..4).rev() {
            if program.is_left_recursive() {
                return None;
            }
            let machine = Machine::new(&program);
            let mut steps = 0;
            let usage = machine.derive(&self.sequences, &mut steps);
            budget.spend(2 * steps as usize);
            let usage = usage?;
            let mut narrowed = program.clone();
            narrowed.narrow(&usage);
            narrowed.tidy();
            if narrowed == program || attempts_left == 0 {
                let vetoed = self.vetoes.count_in(&program) as f64;
                let bits = program.bits(self.alphabet) + machine.bits(&usage) + VETO_BITS * vetoed;
                return Some(Candidate { program, usage, bits });
            }
            if narrowed.bits(self.alphabet) + machine.narrowed_bits(&usage) > rival + TIDYING_BITS {
                return None;
            }
            program = narrowed;
        }
        None
    }
}

/// Finds a short description. An `earlier` program competes too.
pub(super) fn search(
    sequences: &[&[u32]],
    judge: &Judge,
    earlier: Option<Candidate>,
    mut budget: Budget,
) -> Candidate {
    let Judge { alphabet, vetoes, .. } = *judge;
    let plain =
        Network::new(1, sequences.iter().map(|it| (0, it.iter().copied().map(Item::Token))));
    let mut best = judge
        .appraise(plain.program(&Vetoes::pinning_all()), &mut Budget(u64::MAX))
        .expect("a network produces the sequences that it was drawn from");
    let mut starts: Vec<_> = earlier.into_iter().map(|earlier| earlier.program).collect();
    let mut revised = FxHashSet::default();
    let tokens = sequences.iter().map(|sequence| sequence.len()).sum();
    let mut last_gain = 0;
    for attempt in 0.. {
        if attempt > last_gain + PATIENCE || (attempt > 0 && budget.is_spent()) {
            break;
        }
        let strategy = strategy(attempt, alphabet, tokens);
        let share = budget.0 - budget.0 / 4;
        let start = (attempt % 4 >= 2).then(|| unfold(&best.program, sequences)).flatten();
        let start = start.unwrap_or_else(|| plain.clone());
        let networks = budget.lend(share, |budget| start.reduce(strategy, vetoes, budget));
        starts.extend(networks.map(|network| network.program(vetoes)));
        let mut candidates: Vec<_> = (starts.drain(..))
            .filter_map(|mut program| {
                program.tidy();
                judge.appraise(program, &mut budget)
            })
            .collect();
        candidates.sort_by(|left, right| left.bits.total_cmp(&right.bits));
        for (rank, candidate) in candidates.into_iter().enumerate() {
            let share = budget.0 / if rank == 0 { 4 } else { 30 };
            let candidate =
                budget.lend(share, |budget| revise(candidate, judge, &mut revised, budget));
            if candidate.bits < best.bits - 1e-6 {
                (best, last_gain) = (candidate, attempt);
            }
        }
    }
    best
}

/// The plain networks of a program's procedures. Folding these afresh keeps what it found about
/// procedures, and undoes whatever was decided before they were known.
fn unfold(program: &Program, sequences: &[&[u32]]) -> Option<Network> {
    let is_part = program.states();
    Some(Network::new(program.rules.len(), Machine::new(program).runs(sequences, &is_part)?))
}

/// Plain greed of both kinds first, then ever more varied.
fn strategy(attempt: u64, alphabet: usize, tokens: usize) -> Strategy {
    let mut random = Pcg32::seed_from_u64(attempt);
    let node_bits = token_bits(alphabet);
    let is_plain = attempt < 4;
    Strategy {
        node_bits,
        edge_bits: node_bits * if is_plain { 1.0 } else { random.random_range(0.5..2.0) },
        fold_first: attempt % 2 == 1,
        noise: if is_plain { 0.0 } else { random.random_range(0.0..0.9) },
        // A round takes time in proportion to the input, so a long one needs fewer of them.
        batch: (5000.0 / tokens.max(1) as f64).min(0.7),
        random,
    }
}
