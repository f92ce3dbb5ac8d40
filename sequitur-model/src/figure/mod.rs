//! The paper's figure 2: a stretch of the input under a bar for each rule.

mod layout;
mod svg;
mod text;

use std::ops::Range;

use ppl_input::visible;

use crate::tokens::{LineMap, TokenId, Vocabulary};
use crate::{Grammar, Symbol};

/// Why a stretch cannot be drawn.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FigureError {
    /// It starts after the input ends.
    #[error("nothing to draw at offset {offset}: the input has {length} tokens")]
    PastTheEnd {
        /// Where it starts.
        offset: u64,
        /// The input's length.
        length: u64,
    },
    /// It has more than [`Figure::MAX_TOKENS`] tokens.
    #[error("a figure is limited to {} tokens", Figure::MAX_TOKENS)]
    TooLong,
}

/// A stretch of the input with its rules as nested bars, to draw as text or as SVG.
///
/// ```
/// use ppl_input::Input;
/// use sequitur_model::tokens::{TokenOptions, TokenReader};
/// use sequitur_model::{Figure, Sequitur};
///
/// let input = Input::from_bytes("example", "abcdbceabcdbc");
/// let parse = TokenReader::new(input, &TokenOptions::default())?.parse(Sequitur::new())?;
/// let figure = Figure::new(&parse.sequitur.grammar(), &parse.vocabulary, &parse.lines, 0..13)?;
/// assert_eq!(figure.text(80), "   ┌─R1─┐ ┌─R1─┐\n    ┌┐ ┌┐  ┌┐ ┌┐\n1  abcdbceabcdbc\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Figure {
    cells: Vec<Cell>,
    /// Each comes after those inside it.
    bars: Vec<Bar>,
    /// The columns between two tokens.
    gap: usize,
}

/// A token as it is shown.
#[derive(Clone, Debug)]
struct Cell {
    label: String,
    line: u64,
    starts_sequence: bool,
}

/// One occurrence of a rule.
#[derive(Clone, Debug)]
struct Bar {
    rule: usize,
    excerpt: String,
    occurrences: u64,
    cells: Range<usize>,
    /// Whether the rule goes on beyond the stretch, to the left and to the right.
    open: [bool; 2],
}

impl Figure {
    /// The most tokens in one figure.
    pub const MAX_TOKENS: u64 = 10_000;

    /// Takes the tokens at these offsets, or as many of them as there are.
    ///
    /// # Errors
    /// If the stretch starts past the end of the input, or is too long.
    pub fn new(
        grammar: &Grammar<TokenId>,
        vocabulary: &Vocabulary,
        lines: &LineMap,
        stretch: Range<u64>,
    ) -> Result<Self, FigureError> {
        let length = grammar.length(0);
        if stretch.start >= length.max(1) {
            return Err(FigureError::PastTheEnd { offset: stretch.start, length });
        }
        let stretch = stretch.start..stretch.end.min(length);
        if stretch.end.saturating_sub(stretch.start) > Self::MAX_TOKENS {
            return Err(FigureError::TooLong);
        }
        let mut figure = Self { cells: vec![], bars: vec![], gap: vocabulary.separator().len() };
        let mut offset = 0;
        for sequence in grammar.sequences() {
            let sequence_start = offset;
            let mut stack = vec![(0, offset, sequence.iter())];
            while let Some((rule, start, symbols)) = stack.last_mut() {
                let Some(symbol) = symbols.next().filter(|_| offset < stretch.end) else {
                    let span = *start..*start + grammar.length(*rule);
                    figure.add_bar(grammar, vocabulary, *rule, span, &stretch);
                    stack.pop();
                    continue;
                };
                let end = offset + grammar.symbol_length(symbol);
                match *symbol {
                    _ if end <= stretch.start => offset = end,
                    Symbol::Rule(rule) => stack.push((rule, offset, grammar.rule(rule).iter())),
                    Symbol::Token(token) => {
                        let (label, line) = (label(vocabulary, token), lines.line_of(offset));
                        let starts_sequence = offset == sequence_start;
                        figure.cells.push(Cell { label, line, starts_sequence });
                        offset = end;
                    }
                }
            }
        }
        Ok(figure)
    }

    fn add_bar(
        &mut self,
        grammar: &Grammar<TokenId>,
        vocabulary: &Vocabulary,
        rule: usize,
        span: Range<u64>,
        stretch: &Range<u64>,
    ) {
        let cells = span.start.saturating_sub(stretch.start) as usize..self.cells.len();
        // Of the rules that the stretch cuts to the same cells, the innermost stands for all.
        if rule != 0 && self.bars.last().is_none_or(|inner| inner.cells != cells) {
            let open = [span.start < stretch.start, span.end > stretch.end];
            let (excerpt, occurrences) =
                (grammar.excerpt(rule, vocabulary), grammar.occurrences(rule));
            self.bars.push(Bar { rule, excerpt, occurrences, cells, open });
        }
    }
}

fn label(vocabulary: &Vocabulary, token: TokenId) -> String {
    const MAX_CHARACTERS: usize = 40;
    let text = vocabulary.text(token);
    match (text, text.char_indices().nth(MAX_CHARACTERS)) {
        (" ", _) => "␣".to_owned(),
        ("", _) => "\"\"".to_owned(),
        (_, Some((cut, _))) => format!("{}…", visible(&text[..cut])),
        _ => vocabulary.high_byte(token).unwrap_or_else(|| visible(text).into_owned()),
    }
}
