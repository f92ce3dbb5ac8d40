//! Which parts of a regex are the fields that vary, and which the fixed text around them.

use super::search::probes;
use crate::learner::Fields;
use crate::{CharSet, Regex};

/// A group of fields that comes a fixed number of times, up to this many, is written out.
const MAX_COPIES: u32 = 8;

/// The most parts that a known field is looked for in.
const MAX_PARTS: usize = 16;

pub(super) enum Field {
    Fixed(Regex),
    Captured(Regex),
    Optional(Vec<Field>),
}

pub(super) fn split(regex: &Regex) -> Vec<Field> {
    let mut fields = Vec::new();
    let known: Vec<_> = Fields::default().regexes().map(|it| (it.clone(), it.chars())).collect();
    let (parts, mut start, mut at) = (regex.parts(), 0, 0);
    // A date or a number that stands alone is wanted for its parts.
    let is_taken_apart = is_numeric(&regex.chars()) && is_known(parts, &known);
    while at < parts.len() && !is_taken_apart {
        let ends = (at + 2..=parts.len().min(at + MAX_PARTS)).filter(|end| end - at < parts.len());
        let is_joined = |end: usize| {
            let own = Regex::concat(parts[at..end].iter().cloned()).chars();
            at > 0 && !is_separator(&parts[at - 1]) && parts[at - 1].chars().is_subset(&own)
        };
        if let Some(end) =
            ends.rev().find(|&end| is_known(&parts[at..end], &known) && !is_joined(end))
        {
            fields.extend(pieces(&parts[start..at], start > 0, true));
            fields.push(Field::Captured(Regex::concat(parts[at..end].iter().cloned())));
            (start, at) = (end, end);
        } else {
            at += 1;
        }
    }
    fields.extend(pieces(&parts[start..], start > 0, false));
    fields
}

/// Whether `parts` spell a field that is known by name, or a narrower form of a numeric one.
fn is_known(parts: &[Regex], known: &[(Regex, CharSet)]) -> bool {
    let regex = Regex::concat(parts.iter().cloned());
    let covers = |a: &Regex, b: &Regex| probes(b).iter().all(|text| a.matches(text));
    let has_fixed_end = parts.first().into_iter().chain(parts.last()).any(is_constant);
    let own = regex.chars();
    known.iter().any(|(field, chars)| {
        if is_numeric(chars) {
            !has_fixed_end && own.is_subset(chars) && covers(field, &regex)
        } else {
            own == *chars && covers(field, &regex) && covers(&regex, field)
        }
    })
}

fn is_numeric(chars: &CharSet) -> bool {
    !chars.chars().any(char::is_alphabetic)
}

/// The fields of `parts`, which may have a known field before them and one after.
fn pieces(parts: &[Regex], follows: bool, precedes: bool) -> Vec<Field> {
    let mut fields = Vec::new();
    add(parts, (follows, precedes), &mut fields);
    fields
}

fn add(parts: &[Regex], (follows, precedes): (bool, bool), fields: &mut Vec<Field>) {
    for (index, part) in parts.iter().enumerate() {
        let (body, min, max) = part.as_repeat();
        let has_fields = body.parts().len() > 1 && body.as_literal().is_none();
        let has_separator = body.parts().iter().any(is_separator);
        let between_fields = fields.last().map_or(follows, |it| matches!(it, Field::Captured(_)))
            && (precedes || index + 1 < parts.len());
        let is_sign = part.chars().is_subset(&CharSet::from_iter(['+', '-'])) && !between_fields;
        if has_fields && has_separator && max == Some(min) && min <= MAX_COPIES {
            (0..min).for_each(|_| add(body.parts(), (follows, precedes), fields));
        } else if has_fields && has_separator && max == Some(1) {
            fields.push(Field::Optional(split(body)));
        } else if is_constant(part)
            || is_separator(part) && (between_fields || is_blank(part)) && !is_sign
        {
            fields.push(Field::Fixed(part.clone()));
        } else if let Some(Field::Captured(field)) = fields.last_mut()
            && !has_fields
            && belong_together(field, part)
        {
            *field = Regex::concat([field.clone(), part.clone()]);
        } else {
            fields.push(Field::Captured(part.clone()));
        }
    }
}

fn is_constant(regex: &Regex) -> bool {
    match regex {
        Regex::Set(set) => set.len() == 1,
        Regex::Concat(parts) => parts.iter().all(is_constant),
        Regex::Alt(_) => false,
        Regex::Repeat { body, min, max } => *max == Some(*min) && is_constant(body),
    }
}

fn is_separator(regex: &Regex) -> bool {
    regex.chars().chars().all(|c| c.is_ascii_punctuation() || c.is_whitespace())
}

fn is_blank(regex: &Regex) -> bool {
    regex.chars().chars().all(char::is_whitespace)
}

/// Neighbours make one field, as in `[A-Z][a-z]+`, unless letters meet digits.
fn belong_together(left: &Regex, right: &Regex) -> bool {
    let all = |regex: &Regex, test: fn(char) -> bool| regex.chars().chars().all(test);
    let clash = |a, b| all(a, char::is_alphabetic) && all(b, char::is_numeric);
    !clash(left, right) && !clash(right, left)
}
