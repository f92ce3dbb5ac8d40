//! Moves of the continuous choices together, shaped by their mean and covariance.

use ppl_core::distributions::{Cholesky, Gamma};
use ppl_core::handler::Stop;
use ppl_core::{Distribution, Random};
use rustc_hash::FxHashMap;

use crate::execution::coordinates::{self, correspond};
use crate::execution::edit::{Decision, Edit, Reach, Request};
use crate::execution::record::{Address, Choice};

/// Past this, a covariance costs more to learn and to use than it gives.
const MOST_COORDINATES: usize = 100;
/// Degrees of freedom of the fitted Student's t. Heavy tails keep a chain from sticking in its own.
const FREEDOM: f64 = 10.0;

/// The choices that move together, and where each one's coordinates are in the joint vector.
#[derive(Clone, Default)]
pub(super) struct Layout {
    members: Vec<Member>,
    by_key: FxHashMap<Address, Member>,
    dimension: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Member {
    pub key: Address,
    pub offset: usize,
    dimension: usize,
}

impl Layout {
    /// The continuous choices among `choices` that `include` accepts.
    pub fn of(choices: &[Choice], include: impl Fn(&Choice) -> bool) -> Self {
        let mut layout = Self::default();
        for choice in choices.iter().filter(|choice| !choice.has_proposal) {
            let (key, dimension) = (choice.address, choice.support.dimension());
            let fits = dimension > 0 && layout.dimension + dimension <= MOST_COORDINATES;
            if fits && include(choice) && !layout.by_key.contains_key(&key) {
                let member = Member { key, offset: layout.dimension, dimension };
                layout.members.push(member);
                layout.by_key.insert(key, member);
                layout.dimension += dimension;
            }
        }
        layout
    }

    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// Sets `offsets[i]` for each of `choices` that is a member. True if each member is there once.
    #[inline]
    pub fn locate(&self, choices: &[Choice], offsets: &mut Vec<Option<usize>>) -> bool {
        let (mut found, mut sum) = (0, 0);
        offsets.clear();
        offsets.extend(choices.iter().map(|choice| {
            let dimension = Some(choice.support.dimension()).filter(|&dimension| dimension > 0)?;
            let key = choice.address;
            let expected = self.members.get(found).filter(|member| member.key == key);
            let member = expected.or_else(|| self.by_key.get(&key))?;
            (member.dimension == dimension).then(|| {
                (found, sum) = (found + 1, sum + dimension);
                member.offset
            })
        }));
        found == self.members.len() && sum == self.dimension
    }

    /// The joint vector of `choices`, which have been located. `None` if one has no coordinates.
    #[inline]
    fn read(
        &self,
        choices: &[Choice],
        offsets: &[Option<usize>],
        point: &mut Vec<f64>,
    ) -> Option<()> {
        point.resize(self.dimension, 0.0);
        for (choice, &offset) in choices.iter().zip(offsets) {
            if let Some(offset) = offset {
                let own = &mut point[offset..offset + choice.support.dimension()];
                coordinates::read(choice.support, &choice.value, own)?;
            }
        }
        Some(())
    }

    /// The members that `choices` lacks.
    pub fn missing<'a>(&'a self, choices: &[Choice]) -> impl Iterator<Item = Address> + 'a {
        let mut offsets = Vec::new();
        self.locate(choices, &mut offsets);
        let is_missing = move |member: &&Member| !offsets.contains(&Some(member.offset));
        self.members.iter().filter(is_missing).map(|member| member.key)
    }
}

/// A prepared step of the members, in memory that is used again.
#[derive(Clone, Default)]
pub(super) struct Shift {
    /// Where each choice's steps start.
    offsets: Vec<Option<usize>>,
    steps: Vec<f64>,
    point: Vec<f64>,
    /// How many coordinates the update has come to.
    pub shifted: usize,
}

impl Edit for Shift {
    fn reach(&self) -> Reach {
        Reach::Parameters(self.offsets.iter().position(Option::is_some).unwrap_or(usize::MAX))
    }

    fn decide(&mut self, request: &Request, _: &mut Random) -> Result<Decision, Stop> {
        let old = request.old.filter(|(_, old)| correspond(old.support, request.support));
        let Some(offset) = old.and_then(|(place, _)| self.offsets[place.index]) else {
            return Ok(Decision::Carry);
        };
        self.shifted += request.support.dimension();
        request.shift(|index| self.steps[offset + index])
    }
}

/// A running mean and covariance, by Welford's method.
#[derive(Clone, Default)]
pub(super) struct Moments {
    pub layout: Layout,
    count: f64,
    mean: Vec<f64>,
    /// The lower triangle of the sums of products.
    products: Vec<Vec<f64>>,
    shift: Shift,
}

impl Moments {
    pub fn new(layout: Layout) -> Self {
        let mean = vec![0.0; layout.dimension];
        let products = (1..=layout.dimension).map(|length| vec![0.0; length]).collect();
        Self { layout, mean, products, ..Self::default() }
    }

    /// Counts an execution's choices. False if a member is missing from them.
    pub fn add(&mut self, choices: &[Choice]) -> bool {
        let Shift { offsets, point, .. } = &mut self.shift;
        if self.mean.is_empty() {
            return true;
        }
        if !self.layout.locate(choices, offsets) {
            return false;
        }
        if self.layout.read(choices, offsets, point).is_some() {
            self.count += 1.0;
            for (x, mean) in point.iter_mut().zip(&mut self.mean) {
                *x -= *mean;
                *mean += *x / self.count;
            }
            let share = 1.0 - self.count.recip();
            for (row, x) in self.products.iter_mut().zip(&*point) {
                row.iter_mut().zip(&*point).for_each(|(sum, y)| *sum += share * x * y);
            }
        }
        true
    }

    pub fn variance(&self, coordinate: usize) -> f64 {
        self.products[coordinate][coordinate] / self.count
    }

    /// The moves that suit what was counted, if that spans every coordinate.
    pub fn fit(&self) -> Option<Joint> {
        let dimension = self.layout.dimension;
        if dimension == 0 {
            return None;
        }
        // Correlations from few draws are mostly noise, so they are shrunk toward zero.
        let doubt = ((dimension * dimension) as f64 / self.count).powi(2).clamp(1e-10, 1.0);
        let entry = |i: usize, j: usize| {
            self.products[i.max(j)][i.min(j)] / self.count * if i == j { 1.0 } else { 1.0 - doubt }
        };
        let covariance: Vec<Vec<f64>> =
            (0..dimension).map(|i| (0..dimension).map(|j| entry(i, j)).collect()).collect();
        let factor = Cholesky::of(&covariance).ok()?;
        Some(Joint { layout: self.layout.clone(), mean: self.mean.clone(), factor })
    }
}

/// A fitted mean and covariance.
pub(super) struct Joint {
    pub layout: Layout,
    mean: Vec<f64>,
    factor: Cholesky,
}

impl Joint {
    #[inline]
    pub fn dimension(&self) -> usize {
        self.layout.dimension
    }

    /// Prepares a correlated step of `size` times the best one for a normal target (Roberts, Gelman
    /// and Gilks, 1997). It is symmetric, whichever members are present.
    #[inline]
    pub fn walk(&self, size: f64, choices: &[Choice], shift: &mut Shift, random: &mut Random) {
        self.layout.locate(choices, &mut shift.offsets);
        self.draw(size * 2.38 / (self.dimension() as f64).sqrt(), &mut shift.steps, random);
    }

    /// Prepares the step to an independent draw from the fitted t, and gives its log Hastings
    /// ratio. It needs every member to be present, before and after.
    #[inline]
    pub fn jump(&self, choices: &[Choice], shift: &mut Shift, random: &mut Random) -> Option<f64> {
        let Shift { offsets, steps, point, shifted } = shift;
        *shifted = 0;
        self.layout.locate(choices, offsets).then_some(())?;
        self.layout.read(choices, offsets, point)?;
        let precision = Gamma::new(FREEDOM / 2.0, FREEDOM / 2.0).sample(random);
        let new_square = self.draw(precision.sqrt().recip(), steps, random);
        for ((step, x), mean) in steps.iter_mut().zip(&mut *point).zip(&self.mean) {
            *x -= mean;
            *step -= *x;
        }
        self.factor.whiten(point);
        let old_square: f64 = point.iter().map(|z| z * z).sum();
        let power = f64::midpoint(FREEDOM, self.dimension() as f64);
        Some(power * ((FREEDOM + new_square) / (FREEDOM + old_square)).ln())
    }

    /// Draws `size` times a normal vector of the covariance, and gives its whitened square.
    #[inline]
    fn draw(&self, size: f64, vector: &mut Vec<f64>, random: &mut Random) -> f64 {
        vector.clear();
        vector.extend((0..self.dimension()).map(|_| size * random.normal()));
        let square = vector.iter().map(|z| z * z).sum();
        self.factor.correlate(vector);
        square
    }
}
