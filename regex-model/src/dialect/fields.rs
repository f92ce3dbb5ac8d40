//! Which parts of a regex are the fields that vary, and which the fixed text around them.

use crate::{CharSet, Regex};

/// A group of fields that comes a fixed number of times, up to this many, is written out.
const MAX_COPIES: u32 = 8;

pub(super) enum Field {
    Fixed(Regex),
    Captured(Regex),
    Optional(Vec<Field>),
}

pub(super) fn split(regex: &Regex) -> Vec<Field> {
    let mut fields = Vec::new();
    add(regex.parts(), &mut fields);
    fields
}

fn add(parts: &[Regex], fields: &mut Vec<Field>) {
    for (index, part) in parts.iter().enumerate() {
        let (body, min, max) = part.as_repeat();
        let has_fields = body.parts().len() > 1 && body.as_literal().is_none();
        let has_separator = body.parts().iter().any(is_separator);
        let between_fields =
            matches!(fields.last(), Some(Field::Captured(_))) && index + 1 < parts.len();
        let is_sign = part.chars().is_subset(&CharSet::from_iter(['+', '-'])) && !between_fields;
        if has_fields && has_separator && max == Some(min) && min <= MAX_COPIES {
            (0..min).for_each(|_| add(body.parts(), fields));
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
