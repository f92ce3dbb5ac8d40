//! The text to cut into tokens: lines, or one field of each record.

use std::borrow::Cow;

use ppl_input::{MAX_LINE_BYTES, Piece, Table, Text, visible};
use regex::{CaptureLocations, Regex};

use super::json::{Object, quote_non_finite};
use super::{Field, TokenError, TokenKind, TokenOptions};

/// What a line, or a part of one, gives.
pub enum Record<'a> {
    Text {
        line: u64,
        text: Cow<'a, str>,
        /// What it is grouped by.
        key: Option<Cow<'a, str>>,
        ends_line: bool,
    },
    /// White space that is passed over.
    Blank,
    /// It lacks the field.
    Lacking,
}

impl<'a> Record<'a> {
    /// The record of a whole line.
    fn found<T: Into<Cow<'a, str>>>(line: u64, text: Option<T>, key: Option<T>) -> Self {
        let key = key.map(T::into);
        text.map_or(Self::Lacking, |it| Self::Text { line, text: it.into(), key, ends_line: true })
    }

    fn piece(Piece { line, ends_line, .. }: Piece, text: impl Into<Cow<'a, str>>) -> Self {
        Self::Text { line, text: text.into(), key: None, ends_line }
    }
}

pub enum Records {
    /// Text as it arrives, in lines of any length.
    Pieces {
        text: Text,
        blank_lines: Option<BlankLines>,
    },
    Lines {
        text: Text,
        capture: Option<Capture>,
        key: Option<Capture>,
        skips_blanks: bool,
    },
    Json {
        text: Text,
        name: String,
        /// The current line, if it had to be made into JSON.
        mended: String,
        path: String,
        key: Option<String>,
    },
    Table {
        table: Box<Table>,
        grouped: bool,
    },
}

impl Records {
    pub fn new(text: Text, options: &TokenOptions) -> Result<Self, TokenError> {
        let key = options.group_by.as_deref();
        let is_token = options.kind == TokenKind::Lines;
        // Otherwise it is running text, where a blank line is so many characters, like any other.
        let is_by_line = is_token || options.each_line || key.is_some() || options.field.is_some();
        let skips_blanks = is_by_line && !options.keep_blank_lines;
        Ok(match &options.field {
            None if !(is_token || options.mask_numbers || key.is_some()) => {
                Self::Pieces { text, blank_lines: skips_blanks.then(BlankLines::default) }
            }
            None => {
                let key = key.map(Capture::key).transpose()?;
                Self::Lines { text, capture: None, key, skips_blanks }
            }
            Some(Field::Capture(pattern)) => {
                let (capture, key) = Capture::with_key(pattern, key)?;
                Self::Lines { text, capture: Some(capture), key, skips_blanks }
            }
            Some(Field::Json(path)) => {
                let name = visible(text.name()).into_owned();
                let (path, key) = (path.clone(), key.map(str::to_owned));
                Self::Json { text, name, mended: String::new(), path, key }
            }
            Some(Field::Column(name)) => {
                let names: Vec<&str> = [name.as_str()].into_iter().chain(key).collect();
                Self::Table { table: Box::new(Table::open(text, &names)?), grouped: key.is_some() }
            }
        })
    }

    pub fn next(&mut self) -> Result<Option<Record<'_>>, TokenError> {
        Ok(match self {
            Self::Pieces { text, blank_lines } => {
                text.next_piece()?.map(|piece| match blank_lines {
                    Some(blank_lines) => blank_lines.filter(piece),
                    None => Record::piece(piece, piece.text),
                })
            }
            Self::Lines { text, capture, key, skips_blanks } => text.next_line()?.map(|line| {
                let find = |capture: &mut Capture| capture.find(line.text);
                match (capture, key) {
                    _ if *skips_blanks && line.text.trim().is_empty() => Record::Blank,
                    (None, None) => Record::piece(line, line.text),
                    (capture, key) => {
                        let text = capture.as_mut().map_or(Some(line.text), find);
                        Record::found(line.line, text, key.as_mut().and_then(find))
                    }
                }
            }),
            Self::Json { text, name, mended, path, key } => {
                let Some(line) = text.next_line()? else { return Ok(None) };
                if line.text.trim().is_empty() {
                    return Ok(Some(Record::Blank));
                }
                let object = if let Ok(object) = Object::parse(line.text) {
                    object
                } else {
                    *mended = quote_non_finite(line.text).into_owned();
                    let failed = |error| json_error(name, Piece { text: mended, ..line }, &error);
                    Object::parse(mended).map_err(failed)?
                };
                let read = || {
                    let key = key.as_ref().map_or(Ok(None), |key| object.text_at(key))?;
                    Ok(Record::found(line.line, object.text_at(path)?, key))
                };
                Some(read().map_err(|error| json_error(name, line, &error))?)
            }
            Self::Table { table, grouped } => table.next_row()?.map(|row| {
                let cell =
                    |index: usize| Some(row.cells[index].trim()).filter(|cell| !cell.is_empty());
                Record::found(row.line, cell(0), if *grouped { cell(1) } else { None })
            }),
        })
    }
}

/// Passes over blank lines that arrive in pieces, by holding back the white space that starts a line.
#[derive(Default)]
pub struct BlankLines {
    indent: String,
    has_text: bool,
}

impl BlankLines {
    fn filter<'a>(&mut self, piece: Piece<'a>) -> Record<'a> {
        let has_text =
            self.has_text || !piece.text.trim().is_empty() || self.indent.len() > MAX_LINE_BYTES;
        self.has_text = has_text && !piece.ends_line;
        if has_text {
            let indent = Cow::from(std::mem::take(&mut self.indent));
            return Record::piece(piece, indent + piece.text);
        }
        self.indent.push_str(piece.text);
        if piece.ends_line {
            self.indent.clear();
        }
        Record::Blank
    }
}

fn json_error(input: &str, line: Piece, error: &serde_json::Error) -> TokenError {
    // The parser saw a single line, so its own line number would mislead.
    let reason = error.to_string().replace(" at line 1 column ", " at column ");
    let rest = &line.text[line.text.floor_char_boundary(error.column().saturating_sub(1))..];
    let found: String = rest.chars().take(20).collect();
    let reason = visible(&format!("{reason}, near `{found}`")).into_owned();
    TokenError::Json { input: input.to_owned(), line: line.line, reason }
}

/// One group of a regex.
pub struct Capture {
    regex: Regex,
    group: usize,
    locations: CaptureLocations,
}

impl Capture {
    fn new(regex: Regex, group: usize) -> Self {
        Self { locations: regex.capture_locations(), regex, group }
    }

    /// A key that is a regex of its own: its first group, or else its whole match.
    fn key(pattern: &str) -> Result<Self, TokenError> {
        // As a regex, a bare name could only ever give one group.
        if pattern.chars().all(|it| it.is_alphanumeric() || "_- ".contains(it)) {
            return Err(TokenError::UnknownKey(pattern.to_owned()));
        }
        let regex = Regex::new(pattern)?;
        let group = usize::from(regex.captures_len() > 1);
        Ok(Self::new(regex, group))
    }

    /// The captures for the token and for the key, which may name a group of the same regex.
    fn with_key(pattern: &str, key: Option<&str>) -> Result<(Self, Option<Self>), TokenError> {
        let regex = Regex::new(pattern)?;
        let named = |name| regex.capture_names().position(|group| group == Some(name));
        let numbered = |key: &str| key.parse().ok().filter(|&group| group < regex.captures_len());
        let key_group = key.and_then(|key| named(key).or_else(|| numbered(key)));
        let other_group = (1..regex.captures_len()).find(|&group| Some(group) != key_group);
        let group = named("token").or(other_group).unwrap_or(0);
        let key = match key_group {
            Some(group) => Some(Self::new(regex.clone(), group)),
            None => key.map(Self::key).transpose()?,
        };
        Ok((Self::new(regex, group), key))
    }

    fn find<'a>(&mut self, line: &'a str) -> Option<&'a str> {
        self.regex.captures_read(&mut self.locations, line)?;
        self.locations.get(self.group).map(|(start, end)| &line[start..end])
    }
}
