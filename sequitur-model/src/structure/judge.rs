//! Prices a program: its own bits, and those that steer it through the sequences.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::budget::Budget;
use super::program::{Lattice, Machine, Program, Usage};
use super::transformation::Vetoes;

/// A smaller gain in bits is only rounding.
pub(super) const MIN_GAIN: f64 = 1e-6;

/// Makes a vetoed construct dearer than any description without it.
const VETO_BITS: f64 = 1e9;

/// More than tidying a program is likely to save on the bits of its decisions.
const TIDYING_BITS: f64 = 8.0;

/// Summing over derivations is slow, so it is tried only where the first derivations come within
/// this share of the bits to beat.
const WITHIN_REACH: f64 = 0.25;

/// A tidy program that produces every sequence, with no part unused.
#[derive(Clone, Debug)]
pub(crate) struct Candidate {
    pub program: Program,
    pub usage: Usage,
    pub data_bits: f64,
    /// Those, the program's own, and the price of any veto that it breaks.
    pub bits: f64,
}

#[derive(Clone)]
pub(super) struct Judge<'a> {
    pub sequences: &'a [&'a [u32]],
    /// Each distinct sequence with its number of copies.
    pub distinct: Vec<(&'a [u32], u32)>,
    pub alphabet: usize,
    pub vetoes: &'a Vetoes,
    /// Whether an ambiguous program is priced by all its derivations, or only by the first.
    pub sums: bool,
}

impl<'a> Judge<'a> {
    pub fn new(sequences: &'a [&'a [u32]], alphabet: usize, vetoes: &'a Vetoes) -> Self {
        let mut copies = IndexMap::<_, u32, FxBuildHasher>::default();
        sequences.iter().for_each(|&sequence| *copies.entry(sequence).or_default() += 1);
        Self { sequences, distinct: copies.into_iter().collect(), alphabet, vetoes, sums: false }
    }

    /// A slower judge, which is fair to ambiguous programs.
    pub fn summing(&self) -> Self {
        Self { sums: true, ..self.clone() }
    }

    pub fn tokens(&self) -> usize {
        self.sequences.iter().map(|sequence| sequence.len()).sum()
    }

    /// Fits a program to the sequences and prices it, if it produces them all.
    pub fn appraise(&self, program: Program, budget: &mut Budget) -> Option<Candidate> {
        self.appraise_against(None, program, budget)
    }

    /// As [`Judge::appraise`], but gives up on a program that is far from beating `rival`, or
    /// that turns out to be the same.
    pub fn appraise_against(
        &self,
        rival: Option<&Candidate>,
        mut program: Program,
        budget: &mut Budget,
    ) -> Option<Candidate> {
        let margin = if self.sums { WITHIN_REACH } else { 0.0 };
        let reach = rival.map_or(f64::INFINITY, |rival| rival.bits * (1.0 + margin));
        // Narrowing can change how the sequences parse, but seldom more than once.
        for attempts_left in (0..4).rev() {
            if rival.is_some_and(|rival| rival.program == program) || program.is_left_recursive() {
                return None;
            }
            let machine = Machine::new(&program);
            let (usage, had_options) = machine.derive(&self.distinct, budget)?;
            let mut narrowed = program.clone();
            narrowed.narrow(&usage);
            narrowed.tidy();
            if narrowed == program || attempts_left == 0 {
                let vetoed = self.vetoes.count_in(&program) as f64;
                let data_bits = machine.bits(&usage, false);
                let bits = program.bits(self.alphabet) + data_bits + VETO_BITS * vetoed;
                let mut candidate = Candidate { program, usage, data_bits, bits };
                if self.sums && had_options && bits <= reach {
                    self.sum_derivations(&mut candidate, &machine, budget);
                }
                return Some(candidate);
            }
            if narrowed.bits(self.alphabet) + machine.bits(&usage, true) > reach + TIDYING_BITS {
                return None;
            }
            program = narrowed;
        }
        None
    }

    /// Prices a candidate by all its derivations, if that is cheaper.
    fn sum_derivations(&self, candidate: &mut Candidate, machine: &Machine, budget: &mut Budget) {
        let lattice = Lattice::new(machine, &self.distinct, budget).filter(Lattice::is_ambiguous);
        let Some((usage, refund)) = lattice.map(|it| it.draw(budget)) else { return };
        let saving = candidate.data_bits - (machine.bits(&usage, false) - refund);
        if saving > 0.0 && machine.is_all_used(&usage) {
            candidate.usage = usage;
            candidate.data_bits -= saving;
            candidate.bits -= saving;
        }
    }
}
