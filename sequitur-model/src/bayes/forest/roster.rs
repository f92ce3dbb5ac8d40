//! Numbers for things that come and go.

use ppl_infer::prelude::Random;

/// Hands out numbers, and picks among those in use. The last to be returned is the next to be
/// handed out, so undoing a series of changes gives everything its old number.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Roster {
    /// The numbers in use, and then the free ones.
    order: Vec<u32>,
    places: Vec<u32>,
    in_use: usize,
}

impl Roster {
    pub fn len(&self) -> usize {
        self.in_use
    }

    pub fn take(&mut self) -> u32 {
        if self.in_use == self.order.len() {
            self.order.push(self.in_use as u32);
            self.places.push(self.in_use as u32);
        }
        self.in_use += 1;
        self.order[self.in_use - 1]
    }

    pub fn give_back(&mut self, number: u32) {
        self.in_use -= 1;
        let (place, last) = (self.places[number as usize], self.order[self.in_use]);
        self.order.swap(place as usize, self.in_use);
        self.places.swap(number as usize, last as usize);
    }

    pub fn pick(&self, random: &mut Random) -> Option<u32> {
        (self.in_use > 0).then(|| self.order[random.below(self.in_use)])
    }
}

/// Stores `item` under a number that a roster gave, which is at most one past the end.
pub fn store<T>(items: &mut Vec<T>, number: u32, item: T) {
    match items.get_mut(number as usize) {
        Some(place) => *place = item,
        None => items.push(item),
    }
}
