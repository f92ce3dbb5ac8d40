//! Rules for people and for other programs.

use std::fmt::{self, Display, Formatter, Write};

use ppl_input::visible;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::{Grammar, Symbol};
use crate::{TokenId, Vocabulary};

/// Prints a rule's number as its name: `S`, `R1`, `R2` and so on.
#[derive(Clone, Copy, Debug)]
pub struct RuleName(pub usize);

impl Display for RuleName {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self.0 {
            0 => out.write_char('S'),
            rule => write!(out, "R{rule}"),
        }
    }
}

/// Prints a token so that all of it shows, and it cannot be taken for a rule, for punctuation or
/// for two tokens.
///
/// ```
/// use sequitur_model::TokenName;
///
/// let names = ["a", " ", "\n", "R1", "git add"].map(|token| TokenName(token).to_string());
/// assert_eq!(names, ["a", "␣", r"\n", r#""R1""#, r#""git add""#]);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct TokenName<'a>(pub &'a str);

impl Display for TokenName<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let is_number = |text: &str| !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
        let token = self.0;
        if token == " " {
            out.write_char('␣')
        } else if matches!(token, "" | "S" | "|" | "→" | "␣")
            || token.strip_prefix('R').is_some_and(is_number)
            || token.contains([' ', '"', '\\'])
        {
            write!(out, "\"{}\"", visible(&token.replace('\\', r"\\").replace('"', "\\\"")))
        } else {
            out.write_str(&visible(token))
        }
    }
}

/// A rule a line, as `R1 → b c`. A `|` separates the sequences of the start rule.
impl<T: Display> Display for Grammar<T> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        for rule in 0..self.rule_count() {
            self.write_rule(out, rule, |out, token| {
                text.clear();
                write!(text, "{token}")?;
                TokenName(&text).fmt(out)
            })?;
            out.write_char('\n')?;
        }
        Ok(())
    }
}

impl<T> Grammar<T> {
    fn write_rule<W: Write>(
        &self,
        out: &mut W,
        rule: usize,
        mut write_token: impl FnMut(&mut W, &T) -> fmt::Result,
    ) -> fmt::Result {
        write!(out, "{} →", RuleName(rule))?;
        let inner_ends = &self.sequence_ends[..self.sequence_ends.len() - 1];
        let mut breaks = if rule == 0 { inner_ends } else { &[] }.iter().peekable();
        for (index, symbol) in self.rule(rule).iter().enumerate() {
            while breaks.next_if_eq(&&index).is_some() {
                out.write_str(" |")?;
            }
            out.write_char(' ')?;
            match symbol {
                Symbol::Token(token) => write_token(out, token)?,
                Symbol::Rule(part) => write!(out, "{}", RuleName(*part))?,
            }
        }
        breaks.try_for_each(|_| out.write_str(" |"))
    }
}

impl Grammar<TokenId> {
    /// The rules in the form that `ppl sequitur grammar --json` prints.
    #[must_use]
    pub fn json<'a>(&'a self, vocabulary: &'a Vocabulary) -> JsonRules<'a> {
        JsonRules { grammar: self, vocabulary }
    }

    /// A rule a line, as `R1 → b c`. The alternate form, `{:#}`, adds what each rule expands to.
    #[must_use]
    pub fn display<'a>(&'a self, vocabulary: &'a Vocabulary) -> impl Display + 'a {
        const EXPANSION_COLUMN: usize = 28;
        fmt::from_fn(move |out| {
            let name = |token| match vocabulary.high_byte(token) {
                Some(escape) => escape,
                None => TokenName(vocabulary.text(token)).to_string(),
            };
            let names: Vec<_> = (0..vocabulary.len() as TokenId).map(name).collect();
            let mut line = String::new();
            for rule in 0..self.rule_count() {
                line.clear();
                self.write_rule(&mut line, rule, |line, &it| line.write_str(&names[it as usize]))?;
                if out.alternate() && rule > 0 && self.depth(rule) > 1 {
                    writeln!(out, "{line:EXPANSION_COLUMN$}  {}", self.excerpt(rule, vocabulary))?;
                } else {
                    writeln!(out, "{line}")?;
                }
            }
            Ok(())
        })
    }
}

/// Serialises as `{"rules": [[…], …]}`, where an integer names a rule and a string is a token.
/// With several sequences, `"sequence_ends"` says where each ends in rule 0. Use
/// `#[serde(flatten)]` to put other keys beside them.
#[derive(Clone, Copy, Debug)]
pub struct JsonRules<'a> {
    grammar: &'a Grammar<TokenId>,
    vocabulary: &'a Vocabulary,
}

impl Serialize for JsonRules<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        #[serde(untagged)]
        enum Bare<'a> {
            Token(&'a str),
            Rule(usize),
        }
        let bare = |symbol: &Symbol<TokenId>| match *symbol {
            Symbol::Token(token) => Bare::Token(self.vocabulary.text(token)),
            Symbol::Rule(rule) => Bare::Rule(rule),
        };
        let rules = self.grammar.rules().map(|rule| List(rule.iter().map(bare)));
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("rules", &List(rules))?;
        if self.grammar.sequence_ends.len() > 1 {
            map.serialize_entry("sequence_ends", &self.grammar.sequence_ends)?;
        }
        map.end()
    }
}

/// Serialises an iterator without collecting it.
struct List<I>(I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for List<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}
