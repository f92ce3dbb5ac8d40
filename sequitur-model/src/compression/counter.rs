//! What is remembered of the answers to one question, whatever the context.

use std::hint::select_unpredictable;

use super::channel::Chance;

/// The number of values of [`Counter::trend`].
pub(super) const TRENDS: usize = 32;

/// After this many answers the average starts to forget.
const MOST_SEEN: u8 = 63;

/// How far the average moves towards an answer after so many others, in 32,768ths.
static RATES: [u16; 256] = {
    let mut rates = [0; 256];
    let mut seen = 0;
    while seen < rates.len() {
        rates[seen] = (65536 / (2 * seen + 3)) as u16;
        seen += 1;
    }
    rates
};

#[derive(Clone, Copy)]
pub(super) struct Counter {
    /// A running average of the answers, in 65,536ths.
    probability: u16,
    seen: u8,
    trend: u8,
}

impl Counter {
    pub const NEW: Self = Self { probability: 1 << 15, seen: 0, trend: 1 };

    /// As if it had seen the opposite of `answer` some `times`, and then `answer`.
    pub fn after_exception(answer: bool, times: u32) -> Self {
        let mut counter = Self::NEW;
        for _ in 0..times.clamp(1, u32::from(MOST_SEEN)) {
            counter.learn(!answer);
        }
        counter.learn(answer);
        counter
    }

    pub fn probability(self) -> u16 {
        self.probability
    }

    pub fn chance(self) -> Chance {
        Chance(self.probability.max(1))
    }

    /// How many answers it has seen, up to [`MOST_SEEN`].
    pub fn seen(self) -> u8 {
        self.seen
    }

    /// The last four answers, or as many as there are, as the bits after a leading 1.
    #[inline]
    pub fn trend(self) -> usize {
        usize::from(self.trend) % TRENDS
    }

    #[inline]
    pub fn learn(&mut self, answer: bool) {
        let probability = i32::from(self.probability);
        let gap = select_unpredictable(answer, 65535, 0) - probability;
        let rate = i32::from(RATES[usize::from(self.seen)]);
        self.probability = (probability + ((gap * rate + (1 << 14)) >> 15)) as u16;
        self.seen = (self.seen + 1).min(MOST_SEEN);
        self.trend = (self.trend & 16) | (self.trend & 15) << 1 | u8::from(answer);
    }
}
