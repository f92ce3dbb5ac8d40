//! Which tokens of an interleaving keep their order, and how likely each way to merge them is.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::structure::program::token_bits;

/// The most tokens in one interleaving.
pub(super) const MAX_TOKENS: usize = 64;

/// Some sequences, each with its number of copies.
pub(super) type Sequences = Vec<(Vec<u32>, u32)>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Lanes {
    /// Each token with its lane, in ascending order. Lanes are numbered without gaps.
    pub(super) members: Vec<(u32, usize)>,
    /// Whether a token that comes again starts a new stretch, as when a loop is all around it.
    pub(super) once: bool,
}

impl Lanes {
    pub fn tokens(&self) -> Vec<u32> {
        self.members.iter().map(|member| member.0).collect()
    }

    /// The token that stands for a whole stretch in the outer process.
    pub fn stand_in(&self) -> u32 {
        self.members[0].0
    }

    pub(super) fn count(&self) -> usize {
        self.members.iter().map(|member| member.1 + 1).max().unwrap_or(0)
    }

    pub fn of(&self, token: u32) -> Option<usize> {
        let index = self.members.binary_search_by_key(&token, |member| member.0).ok()?;
        Some(self.members[index].1)
    }

    pub(super) fn are_within(&self, alphabet: usize) -> bool {
        self.members.iter().all(|&(token, lane)| (token as usize) < alphabet && lane < MAX_TOKENS)
            && self.members.is_sorted_by(|left, right| left.0 < right.0)
            && self.count() > 1
    }

    /// Whether `token` belongs with the stretch that is under way.
    pub(super) fn continues(&self, stretch: &[u32], token: u32) -> bool {
        !stretch.is_empty() && self.of(token).is_some() && !(self.once && stretch.contains(&token))
    }

    /// The sequences of the outer process and then of each lane, and the odds of their merging.
    pub(super) fn deal<'a>(
        &self,
        sequences: impl Iterator<Item = (&'a [u32], u32)>,
    ) -> (Vec<Sequences>, Race) {
        let (mut parts, mut stretches) = (vec![Sequences::new(); self.count() + 1], Vec::new());
        for (mut rest, copies) in sequences {
            let mut outer = Vec::new();
            while let Some(&first) = rest.first() {
                let mut length = 1;
                if self.of(first).is_some() {
                    while rest.get(length).is_some_and(|&it| self.continues(&rest[..length], it)) {
                        length += 1;
                    }
                    stretches.push((&rest[..length], copies));
                    for (part, dealt) in parts[1..].iter_mut().zip(self.split(&rest[..length])) {
                        part.push((dealt, copies));
                    }
                }
                outer.push(self.of(first).map_or(first, |_| self.stand_in()));
                rest = &rest[length..];
            }
            parts[0].push((outer, copies));
        }
        (parts, Race::fit(self, &stretches))
    }

    fn split(&self, stretch: &[u32]) -> Vec<Vec<u32>> {
        let mut dealt = vec![Vec::new(); self.count()];
        for &token in stretch {
            self.of(token).into_iter().for_each(|lane| dealt[lane].push(token));
        }
        dealt
    }

    /// Shows `visit` each token of a stretch that had rivals, and the next token of every lane.
    fn contests(&self, stretch: &[u32], mut visit: impl FnMut(u32, &[u32])) {
        // From the end, each token is the next of its lane.
        let mut waiting = Vec::new();
        for &token in stretch.iter().rev() {
            let lane = self.of(token);
            waiting.retain(|&other| self.of(other) != lane);
            waiting.push(token);
            if waiting.len() > 1 {
                visit(token, &waiting);
            }
        }
    }
}

/// Of the lanes' next tokens, each comes first in proportion to how often it has done so.
#[derive(Clone, Debug, Default)]
pub(super) struct Race {
    /// How often each token came first, and how often it could have.
    records: FxHashMap<u32, (f64, f64)>,
    pub model_bits: f64,
    pub data_bits: f64,
}

impl Race {
    fn fit(lanes: &Lanes, stretches: &[(&[u32], u32)]) -> Self {
        let mut race = Self::default();
        for &(stretch, copies) in stretches {
            lanes.contests(stretch, |first, waiting| {
                race.records.entry(first).or_default().0 += f64::from(copies);
                for &token in waiting {
                    race.records.entry(token).or_default().1 += f64::from(copies);
                }
            });
        }
        let bits = |&(stretch, copies): &(_, u32)| f64::from(copies) * race.bits(lanes, stretch);
        race.data_bits = stretches.iter().map(bits).sum();
        // The lanes' programs name the tokens. Each pace is stated as finely as it was measured.
        let paces = race.records.values().map(|(_, contests)| (contests + 1.0).log2() / 2.0);
        race.model_bits = token_bits(0) + paces.sum::<f64>();
        race
    }

    fn pace(&self, token: u32) -> f64 {
        let (firsts, contests) = self.records.get(&token).copied().unwrap_or_default();
        (firsts + 0.5) / (contests + 1.0)
    }

    /// The bits that say how a stretch was merged from its lanes.
    pub fn bits(&self, lanes: &Lanes, stretch: &[u32]) -> f64 {
        let mut bits = 0.0;
        lanes.contests(stretch, |first, waiting| {
            bits +=
                (waiting.iter().map(|&it| self.pace(it)).sum::<f64>() / self.pace(first)).log2();
        });
        bits
    }

    /// Merges what the lanes produced, asking `choose` which goes next.
    pub fn run<E>(
        &self,
        dealt: &[Vec<u32>],
        mut choose: impl FnMut(&[f64]) -> Result<usize, E>,
    ) -> Result<Vec<u32>, E> {
        let mut waiting: Vec<_> = dealt.iter().map(Vec::as_slice).collect();
        let mut stretch = Vec::new();
        loop {
            waiting.retain(|rest| !rest.is_empty());
            if waiting.len() < 2 {
                stretch.extend(waiting.concat());
                return Ok(stretch);
            }
            let paces: Vec<_> = waiting.iter().map(|rest| self.pace(rest[0])).collect();
            stretch.extend(waiting[choose(&paces)?].split_off_first());
        }
    }
}
