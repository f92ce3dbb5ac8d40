//! Probabilities to log odds and back, in integers, so that every platform gets the same bits.
//!
//! Log odds are in 256ths of a nat, and probabilities in 65,536ths.

/// The largest log odds: 11 nats, about 60,000 to 1.
const LIMIT: i32 = 11 * 256;

static SQUASH: [u16; 2 * LIMIT as usize + 1] = {
    const ONE: u64 = 1 << 32;
    /// e^(-1/256), in units of 1/`ONE`.
    const STEP: u64 = 4_278_222_805;
    let mut table = [0; 2 * LIMIT as usize + 1];
    let (mut log_odds, mut odds) = (0, ONE);
    while log_odds <= LIMIT as usize {
        let unlikely = ((odds << 16) / (ONE + odds)) as u16;
        table[LIMIT as usize - log_odds] = unlikely;
        table[LIMIT as usize + log_odds] = unlikely.wrapping_neg();
        odds = (odds * STEP) >> 32;
        log_odds += 1;
    }
    table
};

static STRETCH: [i16; 4096] = {
    let mut table = [0; 4096];
    let (mut index, mut inverse) = (0, 0);
    while index < table.len() {
        while (SQUASH[inverse] as usize) < index * 16 + 8 {
            inverse += 1;
        }
        table[index] = inverse as i16 - LIMIT as i16;
        index += 1;
    }
    table
};

/// The probability with these log odds, from 1 to 65,535.
#[inline]
pub(super) fn squash(log_odds: i32) -> u16 {
    SQUASH[(log_odds.clamp(-LIMIT, LIMIT) + LIMIT) as usize]
}

/// The log odds of a probability.
#[inline]
pub(super) fn stretch(probability: u16) -> i32 {
    i32::from(STRETCH[usize::from(probability >> 4)])
}
