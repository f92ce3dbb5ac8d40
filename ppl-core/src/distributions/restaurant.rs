use super::require::{self, Checked};
use crate::{Context, Distribution, Halt, Random, Support};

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
    concentration: f64,
    discount: f64,
    sizes: Vec<usize>,
    customers: usize,
}

impl Restaurant {
    /// An empty restaurant. Needs `concentration` > 0.
    pub fn new(concentration: f64) -> Self {
        Self::pitman_yor(concentration, 0.0)
    }

    /// An empty restaurant whose table sizes follow a power law. Needs 0 ≤ `discount` < 1 and
    /// `concentration` > −`discount`.
    pub fn pitman_yor(concentration: f64, discount: f64) -> Self {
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

    fn probability(&self, table: usize) -> f64 {
        let total = self.customers as f64 + self.concentration;
        match self.sizes.get(table) {
            Some(&size) => (size as f64 - self.discount) / total,
            None if table > self.sizes.len() => 0.0,
            None if table == 0 => 1.0,
            None => (self.concentration + self.discount * table as f64) / total,
        }
    }
}

impl Distribution for Restaurant {
    type Value = usize;

    fn sample(&self, random: &mut Random) -> usize {
        let tables = self.sizes.len() + 1;
        random.pick_of_total((0..tables).map(|table| self.probability(table)), 1.0)
    }

    fn log_prob(&self, &table: &usize) -> f64 {
        self.probability(table).ln()
    }

    fn support(&self) -> Support {
        Support::first(self.sizes.len() + 1)
    }

    fn outcome(&self, index: u64) -> Option<usize> {
        index.try_into().ok()
    }

    fn check(&self) -> Checked {
        let in_range = (0.0..1.0).contains(&self.discount);
        require::that(in_range, "Restaurant's discount", "at least 0 and below 1", self.discount)?;
        require::positive(
            "Restaurant's concentration plus discount",
            self.concentration + self.discount,
        )
    }
}
