//! The paper's three ways to send a grammar, beside ours, and what each costs.

use std::fmt;

use crate::compression::{compress, compress_without_rules};
use crate::draft::{BREAK, Draft, Visit};
use crate::{Grammar, Symbol};

/// A way to send a grammar of bytes.
///
/// ```
/// use sequitur_model::{Encoding, Sequitur};
///
/// let grammar = b"abcdbc".iter().copied().collect::<Sequitur<u8>>().grammar();
/// assert_eq!(Encoding::Text.bits(&grammar), 8.0 * "a#1d#1\nbc\n".len() as f64);
/// assert!(Encoding::Adaptive.bits(&grammar) < Encoding::Frequency.bits(&grammar));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// A line for each rule. A byte stands for itself, after a backslash if it is `#`, `\` or a line
    /// feed. A rule's name is `#` and its number in base 62, all names being of one width.
    Text,
    /// The rules one after another, with each symbol coded by its frequency so far.
    Frequency,
    /// The rules along with the sequence: a rule's contents at its first use, a pointer to those at
    /// its second, and a name, coded by its frequency so far, from then on.
    Adaptive,
    /// The file that [`compress`] makes of the grammar's bytes, with rules of its own.
    Compress,
    /// The same coder with no rule. The difference is what a grammar contributes.
    CompressWithoutRules,
}

impl Encoding {
    /// All of them, the paper's first.
    pub const ALL: [Self; 5] =
        [Self::Text, Self::Frequency, Self::Adaptive, Self::Compress, Self::CompressWithoutRules];

    /// The length of a message from which the grammar's bytes can be restored, as one sequence.
    /// An arithmetic coder is taken to be exact: an event of probability p costs −log₂ p.
    #[must_use]
    pub fn bits(self, grammar: &Grammar<u8>) -> f64 {
        match self {
            Self::Text => 8.0 * text_length(grammar) as f64,
            Self::Frequency => frequency_bits(grammar),
            Self::Adaptive => adaptive_bits(&adaptive_message(grammar)),
            Self::Compress | Self::CompressWithoutRules => {
                let (bytes, mut file) = (Vec::from_iter(grammar.expand(0).copied()), Vec::new());
                let write = if self == Self::Compress { compress } else { compress_without_rules };
                write(&bytes[..], &mut file).map_or(f64::INFINITY, |()| 8.0 * file.len() as f64)
            }
        }
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match self {
            Self::Text => "text",
            Self::Frequency => "frequency",
            Self::Adaptive => "adaptive",
            Self::Compress => "compress",
            Self::CompressWithoutRules => "compress without rules",
        })
    }
}

fn text_length(grammar: &Grammar<u8>) -> u64 {
    let digits = (grammar.rule_count() - 1).max(1).ilog(62) + 1;
    let width = |symbol: &Symbol<u8>| match symbol {
        Symbol::Token(b'#' | b'\\' | b'\n') => 2,
        Symbol::Token(_) => 1,
        Symbol::Rule(_) => 1 + u64::from(digits),
    };
    grammar.rules().map(|body| body.iter().map(width).sum::<u64>() + 1).sum()
}

/// Counts that start at one, and grow as their events are coded.
struct Frequencies {
    counts: Vec<u64>,
    total: u64,
}

impl Frequencies {
    fn new(events: usize) -> Self {
        Self { counts: vec![1; events], total: events as u64 }
    }

    fn add_event(&mut self) {
        self.counts.push(1);
        self.total += 1;
    }

    fn code(&mut self, event: usize) -> f64 {
        let bits = (self.total as f64 / self.counts[event] as f64).log2();
        self.counts[event] += 1;
        self.total += 1;
        bits
    }
}

/// The events of both frequency models are the bytes, this one, and then the rules.
const END: usize = 256;

/// The number of rules comes first, in Elias's gamma code. Nothing names rule 0, so its event ends
/// a body.
fn frequency_bits(grammar: &Grammar<u8>) -> f64 {
    let mut model = Frequencies::new(END + grammar.rule_count());
    let event = |symbol: &Symbol<u8>| match *symbol {
        Symbol::Token(byte) => usize::from(byte),
        Symbol::Rule(rule) => END + rule,
    };
    let events = grammar.rules().flat_map(|body| body.iter().map(event).chain([END]));
    f64::from(2 * grammar.rule_count().ilog2() + 1)
        + events.map(|event| model.code(event)).sum::<f64>()
}

/// One item of the adaptive message.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Sent {
    Byte(u8),
    /// Repeats earlier items, which become the next rule.
    Pointer {
        start: usize,
        length: usize,
    },
    /// Repeats the rule that this many pointers came before.
    Name(usize),
}

fn adaptive_message(grammar: &Grammar<u8>) -> Vec<Sent> {
    let draft = Draft::from_grammar(&grammar.map(|&byte| u32::from(byte)), 256);
    let mut message = Vec::new();
    // What each symbol is sent as next, and where each symbol that is in no finished body began.
    let mut next: Vec<Sent> = (0..=u8::MAX).map(Sent::Byte).collect();
    next.resize(draft.symbol_count(), Sent::Name(0));
    let mut starts = Vec::new();
    let mut pointers = 0;
    draft.walk(|step| match step {
        Visit::Symbol(BREAK) => {}
        Visit::Symbol(symbol) => {
            starts.push(message.len());
            let item = &mut next[symbol as usize];
            message.push(*item);
            if let Sent::Pointer { .. } = item {
                *item = Sent::Name(pointers);
                pointers += 1;
            }
        }
        Visit::Defined(rule) => {
            let first = starts.len() - draft.body(rule).len();
            starts.truncate(first + 1);
            let start = starts[first];
            next[rule as usize] = Sent::Pointer { start, length: message.len() - start };
        }
    });
    message
}

/// A pointer's start is any item so far, each as likely. Its length goes as its number of binary
/// digits, by their frequency, and then the digits after the leading 1.
fn adaptive_bits(message: &[Sent]) -> f64 {
    const POINTER: usize = END + 1;
    let mut model = Frequencies::new(POINTER + 1);
    let mut magnitudes = Frequencies::new(65);
    let mut bits = 0.0;
    for (sent, item) in message.iter().enumerate() {
        bits += match *item {
            Sent::Byte(byte) => model.code(usize::from(byte)),
            Sent::Name(rule) => model.code(POINTER + 1 + rule),
            Sent::Pointer { length, .. } => {
                let marker = model.code(POINTER);
                model.add_event();
                let digits = usize::BITS - length.leading_zeros();
                let length = magnitudes.code(digits as usize) + f64::from(digits.saturating_sub(1));
                marker + (sent.max(1) as f64).log2() + length
            }
        };
    }
    bits + model.code(END)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::Sent::{Byte, Name, Pointer};
    use super::*;
    use crate::Sequitur;

    fn grammar(bytes: &[u8]) -> Grammar<u8> {
        bytes.iter().copied().collect::<Sequitur<u8>>().grammar()
    }

    #[test]
    fn a_rule_goes_as_contents_then_pointer_then_name() {
        let pointer = Pointer { start: 0, length: 2 };
        let expected = [Byte(b'a'), Byte(b'b'), Byte(b'x'), pointer, Byte(b'y'), Name(0)];
        assert_eq!(adaptive_message(&grammar(b"abxabyab")), expected);
    }

    #[test]
    fn costs_match_a_count_by_hand() {
        let grammar = grammar(b"abab");
        let log2 = |factors: &[f64]| factors.iter().product::<f64>().log2();
        // R1 R1 end a b end, after 3 bits that say "two rules".
        let frequency = 3.0 + log2(&[258.0, 259.0 / 2.0, 260.0, 261.0, 262.0, 263.0 / 2.0]);
        // a b pointer, one of two starts, two digits, the second digit, end.
        let adaptive = log2(&[258.0, 259.0, 260.0, 2.0, 65.0, 2.0, 262.0]);
        for (encoding, expected) in Encoding::ALL.into_iter().zip([64.0, frequency, adaptive]) {
            assert!((encoding.bits(&grammar) - expected).abs() < 1e-9, "{encoding}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_adaptive_message_is_enough(bytes in prop::collection::vec(0..3_u8, 0..200)) {
            let (mut items, mut rules): (Vec<Vec<u8>>, Vec<Vec<u8>>) = (Vec::new(), Vec::new());
            for item in adaptive_message(&grammar(&bytes)) {
                items.push(match item {
                    Byte(byte) => vec![byte],
                    Name(rule) => rules[rule].clone(),
                    Pointer { start, length } => {
                        rules.push(items[start..start + length].concat());
                        rules[rules.len() - 1].clone()
                    }
                });
            }
            prop_assert_eq!(items.concat(), bytes);
        }
    }
}
