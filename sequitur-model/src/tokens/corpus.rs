//! A whole input in memory.

use super::{LineMap, Run, TokenError, TokenId, TokenReader, Vocabulary};

/// All the tokens of an input, sequence by sequence.
#[derive(Clone, Debug)]
pub struct Corpus {
    /// The text of each token.
    pub vocabulary: Vocabulary,
    /// Each sequence's key, if the input was grouped.
    pub group_names: Vec<String>,
    /// The line of each token.
    pub lines: LineMap,
    /// How many records lacked the field, or the key to group by.
    pub skipped: u64,
    tokens: Vec<TokenId>,
    /// Sequence `n` is `tokens[bounds[n]..bounds[n + 1]]`.
    bounds: Vec<usize>,
}

impl Corpus {
    /// Every sequence's tokens, end to end.
    #[must_use]
    pub fn tokens(&self) -> &[TokenId] {
        &self.tokens
    }

    /// The separate sequences. An empty input has none.
    #[must_use]
    pub fn sequences(&self) -> impl ExactSizeIterator<Item = &[TokenId]> + Clone {
        self.bounds.windows(2).map(|bounds| &self.tokens[bounds[0]..bounds[1]])
    }

    /// The line of `tokens()[offset]`, counted from 1.
    #[must_use]
    pub fn line_of(&self, offset: usize) -> u64 {
        self.lines.line_of(offset as u64)
    }
}

impl TokenReader {
    /// Reads to the end, and sorts interleaved groups into their sequences.
    ///
    /// # Errors
    /// As [`TokenReader::next_token`].
    pub fn into_corpus(mut self) -> Result<Corpus, TokenError> {
        let (mut tokens, mut bounds, mut lines) = (Vec::new(), Vec::new(), LineMap::default());
        let mut append = |run: Run| {
            bounds.resize(run.sequence + 1, tokens.len());
            lines.push(run.tokens.len(), run.line);
            tokens.extend_from_slice(run.tokens);
        };
        if self.options().group_by.is_none() {
            while let Some(run) = self.next_run()? {
                append(run);
            }
        } else {
            let (mut arrived, mut runs) = (Vec::new(), Vec::new());
            while let Some(Run { tokens, line, sequence }) = self.next_run()? {
                runs.push((sequence, line, arrived.len()..arrived.len() + tokens.len()));
                arrived.extend_from_slice(tokens);
            }
            runs.sort_by_key(|&(sequence, ..)| sequence);
            for (sequence, line, range) in runs {
                append(Run { tokens: &arrived[range], line, sequence });
            }
        }
        bounds.push(tokens.len());
        lines.files = std::mem::take(&mut self.files);
        let (group_names, skipped) = (self.group_names().map(Into::into).collect(), self.skipped());
        Ok(Corpus {
            vocabulary: self.into_vocabulary(),
            group_names,
            lines,
            skipped,
            tokens,
            bounds,
        })
    }
}
