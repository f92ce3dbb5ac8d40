//! Why tokens could not be read.

/// Why tokens could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TokenError {
    /// The input is unreadable, or is not the text or table that it should be.
    #[error(transparent)]
    Input(#[from] ppl_input::Error),
    /// The options contradict each other.
    #[error("{0}")]
    Options(&'static str),
    /// A regex among the options is not valid.
    #[error(transparent)]
    Regex(#[from] regex::Error),
    /// The key to group by is a bare name, and there is nothing for it to name.
    #[error(
        "cannot group by {0:?}: also choose a column or a field, or name a group of the capture, or give a regex"
    )]
    UnknownKey(String),
    /// A line is not a JSON object.
    #[error("{input}, line {line}: expected one JSON object a line: {reason}")]
    Json {
        /// The input's name.
        input: String,
        /// The line, counted from 1.
        line: u64,
        /// What the parser found.
        reason: String,
    },
    /// There are records, but none has the field or the key to group by.
    #[error("{input}: no line has {wanted}")]
    NothingFound {
        /// The input's name.
        input: String,
        /// What was looked for.
        wanted: String,
    },
    /// There are more tokens and sequences than the reader's limit.
    #[error("{input}: more than the limit of {limit} tokens")]
    TooMany {
        /// The input's name.
        input: String,
        /// The limit that was passed.
        limit: u64,
    },
    /// The distinct tokens and keys pass [`MAX_VOCABULARY_BYTES`](super::MAX_VOCABULARY_BYTES).
    #[error(
        "{input}: the distinct tokens pass the limit of {} GiB; read only the part that repeats",
        super::MAX_VOCABULARY_BYTES >> 30
    )]
    TooVaried {
        /// The input's name.
        input: String,
    },
}

impl TokenError {
    /// Whether the options are at fault, whatever the input.
    #[must_use]
    pub fn is_in_options(&self) -> bool {
        matches!(self, Self::Options(_) | Self::Regex(_) | Self::UnknownKey(_))
    }
}
