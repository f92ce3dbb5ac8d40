//! Moves of the continuous choices together, shaped by their mean and covariance.

use ppl_core::Random;
use ppl_core::handler::Stop;
use rustc_hash::FxHashMap;

use super::bell::{Bell, Spread};
use crate::execution::coordinates::{self, correspond};
use crate::execution::edit::{Decision, Edit, Reach, Request};
use crate::execution::record::{Address, Choice};

/// Past this, a covariance costs more to learn and to use than it gives.
const MOST_COORDINATES: usize = 100;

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

/// The spread of the members over some executions.
#[derive(Clone, Default)]
pub(super) struct Moments {
    pub layout: Layout,
    pub spread: Spread,
    shift: Shift,
}

impl Moments {
    pub fn new(layout: Layout) -> Self {
        Self { spread: Spread::new(layout.dimension), layout, shift: Shift::default() }
    }

    /// Counts an execution's choices. False if a member is missing from them.
    pub fn add(&mut self, choices: &[Choice]) -> bool {
        let Shift { offsets, point, .. } = &mut self.shift;
        if self.layout.dimension == 0 {
            return true;
        }
        let is_whole = self.layout.locate(choices, offsets);
        if is_whole && self.layout.read(choices, offsets, point).is_some() {
            self.spread.add(point);
        }
        is_whole
    }

    /// The moves that suit what was counted, if that spans every coordinate.
    pub fn fit(&self) -> Option<Joint> {
        Some(Joint { bell: self.spread.fit()?, layout: self.layout.clone() })
    }
}

/// The members, with a fitted mean and covariance.
pub(super) struct Joint {
    pub layout: Layout,
    bell: Bell,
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
        self.bell.step(size * 2.38 / (self.dimension() as f64).sqrt(), &mut shift.steps, random);
    }

    /// Prepares the step to an independent draw from the fit, and gives its log Hastings ratio. It
    /// needs every member to be present, before and after.
    #[inline]
    pub fn jump(&self, choices: &[Choice], shift: &mut Shift, random: &mut Random) -> Option<f64> {
        let Shift { offsets, steps, point, shifted } = shift;
        *shifted = 0;
        self.layout.locate(choices, offsets).then_some(())?;
        self.layout.read(choices, offsets, point)?;
        let log_forward = self.bell.draw(steps, random);
        steps.iter_mut().zip(&*point).for_each(|(step, from)| *step -= from);
        Some(self.bell.log_density(point) - log_forward)
    }
}
