//! The program behind a sequence: its loops, branches, interleavings, equivalent symbols and procedures.
//!
//! A [`Structure`] is the program that describes some sequences in the fewest bits found. It checks
//! new sequences, generates them, and prints and draws through its [`Outline`]. A
//! [`StructureLearner`] keeps one up to date as tokens arrive.
//!
//! ```
//! use sequitur_model::structure::{Structure, Verdict};
//!
//! let structure = Structure::learn(["aaabaaabaaab".chars()])?;
//! assert_eq!(structure.outline(char::to_string).to_string(), "S → (a{3} b){3}\n");
//!
//! let verdict = structure.check(&['a', 'a', 'b'])?;
//! assert_eq!(verdict, Verdict::Rejected { position: 2, expected: vec![Some('a')] });
//! # Ok::<(), sequitur_model::structure::StructureError>(())
//! ```

mod budget;
mod draw;
mod judge;
mod learner;
mod network;
mod outline;
mod precedents;
mod print;
mod process;
mod program;
mod revise;
mod sample;
mod saved;
mod search;
mod summary;
mod tracker;
mod transformation;

use std::hash::Hash;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

pub use learner::{MAX_DISTINCT_TOKENS, MAX_TOKENS, StructureLearner};
pub use outline::{Arm, Outline, Part};
pub use precedents::Slip;
pub use process::Bits;
pub use program::Count;
pub use sample::MAX_SAMPLED_TOKENS;
pub(crate) use tracker::Tracker;
pub use transformation::{Construct, Transformation};

use judge::Judge;
use precedents::Precedents;
use process::{Cursor, Process};
use program::TooAmbiguous;

/// Why a structure could not be learned or used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StructureError {
    /// There was no sequence, not even an empty one.
    #[error("there is no sequence to learn from")]
    NoSequences,
    /// The sequences hold more than [`MAX_TOKENS`].
    #[error("structure is learned from at most {MAX_TOKENS} tokens")]
    TooManyTokens,
    /// The sequences hold more than [`MAX_DISTINCT_TOKENS`].
    #[error("structure is learned from at most {MAX_DISTINCT_TOKENS} distinct tokens")]
    TooManyDistinctTokens,
    /// A sequence could be read in too many ways at once.
    #[error("the structure has over {} ways to read this sequence", Cursor::MAX_READINGS)]
    TooAmbiguous,
    /// The samples outgrew [`MAX_SAMPLED_TOKENS`].
    #[error("the samples are too long: the limit is {MAX_SAMPLED_TOKENS} tokens in all")]
    SamplesTooLong,
    /// Nearly all that the program generates is [unusual](Verdict::Unusual).
    #[error("the structure is too loose to sample: its runs are unlike what it was learned from")]
    TooLoose,
    /// The network has too many nodes and edges to lay out.
    #[error("the network has {0} nodes and edges, and at most {max} can be drawn", max = draw::MAX_DRAWN)]
    TooLargeToDraw(usize),
}

impl From<TooAmbiguous> for StructureError {
    fn from(_: TooAmbiguous) -> Self {
        Self::TooAmbiguous
    }
}

/// What a [`Structure`] makes of a sequence.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict<T> {
    /// The structure produces it.
    Accepted {
        /// The bits of its likeliest derivation.
        bits: f64,
    },
    /// The program produces it, but the sequences that were learned speak against it.
    Unusual {
        /// How it differs from those most like it, or `None` if none is close.
        slip: Option<Slip<T>>,
    },
    /// The program cannot produce it.
    Rejected {
        /// The offset of the first unexpected token, or the length if the sequence ends too soon.
        position: usize,
        /// What could have stood there. `None` is the end of the sequence.
        expected: Vec<Option<T>>,
    },
}

impl<T> Verdict<T> {
    /// Whether the structure produces the sequence.
    #[must_use]
    pub fn is_accepted(&self) -> bool {
        matches!(self, Self::Accepted { .. })
    }
}

/// A program with probabilities, which produces every sequence that it was learned from. It is
/// saved and loaded through serde, with a format version.
#[derive(Clone, Debug)]
pub struct Structure<T> {
    tokens: IndexSet<T, FxBuildHasher>,
    process: Process,
    precedents: Precedents,
}

impl<T: Clone + Eq + Hash> Structure<T> {
    /// Learns from whole sequences.
    ///
    /// # Errors
    /// If there are none, or they are past a limit.
    pub fn learn<S>(sequences: impl IntoIterator<Item = S>) -> Result<Self, StructureError>
    where
        S: IntoIterator<Item = T>,
    {
        let mut learner = StructureLearner::new();
        sequences.into_iter().try_for_each(|sequence| learner.push_sequence(sequence))?;
        learner.structure().cloned()
    }

    fn new(tokens: IndexSet<T, FxBuildHasher>, process: Process, judge: &Judge) -> Self {
        Self { precedents: Precedents::new(&judge.distinct, tokens.len()), tokens, process }
    }

    /// The same structure with each token renamed, or `None` if two get the same name.
    pub fn rename<U: Eq + Hash>(self, name: impl FnMut(T) -> U) -> Option<Structure<U>> {
        let Self { tokens, process, precedents } = self;
        let (count, tokens) = (tokens.len(), IndexSet::from_iter(tokens.into_iter().map(name)));
        (tokens.len() == count).then_some(Structure { tokens, process, precedents })
    }

    /// The description length that the search minimised.
    #[must_use]
    pub fn bits(&self) -> Bits {
        self.process.bits(self.tokens.len())
    }

    /// Accepts a sequence, or says where it goes wrong.
    ///
    /// # Errors
    /// [`StructureError::TooAmbiguous`], which takes deep nesting in an ambiguous recursion.
    pub fn check(&self, sequence: &[T]) -> Result<Verdict<T>, StructureError> {
        let (mut cursor, mut read) = (Cursor::new(&self.process), Vec::new());
        while let Some(number) = sequence.get(read.len()).and_then(|token| self.number(token))
            && cursor.read(number)?
        {
            read.push(number);
        }
        if read.len() == sequence.len()
            && let Some(bits) = cursor.ending()?
        {
            let spell =
                |Slip { token, count, usual }| Slip { token: self.token(token), count, usual };
            let unusual = |slip: Option<_>| Verdict::Unusual { slip: slip.map(spell) };
            return Ok(self.precedents.doubt(&read).map_or(Verdict::Accepted { bits }, unusual));
        }
        let expected = cursor.expected()?.into_iter().map(|next| next.map(|it| self.token(it)));
        Ok(Verdict::Rejected { position: read.len(), expected: expected.collect() })
    }

    /// The generalisations that it is made of. Any of them can be given to
    /// [`StructureLearner::veto`].
    #[must_use]
    pub fn transformations(&self) -> Vec<Transformation<T>> {
        let spell = |made: Transformation<u32>| Transformation {
            construct: made.construct,
            tokens: made.tokens.into_iter().map(|number| self.token(number)).collect(),
        };
        self.process.transformations().into_iter().map(spell).collect()
    }

    /// Its rules, with each token as `text` spells it, to read, print or draw.
    pub fn outline(&self, text: impl FnMut(&T) -> String) -> Outline {
        Outline::new(&self.process, self.tokens.iter().map(text).map(Part::Token).collect())
    }

    fn number(&self, token: &T) -> Option<u32> {
        self.tokens.get_index_of(token).map(|number| number as u32)
    }

    fn token(&self, number: u32) -> T {
        self.tokens[number as usize].clone()
    }
}
