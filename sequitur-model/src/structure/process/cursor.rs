//! Follows a sequence through a process, token by token.

use super::{Interleaving, Process};
use crate::structure::program::{Follower, Model, TooAmbiguous};

#[derive(Clone)]
pub(crate) enum Cursor<'a> {
    Program(&'a Model, Follower),
    Interleaving(Box<Between<'a>>),
}

#[derive(Clone)]
pub(crate) struct Between<'a> {
    of: &'a Interleaving,
    outer: Cursor<'a>,
    /// The stretch that is under way, and where it stands in each lane. Both are empty outside one.
    stretch: Vec<u32>,
    inner: Vec<Cursor<'a>>,
    /// Those of the stretches before it.
    bits: f64,
}

impl<'a> Cursor<'a> {
    /// The most ways on from one token that are followed.
    pub const MAX_READINGS: usize = 1_000_000;

    pub fn new(process: &'a Process) -> Self {
        match process {
            Process::Program(_, model) => {
                Self::Program(model, Follower::new(model, Self::MAX_READINGS))
            }
            Process::Interleaving(of) => {
                let (outer, stretch, inner) = (Self::new(&of.outer), Vec::new(), Vec::new());
                Self::Interleaving(Box::new(Between { of, outer, stretch, inner, bits: 0.0 }))
            }
        }
    }

    /// Moves past `token`, and says whether it could. If not, it stays where it was.
    pub fn read(&mut self, token: u32) -> Result<bool, TooAmbiguous> {
        match self {
            Self::Program(model, follower) => follower.read(model, token),
            Self::Interleaving(between) => between.read(token),
        }
    }

    /// The bits of the cheapest reading that can end here.
    pub fn ending(&mut self) -> Result<Option<f64>, TooAmbiguous> {
        match self {
            Self::Program(model, follower) => follower.ending(model),
            Self::Interleaving(it) => Ok(it.closing()?.zip(it.outer.ending()?).map(|(a, b)| a + b)),
        }
    }

    /// What may come next (`None` is the end): first from the lanes, and then likeliest first.
    pub fn expected(&mut self) -> Result<Vec<Option<u32>>, TooAmbiguous> {
        let it = match self {
            Self::Program(model, follower) => {
                return Ok(follower.expected(model)?.into_iter().map(|(next, _)| next).collect());
            }
            Self::Interleaving(it) => it,
        };
        let mut expected = Vec::new();
        for token in it.of.lanes.tokens() {
            expected.extend(it.clone().read(token)?.then_some(Some(token)));
        }
        if it.closing()?.is_some() {
            let stand_in = Some(it.of.lanes.stand_in());
            expected.extend(it.outer.expected()?.into_iter().filter(|&next| next != stand_in));
        }
        Ok(expected)
    }
}

impl Process {
    pub fn produces(&self, sequence: &[u32]) -> bool {
        let mut cursor = Cursor::new(self);
        sequence.iter().all(|&token| cursor.read(token).unwrap_or(false))
            && cursor.ending().is_ok_and(|bits| bits.is_some())
    }
}

impl Between<'_> {
    fn read(&mut self, token: u32) -> Result<bool, TooAmbiguous> {
        let (lanes, lane) = (&self.of.lanes, self.of.lanes.of(token));
        if let Some(lane) = lane.filter(|_| lanes.continues(&self.stretch, token)) {
            let fits = self.inner[lane].read(token)?;
            self.stretch.extend(fits.then_some(token));
            return Ok(fits);
        }
        let Some(bits) = self.closing()? else { return Ok(false) };
        let mut inner: Vec<_> = lane.iter().flat_map(|_| &self.of.inner).map(Cursor::new).collect();
        let fits = match lane {
            Some(lane) => inner[lane].read(token)? && self.outer.read(lanes.stand_in())?,
            None => self.outer.read(token)?,
        };
        if fits {
            (self.stretch, self.inner) = (Vec::from_iter(lane.map(|_| token)), inner);
            self.bits = bits;
        }
        Ok(fits)
    }

    /// The bits of all stretches so far, if every lane can end here.
    fn closing(&mut self) -> Result<Option<f64>, TooAmbiguous> {
        let lanes: Result<Option<f64>, _> = self.inner.iter_mut().map(Cursor::ending).sum();
        Ok(lanes?.map(|lanes| self.bits + lanes + self.of.race.bits(&self.of.lanes, &self.stretch)))
    }
}
