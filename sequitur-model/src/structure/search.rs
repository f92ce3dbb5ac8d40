//! The search for the program that describes the sequences in the fewest bits.

use indexmap::IndexMap;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::network::{Network, Strategy};
use super::program::{Item, Machine, Program, Usage, token_bits};
use super::revise::{refold, revise};
use super::transformation::Vetoes;

/// The search ends once this many starts in a row have brought nothing better.
const PATIENCE: u64 = 8;

/// A smaller gain in bits is only rounding.
pub(super) const MIN_GAIN: f64 = 1e-6;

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
    pub sequences: &'a [&'a [u32]],
    /// Each distinct sequence with its number of copies.
    distinct: Vec<(&'a [u32], u32)>,
    alphabet: usize,
    pub vetoes: &'a Vetoes,
}

impl<'a> Judge<'a> {
    pub fn new(sequences: &'a [&'a [u32]], alphabet: usize, vetoes: &'a Vetoes) -> Self {
        let mut copies = IndexMap::<_, u32, FxBuildHasher>::default();
        sequences.iter().for_each(|&sequence| *copies.entry(sequence).or_default() += 1);
        Self { sequences, distinct: copies.into_iter().collect(), alphabet, vetoes }
    }

    pub fn tokens(&self) -> usize {
        self.sequences.iter().map(|sequence| sequence.len()).sum()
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
            let usage = machine.derive(&self.distinct, &mut steps);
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
pub(super) fn search(judge: &Judge, earlier: Option<Candidate>, mut budget: Budget) -> Candidate {
    let runs =
        judge.sequences.iter().map(|sequence| (0, sequence.iter().copied().map(Item::Token)));
    let plain = Network::new(1, runs);
    let best = judge
        .appraise(plain.program(&Vetoes::pinning_all()), &mut Budget(u64::MAX))
        .expect("a network produces the sequences that it was drawn from");
    let mut search = Search { judge, best, passed: FxHashSet::default(), strategies: 0 };
    search.offer(earlier.map(|earlier| earlier.program), &mut budget);
    let mut fruitless = 0;
    for attempt in 0.. {
        let to_beat = search.best.bits - MIN_GAIN;
        search.fold(&plain, attempt, &mut budget);
        if attempt % 4 == 3 {
            budget.lend(budget.0 / 2, |budget| search.refold_stretches(budget));
        }
        fruitless = if search.best.bits < to_beat { 0 } else { fruitless + 1 };
        if fruitless == PATIENCE || budget.is_spent() {
            break;
        }
    }
    search.best
}

struct Search<'a> {
    judge: &'a Judge<'a>,
    best: Candidate,
    /// The programs that revision has been through.
    passed: FxHashSet<Program>,
    strategies: u64,
}

impl Search<'_> {
    /// Folds the plain network, or every other time the plain networks of the best program's
    /// procedures. That keeps the procedures, and undoes what was decided before they were known.
    fn fold(&mut self, plain: &Network, attempt: u64, budget: &mut Budget) {
        let (Judge { sequences, vetoes, .. }, program) = (self.judge, &self.best.program);
        let runs =
            (attempt % 2 == 1).then(|| Machine::new(program).runs(sequences, &program.states()));
        let start = runs
            .flatten()
            .map_or_else(|| plain.clone(), |runs| Network::new(program.rules.len(), runs));
        let strategy = Strategy { fold_first: matches!(attempt % 4, 0 | 3), ..self.strategy() };
        let networks =
            budget.lend(budget.0 - budget.0 / 4, |budget| start.reduce(strategy, vetoes, budget));
        self.offer(networks.map(|network| network.program(vetoes)), budget);
    }

    /// Refolds random stretches of the best program until that stops helping, then revises it.
    fn refold_stretches(&mut self, budget: &mut Budget) {
        let mut fruitless = 0;
        budget.lend(budget.0 - budget.0 / 4, |budget| {
            while fruitless < 2 * self.best.usage.len() && !budget.is_spent() {
                fruitless += 1;
                let strategy = self.strategy();
                for mut program in
                    refold(&self.best.program, self.judge, strategy, budget).into_iter().flatten()
                {
                    program.tidy();
                    if self
                        .judge
                        .appraise_against(self.best.bits, program, budget)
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
            let share = budget.0 / if rank == 0 { 10 } else { 200 };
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
        let mut random = Pcg32::seed_from_u64(self.strategies);
        let node_bits = token_bits(self.judge.alphabet);
        let is_plain = self.strategies <= 4;
        Strategy {
            node_bits,
            edge_bits: node_bits * if is_plain { 1.0 } else { random.random_range(0.5..2.0) },
            private_first: self.strategies % 4 != 3,
            fold_first: random.random_bool(0.4),
            noise: if is_plain { 0.0 } else { random.random_range(0.0..0.9) },
            // A round takes time in proportion to the input, so a long one needs fewer of them.
            batch: (5000.0 / self.judge.tokens().max(1) as f64).min(0.7),
            random,
        }
    }
}
