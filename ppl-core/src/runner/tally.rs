//! Counts of how executions ended.

use crate::Location;

/// Counts of how executions ended.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// How many were rejected for being too long or too deep.
    pub runaways: u64,
    /// How many effects they had, and one more each: a measure of work that is the same on every
    /// machine.
    pub effects: u64,
    /// Whether one used a guide or observed a point mass of a real, which can go wrong unseen.
    pub needs_probing: bool,
    rejections: Vec<(Location, u64)>,
}

impl Tally {
    #[inline]
    pub(crate) fn count_rejections(&mut self, location: Option<Location>, count: u64) {
        let Some(location) = location else { return };
        match self.rejections.iter_mut().find(|(seen, _)| std::ptr::eq(*seen, location)) {
            Some((_, total)) => *total += count,
            None => self.rejections.push((location, count)),
        }
    }

    /// Adds the counts of another runner.
    pub fn absorb(&mut self, other: &Self) {
        self.runaways += other.runaways;
        self.effects += other.effects;
        self.needs_probing |= other.needs_probing;
        for &(location, count) in &other.rejections {
            self.count_rejections(Some(location), count);
        }
    }

    /// Forgets where executions were rejected.
    pub fn clear_rejections(&mut self) {
        self.rejections.clear();
    }

    /// The effect that has rejected the most executions.
    pub fn most_rejecting(&self) -> Option<Location> {
        // Inlining can give one place in the source several addresses.
        let total = |location: Location| -> u64 {
            self.rejections.iter().filter(|(at, _)| *at == location).map(|(_, count)| count).sum()
        };
        self.rejections.iter().map(|&(at, _)| at).max_by_key(|&at| (total(at), at))
    }
}
