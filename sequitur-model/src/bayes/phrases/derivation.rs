//! A grammar as the steps that make it, from left to right.

use crate::bayes::text::Text;
use crate::{Grammar, Symbol, TokenId};

/// The name of each choice that is a [`Step`].
pub(super) const STEP: &str = "derivation";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Step {
    /// Begins a new phrase.
    Open,
    Token(TokenId),
    /// Phrases are numbered from 1 as they are completed.
    Reuse(u32),
    /// Whether the innermost open phrase is complete. It is asked after each part but the first.
    Ends(bool),
}

impl Step {
    /// The engine keeps a number without allocating.
    pub fn number(self) -> i32 {
        match self {
            Self::Token(token) => -1 - token as i32,
            Self::Open => 0,
            Self::Ends(ends) => 1 + i32::from(ends),
            Self::Reuse(phrase) => 2 + phrase as i32,
        }
    }

    pub fn from_number(number: i32) -> Self {
        match number {
            ..0 => Self::Token((-1 - number) as TokenId),
            0 => Self::Open,
            1 | 2 => Self::Ends(number == 2),
            _ => Self::Reuse(number as u32 - 2),
        }
    }
}

/// The steps that make a grammar whose rules all have two parts or more.
pub(super) fn steps(grammar: &Grammar<TokenId>) -> Vec<Step> {
    let (mut steps, mut numbers, mut complete) = (Vec::new(), vec![0; grammar.rule_count()], 0);
    // The open rules, each with the number of its parts that have begun.
    let mut open = vec![(0, 0)];
    while let Some((rule, begun)) = open.pop() {
        let next = grammar.rule(rule).get(begun);
        steps.extend((rule > 0 && begun >= 2).then_some(Step::Ends(next.is_none())));
        let Some(&symbol) = next else {
            complete += 1;
            numbers[rule] = complete;
            continue;
        };
        open.push((rule, begun + 1));
        steps.push(match symbol {
            Symbol::Token(token) => Step::Token(token),
            Symbol::Rule(part) if numbers[part] > 0 => Step::Reuse(numbers[part]),
            Symbol::Rule(part) => {
                open.push((part, 0));
                Step::Open
            }
        });
    }
    steps
}

/// The reverse of [`steps`], as a grammar of one sequence.
pub(super) fn assemble(steps: impl IntoIterator<Item = Step>) -> Grammar<TokenId> {
    // The symbols of the start rule come first in `pending`, and then those of each open phrase.
    let (mut pending, mut open, mut rules) = (Vec::new(), Vec::new(), vec![Vec::new()]);
    for step in steps {
        match step {
            Step::Open => open.push(pending.len()),
            Step::Token(token) => pending.push(Symbol::Token(token)),
            Step::Reuse(phrase) => pending.push(Symbol::Rule(phrase as usize)),
            Step::Ends(false) => {}
            Step::Ends(true) => {
                rules.push(pending.split_off(open.pop().expect("a phrase is open")));
                pending.push(Symbol::Rule(rules.len() - 1));
            }
        }
    }
    rules[0] = pending;
    Grammar::by_first_mention(rules.len(), |rule| rules[rule].iter().copied(), vec![rules[0].len()])
}

/// The same, cut into the sequences of the text that the steps make.
pub(super) fn grammar_of(text: &Text, steps: impl IntoIterator<Item = Step>) -> Grammar<TokenId> {
    let grammar = assemble(steps);
    let ends: Vec<_> = boundaries(&grammar).collect();
    let cuts = text.sequences.iter().map(|it| ends.partition_point(|&end| end as usize <= it.end));
    grammar.with_sequence_ends(cuts.collect()).expect("the steps make the text")
}

/// The offsets at which the symbols of the start rule end.
pub(super) fn boundaries(grammar: &Grammar<TokenId>) -> impl Iterator<Item = u32> {
    grammar.rule(0).iter().scan(0, |end, symbol| {
        *end += grammar.symbol_length(symbol) as u32;
        Some(*end)
    })
}
