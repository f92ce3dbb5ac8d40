//! Finds the effect of an old execution that has the same address as a new one.

use ppl_core::Location;

use super::record::{Address, Choice, FoldRecord};

pub(super) trait Addressed {
    fn address(&self) -> Address;
}

impl Addressed for Choice {
    #[inline]
    fn address(&self) -> Address {
        self.address
    }
}

impl Addressed for FoldRecord {
    #[inline]
    fn address(&self) -> Address {
        self.address
    }
}

/// While two executions visit the same places in the same order, matching is by position. After
/// they part, each place has a cursor that only moves forward, so matching stays linear.
#[derive(Default)]
pub(super) struct Matcher {
    parted_at: Option<usize>,
    cursors: Vec<Cursor>,
}

struct Cursor {
    /// The place, and its next visit.
    next: Address,
    searched: usize,
}

impl Matcher {
    #[inline]
    pub fn reset(&mut self) {
        self.parted_at = None;
        self.cursors.clear();
    }

    /// The address of the effect at `location` that follows `new`, and its index in `old`.
    #[inline]
    pub fn find<E: Addressed>(
        &mut self,
        old: &[E],
        new: &[E],
        location: Location,
    ) -> (Address, Option<usize>) {
        if self.parted_at.is_none()
            && let Some(address) = old.get(new.len()).map(E::address)
            && address.is_at(location)
        {
            return (address, Some(new.len()));
        }
        self.search(old, new, location)
    }

    fn search<E: Addressed>(
        &mut self,
        old: &[E],
        new: &[E],
        location: Location,
    ) -> (Address, Option<usize>) {
        if old.is_empty() && new.is_empty() {
            return (Address { location, visit: 0 }, None);
        }
        let parted_at = *self.parted_at.get_or_insert(new.len());
        let is_here = |effect: &E| effect.address().is_at(location);
        let known = self.cursors.iter().position(|cursor| cursor.next.is_at(location));
        let cursor = match known {
            Some(index) => &mut self.cursors[index],
            None => {
                let earlier = new[..parted_at].iter().rfind(|effect| is_here(effect));
                let visit = earlier.map_or(0, |effect| effect.address().visit + 1);
                self.cursors
                    .push_mut(Cursor { next: Address { location, visit }, searched: parted_at })
            }
        };
        let address = cursor.next;
        let rest = old.get(cursor.searched..).unwrap_or_default();
        let found = rest.iter().position(is_here).map(|offset| cursor.searched + offset);
        cursor.next.visit += 1;
        cursor.searched = found.map_or(old.len(), |index| index + 1);
        (address, found)
    }
}
