//! Spelling one set of characters.
//!
//! Members are always listed: `\d`, `\w` and `\s` mean different sets in different engines.

use std::ops::RangeInclusive;

use super::Dialect;
use crate::{CharSet, Error};

/// Enough for the alphabets. On the 20,992 Han characters, GNU grep stalls.
const MAX_POSIX_MEMBERS: usize = 1_000;

pub(super) fn spell(set: &CharSet, dialect: Dialect) -> Result<String, Error> {
    if dialect == Dialect::Ere {
        return posix(set);
    }
    let javascript = dialect == Dialect::JavaScript;
    if let Some(c) = set.as_single() {
        let special = if javascript { r"\.+*?()|[]{}^$/" } else { r"\.+*?()|[]{}^$" };
        return Ok(escape(c, special, dialect));
    }
    let negated = set.contains(char::MAX);
    let listed = if negated { set.complement() } else { set.clone() };
    if listed.is_empty() {
        return Ok(if negated { r"[\s\S]" } else { r"[^\s\S]" }.into());
    }
    // JavaScript's `.` also leaves out the carriage return and two Unicode separators.
    if negated && listed.as_single() == Some('\n') && !javascript {
        return Ok(".".into());
    }
    let mut members = String::new();
    for (first, last) in runs(&listed) {
        // A lone hyphen comes last, where it needs no escape.
        members += &escape(first, if first == last { r"\[]^" } else { r"\[]^-" }, dialect);
        if first != last {
            members = members + "-" + &escape(last, r"\[]^-", dialect);
        }
    }
    Ok(format!("[{}{members}]", if negated { "^" } else { "" }))
}

/// The ranges and lone members in reading order: letters, digits, the rest, and a hyphen.
pub(crate) fn runs(set: &CharSet) -> Vec<(char, char)> {
    let mut runs = Vec::new();
    // A short run reads better split at the digits and letters: `0-9./:`, not `.-:`.
    let is_long =
        |range: &RangeInclusive<char>| !range.end().is_ascii() || range.clone().count() > 40;
    let (long, short): (Vec<_>, Vec<_>) = set.ranges().partition(is_long);
    let (alphanumeric, other): (Vec<_>, Vec<_>) =
        short.into_iter().flatten().partition(char::is_ascii_alphanumeric);
    let [alphanumeric, other] = [alphanumeric, other].map(CharSet::from_iter);
    for range in alphanumeric.ranges().chain(other.ranges()).chain(long) {
        let most_written_out = if range.start().is_alphanumeric() { 3 } else { 5 };
        if range.clone().nth(most_written_out).is_some() {
            runs.push(range.into_inner());
        } else {
            runs.extend(range.map(|c| (c, c)));
        }
    }
    runs.sort_by_key(|&run| (!run.0.is_alphabetic(), !run.0.is_numeric(), run == ('-', '-')));
    runs
}

fn escape(c: char, special: &str, dialect: Dialect) -> String {
    let code = u32::from(c);
    match (c, dialect) {
        _ if special.contains(c) => format!("\\{c}"),
        ('\t' | '\n' | '\r', _) => c.escape_default().to_string(),
        _ if crate::text::is_visible(c) => c.into(),
        ('\0'..='\u{FF}', _) => format!("\\x{code:02X}"),
        (_, Dialect::Pcre) => format!("\\x{{{code:X}}}"),
        (_, Dialect::JavaScript) => format!("\\u{{{code:X}}}"),
        ('\u{100}'..='\u{FFFF}', _) => format!("\\u{code:04X}"),
        _ => format!("\\U{code:08X}"),
    }
}

/// POSIX has no escapes in a class, and its ranges follow the locale: in `en_US.UTF-8`, `[a-z]`
/// matches `é`. So every member is written as itself.
fn posix(set: &CharSet) -> Result<String, Error> {
    // Neither occurs in a line of text, and neither can stand in grep's pattern.
    let outside_lines = CharSet::from_iter(['\n', '\0']);
    let negated = set.contains(char::MAX);
    let listed = if negated { set.complement() } else { set.clone() }.difference(&outside_lines);
    match (negated, listed.as_single()) {
        (true, _) if listed.is_empty() => return Ok(".".into()),
        _ if listed.is_empty() || listed.len() > MAX_POSIX_MEMBERS => {
            return Err(Error::NotPosix(set.to_string()));
        }
        (false, Some(c)) if r"\.+*?()|[{^$".contains(c) => return Ok(format!("\\{c}")),
        (false, Some(c)) => return Ok(c.into()),
        _ => {}
    }
    let digits = CharSet::range('0', '9');
    let (class, listed) = if digits.is_subset(&listed) {
        ("[:digit:]", listed.difference(&digits))
    } else {
        ("", listed)
    };
    // `]` must be first and `-` last; `^` must not be first, and `[` not before `.`, `:` or `=`.
    let mut members: Vec<char> = listed.chars().collect();
    members.sort_by_key(|&c| (c != ']', "[^-".find(c), !c.is_alphabetic()));
    if members == ['^', '-'] && class.is_empty() {
        members.reverse();
    }
    let (bracket, rest) = members.split_at(usize::from(members.first() == Some(&']')));
    let (bracket, rest) = (String::from_iter(bracket), String::from_iter(rest));
    Ok(format!("[{}{bracket}{class}{rest}]", if negated { "^" } else { "" }))
}
