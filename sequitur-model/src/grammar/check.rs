//! Checks rules, and measures them on the way.

use super::{Facts, Grammar, Symbol};

/// Why some rules are not a [`Grammar`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GrammarError {
    /// There are no rules at all.
    #[error("the grammar has no start rule")]
    NoStartRule,
    /// A rule other than the start rule has no symbols.
    #[error("rule {0} is empty")]
    EmptyRule(usize),
    /// A right-hand side names a rule that is not there.
    #[error("rule {0} is used but not defined")]
    UndefinedRule(usize),
    /// A right-hand side names rule 0.
    #[error("rule {0} uses the start rule")]
    UsesStartRule(usize),
    /// A rule reaches itself.
    #[error("rule {0} is part of a cycle")]
    Cycle(usize),
    /// A rule's length does not fit in 64 bits.
    #[error("rule {0} expands to more than the limit of 2^64 - 1 tokens")]
    TooLong(usize),
    /// The sequence ends are out of order, or the last is not the end of the start rule.
    #[error("the sequence ends do not divide the start rule")]
    SequenceEnds,
}

impl<T> Grammar<T> {
    /// The grammar of one sequence, with these right-hand sides, the start rule's first. Their
    /// numbering is kept; see [`Grammar::canonical`].
    ///
    /// # Errors
    /// If a rule is missing, empty, too long or part of a cycle.
    pub fn from_rules(
        rules: impl IntoIterator<Item: IntoIterator<Item = Symbol<T>>>,
    ) -> Result<Self, GrammarError> {
        let (mut symbols, mut bounds) = (Vec::new(), vec![0]);
        for rule in rules {
            symbols.extend(rule);
            bounds.push(symbols.len());
        }
        let end = *bounds.get(1).ok_or(GrammarError::NoStartRule)?;
        Self::checked(symbols, bounds, vec![end])
    }

    /// Cuts the start rule into separate sequences, which end at these indices into it.
    ///
    /// # Errors
    /// Unless the ends are in order and the last is the start rule's length.
    pub fn with_sequence_ends(self, sequence_ends: Vec<usize>) -> Result<Self, GrammarError> {
        if sequence_ends.is_sorted() && sequence_ends.last() == Some(&self.rule(0).len()) {
            Ok(Self { sequence_ends, ..self })
        } else {
            Err(GrammarError::SequenceEnds)
        }
    }

    pub(super) fn checked(
        symbols: Vec<Symbol<T>>,
        bounds: Vec<usize>,
        sequence_ends: Vec<usize>,
    ) -> Result<Self, GrammarError> {
        let mut grammar =
            Self { symbols, bounds, sequence_ends, facts: Vec::new(), bottom_up: Vec::new() };
        let mut facts = vec![Facts::default(); grammar.rule_count()];
        grammar.bottom_up = grammar.measure(&mut facts)?;
        facts[0].occurrences = 1;
        for &rule in grammar.bottom_up.iter().rev() {
            let occurrences = facts[rule].occurrences;
            for part in grammar.rule(rule).iter().filter_map(Symbol::rule) {
                // No rule is empty, so this is at most the start rule's length.
                facts[part].occurrences += occurrences;
                facts[part].uses += 1;
            }
        }
        Ok(Self { facts, ..grammar })
    }

    /// Finds each rule's length and depth, depth first, and gives the order they were finished in.
    fn measure(&self, facts: &mut [Facts]) -> Result<Vec<usize>, GrammarError> {
        let mut finished = Vec::with_capacity(facts.len());
        let mut entered = vec![false; facts.len()];
        let mut stack = Vec::new();
        for root in (0..facts.len()).rev() {
            if !std::mem::replace(&mut entered[root], true) {
                stack.push((root, self.rule(root), 0_u64, 0));
            }
            while let Some((rule, rest, length, depth)) = stack.last_mut() {
                let rule = *rule;
                let (part_length, part_depth) = match rest.first() {
                    None if *length == 0 && rule != 0 => return Err(GrammarError::EmptyRule(rule)),
                    None => {
                        (facts[rule].length, facts[rule].depth) = (*length, *depth + 1);
                        finished.push(rule);
                        stack.pop();
                        continue;
                    }
                    Some(Symbol::Token(_)) => (1, 0),
                    Some(Symbol::Rule(0)) => return Err(GrammarError::UsesStartRule(rule)),
                    Some(&Symbol::Rule(part)) => match facts.get(part) {
                        None => return Err(GrammarError::UndefinedRule(part)),
                        Some(known) if known.depth > 0 => (known.length, known.depth),
                        Some(_) if entered[part] => return Err(GrammarError::Cycle(part)),
                        Some(_) => {
                            entered[part] = true;
                            stack.push((part, self.rule(part), 0, 0));
                            continue;
                        }
                    },
                };
                *length = length.checked_add(part_length).ok_or(GrammarError::TooLong(rule))?;
                *depth = part_depth.max(*depth);
                *rest = &rest[1..];
            }
        }
        Ok(finished)
    }
}
