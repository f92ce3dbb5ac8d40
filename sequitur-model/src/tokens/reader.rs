//! Streams the tokens of an input.

use std::io::{BufRead, BufReader};

use ppl_input::{Input, MAX_LINE_BYTES, Problem, visible};

use super::records::{Record, Records};
use super::split::Splitter;
use super::{Field, TokenError, TokenId, TokenKind, TokenOptions, Vocabulary};

/// The most tokens that one input may have. Each break between sequences counts as one.
pub const MAX_TOKENS: u64 = 1_000_000_000;

/// The most memory for the distinct tokens and keys of one input: their text, and 64 bytes each.
pub const MAX_VOCABULARY_BYTES: usize = 1 << 30;

/// A token, and where it stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    /// Its number in the vocabulary.
    pub id: TokenId,
    /// Its line, counted from 1.
    pub line: u64,
    /// Its sequence, counted from 0 in order of first appearance. Groups interleave.
    pub sequence: usize,
}

/// Consecutive tokens from one line. A blank line may give none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run<'a> {
    /// Their numbers in the vocabulary.
    pub tokens: &'a [TokenId],
    /// Their line, counted from 1.
    pub line: u64,
    /// Their sequence, counted from 0 in order of first appearance. Groups interleave.
    pub sequence: usize,
}

enum Source {
    Bytes(BufReader<Input>),
    Text(Box<Records>),
}

impl Source {
    fn open(input: Input, options: &TokenOptions) -> Result<Self, TokenError> {
        if options.kind != TokenKind::Bytes {
            let text = input.with_encoding(options.encoding).text();
            Ok(Self::Text(Box::new(Records::new(text, options)?)))
        } else if options.field.is_some() || options.group_by.is_some() || options.mask_numbers {
            Err(TokenError::Options("bytes are read exactly: no fields, groups or masks"))
        } else if options.encoding.is_some() {
            Err(TokenError::Options("bytes are read exactly, in no encoding"))
        } else {
            Ok(Self::Bytes(BufReader::with_capacity(1 << 16, input)))
        }
    }
}

type Inputs = Box<dyn Iterator<Item = Result<Input, ppl_input::Error>> + Send>;

/// Reads tokens as they arrive, never waiting for more input than the next token needs.
pub struct TokenReader {
    name: String,
    options: TokenOptions,
    source: Source,
    later: Inputs,
    /// The name of each input so far, and the number of the last line read before it.
    pub(super) files: Vec<(String, u64)>,
    splitter: Splitter,
    vocabulary: Vocabulary,
    groups: Vocabulary,
    /// The current run, and how much of it has been handed out.
    tokens: Vec<TokenId>,
    taken: usize,
    line: u64,
    at_line_start: bool,
    sequence: usize,
    sequence_count: usize,
    token_count: u64,
    limit: u64,
    skipped: u64,
}

impl TokenReader {
    /// Starts reading. Only a table's header is read at once.
    ///
    /// # Errors
    /// If the options are not valid, or a table lacks the columns.
    pub fn new(input: Input, options: &TokenOptions) -> Result<Self, TokenError> {
        if options.each_line && options.group_by.is_some() {
            return Err(TokenError::Options("sequences are either lines or groups, not both"));
        }
        let (name, splitter) = (input.name().to_owned(), Splitter::new(options));
        Ok(Self {
            files: vec![(name.clone(), 0)],
            name,
            options: options.clone(),
            source: Source::open(input, options)?,
            later: Box::new(std::iter::empty()),
            splitter,
            vocabulary: Vocabulary::new(options.kind),
            groups: Vocabulary::new(TokenKind::Lines),
            tokens: Vec::new(),
            taken: 0,
            line: 0,
            at_line_start: true,
            sequence: 0,
            sequence_count: 0,
            token_count: 0,
            limit: MAX_TOKENS,
            skipped: 0,
        })
    }

    /// Goes on with these inputs, as if they were further lines. Each has its own encoding and
    /// header, and is opened when its turn comes.
    #[must_use]
    pub fn followed_by(
        self,
        inputs: impl Iterator<Item = Result<Input, ppl_input::Error>> + Send + 'static,
    ) -> Self {
        Self { later: Box::new(inputs), ..self }
    }

    /// Numbers tokens as an earlier input did. Call it before reading.
    #[must_use]
    pub fn with_vocabulary(self, vocabulary: Vocabulary) -> Self {
        Self { vocabulary, ..self }
    }

    /// Refuses the input as soon as it passes `limit`, counted as [`MAX_TOKENS`] is. A caller that
    /// takes fewer tokens then never holds more.
    #[must_use]
    pub fn with_limit(self, limit: u64) -> Self {
        Self { limit: limit.min(MAX_TOKENS), ..self }
    }

    /// The tokens met so far.
    #[must_use]
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// Ends the reading, and keeps its vocabulary.
    #[must_use]
    pub fn into_vocabulary(self) -> Vocabulary {
        self.vocabulary
    }

    /// The options that it reads by.
    #[must_use]
    pub fn options(&self) -> &TokenOptions {
        &self.options
    }

    /// The key of each group met so far, in the order of their sequences.
    pub fn group_names(&self) -> impl Iterator<Item = &str> {
        (0..self.groups.len()).map(|group| self.groups.text(group as TokenId))
    }

    /// How many records so far lacked the field, or the key to group by.
    #[must_use]
    pub fn skipped(&self) -> u64 {
        self.skipped
    }

    /// The next token.
    ///
    /// # Errors
    /// If the input is unreadable, malformed or too long, or ends with no record having the field.
    pub fn next_token(&mut self) -> Result<Option<Token>, TokenError> {
        while self.taken == self.tokens.len() {
            if !self.refill()? {
                return Ok(None);
            }
        }
        self.taken += 1;
        Ok(Some(Token {
            id: self.tokens[self.taken - 1],
            line: self.line,
            sequence: self.sequence,
        }))
    }

    /// The next tokens that share a line. This is faster than a token at a time, and shows empty
    /// sequences too.
    ///
    /// # Errors
    /// As [`TokenReader::next_token`].
    pub fn next_run(&mut self) -> Result<Option<Run<'_>>, TokenError> {
        if self.taken == self.tokens.len() && !self.refill()? {
            return Ok(None);
        }
        let start = std::mem::replace(&mut self.taken, self.tokens.len());
        Ok(Some(Run { tokens: &self.tokens[start..], line: self.line, sequence: self.sequence }))
    }

    fn refill(&mut self) -> Result<bool, TokenError> {
        self.tokens.clear();
        self.taken = 0;
        let mut starts_line = self.at_line_start;
        while !self.read_run()? {
            self.splitter.finish(&mut self.vocabulary, &mut self.tokens);
            if !self.tokens.is_empty() {
                self.token_count += 1;
                return Ok(true);
            }
            let Some(input) = self.later.next().transpose()? else {
                let is_fruitless = self.sequence_count == 0 && self.skipped > 0;
                return if is_fruitless { Err(self.nothing_found()) } else { Ok(false) };
            };
            input.name().clone_into(&mut self.name);
            self.files.push((self.name.clone(), self.line));
            self.source = Source::open(input, &self.options)?;
            (starts_line, self.at_line_start) = (true, true);
        }
        if self.options.each_line && starts_line {
            self.sequence = self.sequence_count;
        }
        self.sequence_count = self.sequence_count.max(self.sequence + 1);
        self.token_count += self.tokens.len() as u64;
        if self.is_over_limit() {
            return Err(TokenError::TooMany {
                input: visible(&self.name).into_owned(),
                limit: self.limit,
            });
        }
        if self.vocabulary.bytes() + self.groups.bytes() > MAX_VOCABULARY_BYTES {
            return Err(TokenError::TooVaried { input: visible(&self.name).into_owned() });
        }
        if self.splitter.held_back() > MAX_LINE_BYTES {
            let (input, line) = (self.name.clone(), Some(self.line - self.lines_before()));
            return Err(ppl_input::Error { input, line, problem: Problem::TooLong }.into());
        }
        Ok(true)
    }

    fn is_over_limit(&self) -> bool {
        // Each byte is a token or ends a sequence, so a file's size tells at once.
        let least = match &self.source {
            Source::Bytes(reader) => reader.get_ref().size().unwrap_or(0),
            Source::Text(_) => 0,
        };
        let ends = self.sequence_count as u64 - 1;
        (self.token_count + ends).max(least.saturating_sub(1)) > self.limit
    }

    fn lines_before(&self) -> u64 {
        self.files.last().map_or(0, |&(_, lines)| lines)
    }

    fn read_run(&mut self) -> Result<bool, TokenError> {
        let lines_before = self.lines_before();
        let (vocabulary, tokens) = (&mut self.vocabulary, &mut self.tokens);
        match &mut self.source {
            Source::Bytes(reader) => {
                let block = reader.fill_buf().map_err(|error| ppl_input::Error {
                    input: self.name.clone(),
                    line: None,
                    problem: Problem::Io(error),
                })?;
                let line_end = memchr::memchr(b'\n', block);
                let length = line_end.map_or(block.len(), |end| end + 1);
                self.splitter.split_bytes(&block[..length], vocabulary, tokens);
                reader.consume(length);
                self.line += u64::from(self.at_line_start);
                self.at_line_start = line_end.is_some();
                Ok(length > 0)
            }
            Source::Text(records) => {
                while let Some(record) = records.next()? {
                    let Record::Text { line, text, key, ends_line } = record else {
                        self.skipped += u64::from(matches!(record, Record::Lacking));
                        continue;
                    };
                    if self.options.group_by.is_some() {
                        let key = key.as_deref().unwrap_or_default().trim();
                        if key.is_empty() {
                            self.skipped += 1;
                            continue;
                        }
                        self.sequence = self.groups.intern(key) as usize;
                    }
                    self.splitter.split(&text, ends_line, vocabulary, tokens);
                    (self.line, self.at_line_start) = (lines_before + line, ends_line);
                    return Ok(true);
                }
                Ok(false)
            }
        }
    }

    fn nothing_found(&self) -> TokenError {
        let field = self.options.field.as_ref().map(|field| match field {
            Field::Column(name) | Field::Json(name) => format!("a value for `{name}`"),
            Field::Capture(pattern) => format!("a match for `{pattern}`"),
        });
        let key = self.options.group_by.as_ref().map(|key| format!("`{key}` to group by"));
        let wanted = field.into_iter().chain(key).collect::<Vec<_>>().join(" and ");
        let [input, wanted] = [&self.name, &wanted].map(|text| visible(text).into_owned());
        TokenError::NothingFound { input, wanted }
    }
}
