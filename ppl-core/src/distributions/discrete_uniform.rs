use super::require::{self, Checked};
use crate::real::special::ln_recurring;
use crate::{Datum, Distribution, Random, Support};

/// Any integer from `low` to `high`, **both included**, each as likely as any other.
///
/// ```
/// # use ppl_core::{Distribution, distributions::DiscreteUniform};
/// assert_eq!(DiscreteUniform::new(1, 6).log_prob(&6), -(6.0_f64.ln()));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DiscreteUniform<N> {
    low: N,
    high: N,
}

/// A primitive integer type of at most 64 bits.
pub trait Integer: Datum + Copy + Ord {
    /// The same number in a type that holds any of them.
    fn widen(self) -> i128;
    /// The low bits of `wide`.
    fn wrap(wide: i128) -> Self;
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Integer for $integer {
            #[inline]
            fn widen(self) -> i128 { self as i128 }
            #[inline]
            fn wrap(wide: i128) -> Self { wide as Self }
        }
    )*};
}

integers!(usize, u64, u32, u16, u8, isize, i64, i32, i16, i8);

impl<N: Integer> DiscreteUniform<N> {
    /// Needs `low` ≤ `high`.
    #[inline]
    pub fn new(low: N, high: N) -> Self {
        Self { low, high }
    }

    #[inline]
    fn span(&self) -> u64 {
        (self.high.widen() - self.low.widen()) as u64
    }

    #[inline]
    fn nth(&self, index: u64) -> N {
        N::wrap(self.low.widen() + i128::from(index))
    }
}

impl<N: Integer> Distribution for DiscreteUniform<N> {
    type Value = N;

    #[inline]
    fn sample(&self, random: &mut Random) -> N {
        self.nth(random.up_to(self.span()))
    }

    #[inline]
    fn log_prob(&self, value: &N) -> f64 {
        let inside = (self.low..=self.high).contains(value);
        if inside { -ln_recurring(self.span() as f64 + 1.0) } else { f64::NEG_INFINITY }
    }

    #[inline]
    fn support(&self) -> Support {
        Support::Finite { count: self.span().saturating_add(1), key: self.low.widen() as u64 }
    }

    #[inline]
    fn outcome(&self, index: u64) -> Option<N> {
        (index <= self.span()).then(|| self.nth(index))
    }

    #[inline]
    fn check(&self) -> Checked {
        if self.low <= self.high {
            return Ok(());
        }
        require::that(false, "DiscreteUniform's high", "at least low", self.high.widen() as f64)
    }
}
