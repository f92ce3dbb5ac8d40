//! Printing in the syntax that Rust's `regex` and Python's `re` share.
//!
//! Classes are always spelled out: `\d`, `\w` and `\s` mean different sets in different engines.

use std::fmt::{self, Display, Formatter, Write};

use super::{CharSet, Regex};

impl Display for Regex {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Set(set) => write!(out, "{set}"),
            Self::Concat(parts) if parts.is_empty() => out.write_str("()"),
            Self::Concat(parts) => parts.iter().try_for_each(|part| match part {
                Self::Alt(_) => write!(out, "({part})"),
                _ => write!(out, "{part}"),
            }),
            Self::Alt(branches) if branches.is_empty() => write!(out, "{}", Self::nothing()),
            Self::Alt(branches) => branches.iter().enumerate().try_for_each(|(index, branch)| {
                write!(out, "{}{branch}", if index == 0 { "" } else { "|" })
            }),
            Self::Repeat { body, min, max } => {
                match &**body {
                    Self::Set(set) if set.len() == 1 && *min <= 3 && *max == Some(*min) => {
                        return (0..*min).try_for_each(|_| write!(out, "{set}"));
                    }
                    Self::Set(set) => write!(out, "{set}")?,
                    _ => write!(out, "({body})")?,
                }
                match (min, max) {
                    (0, None) => out.write_char('*'),
                    (1, None) => out.write_char('+'),
                    (0, Some(1)) => out.write_char('?'),
                    (min, None) => write!(out, "{{{min},}}"),
                    (min, Some(max)) if min == max => write!(out, "{{{min}}}"),
                    (min, Some(max)) => write!(out, "{{{min},{max}}}"),
                }
            }
        }
    }
}

impl Display for CharSet {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        if let Some(c) = self.as_single() {
            return write_char(out, c, r"\.+*?()|[]{}^$");
        }
        let negated = self.contains(char::MAX);
        let listed = if negated { self.complement() } else { self.clone() };
        match (negated, listed.is_empty()) {
            (true, true) => return out.write_str(r"[\s\S]"),
            (false, true) => return out.write_str(r"[^\s\S]"),
            (true, _) if listed.as_single() == Some('\n') => return out.write_char('.'),
            _ => out.write_str(if negated { "[^" } else { "[" })?,
        }
        let mut runs = Vec::new();
        for range in listed.ranges() {
            let spelled_out = if range.start().is_ascii_punctuation() { 5 } else { 3 };
            if range.clone().nth(spelled_out).is_some() {
                runs.push(range.into_inner());
            } else {
                runs.extend(range.map(|c| (c, c)));
            }
        }
        runs.sort_by_key(|&(first, last)| {
            (!first.is_alphabetic(), !first.is_numeric(), (first, last) == ('-', '-'))
        });
        for (first, last) in runs {
            write_char(out, first, if first == last { r"\[]^" } else { r"\[]^-" })?;
            if first != last {
                out.write_char('-')?;
                write_char(out, last, r"\[]^-")?;
            }
        }
        out.write_char(']')
    }
}

fn write_char(out: &mut Formatter<'_>, c: char, special: &str) -> fmt::Result {
    match c {
        _ if special.contains(c) => write!(out, "\\{c}"),
        '\t' | '\n' | '\r' => write!(out, "{}", c.escape_default()),
        _ if c.is_ascii_graphic() || c.escape_debug().len() == 1 => out.write_char(c),
        '\0'..='\u{FF}' => write!(out, "\\x{:02X}", u32::from(c)),
        '\u{100}'..='\u{FFFF}' => write!(out, "\\u{:04X}", u32::from(c)),
        _ => write!(out, "\\U{:08X}", u32::from(c)),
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
