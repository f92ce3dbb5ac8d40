//! Carries a demonstration on.

use std::hash::Hash;

use super::{END, Predictor};

/// How far back a continuation looks for precedents.
const PRECEDENT_REACH: usize = 4096;

impl<T: Clone + Eq + Hash> Predictor<T> {
    /// The next `count` tokens, with a `None` wherever a sequence ends. It is shorter only if
    /// nothing but ends can be foreseen, as with an empty history.
    ///
    /// If the history ends in two full turns of a loop, and has no longer match, that loop goes on
    /// exactly. Otherwise each token is the one that followed every longest match, if there are
    /// several and they agree, or else the likeliest.
    #[must_use]
    pub fn continuation(&self, count: usize) -> Vec<Option<T>> {
        let mut history = self.witnesses.recent(usize::MAX).to_vec();
        // The last of two sequences is still open, so the end before the first completes their turns.
        if history.contains(&END) {
            history.insert(0, END);
        }
        let mut lengths = match_lengths(&history);
        let longest = (1..history.len()).rev().max_by_key(|&shift| lengths[shift]);
        let period = longest.filter(|&shift| lengths[shift] >= shift);
        let turn = &history[history.len() - period.unwrap_or(0)..];
        let numbers: Box<dyn Iterator<Item = u32>> = if turn.iter().any(|&number| number != END) {
            Box::new(turn.iter().copied().cycle())
        } else {
            lengths.resize(PRECEDENT_REACH, 0);
            Box::new(self.clone().likeliest_path(lengths))
        };
        let mut left = count;
        let tokens = numbers.map_while(|number| {
            left = left.checked_sub(1)? + usize::from(number == END);
            Some(number.checked_sub(1).map(|index| self.tokens[index as usize].clone()))
        });
        tokens.collect()
    }

    fn likeliest_path(mut self, mut lengths: Vec<usize>) -> impl Iterator<Item = u32> {
        // Its own guesses are no grounds for a new structure.
        self.reviewer.stop();
        std::iter::from_fn(move || {
            let history = self.witnesses.recent(PRECEDENT_REACH);
            let ranked = self.ranking().into_iter().map(|(number, _)| number);
            let mut choices = precedent(history, &lengths).into_iter().chain(ranked);
            let next = choices.find(|&number| number != END || history.last() != Some(&END))?;
            for (length, &earlier) in lengths[1..].iter_mut().zip(history.iter().rev()) {
                *length = if earlier == next { *length + 1 } else { 0 };
            }
            self.advance(next);
            Some(next)
        })
    }
}

/// The token that followed each of the longest matches, if there are several and they agree.
fn precedent(history: &[u32], lengths: &[usize]) -> Option<u32> {
    let longest = lengths.iter().max().filter(|&&longest| longest > 1)?;
    let matches = lengths[1..].iter().zip(history.iter().rev());
    let mut followers = matches.filter(|(length, _)| *length == longest).map(|(_, &next)| next);
    let first = followers.next()?;
    (followers.next() == Some(first) && followers.all(|next| next == first)).then_some(first)
}

/// For each shift but 0, how many of the last tokens equal those so far before them (the Z algorithm).
fn match_lengths(history: &[u32]) -> Vec<usize> {
    let back = |offset: usize| history.iter().nth_back(offset);
    let mut lengths = vec![0; history.len()];
    let (mut start, mut end) = (0, 0);
    for shift in 1..history.len() {
        let mut length = if shift < end { lengths[shift - start].min(end - shift) } else { 0 };
        while back(shift + length) == back(length) {
            length += 1;
        }
        if shift + length > end {
            (start, end) = (shift, shift + length);
        }
        lengths[shift] = length;
    }
    lengths
}
