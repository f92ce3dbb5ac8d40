//! Printing the structure of a regex: rows, choices, repeats and groups.

use std::fmt::{self, Display, Formatter};

use super::fields::Field;
use super::{Dialect, Style, class};
use crate::{CharSet, Error, Regex};

/// Up to this many of one character are written out: `www`, not `w{3}`.
const WRITTEN_OUT: u32 = 3;

pub(super) struct Printer {
    pub text: String,
    style: Style,
    /// The names of the groups still to be captured, last first.
    pub names: Vec<String>,
}

impl Printer {
    pub fn new(style: Style) -> Self {
        Self { text: String::new(), style, names: Vec::new() }
    }

    pub fn regex(&mut self, regex: &Regex) -> Result<(), Error> {
        match regex {
            Regex::Set(set) => self.text += &class::spell(set, self.style.dialect)?,
            Regex::Concat(parts) if parts.is_empty() => self.group(false, |_| Ok(()))?,
            Regex::Concat(parts) => self.row(parts)?,
            Regex::Alt(branches) if branches.is_empty() => self.regex(&Regex::nothing())?,
            Regex::Alt(branches) => {
                for (index, branch) in branches.iter().enumerate() {
                    self.text += if index == 0 { "" } else { "|" };
                    self.regex(branch)?;
                }
            }
            Regex::Repeat { body, min, max } => {
                match &**body {
                    Regex::Set(set)
                        if set.len() == 1 && *min <= WRITTEN_OUT && *max == Some(*min) =>
                    {
                        return (0..*min).try_for_each(|_| self.regex(body));
                    }
                    Regex::Set(_) => self.regex(body)?,
                    _ => self.group(false, |printer| printer.regex(body))?,
                }
                self.text += &quantifier(*min, *max);
            }
        }
        Ok(())
    }

    pub fn row(&mut self, parts: &[Regex]) -> Result<(), Error> {
        parts.iter().try_for_each(|part| match part {
            Regex::Alt(_) => self.group(false, |printer| printer.regex(part)),
            _ => self.regex(part),
        })
    }

    pub fn fields(&mut self, fields: &[Field]) -> Result<(), Error> {
        if fields.is_empty() {
            return self.regex(&Regex::empty());
        }
        fields.iter().try_for_each(|field| match field {
            Field::Fixed(regex) => self.row(regex.parts()),
            Field::Captured(regex) => self.group(true, |printer| printer.regex(regex)),
            Field::Optional(inner) => {
                self.group(false, |printer| printer.fields(inner))?;
                self.text.push('?');
                Ok(())
            }
        })
    }

    fn group(
        &mut self,
        captures: bool,
        inside: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        // Plain parentheses read better, so `(?:` appears only where the numbering matters.
        let plain = captures || !self.style.groups || self.style.dialect == Dialect::Ere;
        self.text += if plain { "(" } else { "(?:" };
        if captures && let Some(name) = self.names.pop() {
            let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            if !is_word
                || !name.starts_with(|c: char| !c.is_ascii_digit())
                || self.names.contains(&name)
            {
                return Err(Error::GroupName(name));
            }
            self.text += if self.style.dialect == Dialect::JavaScript { "?<" } else { "?P<" };
            self.text += &(name + ">");
        }
        inside(self)?;
        self.text.push(')');
        Ok(())
    }
}

fn quantifier(min: u32, max: Option<u32>) -> String {
    match (min, max) {
        (0, None) => "*".into(),
        (1, None) => "+".into(),
        (0, Some(1)) => "?".into(),
        (_, None) => format!("{{{min},}}"),
        (_, Some(max)) if min == max => format!("{{{min}}}"),
        (_, Some(max)) => format!("{{{min},{max}}}"),
    }
}

impl Display for Regex {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.pad(&Style::default().pattern(self).map_err(|_| fmt::Error)?)
    }
}

impl Display for CharSet {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        Regex::Set(self.clone()).fmt(out)
    }
}

impl fmt::Debug for Regex {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "/{self}/")
    }
}

impl fmt::Debug for CharSet {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, out)
    }
}

impl serde::Serialize for Regex {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
