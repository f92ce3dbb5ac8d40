//! Runs an input through the online algorithm.

use super::{LineMap, TokenError, TokenId, TokenReader, Vocabulary};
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

impl TokenReader {
    /// Pushes every token into a new [`Sequitur`], plain or generous. The input streams through,
    /// unless it is grouped: groups interleave, so they are gathered first.
    ///
    /// # Errors
    /// As [`TokenReader::next_token`].
    pub fn parse(mut self, mut sequitur: Sequitur<TokenId>) -> Result<Parse, TokenError> {
        if self.options().group_by.is_some() {
            let corpus = self.into_corpus()?;
            for sequence in corpus.sequences() {
                sequitur.extend(sequence.iter().copied());
                sequitur.end_sequence();
            }
            sequitur.finish();
            let (vocabulary, group_names) = (corpus.vocabulary, corpus.group_names);
            let (lines, skipped) = (corpus.lines, corpus.skipped);
            return Ok(Parse { sequitur, vocabulary, group_names, lines, skipped });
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
        let (skipped, vocabulary) = (self.skipped(), self.into_vocabulary());
        Ok(Parse { sequitur, vocabulary, group_names: Vec::new(), lines, skipped })
    }
}
