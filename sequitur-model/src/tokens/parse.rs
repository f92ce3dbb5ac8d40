//! Runs an input through the online algorithm.

use super::{Corpus, LineMap, TokenError, TokenId, TokenReader, Vocabulary};
use crate::Sequitur;

/// A whole input, parsed, with what is needed to read the result.
#[derive(Clone)]
pub struct Parse {
    /// The finished parse.
    pub sequitur: Sequitur<TokenId>,
    /// The text of each token.
    pub vocabulary: Vocabulary,
    /// Each sequence's key, if the input was grouped.
    pub group_names: Vec<String>,
    /// The line of each token.
    pub lines: LineMap,
    /// How many records lacked the field, or the key to group by.
    pub skipped: u64,
}

impl Corpus {
    /// Pushes every sequence into a new [`Sequitur`], plain or generous.
    #[must_use]
    pub fn parse(self, sequitur: Sequitur<TokenId>) -> Parse {
        let sequitur = sequitur.with_sequences(self.sequences().map(|it| it.iter().copied()));
        let Self { vocabulary, group_names, lines, skipped, .. } = self;
        Parse { sequitur, vocabulary, group_names, lines, skipped }
    }
}

impl TokenReader {
    /// Pushes every token into a new [`Sequitur`], plain or generous. The input streams through,
    /// unless it is grouped: groups interleave, so they are gathered first.
    ///
    /// # Errors
    /// As [`TokenReader::next_token`].
    pub fn parse(mut self, mut sequitur: Sequitur<TokenId>) -> Result<Parse, TokenError> {
        if self.options().group_by.is_some() {
            return Ok(self.into_corpus()?.parse(sequitur));
        }
        let (mut lines, mut sequence) = (LineMap::default(), 0);
        while let Some(run) = self.next_run()? {
            if std::mem::replace(&mut sequence, run.sequence) != run.sequence {
                sequitur.end_sequence();
            }
            lines.push(run.tokens.len(), run.line);
            sequitur.extend(run.tokens.iter().copied());
        }
        if sequence > 0 {
            // The last sequence counts even if it is empty.
            sequitur.end_sequence();
        }
        sequitur.finish();
        lines.files = std::mem::take(&mut self.files);
        let (skipped, vocabulary) = (self.skipped(), self.into_vocabulary());
        Ok(Parse { sequitur, vocabulary, group_names: Vec::new(), lines, skipped })
    }
}
