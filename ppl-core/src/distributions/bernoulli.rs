use super::require::{self, Checked};
use super::special::ln_recurring;
use crate::{Distribution, Random, Support};

/// A coin: `true` with probability `p`.
///
/// ```
/// # use ppl_core::{Distribution, distributions::Bernoulli};
/// assert_eq!(Bernoulli::new(0.25).log_prob(&true), 0.25_f64.ln());
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bernoulli {
    /// As bits, which order as the number does. A model's `if` between two probabilities then
    /// compiles to a conditional move, where one between floats is a branch to mispredict.
    p_bits: u64,
}

impl Bernoulli {
    /// Needs 0 ≤ `p` ≤ 1.
    #[inline(always)]
    pub fn new(p: f64) -> Self {
        // Adding zero turns -0.0, whose bits are large, into 0.0.
        Self { p_bits: (p + 0.0).to_bits() }
    }

    #[inline(always)]
    fn p(self) -> f64 {
        f64::from_bits(self.p_bits)
    }
}

impl Distribution for Bernoulli {
    type Value = bool;

    #[inline(always)]
    fn sample(&self, random: &mut Random) -> bool {
        random.flip_bits(self.p_bits)
    }

    #[inline(always)]
    fn log_prob(&self, &value: &bool) -> f64 {
        // `ln_1p` is slow, and adds nothing unless `p` is small.
        if self.p() < 0.01 && !value {
            return (-self.p()).ln_1p();
        }
        ln_recurring(if value { self.p() } else { 1.0 - self.p() })
    }

    #[inline]
    fn support(&self) -> Support {
        Support::Finite {
            count: 2,
            key: u64::from(self.p() <= 0.0) + 2 * u64::from(self.p() >= 1.0),
        }
    }

    #[inline]
    fn outcome(&self, index: u64) -> Option<bool> {
        (index < 2).then_some(index == 1)
    }

    #[inline(always)]
    fn check(&self) -> Checked {
        require::that(
            self.p_bits <= 1.0_f64.to_bits(),
            "Bernoulli's p",
            "between 0 and 1",
            self.p(),
        )
    }
}
