//! The text to cut into tokens: lines, or one field of each record.

use std::borrow::Cow;

use ppl_input::{Table, Text, visible};
use regex::{CaptureLocations, Regex};

use super::json::Object;
use super::{Field, TokenError, TokenOptions};

/// A stretch of text from one line.
pub struct Record<'a> {
    pub line: u64,
    /// `None` if the line lacks the field.
    pub text: Option<Cow<'a, str>>,
    /// What it is grouped by.
    pub key: Option<Cow<'a, str>>,
    pub ends_line: bool,
}

pub enum Records {
    /// Text as it arrives, in lines of any length.
    Pieces(Text),
    Lines {
        text: Text,
        capture: Option<Capture>,
        key: Option<Capture>,
    },
    Json {
        text: Text,
        name: String,
        path: String,
        key: Option<String>,
    },
    Table {
        table: Box<Table>,
        grouped: bool,
    },
}

impl Records {
    pub fn new(text: Text, options: &TokenOptions, whole_lines: bool) -> Result<Self, TokenError> {
        let key = options.group_by.as_deref();
        Ok(match &options.field {
            None if !whole_lines && key.is_none() => Self::Pieces(text),
            None => Self::Lines { text, capture: None, key: key.map(Capture::key).transpose()? },
            Some(Field::Capture(pattern)) => {
                let (capture, key) = Capture::with_key(pattern, key)?;
                Self::Lines { text, capture: Some(capture), key }
            }
            Some(Field::Json(path)) => {
                let name = visible(text.name()).into_owned();
                Self::Json { text, name, path: path.clone(), key: key.map(str::to_owned) }
            }
            Some(Field::Column(name)) => {
                let names: Vec<&str> = [name.as_str()].into_iter().chain(key).collect();
                Self::Table { table: Box::new(Table::open(text, &names)?), grouped: key.is_some() }
            }
        })
    }

    pub fn next(&mut self) -> Result<Option<Record<'_>>, TokenError> {
        let whole = |line, text, key| Record { line, text, key, ends_line: true };
        Ok(match self {
            Self::Pieces(text) => text.next_piece()?.map(|piece| Record {
                ends_line: piece.ends_line,
                ..whole(piece.line, Some(piece.text.into()), None)
            }),
            Self::Lines { text, capture, key } => text.next_line()?.map(|line| {
                let find = |capture: &mut Capture| capture.find(line.text).map(Cow::from);
                let ends_line = line.ends_line || capture.is_some() || key.is_some();
                let text = capture.as_mut().map_or(Some(line.text.into()), find);
                Record { ends_line, ..whole(line.line, text, key.as_mut().and_then(find)) }
            }),
            Self::Json { text, name, path, key } => {
                let Some(line) = text.next_line()? else { return Ok(None) };
                let read = || {
                    if line.text.trim().is_empty() {
                        return Ok(whole(line.line, None, None));
                    }
                    let object = Object::parse(line.text)?;
                    let key = key.as_ref().map_or(Ok(None), |key| object.text_at(key))?;
                    Ok(whole(line.line, object.text_at(path)?, key))
                };
                Some(read().map_err(|error| json_error(name, line.line, &error))?)
            }
            Self::Table { table, grouped } => table.next_row()?.map(|row| {
                let cell = |index| Some(row.cell(index).trim()).filter(|cell| !cell.is_empty());
                let key = if *grouped { cell(1) } else { None };
                whole(row.line, cell(0).map(Cow::from), key.map(Cow::from))
            }),
        })
    }
}

fn json_error(input: &str, line: u64, error: &serde_json::Error) -> TokenError {
    // The parser saw a single line, so its own line number would mislead.
    let reason = error.to_string().replace(" at line 1 column ", " at column ");
    TokenError::Json { input: input.to_owned(), line, reason }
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
