//! Reading a pattern in the syntax of Rust's `regex`.

use std::str::FromStr;

use regex_syntax::hir::{Class, Hir, HirKind, Look};

use super::Regex;
use crate::Error;

/// Keeps every recursion over the tree shallow.
const MAX_NESTING: u32 = 100;

impl FromStr for Regex {
    type Err = Error;

    /// Reads a pattern for whole strings, so `^` at its start and `$` at its end add nothing.
    /// `\d`, `\w` and `\s` have their Unicode meaning.
    fn from_str(pattern: &str) -> Result<Self, Error> {
        let mut parser = regex_syntax::ParserBuilder::new().nest_limit(MAX_NESTING).build();
        convert(&parser.parse(pattern).map_err(Box::new)?, true, true)
    }
}

fn convert(hir: &Hir, at_start: bool, at_end: bool) -> Result<Regex, Error> {
    Ok(match hir.kind() {
        HirKind::Empty => Regex::empty(),
        // The parser refuses patterns that could match anything but UTF-8, so nothing is lost.
        HirKind::Literal(literal) => Regex::literal(&String::from_utf8_lossy(&literal.0)),
        HirKind::Class(Class::Unicode(class)) => {
            Regex::Set(class.iter().map(|range| range.start()..=range.end()).collect())
        }
        HirKind::Class(Class::Bytes(class)) => Regex::Set(
            class.iter().map(|range| range.start().into()..=range.end().into()).collect(),
        ),
        HirKind::Look(Look::Start) if at_start => Regex::empty(),
        HirKind::Look(Look::End) if at_end => Regex::empty(),
        HirKind::Look(_) => return Err(Error::Assertion),
        HirKind::Repetition(repeat) => {
            convert(&repeat.sub, false, false)?.repeat(repeat.min, repeat.max)
        }
        HirKind::Capture(group) => convert(&group.sub, at_start, at_end)?,
        HirKind::Concat(parts) => {
            let converted = parts.iter().enumerate().map(|(index, part)| {
                convert(part, at_start && index == 0, at_end && index + 1 == parts.len())
            });
            Regex::concat(converted.collect::<Result<Vec<_>, _>>()?)
        }
        HirKind::Alternation(branches) => {
            let converted = branches.iter().map(|branch| convert(branch, at_start, at_end));
            Regex::alt(converted.collect::<Result<Vec<_>, _>>()?)
        }
    })
}
