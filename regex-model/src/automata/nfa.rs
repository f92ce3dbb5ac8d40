//! Glushkov's position automaton: a state for each character set in the regex, and no empty moves.

use super::within;
use crate::{CharSet, Error, Regex};

const MAX_POSITIONS: usize = 20_000;
const MAX_EDGES: usize = 1_000_000;

/// State 0 is the start. An edge into a state reads a character of that state's set. States are
/// numbered from left to right, so only a loop has edges that lead back.
pub(crate) struct Nfa {
    pub sets: Vec<CharSet>,
    /// An edge is listed once for each way in which the regex gives it.
    pub next: Vec<Vec<u32>>,
    pub accepting: Vec<bool>,
    edges: usize,
}

/// How a subtree connects to its neighbours.
#[derive(Default)]
struct Fragment {
    first: Vec<u32>,
    last: Vec<u32>,
    nullable: bool,
}

impl Fragment {
    fn empty() -> Self {
        Self { nullable: true, ..Self::default() }
    }
}

impl Nfa {
    pub fn new(regex: &Regex) -> Result<Self, Error> {
        let sets = vec![CharSet::default()];
        let mut nfa = Self { sets, next: vec![Vec::new()], accepting: Vec::new(), edges: 0 };
        let whole = nfa.add(regex)?;
        nfa.link(&[0], &whole.first)?;
        nfa.accepting = vec![false; nfa.sets.len()];
        nfa.accepting[0] = whole.nullable;
        for state in whole.last {
            nfa.accepting[state as usize] = true;
        }
        Ok(nfa)
    }

    fn add(&mut self, regex: &Regex) -> Result<Fragment, Error> {
        match regex {
            Regex::Set(set) => {
                let state = self.sets.len() as u32;
                within(self.sets.len(), MAX_POSITIONS, "positions")?;
                self.sets.push(set.clone());
                self.next.push(Vec::new());
                Ok(Fragment { first: vec![state], last: vec![state], nullable: false })
            }
            Regex::Concat(parts) => parts.iter().try_fold(Fragment::empty(), |row, part| {
                let part = self.add(part)?;
                self.join(row, part)
            }),
            Regex::Alt(branches) => branches.iter().try_fold(Fragment::default(), |mut all, b| {
                let branch = self.add(b)?;
                all.first.extend(branch.first);
                all.last.extend(branch.last);
                all.nullable |= branch.nullable;
                Ok(all)
            }),
            Regex::Repeat { body, min, max } => {
                let copies = max.unwrap_or((*min).max(1));
                within(copies as usize, MAX_POSITIONS, "positions")?;
                let copies = (0..copies).map(|_| self.add(body)).collect::<Result<Vec<_>, _>>()?;
                if let (None, Some(looping)) = (max, copies.last()) {
                    self.link(&looping.last, &looping.first)?;
                }
                // Joined from the back, as `x(x(x)?)?`, where each count has one path.
                let mut tail = Fragment::empty();
                for (index, copy) in copies.into_iter().enumerate().rev() {
                    tail = self.join(copy, tail)?;
                    tail.nullable |= index >= *min as usize;
                }
                Ok(tail)
            }
        }
    }

    fn join(&mut self, mut left: Fragment, mut right: Fragment) -> Result<Fragment, Error> {
        self.link(&left.last, &right.first)?;
        if left.nullable {
            left.first.extend(right.first);
        }
        if right.nullable {
            right.last.extend(left.last);
        }
        let nullable = left.nullable && right.nullable;
        Ok(Fragment { first: left.first, last: right.last, nullable })
    }

    fn link(&mut self, sources: &[u32], targets: &[u32]) -> Result<(), Error> {
        self.edges += sources.len() * targets.len();
        within(self.edges, MAX_EDGES, "edges")?;
        for &source in sources {
            self.next[source as usize].extend_from_slice(targets);
        }
        Ok(())
    }
}
