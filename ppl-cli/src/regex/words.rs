//! Strings, counts and shares, for people.

use crate::terminal::visible;

const STRINGS_LISTED: usize = 3;

/// The first few strings, each with how often it comes, and how many of `total` that leaves.
pub fn listed<'a>(texts: impl Iterator<Item = (&'a str, usize)>, mut total: usize) -> String {
    let word = |(text, count): (&str, usize)| {
        total -= count;
        if count == 1 { quoted(text) } else { format!("{count} × {}", quoted(text)) }
    };
    let first = texts.take(STRINGS_LISTED).map(word).collect::<Vec<_>>().join(", ");
    if total == 0 { first } else { format!("{first} and {total} more") }
}

/// As [`listed`], for strings that come with their counts.
pub fn tallied(texts: &[(&str, usize)]) -> String {
    listed(texts.iter().copied(), texts.iter().map(|(_, count)| count).sum())
}

pub fn quoted(text: &str) -> String {
    format!("\"{}\"", shortened(text, 40, 20))
}

/// `text` made safe to print, with all but its first `head` and last `tail` characters cut out.
pub fn shortened(text: &str, head: usize, tail: usize) -> String {
    if text.chars().nth(head + tail).is_none() {
        return visible(text).into_owned();
    }
    let cut: usize = text.chars().take(head).map(char::len_utf8).sum();
    let kept: usize = text.chars().rev().take(tail).map(char::len_utf8).sum();
    format!("{}…{}", visible(&text[..cut]), visible(&text[text.len() - kept..]))
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Never rounds to all or nothing what is neither.
pub fn percent(share: f64) -> String {
    match share {
        _ if share > 0.0 && share < 0.001 => "<0.1%".into(),
        _ if share > 0.999 && share < 1.0 => ">99.9%".into(),
        _ => format!("{:.1}%", share * 100.0),
    }
}
