//! An outline as a grammar with alternatives, and as pseudo-code.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use super::{Arm, Count, Outline, Part};
use crate::{RuleName, TokenName};

/// A token, quoted if it could be taken for the notation around it.
fn token(text: &str) -> String {
    const KEYWORDS: [&str; 3] = ["call", "goto", "&"];
    let is_notation = text.contains(['(', ')', '{', '}', '|', '?', '*', '+', 'ε', ':']);
    if is_notation || KEYWORDS.contains(&text) { quoted(text) } else { TokenName(text).to_string() }
}

fn quoted(text: &str) -> String {
    let name = TokenName(text).to_string();
    if name.starts_with('"') { name } else { format!("\"{name}\"") }
}

/// A rule a line, with `|`, `?`, `*`, `+` and `{n}` as in a regular expression, and `&` between
/// parts that are interleaved.
impl Display for Outline {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        for (number, rule) in self.rules.iter().enumerate() {
            writeln!(out, "{} → {}", RuleName(number), alternatives(rule))?;
        }
        Ok(())
    }
}

/// Parts as they stand alone or within parentheses, where a choice needs none of its own.
pub(super) fn alternatives(parts: &[Part]) -> String {
    match parts {
        [] => "ε".to_owned(),
        [Part::Choice(arms)] => either(arms),
        [Part::Interleave(lanes)] => side_by_side(lanes),
        _ => in_turn(parts),
    }
}

fn in_turn(parts: &[Part]) -> String {
    parts.iter().map(notation).collect::<Vec<_>>().join(" ")
}

fn side_by_side(lanes: &[Vec<Part>]) -> String {
    lanes.iter().map(|lane| in_turn(lane)).collect::<Vec<_>>().join(" & ")
}

fn either(arms: &[Arm]) -> String {
    let arm = |arm: &Arm| match &arm.body[..] {
        [only @ Part::Interleave(_)] => notation(only),
        body => alternatives(body),
    };
    arms.iter().map(arm).collect::<Vec<_>>().join(" | ")
}

/// Parts as the operand of a suffix.
fn operand(parts: &[Part]) -> String {
    match parts {
        [only @ (Part::Call(_) | Part::Goto(_) | Part::Token(_) | Part::Text(_))] => notation(only),
        _ => format!("({})", alternatives(parts)),
    }
}

fn notation(part: &Part) -> String {
    match part {
        Part::Token(text) => token(text),
        Part::Text(text) => quoted(text),
        Part::Call(rule) | Part::Goto(rule) => RuleName(*rule).to_string(),
        Part::Choice(arms) => match &arms[..] {
            [only, skip] if skip.body.is_empty() => format!("{}?", operand(&only.body)),
            [others @ .., skip] if skip.body.is_empty() => format!("({})?", either(others)),
            _ => format!("({})", either(arms)),
        },
        Part::Interleave(lanes) => format!("({})", side_by_side(lanes)),
        Part::Loop { body, count, .. } => match *count {
            Count::AtLeast(0) => format!("{}*", operand(body)),
            Count::AtLeast(1) => format!("{}+", operand(body)),
            Count::AtLeast(least) => format!("{}{{{least},}}", operand(body)),
            Count::Exactly(turns) => format!("{}{{{turns}}}", operand(body)),
        },
    }
}

impl Outline {
    /// The rules as indented pseudo-code, with how often each arm and each count was seen.
    #[must_use]
    pub fn pseudo_code(&self) -> impl Display {
        fmt::from_fn(|out| {
            for (number, rule) in self.rules.iter().enumerate() {
                match number {
                    0 => writeln!(out, "start:")?,
                    _ if self.states[number] => writeln!(out, "\nstate {}:", RuleName(number))?,
                    _ => writeln!(out, "\nprocedure {}:", RuleName(number))?,
                }
                write_code(out, rule, 1)?;
            }
            Ok(())
        })
    }
}

fn write_code(out: &mut Formatter<'_>, parts: &[Part], depth: usize) -> fmt::Result {
    let indent = "    ".repeat(depth);
    let fits = |text: &str| indent.len() + text.chars().count() <= 80;
    for line in parts.chunk_by(Part::are_tokens) {
        match &line[0] {
            Part::Token(_) | Part::Text(_) if fits(&in_turn(line)) => {
                writeln!(out, "{indent}{}", in_turn(line))?;
            }
            Part::Token(_) | Part::Text(_) => {
                line.iter().try_for_each(|part| writeln!(out, "{indent}{}", notation(part)))?;
            }
            Part::Interleave(lanes) => {
                for (index, lane) in lanes.iter().enumerate() {
                    writeln!(out, "{indent}{}:", if index == 0 { "side by side" } else { "with" })?;
                    write_code(out, lane, depth + 1)?;
                }
            }
            Part::Call(rule) => writeln!(out, "{indent}call {}", RuleName(*rule))?,
            Part::Goto(rule) => writeln!(out, "{indent}goto {}", RuleName(*rule))?,
            Part::Choice(arms) if is_class(arms) => {
                writeln!(out, "{indent}one of: {}", either(arms))?;
            }
            Part::Choice(arms) => {
                let total: u32 = arms.iter().map(|arm| arm.uses).sum();
                let is_optional = matches!(&arms[..], [_, skip] if skip.body.is_empty());
                for (index, arm) in arms[..arms.len() - usize::from(is_optional)].iter().enumerate()
                {
                    let keyword = match index {
                        0 if is_optional => "maybe",
                        0 => "either",
                        _ if arm.body.is_empty() => "or nothing",
                        _ => "or",
                    };
                    writeln!(out, "{indent}{keyword} ({} of {total}):", arm.uses)?;
                    write_code(out, &arm.body, depth + 1)?;
                }
            }
            Part::Loop { body, count, turns } => {
                match count {
                    Count::Exactly(turns) => writeln!(out, "{indent}repeat {turns} times:")?,
                    Count::AtLeast(least) => {
                        writeln!(
                            out,
                            "{indent}repeat {least} or more times (seen {}):",
                            range(turns)
                        )?;
                    }
                }
                write_code(out, body, depth + 1)?;
            }
        }
    }
    Ok(())
}

/// Whether each arm is a single token.
pub(super) fn is_class(arms: &[Arm]) -> bool {
    arms.iter().all(|arm| matches!(arm.body[..], [Part::Token(_)]))
}

/// The fewest and the most turns seen, as `1–4`, or as `3` if they agree.
pub(super) fn range(turns: &BTreeMap<u32, u32>) -> String {
    let [fewest, most] = [turns.keys().next(), turns.keys().next_back()].map(|it| it.unwrap_or(&0));
    if fewest == most { most.to_string() } else { format!("{fewest}–{most}") }
}
