//! What can go wrong, each case with its cause.

use crate::limits;

/// Why a regex could not be read, built or learned.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The pattern is not in the syntax of Rust's `regex`.
    #[error(transparent)]
    Syntax(#[from] Box<regex_syntax::Error>),
    /// The pattern tests a position (`\b`, or an anchor that is not at its edge).
    #[error("word boundaries, and anchors inside a pattern, are not supported")]
    Assertion,
    /// An automaton would pass its size limit.
    #[error("the regex is too complex: its automaton passes the limit of {limit} {unit}")]
    TooComplex {
        /// The limit that was passed.
        limit: usize,
        /// What the limit counts.
        unit: &'static str,
    },
    /// A set of characters that POSIX syntax, which has no portable ranges, cannot list.
    #[error("POSIX syntax cannot spell the class {0}: use the pcre dialect, with `grep -P`")]
    NotPosix(String),
    /// POSIX syntax was asked to name a group, or to capture one alone.
    #[error(
        "POSIX syntax can neither name groups nor keep them from capturing: use the pcre dialect"
    )]
    PosixGroups,
    /// A group's name that some engine would refuse.
    #[error("the name {0:?} must be used once, and be letters, digits or _, with no digit first")]
    GroupName(String),
    /// A file could not be read as text, or as a table.
    #[error(transparent)]
    Input(#[from] ppl_input::Error),
    /// A fault in what a file holds.
    #[error("{}, line {line}: {fault}", ppl_input::visible(input))]
    InFile {
        /// The file's name.
        input: String,
        /// The line, counted from 1.
        line: u64,
        /// What is wrong there.
        fault: Box<Self>,
    },
    /// Saved examples, a column or a task that is not in the documented form.
    #[error("{0}")]
    Malformed(String),
    /// A regex that is too large to search with.
    #[error(transparent)]
    Search(#[from] regex::Error),
    /// The paper's model has nothing to grow a grammar along.
    #[error("the paper's model needs a string that must match")]
    NoPositives,
    /// One side has more characters than [`paper::MAX_CHARACTERS`](crate::paper::MAX_CHARACTERS).
    #[error(
        "the examples on one side have {0} characters in all; the limit of the paper's model is \
         {limit}, and the default learner takes far more",
        limit = limits::PAPER_CHARACTERS
    )]
    TooLongForPaper(usize),
    /// There is nothing to learn from.
    #[error("there are no examples: give at least one string")]
    NoExamples,
    /// More examples than [`Examples::MAX_COUNT`](crate::Examples::MAX_COUNT).
    #[error("there are more examples than the limit of {}", limits::EXAMPLES)]
    TooManyExamples,
    /// An example longer than [`Examples::MAX_LENGTH`](crate::Examples::MAX_LENGTH).
    #[error(
        "the example that starts {start:?} has {length} characters; the limit is {}",
        limits::EXAMPLE_LENGTH
    )]
    ExampleTooLong {
        /// Its first few characters.
        start: String,
        /// Its length in characters.
        length: usize,
    },
    /// One string was given with both labels.
    #[error("{0:?} is given both as a string that must match and as one that must not")]
    BothLabels(String),
    /// Two strings with different labels are one when case is ignored.
    #[error("{0:?} must both match and not match: two of the examples differ only in case")]
    BothCases(String),
    /// An example holds a character that the stated alphabet lacks.
    #[error("the example {example:?} holds {character:?}, which is not in the alphabet")]
    OutsideAlphabet {
        /// The example.
        example: String,
        /// Its first character outside the alphabet.
        character: char,
    },
    /// More particles than [`Options::MAX_PARTICLES`](crate::Options::MAX_PARTICLES).
    #[error("the algorithm has {0} particles in all; the limit is {limit}", limit = limits::PARTICLES)]
    TooManyParticles(u64),
    /// More samples than [`Options::MAX_SAMPLES`](crate::Options::MAX_SAMPLES).
    #[error(
        "the algorithm takes {0} samples in all; without a `timeout`, the limit is {limit}",
        limit = limits::SAMPLES
    )]
    TooManySamples(u64),
    /// The inference algorithm could not run the model.
    #[error(transparent)]
    Inference(#[from] ppl_infer::Error),
}
