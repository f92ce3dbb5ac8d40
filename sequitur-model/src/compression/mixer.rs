//! The odds of an answer, by logistic regression that learns as it goes. The evidence is the
//! question's own counter and its history in each of a few contexts.

use std::num::Wrapping;

use super::channel::{Chance, Channel};
use super::context::{CONTEXTS, Context};
use super::counter::{Counter, TRENDS};
use super::history::HISTORIES;
use super::logistic::{squash, stretch};
use crate::memory::{prefetch, roomy_vec};

/// Each kind of question has its own weights.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    FirstByte,
    PhraseEnds,
    LaterByte,
    Defines,
    ReachesFurther,
}

const KINDS: usize = Kind::ReachesFurther as usize + 1;

/// A history, and the tag of the context that it belongs to.
#[derive(Clone, Copy, Default)]
#[repr(align(2))]
struct Slot {
    history: u8,
    tag: u8,
}

/// In 65,536ths. It wraps, so that even a file made to overflow one decodes alike everywhere.
type Weight = Wrapping<i32>;

/// The terms of the log odds, in nats.
#[derive(Clone, Copy)]
struct Coefficients {
    /// A term for each context, by its history.
    histories: [[Weight; 256]; CONTEXTS],
    /// By the trend of the question's own counter: a factor on its log odds, and a term.
    trends: [[Weight; 2]; TRENDS],
}

pub(super) struct Mixer {
    slots: Vec<Slot>,
    after: [[u8; 2]; 256],
    weights: Vec<Coefficients>,
    age: i32,
    learning_rate: i32,
}

impl Mixer {
    /// A mixer for a block of `length` bytes.
    pub fn new(length: usize) -> Self {
        let count = (8 * length).next_power_of_two().clamp(1 << 12, 1 << 22);
        let mut slots = roomy_vec(count);
        slots.resize(count, Slot::default());
        // At first each witness is believed about 0.4 of the way, as they overlap.
        let weights = Coefficients {
            histories: [HISTORIES.log_odds.map(|log_odds| Wrapping(log_odds * 96)); CONTEXTS],
            trends: [[Wrapping(26_000), Wrapping(0)]; TRENDS],
        };
        let weights = vec![weights; KINDS];
        Self { slots, after: HISTORIES.after, weights, age: 0, learning_rate: 0 }
    }

    /// Counts a symbol. The weights learn fast at first, and then settle.
    pub fn grow_older(&mut self) {
        self.learning_rate = 64 + 512 * 8192 / (8192 + self.age);
        self.age += 1;
    }

    #[inline]
    fn place(&self, context: Context, question: u32) -> usize {
        context.place(question) & (self.slots.len() - 1)
    }

    /// The place of a question's history in a context, and that history: the empty one if another
    /// context has the place.
    #[inline]
    fn find(&self, context: Context, question: u32) -> (usize, usize) {
        let place = self.place(context, question);
        let Slot { history, tag } = self.slots[place];
        // All ones if the tags are equal. A comparison becomes a branch, which is often mispredicted.
        let mask = usize::from(tag ^ context.tag()).wrapping_sub(1) >> 8;
        (place, usize::from(history) & mask)
    }

    #[inline]
    fn record(&mut self, context: Context, (place, history): (usize, usize), answer: bool) {
        let history = self.after[history][usize::from(answer)];
        self.slots[place] = Slot { history, tag: context.tag() };
    }

    /// Starts to load what a question would need.
    #[inline]
    pub fn expect(&self, question: u32, contexts: [Context; CONTEXTS]) {
        for context in contexts {
            prefetch(&self.slots, self.place(context, question));
        }
    }

    /// Lets the contexts learn an answer that did not have to be passed.
    pub fn learn(&mut self, question: u32, contexts: [Context; CONTEXTS], answer: bool) {
        for context in contexts {
            self.record(context, self.find(context, question), answer);
        }
    }

    /// Passes the answer to a question, and learns from it.
    #[inline]
    pub fn pass<const N: usize>(
        &mut self,
        channel: &mut impl Channel,
        (kind, question): (Kind, u32),
        own: &mut Counter,
        contexts: [Context; N],
        truth: impl FnOnce() -> bool,
    ) -> bool {
        let found: [_; N] = std::array::from_fn(|index| self.find(contexts[index], question));
        let Coefficients { histories, trends } = &mut self.weights[kind as usize];
        let [factor, term] = &mut trends[own.trend()];
        let own_log_odds = stretch(own.probability());
        let mut log_odds = ((*factor * Wrapping(own_log_odds)) >> 8) + *term;
        for (terms, (_, history)) in histories.iter().zip(found) {
            log_odds += terms[history];
        }
        let probability = squash(log_odds.0 >> 8);
        let answer = channel.pass(Chance(probability), truth);

        // One step of gradient descent on the answer's cost in bits.
        let surprise = (i32::from(answer) << 16) - i32::from(probability);
        let error = (surprise * self.learning_rate) >> 8;
        let step = (error + 32) >> 6;
        *factor += (error * own_log_odds + (1 << 15)) >> 16;
        *term += step;
        for (terms, (_, history)) in histories.iter_mut().zip(found) {
            terms[history] += step;
        }
        own.learn(answer);
        for (context, found) in contexts.into_iter().zip(found) {
            self.record(context, found, answer);
        }
        answer
    }
}
