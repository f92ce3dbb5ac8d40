//! Numbers that start on a cache line, since a vector that straddles two takes twice as long to move.

use std::ops::{Deref, DerefMut};

/// How many numbers fill a cache line, which is also what the widest processors work on at once.
pub const LANES: usize = 8;

/// A list of numbers, of a set length, for loops that vectorise.
#[derive(Debug, Default)]
pub struct Aligned {
    buffer: Vec<f64>,
    start: usize,
}

impl Aligned {
    /// That many zeros.
    pub fn zeros(count: usize) -> Self {
        let mut buffer = vec![0.0; count + LANES];
        let start = buffer.as_ptr().align_offset(size_of::<[f64; LANES]>()).min(LANES);
        buffer.truncate(start + count);
        Self { buffer, start }
    }
}

impl From<&[f64]> for Aligned {
    fn from(numbers: &[f64]) -> Self {
        let mut aligned = Self::zeros(numbers.len());
        aligned.copy_from_slice(numbers);
        aligned
    }
}

impl FromIterator<f64> for Aligned {
    fn from_iter<I: IntoIterator<Item = f64>>(numbers: I) -> Self {
        Vec::from_iter(numbers)[..].into()
    }
}

impl Clone for Aligned {
    fn clone(&self) -> Self {
        self[..].into()
    }
}

impl Deref for Aligned {
    type Target = [f64];

    #[inline(always)]
    fn deref(&self) -> &[f64] {
        &self.buffer[self.start..]
    }
}

impl DerefMut for Aligned {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f64] {
        &mut self.buffer[self.start..]
    }
}
