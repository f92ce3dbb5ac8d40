//! Keeps a structure up to date as tokens arrive.

use std::hash::Hash;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::budget::Budget;
use super::judge::Judge;
use super::process::Process;
use super::transformation::Vetoes;
use super::{Structure, StructureError, Transformation, Verdict};

/// The most tokens that a structure is learned from. Each sequence counts as one more.
pub const MAX_TOKENS: usize = 1_000_000;

/// The most distinct tokens that a structure is learned from.
pub const MAX_DISTINCT_TOKENS: usize = 20_000;

/// The steps of work that a search may take at an effort of 1: these, and some for each token.
const STEPS: f64 = 8e8;
const STEPS_A_TOKEN: f64 = 8e2;

/// Learns a [`Structure`] from tokens as they arrive.
///
/// A push only records its token. Reading the structure brings it up to date: while the program
/// still explains the input, only its odds and counts are refitted. When it does not, or the input
/// has grown by a quarter, it competes with a fresh search, so any earlier choice can be undone.
///
/// ```
/// use sequitur_model::structure::{Construct, StructureLearner};
///
/// let mut learner = StructureLearner::new();
/// "abababab".chars().try_for_each(|token| learner.push(token))?;
/// let made = learner.structure()?.transformations();
/// assert_eq!((made[0].construct, &made[0].tokens[..]), (Construct::Loop, &['a', 'b'][..]));
///
/// learner.veto(made[0].clone());
/// assert!(!learner.structure()?.transformations().contains(&made[0]));
/// # Ok::<(), sequitur_model::structure::StructureError>(())
/// ```
#[derive(Clone, Debug)]
pub struct StructureLearner<T> {
    tokens: IndexSet<T, FxBuildHasher>,
    text: Vec<u32>,
    /// Sequence `n` is `text[bounds[n]..bounds[n + 1]]`. Text past the last bound is unfinished.
    bounds: Vec<usize>,
    vetoed: Vec<Transformation<T>>,
    effort: f64,
    latest: Option<Structure<T>>,
    /// How many tokens and sequences `latest` is fitted to, and how many it was searched for on.
    fitted: usize,
    searched: usize,
}

impl<T> Default for StructureLearner<T> {
    fn default() -> Self {
        Self {
            tokens: IndexSet::default(),
            text: Vec::new(),
            bounds: vec![0],
            vetoed: Vec::new(),
            effort: 1.0,
            latest: None,
            fitted: 0,
            searched: 0,
        }
    }
}

impl<T: Clone + Eq + Hash> StructureLearner<T> {
    /// Starts with no input.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Scales how long a search may run. At the default of 1 that is a few seconds at most for small
    /// inputs. Work is counted in steps, so the result does not depend on the machine.
    #[must_use]
    pub fn with_effort(self, effort: f64) -> Self {
        Self { effort, ..self }
    }

    /// Appends a token to the current sequence.
    ///
    /// # Errors
    /// Past [`MAX_TOKENS`] or [`MAX_DISTINCT_TOKENS`], in which case the token is not taken.
    pub fn push(&mut self, token: T) -> Result<(), StructureError> {
        self.check_room()?;
        if self.tokens.len() == MAX_DISTINCT_TOKENS && !self.tokens.contains(&token) {
            return Err(StructureError::TooManyDistinctTokens);
        }
        self.text.push(self.tokens.insert_full(token).0 as u32);
        Ok(())
    }

    /// Ends the current sequence, which may be empty.
    ///
    /// # Errors
    /// Past [`MAX_TOKENS`].
    pub fn end_sequence(&mut self) -> Result<(), StructureError> {
        self.check_room()?;
        self.bounds.push(self.text.len());
        Ok(())
    }

    /// Appends some tokens to the current sequence, and ends it.
    ///
    /// # Errors
    /// As [`StructureLearner::push`].
    pub fn push_sequence(
        &mut self,
        tokens: impl IntoIterator<Item = T>,
    ) -> Result<(), StructureError> {
        tokens.into_iter().try_for_each(|token| self.push(token))?;
        self.end_sequence()
    }

    fn check_room(&self) -> Result<(), StructureError> {
        let is_full = self.text.len() + self.bounds.len() > MAX_TOKENS;
        if is_full { Err(StructureError::TooManyTokens) } else { Ok(()) }
    }

    /// Undoes a transformation, and keeps it from being made again.
    pub fn veto(&mut self, transformation: Transformation<T>) {
        self.vetoed.push(transformation);
        (self.fitted, self.searched) = (0, 0);
    }

    /// The structure of the input so far.
    ///
    /// An unfinished sequence is left out while it is a beginning that the finished ones explain.
    /// Otherwise it counts as if it ended here.
    ///
    /// # Errors
    /// If nothing has been pushed or ended yet.
    pub fn structure(&mut self) -> Result<&Structure<T>, StructureError> {
        let mut bounds = self.bounds.clone();
        let finished = bounds[bounds.len() - 1];
        if bounds.len() > 1 && self.fitted < finished + bounds.len() {
            self.fit(&bounds);
        }
        if finished < self.text.len() && (bounds.len() == 1 || !self.explains_beginning(finished)) {
            bounds.push(self.text.len());
            if self.fitted < self.text.len() + bounds.len() {
                self.fit(&bounds);
            }
        }
        self.latest.as_ref().ok_or(StructureError::NoSequences)
    }

    fn explains_beginning(&self, start: usize) -> bool {
        self.latest.as_ref().is_some_and(|structure| {
            let spell = |&number: &u32| self.tokens[number as usize].clone();
            let beginning: Vec<_> = self.text[start..].iter().map(spell).collect();
            structure.check(&beginning).is_ok_and(|verdict| match verdict {
                Verdict::Accepted { .. } | Verdict::Unusual { .. } => true,
                Verdict::Rejected { position, .. } => position == beginning.len(),
            })
        })
    }

    fn fit(&mut self, bounds: &[usize]) {
        let sequences: Vec<_> =
            bounds.windows(2).map(|ends| &self.text[ends[0]..ends[1]]).collect();
        let size = bounds[bounds.len() - 1] + bounds.len();
        let vetoes = self.vetoes();
        let judge = Judge::new(&sequences, self.tokens.len(), &vetoes);
        let mut budget = Budget((self.effort * (STEPS + STEPS_A_TOKEN * size as f64)) as u64);
        let shape = self.latest.take().map(|latest| latest.process.shape());
        let process = match shape.and_then(|shape| Process::fit(shape, &judge, &mut budget)) {
            Some(earlier) if size < self.searched + self.searched / 4 => earlier,
            earlier => {
                self.searched = size;
                Process::learn(&judge, earlier, budget.0)
            }
        };
        self.fitted = size;
        self.latest = Some(Structure::new(self.tokens.clone(), process, &judge));
    }

    /// The vetoes in numbered tokens. One that names an unseen token has nothing to forbid yet.
    fn vetoes(&self) -> Vetoes {
        let numbered = self.vetoed.iter().filter_map(|veto| {
            let numbers =
                veto.tokens.iter().map(|token| Some(self.tokens.get_index_of(token)? as u32));
            Some(Transformation {
                construct: veto.construct,
                tokens: numbers.collect::<Option<_>>()?,
            })
        });
        Vetoes::new(numbered.collect())
    }
}
