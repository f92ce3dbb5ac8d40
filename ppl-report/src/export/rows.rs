//! What the writers of draws share.

use crate::Error;

/// Numbers the draws of each chain from 0.
#[derive(Default)]
pub struct Numbering(Vec<u64>);

impl Numbering {
    pub fn next(&mut self, chain: usize) -> u64 {
        self.0.resize(self.0.len().max(chain + 1), 0);
        self.0[chain] += 1;
        self.0[chain] - 1
    }
}

/// Makes something of each value, but only once while a chain stays at it.
pub fn once_a_stay<'a, T, U>(
    last: &mut (Option<&'a T>, U),
    value: &'a T,
    make: impl FnOnce(&mut U) -> Result<(), Error>,
) -> Result<(), Error> {
    let is_repeat = last.0.replace(value).is_some_and(|before| std::ptr::eq(before, value));
    if is_repeat { Ok(()) } else { make(&mut last.1) }
}
