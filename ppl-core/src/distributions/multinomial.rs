use super::counts::{Logged, ln_poisson};
use super::density::by_density;
use super::require::{self, Checked};
use super::{Binomial, Categorical};
use crate::real::Number;
use crate::{Distribution, Point, Random, Support};

/// How often each index comes up in `trials` draws from `Categorical(weights)`.
///
/// ```
/// # use ppl_core::{Distribution, distributions::Multinomial};
/// assert_eq!(Multinomial::new(2, &[1.0, 0.0]).log_prob(&vec![2, 0]), 0.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Multinomial<'a, W = f64> {
    trials: usize,
    weights: &'a [W],
}

impl<'a, W: Number> Multinomial<'a, W> {
    /// Needs weights that are finite, not negative, and not all zero.
    pub fn new(trials: usize, weights: &'a [W]) -> Self {
        Self { trials, weights }
    }

    fn density<N: Number>(&self, at: Point<Vec<usize>>) -> N {
        let trials = at.value.iter().try_fold(0, |sum: usize, &count| sum.checked_add(count));
        if at.value.len() != self.weights.len() || trials != Some(self.trials) {
            return f64::NEG_INFINITY.into();
        }
        // Independent Poisson counts, given their sum.
        let (index, trials) =
            (Categorical::new(self.weights), Logged::new(N::from(self.trials as f64)));
        let term = |(part, &count): (usize, &usize)| {
            let share = Logged::from_ln(index.density((&part).into()));
            ln_poisson(N::from(count as f64), trials.times(share))
        };
        at.value.iter().enumerate().map(term).sum::<N>() - ln_poisson(trials.value, trials)
    }
}

/// The ways to split `trials` among `parts`, or `u64::MAX` if there are more.
fn splits(trials: usize, parts: usize) -> u64 {
    let next =
        |ways: u64, part: u128| (u128::from(ways) * (trials as u128 + part) / part).try_into();
    (1..parts as u128).try_fold(1, next).unwrap_or(u64::MAX)
}

impl<W: Number> Distribution for Multinomial<'_, W> {
    type Value = Vec<usize>;

    fn sample(&self, random: &mut Random) -> Vec<usize> {
        // Backwards over running totals, so that the first positive weight gets exactly the rest.
        let weights = self.weights.iter().map(|weight| weight.raw());
        let running = |total: &mut f64, weight| Some(std::mem::replace(total, *total + weight));
        let before: Vec<f64> = weights.clone().scan(0.0, running).collect();
        let mut counts = vec![0; before.len()];
        let mut left = self.trials;
        for ((count, weight), before) in counts.iter_mut().zip(weights).zip(before).rev() {
            // The smaller side is drawn, since a share near 1 has lost the digits of the other.
            let share = if weight > 0.0 { weight.min(before) / (weight + before) } else { 0.0 };
            let fewer = Binomial::new(left, share).sample(random);
            *count = if weight <= before { fewer } else { left - fewer };
            left -= *count;
        }
        counts
    }

    by_density!();

    fn support(&self) -> Support {
        let all = Support::Finite {
            count: splits(self.trials, self.weights.len()),
            key: self.trials as u64,
        };
        all.restricted(Categorical::new(self.weights).key())
    }

    fn outcome(&self, mut index: u64) -> Option<Vec<usize>> {
        let mut counts = Vec::with_capacity(self.weights.len());
        let mut left = self.trials;
        for parts_after in (1..self.weights.len()).rev() {
            let mut count = 0;
            while let Some(later) = index.checked_sub(splits(left, parts_after)) {
                (index, count, left) = (later, count + 1, left.checked_sub(1)?);
            }
            counts.push(count);
        }
        counts.push(left);
        (index == 0).then_some(counts)
    }

    fn check(&self) -> Checked {
        require::trials("Multinomial's trials", self.trials)?;
        require::weights("Multinomial's weights", require::total_of(self.weights).raw())
    }
}
