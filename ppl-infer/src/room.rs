//! Refuses work that would not fit in memory, before an allocation fails and ends the process.

use std::time::Instant;

use ppl_core::handler::has_room_for;

use crate::Error;
use crate::job::ROUND;

/// The most values that a posterior holds.
const MOST_VALUES: u64 = 200_000_000;
/// Asking takes some microseconds, so less than this is taken to be free.
const SMALL: f64 = 4e7;

/// Whether about `bytes` more can be had.
pub(crate) fn is_free(bytes: f64) -> bool {
    bytes < SMALL || has_room_for(1, bytes as usize)
}

/// Fails unless there is room for `count` of `what`, at about `bytes` each.
pub(crate) fn require(count: usize, bytes: usize, what: &'static str) -> Result<(), Error> {
    let bytes = count as f64 * bytes as f64;
    if is_free(bytes) { Ok(()) } else { Err(Error::OutOfMemory { what, bytes }) }
}

/// Watches the draws that a job keeps.
pub(crate) struct Store {
    value_bytes: usize,
    /// Whether the caller will take a partial result, so that the job may run until it is full.
    is_open_ended: bool,
    last_asked: Instant,
}

impl Store {
    pub fn new(value_bytes: usize, is_open_ended: bool, started: Instant) -> Self {
        Self { value_bytes, is_open_ended, last_asked: started }
    }

    /// Whether an open-ended job that has kept `values` must stop. Any other fails as soon as its
    /// rate shows that it would not fit.
    pub fn is_full(&mut self, values: u64, share_done: Option<f64>) -> Result<bool, Error> {
        const ENOUGH_FOR_A_RATE: u64 = 1000;
        if share_done == Some(1.0) || values == 0 || self.last_asked.elapsed() < ROUND / 2 {
            return Ok(false);
        }
        self.last_asked = Instant::now();
        let share_done = share_done.filter(|_| !self.is_open_ended && values >= ENOUGH_FOR_A_RATE);
        let expected = values as f64 / share_done.unwrap_or(1.0);
        // A list doubles as it grows. The margin is for what the values of one round point to.
        let bytes = (2.0 * expected) * self.value_bytes as f64 + SMALL;
        let error = if expected.round() > MOST_VALUES as f64 {
            Error::TooManyDraws(MOST_VALUES)
        } else if is_free(bytes) {
            return Ok(false);
        } else {
            Error::OutOfMemory { what: "draws", bytes }
        };
        if self.is_open_ended { Ok(true) } else { Err(error) }
    }
}
