//! A regex in plain English.

use crate::dialect::class::runs;
use crate::{CharSet, Regex, quoted};

type Ranges = &'static [(char, char)];

/// Sets that have a name, wider before narrower: the singular, the plural and the members.
const NAMED: [(&str, &str, Ranges); 13] = [
    ("a printable ASCII character", "printable ASCII characters", &[(' ', '~')]),
    ("a letter", "letters", &[('A', 'Z'), ('a', 'z')]),
    ("a lower-case letter", "lower-case letters", &[('a', 'z')]),
    ("a capital letter", "capital letters", &[('A', 'Z')]),
    ("a hex digit", "hex digits", &[('0', '9'), ('A', 'F'), ('a', 'f')]),
    ("a lower-case hex digit", "lower-case hex digits", &[('0', '9'), ('a', 'f')]),
    ("a capital hex digit", "capital hex digits", &[('0', '9'), ('A', 'F')]),
    ("a digit", "digits", &[('0', '9')]),
    ("an accented letter", "accented letters", &[('À', 'Ö'), ('Ø', 'ö'), ('ø', 'ÿ')]),
    ("a Cyrillic letter", "Cyrillic letters", &[('А', 'я')]),
    ("a Han character", "Han characters", &[('\u{4E00}', '\u{9FFF}')]),
    ("a space", "spaces", &[(' ', ' ')]),
    ("a tab", "tabs", &[('\t', '\t')]),
];

/// A set with more kinds of member than this is cut short.
const MAX_KINDS: usize = 12;

impl Regex {
    /// What the regex matches, in plain English.
    ///
    /// ```
    /// let regex: regex_model::Regex = "ID-[0-9]{2,4}[A-Z]?".parse()?;
    /// assert_eq!(regex.reading(), r#""ID-", then 2 to 4 digits, then optionally a capital letter"#);
    /// # Ok::<(), regex_model::Error>(())
    /// ```
    #[must_use]
    pub fn reading(&self) -> String {
        match self {
            Self::Alt(branches) => {
                format!("either {}", list(&branches.iter().map(nested).collect::<Vec<_>>()))
            }
            _ if self.parts().is_empty() => "the empty string".into(),
            _ => steps(self.parts()).join(", then "),
        }
    }
}

/// A reading that can stand inside another.
fn nested(regex: &Regex) -> String {
    let is_compound = regex.branches().len() > 1 || steps(regex.parts()).len() > 1;
    if is_compound { format!("({})", regex.reading()) } else { regex.reading() }
}

/// A phrase for each part of a row, with neighbouring characters read as one text.
fn steps(parts: &[Regex]) -> Vec<String> {
    let read = |run: &[Regex]| {
        let Some(pieces) = run.iter().map(text_of).collect::<Option<Vec<_>>>() else {
            return phrase(&run[0]);
        };
        let text: String = pieces.iter().map(|(text, _)| text.as_str()).collect();
        match text.as_str() {
            " " | "\t" => phrase(&run[0]),
            _ if pieces.iter().any(|&(_, any_case)| any_case == Some(true)) => {
                format!("{} in any case", quoted(&text))
            }
            _ => quoted(&text),
        }
    };
    // One text is either exact or in any case, so a letter of the other kind starts a new one.
    let mut kind = None;
    let same_text = |a: &Regex, b: &Regex| {
        let pair = text_of(a).zip(text_of(b)).map(|(a, b)| (a.1.or(kind), b.1));
        let joins = pair.is_some_and(|(before, next)| before.zip(next).is_none_or(|(a, b)| a == b));
        kind = pair.and_then(|(before, _)| before).filter(|_| joins);
        joins
    };
    parts.chunk_by(same_text).map(read).collect()
}

/// The short text that a part spells and, if it has a case, whether either case will do.
fn text_of(part: &Regex) -> Option<(String, Option<bool>)> {
    let (Regex::Set(set), count @ 1..=3, max) = part.as_repeat() else { return None };
    let c = set.chars().take(2).last().filter(|_| max == Some(count))?;
    let any_case = set.len() == 2 && c.to_uppercase().eq(set.chars().take(1));
    let has_case = c.is_lowercase() || c.is_uppercase();
    (any_case || set.len() == 1)
        .then(|| (c.to_string().repeat(count as usize), has_case.then_some(any_case)))
}

fn phrase(part: &Regex) -> String {
    let (body, min, max) = part.as_repeat();
    let count = match (min, max) {
        (0, None) => "any number of".into(),
        (1, None) => "one or more".into(),
        (_, None) => format!("{min} or more"),
        (0, Some(max)) => format!("up to {max}"),
        (_, Some(max)) if min == max => min.to_string(),
        (_, Some(max)) if min + 1 == max => format!("{min} or {max}"),
        (_, Some(max)) => format!("{min} to {max}"),
    };
    match (body, min, max) {
        (Regex::Set(set), 1, Some(1)) => members(set, false),
        (_, 1, Some(1)) => body.reading(),
        (_, 0, Some(1)) => format!("optionally {}", nested(body)),
        (Regex::Set(set), 0, None) if CharSet::dot().is_subset(set) => "any text".into(),
        (Regex::Set(set), ..) => format!("{count} {}", members(set, true)),
        _ => format!("{count} repeats of {}", nested(body)),
    }
}

fn members(set: &CharSet, plural: bool) -> String {
    if set.is_empty() {
        return "nothing at all".into();
    }
    if !set.contains(char::MAX) {
        return kinds(set, plural);
    }
    let excluded = CharSet::dot().difference(set);
    let any = if plural { "characters" } else { "any character" };
    if excluded.is_empty() {
        any.into()
    } else {
        format!("{any} other than {}", kinds(&excluded, plural))
    }
}

fn kinds(set: &CharSet, plural: bool) -> String {
    let (mut left, mut kinds) = (set.clone(), Vec::new());
    for (one, many, ranges) in NAMED {
        let named: CharSet = ranges.iter().map(|&(first, last)| first..=last).collect();
        if named.is_subset(&left) {
            left = left.difference(&named);
            kinds.push(if plural { many } else { one }.to_owned());
        }
    }
    let show = |c: char| quoted(&c.to_string());
    kinds.extend(runs(&left).into_iter().map(|(first, last)| match (first == last, plural) {
        (true, _) => show(first),
        (false, true) => format!("characters from {} to {}", show(first), show(last)),
        (false, false) => format!("a character from {} to {}", show(first), show(last)),
    }));
    if kinds.len() > MAX_KINDS {
        kinds.truncate(MAX_KINDS - 1);
        kinds.push("some others".into());
    }
    list(&kinds)
}

fn list(items: &[String]) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => format!("{} or {last}", most.join(", ")),
        _ => items.concat(),
    }
}
