//! The limits that errors name. Each is documented where it is public.

pub(crate) const EXAMPLE_LENGTH: usize = 4096;
pub(crate) const EXAMPLES: usize = 1_000_000;
pub(crate) const PAPER_CHARACTERS: usize = 1_000;
pub(crate) const PARTICLES: u64 = 100_000;
pub(crate) const SAMPLES: u64 = 2_000_000;
