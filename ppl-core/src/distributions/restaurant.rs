use super::density::by_density;
use super::require::{self, Checked};
use crate::real::{Number, Real};
use crate::{Context, Distribution, Halt, Point, Random, Support};

/// A Chinese restaurant process: a partition with no fixed number of parts.
///
/// With n customers at k tables, the next joins a table of size m with probability
/// (m − discount) / (n + concentration), and otherwise opens table k. As a [`Distribution`] it is
/// over that next table. Inside a `fold`, keep it in the state.
///
/// ```
/// use ppl_core::{Context, Halt, distributions::Restaurant};
///
/// fn clusters(cx: &mut Context) -> Result<usize, Halt> {
///     let mut restaurant = Restaurant::new(1.0);
///     for _ in 0..10 {
///         restaurant.seat(cx)?;
///     }
///     Ok(restaurant.sizes().len())
/// }
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Restaurant {
    concentration: Real,
    discount: Real,
    sizes: Vec<usize>,
    customers: usize,
}

impl Restaurant {
    /// An empty restaurant. Needs `concentration` > 0.
    pub fn new(concentration: impl Into<Real>) -> Self {
        Self::pitman_yor(concentration, 0.0)
    }

    /// An empty restaurant whose table sizes follow a power law. Needs 0 ≤ `discount` < 1 and
    /// `concentration` > −`discount`.
    pub fn pitman_yor(concentration: impl Into<Real>, discount: impl Into<Real>) -> Self {
        let (concentration, discount) = (concentration.into(), discount.into());
        Self { concentration, discount, sizes: Vec::new(), customers: 0 }
    }

    /// Seats one more customer, and gives the table's index. Tables count from 0 as they open.
    ///
    /// # Errors
    /// Passes on the halt of its `sample`.
    #[track_caller]
    pub fn seat(&mut self, cx: &mut Context) -> Result<usize, Halt> {
        let table = cx.sample(&*self)?;
        match self.sizes.get_mut(table) {
            Some(size) => *size += 1,
            None => self.sizes.push(1),
        }
        self.customers += 1;
        Ok(table)
    }

    /// The number of customers at each table.
    pub fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    fn probability<N: Number>(&self, table: usize) -> N {
        let (concentration, discount) = (N::of(self.concentration), N::of(self.discount));
        let total = concentration + self.customers as f64;
        match self.sizes.get(table) {
            Some(&size) => (-discount + size as f64) / total,
            None if table > self.sizes.len() => 0.0.into(),
            None if table == 0 => 1.0.into(),
            None => (concentration + discount * table as f64) / total,
        }
    }

    #[inline]
    fn density<N: Number>(&self, at: Point<usize>) -> N {
        self.probability::<N>(*at.value).ln()
    }
}

impl Distribution for Restaurant {
    type Value = usize;

    fn sample(&self, random: &mut Random) -> usize {
        let tables = self.sizes.len() + 1;
        random.pick_of_total((0..tables).map(|table| self.probability(table)), 1.0)
    }

    by_density!();

    fn support(&self) -> Support {
        Support::first(self.sizes.len() + 1)
    }

    fn outcome(&self, index: u64) -> Option<usize> {
        index.try_into().ok()
    }

    fn check(&self) -> Checked {
        let discount = self.discount.raw();
        require::that(
            (0.0..1.0).contains(&discount),
            "Restaurant's discount",
            "at least 0 and below 1",
            discount,
        )?;
        require::positive(
            "Restaurant's concentration plus discount",
            self.concentration.raw() + discount,
        )
    }
}
