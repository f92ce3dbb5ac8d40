//! Earlier places that end as the history does: the latest, and the longest.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::table::Table;

/// At this length the history is cut back to its last [`KEPT`] tokens.
const MAX_HISTORY: usize = 1 << 20;
const KEPT: usize = 1 << 12;

/// At this length the history takes all the room that it will need.
const LONG: usize = 1 << 14;

/// How many earlier places are compared, newest first, and how far back.
const PLACES: usize = 32;
const MAX_COMPARED: usize = 32;

/// An earlier place whose last `length` tokens are the history's.
#[derive(Clone, Copy, Default)]
pub(super) struct Match {
    /// The position of the token that followed.
    pub next: usize,
    pub length: usize,
}

#[derive(Clone, Default)]
pub(super) struct Matches {
    pub history: Vec<u32>,
    /// For each length of the history, how far back it last ended in the same pair.
    same_pair: Vec<u32>,
    /// The `time` at which each pair last came.
    last_with_pair: Table<u64>,
    time: u64,
    pub longest: Option<Match>,
    /// The places that end in the same pair, newest first.
    pub places: Vec<Match>,
}

impl Matches {
    pub fn push(&mut self, token: u32) {
        self.make_room();
        self.history.push(token);
        self.time += 1;
        let history = &self.history;
        let last = self.last_with_pair.entry(FxBuildHasher.hash_one(history.last_chunk::<2>()));
        let distance = u32::try_from(self.time - std::mem::replace(last, self.time));
        self.same_pair.push(distance.unwrap_or(u32::MAX));

        let back = |&end: &usize| {
            end.checked_sub(self.same_pair[end - 1] as usize).filter(|&earlier| earlier > 0)
        };
        let ends = std::iter::successors(Some(history.len()), back).skip(1).take(PLACES);
        self.places.clear();
        self.places.extend(ends.map(|next| {
            let pairs = history[..next].iter().rev().zip(history.iter().rev()).take(MAX_COMPARED);
            Match { next, length: pairs.take_while(|(then, now)| then == now).count() }
        }));
        // A match that goes on is kept, so it can grow longer than any that is compared afresh.
        let continued = self.longest.filter(|longest| history[longest.next] == token);
        let continued = continued.map(|it| Match { next: it.next + 1, length: it.length + 1 });
        let places = continued.into_iter().chain(self.places.iter().rev().copied());
        self.longest = places.max_by_key(|place| place.length);
    }

    fn make_room(&mut self) {
        if self.history.len() == MAX_HISTORY {
            self.history.drain(..MAX_HISTORY - KEPT);
            self.same_pair.drain(..MAX_HISTORY - KEPT);
            self.longest = None;
        }
        if self.history.len() == LONG {
            // Growing later would mean copying megabytes between two tokens.
            self.history.reserve_exact(MAX_HISTORY - self.history.len());
            self.same_pair.reserve_exact(MAX_HISTORY - self.same_pair.len());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_outlive_the_cutting_of_the_history() {
        let mut matches = Matches::default();
        (0..MAX_HISTORY as u32 + 3).for_each(|time| matches.push(time % 3000));
        let longest = matches.longest.unwrap();
        assert_eq!((matches.history.len(), longest.next), (KEPT + 3, KEPT + 3 - 3000));
        assert_eq!(matches.places.len(), 1);
    }
}
