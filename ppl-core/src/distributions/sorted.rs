use super::density::{by_density, outside, score};
use super::require::{self, Checked};
use crate::real::{Number, Real};
use crate::{Distribution, Point, Random, Support};

/// Independent draws of a density, in rising order: the cuts of an ordinal scale, or the means of a
/// mixture whose labels must not switch.
///
/// ```
/// # use ppl_core::{Distribution, Random, distributions::{Normal, Sorted}};
/// assert!(Sorted::new(Normal::new(0.0, 2.0), 4).sample(&mut Random::new(1)).is_sorted());
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sorted<D> {
    each: D,
    length: usize,
}

impl<D: Distribution<Value = f64>> Sorted<D> {
    /// Needs a `length` of at least 1, and a law with a density on an interval.
    pub fn new(each: D, length: usize) -> Self {
        Self { each, length }
    }

    fn density<N: Number>(&self, at: Point<Vec<f64>>) -> N {
        let numbers: Vec<N> = at.numbers().collect();
        if numbers.len() != self.length || !numbers.is_sorted() {
            return outside(N::from(at.value.iter().sum()));
        }
        let term = |(&x, plain): (&N, _)| score::<N, _>(&self.each, Point::new(plain, &[x.into()]));
        numbers.iter().zip(at.value).map(term).sum::<N>() + (self.length as f64 + 1.0).log_gamma()
    }
}

impl<D: Distribution<Value = f64>> Distribution for Sorted<D> {
    type Value = Vec<f64>;

    fn sample(&self, random: &mut Random) -> Vec<f64> {
        let mut draws: Vec<f64> = (0..self.length).map(|_| self.each.sample(random)).collect();
        draws.sort_by(f64::total_cmp);
        draws
    }

    by_density!();

    fn support(&self) -> Support {
        match self.each.support() {
            Support::Interval { low, high } => Support::Sorted { length: self.length, low, high },
            _ => Support::Other,
        }
    }

    fn bounds(&self) -> Option<[Real; 2]> {
        self.each.bounds()
    }

    fn check(&self) -> Checked {
        self.each.check()?;
        require::positive("Sorted's length", self.length as f64)?;
        let found = self.each.support().dimension() as f64;
        let requirement = "1, as for a density on an interval";
        require::that(found == 1.0, "the dimension of Sorted's law", requirement, found)
    }
}
