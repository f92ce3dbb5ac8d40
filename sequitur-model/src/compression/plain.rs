//! Codes bytes by their frequencies alone, for blocks in which contexts and rules would find nothing.

use super::channel::Channel;
use super::counter::Counter;

/// A counter for each beginning of a byte, by its bits after a leading 1.
pub(super) struct Plain([Counter; 256]);

impl Plain {
    pub const NEW: Self = Self([Counter::NEW; 256]);

    /// Passes a byte, from its highest bit down. The sender gives it.
    #[inline]
    pub fn pass(&mut self, channel: &mut impl Channel, truth: u8) -> u8 {
        let bits = (0..8).rev().fold(1_usize, |bits, place| {
            let counter = &mut self.0[bits];
            let bit = channel.pass(counter.chance(), || truth >> place & 1 == 1);
            counter.learn(bit);
            bits << 1 | usize::from(bit)
        });
        bits as u8
    }
}
