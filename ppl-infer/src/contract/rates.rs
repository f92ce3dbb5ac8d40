//! How often proposals were accepted, and how many particles counted.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// How many proposals were made, and how many accepted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Acceptance {
    /// How many were made.
    pub proposed: u64,
    /// How many were accepted.
    pub accepted: u64,
}

impl Acceptance {
    /// The share accepted, if any were made.
    pub fn rate(self) -> Option<f64> {
        (self.proposed > 0).then(|| self.accepted as f64 / self.proposed as f64)
    }

    /// Counts one, and passes its fate on.
    #[inline]
    pub fn count(&mut self, accepted: bool) -> bool {
        self.proposed += 1;
        self.accepted += u64::from(accepted);
        accepted
    }
}

impl std::ops::AddAssign for Acceptance {
    fn add_assign(&mut self, other: Self) {
        self.proposed = self.proposed.saturating_add(other.proposed);
        self.accepted = self.accepted.saturating_add(other.accepted);
    }
}

/// Acceptance by kind of move.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Moves(BTreeMap<Cow<'static, str>, Acceptance>);

impl Moves {
    /// Counts more proposals of a kind.
    pub fn add(&mut self, kind: impl Into<Cow<'static, str>>, more: Acceptance) {
        if more.proposed > 0 {
            *self.0.entry(kind.into()).or_default() += more;
        }
    }

    /// Each kind that was proposed.
    pub fn iter(&self) -> impl Iterator<Item = (&str, Acceptance)> {
        self.0.iter().map(|(kind, &own)| (&**kind, own)).filter(|(_, own)| own.proposed > 0)
    }

    /// All kinds together.
    pub fn total(&self) -> Acceptance {
        let mut total = Acceptance::default();
        self.0.values().for_each(|&own| total += own);
        total
    }
}

/// The effective share of particles at each step, in bounded memory: past 4,096 steps, each entry
/// is the lowest of a run of steps.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EssByStep {
    lowest: Vec<f64>,
    /// Each entry covers 2 to the power of this many steps.
    halvings: u32,
    steps: u64,
}

impl EssByStep {
    /// Each entry's first step, from 0, and its share.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (u64, f64)> {
        self.lowest
            .iter()
            .enumerate()
            .map(|(entry, &ess)| ((entry as u64).unbounded_shl(self.halvings), ess))
    }

    /// The step with the lowest share, and that share.
    pub fn lowest(&self) -> Option<(u64, f64)> {
        self.iter().min_by(|left, right| left.1.total_cmp(&right.1))
    }

    /// Lowers each entry to that of `other`, where they cover the same steps.
    pub(super) fn keep_lowest(&mut self, other: &Self) {
        if self.halvings == other.halvings {
            for (own, other) in self.lowest.iter_mut().zip(&other.lowest) {
                *own = own.min(*other);
            }
        }
    }

    /// Adds the next step.
    pub fn push(&mut self, ess: f64) {
        const MOST_ENTRIES: u64 = 4096;
        if self.steps >> self.halvings == MOST_ENTRIES {
            self.lowest = self.lowest.chunks(2).map(|pair| pair[0].min(pair[1])).collect();
            self.halvings += 1;
        }
        match self.lowest.get_mut((self.steps >> self.halvings) as usize) {
            Some(lowest) => *lowest = lowest.min(ess),
            None => self.lowest.push(ess),
        }
        self.steps += 1;
    }
}
