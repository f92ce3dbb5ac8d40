//! The search for the program that describes the sequences in the fewest bits.

use ppl_infer::prelude::Random;
use rustc_hash::FxHashSet;

use super::budget::Budget;
use super::judge::{Candidate, Judge, MIN_GAIN};
use super::network::{Network, Strategy};
use super::program::{Item, Machine, Program, token_bits};
use super::revise::{refold, revise};
use super::transformation::Vetoes;

/// The search ends once this many starts in a row have brought nothing better.
const PATIENCE: u64 = 8;

/// A sample of a large input has about this many tokens and sequences, at least.
const SAMPLE_TOKENS: usize = 10_000;
const SAMPLE_SEQUENCES: usize = 100;

/// Finds a short description. An `earlier` program competes too.
pub(super) fn search(judge: &Judge, earlier: Option<Candidate>, budget: &mut Budget) -> Candidate {
    let mut search = Search::new(judge);
    budget.lend(0.75, |budget| {
        let from_sample = budget.lend(0.3, |budget| search_sample(judge, budget));
        search.offer(earlier.map(|it| it.program).into_iter().chain(from_sample), budget);
        let mut fruitless = 0;
        for attempt in 0.. {
            let to_beat = search.best.bits - MIN_GAIN;
            search.fold(attempt, budget);
            if attempt % 4 == 3 {
                budget.lend(0.5, |budget| search.refold_stretches(budget));
            }
            fruitless = if search.best.bits < to_beat { 0 } else { fruitless + 1 };
            if fruitless == PATIENCE || budget.is_spent() {
                break;
            }
        }
    });
    // Summing over derivations is too slow for the whole search, so it only has the last word.
    let summing = judge.summing();
    let best = summing.appraise(search.best.program.clone(), budget).unwrap_or(search.best);
    revise(best, &summing, &mut FxHashSet::default(), budget)
}

/// A budget goes much further on a sample, and what that shows often explains all the sequences.
fn search_sample(judge: &Judge, budget: &mut Budget) -> Option<Program> {
    let stride = (judge.tokens() / SAMPLE_TOKENS).min(judge.sequences.len() / SAMPLE_SEQUENCES);
    let sequences = judge.sequences.iter().step_by(stride.max(1));
    let sample: Vec<_> = sequences.map(|sequence| beginning(sequence)).collect();
    let sample = Judge::new(&sample, judge.alphabet, judge.vetoes);
    (4 * sample.tokens() < judge.tokens()).then(|| {
        let mut program = search(&sample, None, budget).program;
        program.loosen(|_| true);
        program
    })
}

/// A beginning of a long sequence that ends as the whole does, if there is one. Otherwise the whole.
fn beginning(sequence: &[u32]) -> &[u32] {
    let ending = &sequence[sequence.len().saturating_sub(2)..];
    let mut beginnings = (SAMPLE_TOKENS..sequence.len()).map(|length| &sequence[..length]);
    beginnings.find(|beginning| beginning.ends_with(ending)).unwrap_or(sequence)
}

struct Search<'a> {
    judge: &'a Judge<'a>,
    /// The network with a node for each token.
    plain: Network,
    best: Candidate,
    /// The programs that revision has been through.
    passed: FxHashSet<Program>,
    strategies: u64,
}

impl<'a> Search<'a> {
    fn new(judge: &'a Judge) -> Self {
        let run = |sequence: &&'a [u32]| (0, sequence.iter().copied().map(Item::Token));
        let plain = Network::new(1, judge.sequences.iter().map(run));
        let best = judge
            .appraise(plain.program(&Vetoes::pinning_all()), &mut Budget::unlimited())
            .expect("a network produces the sequences that it was drawn from");
        Self { judge, plain, best, passed: FxHashSet::default(), strategies: 0 }
    }

    /// Folds the plain network, or every other time the plain networks of the best program's
    /// procedures. That keeps the procedures, and undoes what was decided before they were known.
    fn fold(&mut self, attempt: u64, budget: &mut Budget) {
        let (Judge { sequences, vetoes, .. }, program) = (self.judge, &self.best.program);
        let runs = (attempt % 2 == 1)
            .then(|| Machine::new(program).runs(sequences, &program.states(), budget));
        let start = runs
            .flatten()
            .map_or_else(|| self.plain.clone(), |runs| Network::new(program.rules.len(), runs));
        let strategy = Strategy { fold_first: matches!(attempt % 4, 0 | 3), ..self.strategy() };
        let networks = budget.lend(0.75, |budget| start.reduce(strategy, vetoes, budget));
        self.offer(networks.map(|network| network.program(vetoes)), budget);
    }

    /// Refolds random stretches of the best program until that stops helping, then revises it.
    fn refold_stretches(&mut self, budget: &mut Budget) {
        let mut fruitless = 0;
        budget.lend(0.75, |budget| {
            while fruitless < 2 * self.best.usage.len() && !budget.is_spent() {
                fruitless += 1;
                let strategy = self.strategy();
                for mut program in
                    refold(&self.best.program, self.judge, strategy, budget).into_iter().flatten()
                {
                    program.tidy();
                    if self
                        .judge
                        .appraise_against(Some(&self.best), program, budget)
                        .is_some_and(|it| self.keep(it))
                    {
                        fruitless = 0;
                    }
                }
            }
        });
        let revised = revise(self.best.clone(), self.judge, &mut self.passed, budget);
        self.keep(revised);
    }

    /// Revises each program, the most promising for longest.
    fn offer(&mut self, programs: impl IntoIterator<Item = Program>, budget: &mut Budget) {
        let appraise = |mut program: Program| {
            program.tidy();
            self.judge.appraise(program, budget)
        };
        let mut candidates: Vec<_> = programs.into_iter().filter_map(appraise).collect();
        candidates.sort_by(|left, right| left.bits.total_cmp(&right.bits));
        for (rank, candidate) in candidates.into_iter().enumerate() {
            let share = if rank == 0 { 0.1 } else { 0.005 };
            let revised = budget
                .lend(share, |budget| revise(candidate, self.judge, &mut self.passed, budget));
            self.keep(revised);
        }
    }

    /// Keeps a candidate if it is the best so far, and says whether it was.
    fn keep(&mut self, candidate: Candidate) -> bool {
        let is_best = candidate.bits < self.best.bits - MIN_GAIN;
        if is_best {
            self.best = candidate;
        }
        is_best
    }

    /// Plain greed at first, and then a different greed each time.
    fn strategy(&mut self) -> Strategy {
        self.strategies += 1;
        let mut random = Random::new(self.strategies);
        let node_bits = token_bits(self.judge.alphabet);
        let is_plain = self.strategies <= 4;
        Strategy {
            node_bits,
            edge_bits: node_bits * if is_plain { 1.0 } else { 0.5 + 1.5 * random.uniform() },
            private_first: self.strategies % 4 != 3,
            fold_first: random.flip(0.4),
            noise: if is_plain { 0.0 } else { 0.9 * random.uniform() },
            // A round takes time in proportion to the input, so a long one needs fewer of them.
            batch: (5000.0 / self.judge.tokens().max(1) as f64).min(0.7),
            random,
        }
    }
}
