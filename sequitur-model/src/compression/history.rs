//! The answers to one question in one context, summed up in a byte: roughly how many were "no",
//! how many "yes", and which came last.

use std::sync::LazyLock;

use super::logistic::stretch;

/// A history keeps `(noes + 1) * (yeses + 1)` within this, which leaves under 256 of them.
const BOUND: usize = 42;

/// All histories, by number. The empty one is 0.
pub(super) static HISTORIES: LazyLock<Histories> = LazyLock::new(Histories::new);

pub(super) struct Histories {
    /// The history that follows each, after a "no" and after a "yes".
    pub after: [[u8; 2]; 256],
    /// What each history alone suggests.
    pub log_odds: [i32; 256],
}

impl Histories {
    fn new() -> Self {
        let mut histories = Self { after: [[0; 2]; 256], log_odds: [0; 256] };
        let mut found = vec![Summary { counts: [0, 0], last: None }];
        let mut number = 0;
        while let Some(&summary) = found.get(number) {
            for answer in 0..2 {
                let next = summary.after(answer);
                let known = found.iter().position(|&other| other == next);
                histories.after[number][answer] = known.unwrap_or_else(|| {
                    found.push(next);
                    found.len() - 1
                }) as u8;
            }
            histories.log_odds[number] = summary.log_odds();
            number += 1;
        }
        histories
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Summary {
    counts: [usize; 2],
    last: Option<usize>,
}

impl Summary {
    fn after(self, answer: usize) -> Self {
        let mut counts = self.counts;
        counts[answer] += 1;
        while (counts[0] + 1) * (counts[1] + 1) > BOUND {
            let (more, fewer) = if counts[0] > counts[1] { (0, 1) } else { (1, 0) };
            if answer == more && counts[fewer] > 1 {
                // Forget one of the exceptions, and keep about the same proportions.
                counts[more] = counts[more] * (counts[fewer] - 1) / counts[fewer] + 1;
                counts[fewer] -= 1;
            } else {
                counts[more] -= 1;
            }
        }
        Self { counts, last: Some(answer) }
    }

    /// Each answer starts with a count of 0.3, and the last one gets 0.2 more.
    fn log_odds(self) -> i32 {
        let tenths =
            |answer| 10 * self.counts[answer] + 3 + 2 * usize::from(self.last == Some(answer));
        stretch((65536 * tenths(1) / (tenths(0) + tenths(1))) as u16)
    }
}
