//! The state that sender and receiver keep in step, and the two things that pass between them: a
//! symbol, and the news that the last few symbols are the body of a rule.

use super::alphabet::Alphabet;
use super::channel::Channel;
use super::context::{CONTEXTS, Context, Family};
use super::counter::Counter;
use super::mixer::{Kind, Mixer};
use super::symbol_tree::SymbolTree;

/// A symbol that has been passed, and that no rule's body has taken in yet.
#[derive(Clone, Copy)]
struct Loose {
    start: u32,
    /// How often it has been used and how long it is, both roughly. Under [`CLASSES`].
    class: u8,
}

const CLASSES: usize = 32;

impl Loose {
    fn new(start: usize, length: usize, uses: u32) -> Self {
        let class = 4 * magnitude(uses as usize - 1).min(7) + magnitude(length - 1).min(3);
        Self { start: start as u32, class: class as u8 }
    }
}

/// The number of binary digits in `value`.
fn magnitude(value: usize) -> usize {
    (usize::BITS - value.leading_zeros()) as usize
}

/// Zeros before the text, so that there is always a context.
const LEAD_IN: usize = 8;

pub(super) struct Coder<C> {
    pub channel: C,
    mixer: Mixer,
    phrases: SymbolTree,
    text: Vec<u8>,
    /// Those of the next symbol.
    contexts: [Context; CONTEXTS],
    loose: Vec<Loose>,
    defined: usize,
    /// The counters of "is a rule defined here?", by the last symbol's class.
    defines: [Counter; CLASSES],
    /// The counters of "does its body reach further back?", by the class of the symbol at stake.
    reaches: [Counter; CLASSES],
}

impl<C: Channel> Coder<C> {
    /// The coder at the start of a block of `length` bytes.
    pub fn new(channel: C, alphabet: Alphabet, length: usize) -> Self {
        Self {
            channel,
            mixer: Mixer::new(length),
            phrases: SymbolTree::new(alphabet),
            text: vec![0; LEAD_IN],
            contexts: Context::of_symbol(0),
            loose: Vec::new(),
            defined: 0,
            defines: [Counter::NEW; CLASSES],
            reaches: [Counter::NEW; CLASSES],
        }
    }

    /// The bytes passed so far.
    pub fn text(&self) -> &[u8] {
        &self.text[LEAD_IN..]
    }

    /// The total length of the expansions of the rules defined so far.
    pub fn defined(&self) -> usize {
        self.defined
    }

    /// Passes a symbol. The sender gives its expansion.
    #[inline]
    pub fn pass_symbol(&mut self, truth: &[u8]) {
        self.mixer.grow_older();
        let start = self.text.len();
        let (phrase, uses) =
            self.phrases.pass(&mut self.channel, &mut self.mixer, self.contexts, truth);
        self.text.extend_from_slice(phrase);
        self.loose.push(Loose::new(start, phrase.len(), uses));
        self.contexts = Context::of_symbol(self.bytes_before(self.text.len()));
        self.phrases.expect_first_byte(&self.mixer, self.contexts);
    }

    /// Passes whether the last few symbols are a rule's body. The sender gives how many are, or 0.
    #[inline]
    pub fn pass_definition(&mut self, truth: usize) -> bool {
        let [.., before_last, last] = self.loose[..] else { return false };
        let contexts = [
            Context::new(
                Family::LastClasses,
                u64::from(before_last.class) << 8 | u64::from(last.class),
            ),
            Context::new(Family::BodyEnd, self.bytes_before(self.text.len()) & 0xFF),
        ];
        let own = &mut self.defines[usize::from(last.class)];
        let defines =
            self.mixer.pass(&mut self.channel, (Kind::Defines, 0), own, contexts, || truth > 0);
        if defines {
            let parts = self.pass_body_length(truth);
            self.define(parts);
        }
        defines
    }

    fn pass_body_length(&mut self, truth: usize) -> usize {
        let mut parts = 2;
        while let [.., outside, first] = self.loose[..=self.loose.len() - parts] {
            let joint = self.bytes_before(first.start as usize + 1) & 0xFFFF;
            let contexts = [
                Context::new(
                    Family::BodySoFar,
                    (magnitude(parts - 1) as u64) << 8 | u64::from(first.class),
                ),
                Context::new(Family::BodyJoint, joint),
            ];
            let own = &mut self.reaches[usize::from(outside.class)];
            let question = (Kind::ReachesFurther, 0);
            if !self.mixer.pass(&mut self.channel, question, own, contexts, || parts < truth) {
                break;
            }
            parts += 1;
        }
        parts
    }

    fn define(&mut self, parts: usize) {
        let first = self.loose.len() - parts;
        let start = self.loose[first].start as usize;
        let contexts = Context::of_symbol(self.bytes_before(start));
        let phrase = &self.text[start..];
        self.phrases.define(phrase, &mut self.mixer, contexts);
        self.defined += phrase.len();
        self.loose.truncate(first);
        self.loose.push(Loose::new(start, phrase.len(), 1));
    }

    /// The eight bytes before a position, the nearest lowest.
    #[inline]
    fn bytes_before(&self, position: usize) -> u64 {
        self.text[..position].last_chunk().copied().map_or(0, u64::from_be_bytes)
    }
}
