//! `--accept`

use std::path::Path;

use sequitur_model::TokenName;
use sequitur_model::structure::{Slip, Structure, Verdict};
use sequitur_model::tokens::{Corpus, TokenId, TokenKind, TokenOptions, Vocabulary};

use crate::sequitur::running_text::without_last_line_end;
use crate::sequitur::tokens;

/// The most tokens in the file of `--accept`.
const MAX_CHECKED_TOKENS: u64 = 50_000_000;

/// A rejection lists at most this many of the tokens that it expected, except in JSON.
const EXPECTED_SHOWN: usize = 8;

#[derive(serde::Serialize)]
#[serde(untagged)]
pub enum Check<'a> {
    Accepted {
        bits: f64,
    },
    Rejected {
        position: usize,
        line: u64,
        found: Option<&'a str>,
        expected: Vec<Option<&'a str>>,
        /// Present if the program produces the sequence, and only the sequences behind it object.
        #[serde(skip_serializing_if = "Option::is_none")]
        unusual: Option<Option<Slip<&'a str>>>,
    },
}

/// Reads the sequences to check, numbering their tokens as `vocabulary` does.
pub fn read_trials(
    path: &Path,
    vocabulary: &Vocabulary,
    mut options: TokenOptions,
) -> anyhow::Result<Corpus> {
    // Where a token is a whole line, a sequence has to be a group or the whole file.
    options.each_line |= options.group_by.is_none() && options.kind != TokenKind::Lines;
    // Each line gets a verdict, blank or not.
    options.keep_blank_lines |= options.each_line;
    let trials = tokens::read([path], &options)?
        .with_vocabulary(vocabulary.clone())
        .with_limit(MAX_CHECKED_TOKENS)
        .into_corpus()
        .map_err(tokens::explain)?;
    tokens::note_skipped(trials.skipped);
    Ok(trials)
}

pub fn check_all<'a>(
    structure: &Structure<TokenId>,
    trials: &'a Corpus,
) -> anyhow::Result<Vec<Check<'a>>> {
    let text = |token| trials.vocabulary.text(token);
    let (mut checks, mut start) = (Vec::new(), 0);
    for sequence in trials.sequences() {
        let tokens = without_last_line_end(sequence, &trials.vocabulary);
        let rejected = |position: usize, expected: Vec<Option<_>>, unusual| Check::Rejected {
            position,
            line: match sequence.len().checked_sub(1) {
                Some(last) => trials.line_of(start + position.min(last)),
                None => checks.len() as u64 + 1,
            },
            found: tokens.get(position).copied().map(text),
            expected: expected.into_iter().map(|next| next.map(text)).collect(),
            unusual,
        };
        let spell = |Slip { token, count, usual }| Slip { token: text(token), count, usual };
        checks.push(match structure.check(tokens)? {
            Verdict::Accepted { bits } => Check::Accepted { bits },
            Verdict::Unusual { slip } => rejected(tokens.len(), Vec::new(), Some(slip.map(spell))),
            Verdict::Rejected { position, expected } => rejected(position, expected, None),
        });
        start += sequence.len();
    }
    Ok(checks)
}

pub fn describe(check: &Check) -> String {
    let name = |token: Option<&str>| {
        token.map_or_else(|| "the end".to_owned(), |text| TokenName(text).to_string())
    };
    match check {
        Check::Accepted { bits } => format!("accepted, {bits:.1} bits"),
        Check::Rejected { line, unusual: Some(None), .. } => {
            format!("rejected as unusual (line {line}): no known sequence has counts like these")
        }
        Check::Rejected { line, unusual: Some(Some(Slip { token, count, usual })), .. } => {
            let token = TokenName(token);
            format!(
                "rejected as unusual (line {line}): {count} of {token}, where those like it have {usual}"
            )
        }
        Check::Rejected { position, line, found, expected, .. } => {
            let mut names: Vec<_> =
                expected.iter().take(EXPECTED_SHOWN).copied().map(name).collect();
            if expected.len() > EXPECTED_SHOWN {
                names.push(format!("{} more", expected.len() - EXPECTED_SHOWN));
            }
            let (found, expected) = (name(*found), names.join(" or "));
            format!(
                "rejected at token {} (line {line}): found {found}, expected {expected}",
                position + 1
            )
        }
    }
}
