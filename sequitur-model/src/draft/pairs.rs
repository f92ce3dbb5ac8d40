//! Adds rules by replacing the best repeated pair, again and again, as Re-Pair does (Larsson and
//! Moffat, 1999).
//!
//! There is no table of pairs. All occurrences of a pair appear at one moment, when the younger of
//! its symbols is made, so they are listed then; the list is checked when the pair's turn comes.

use std::ops::Range;

use super::{BREAK, Draft};
use crate::memory::{prefetch, roomy_vec};

/// A repeated pair, as the caller sees it when asked for its worth.
#[derive(Clone, Copy)]
pub(crate) struct Pair {
    /// Its occurrences that do not overlap.
    pub count: u32,
    /// The uses of its left and of its right symbol.
    pub uses: [u32; 2],
    /// The length of all bodies.
    pub size: u32,
}

impl Draft {
    /// Makes a rule of every repeated pair that has some `worth`, the worthiest first.
    pub fn add_rules(&self, worth: impl FnMut(Pair) -> u32) -> Self {
        let mut cells = roomy_vec(1 + self.symbols.len());
        cells.push(BREAK);
        cells.extend_from_slice(&self.symbols);
        let mut pairing = Pairing {
            uses: self.uses(),
            size: self.size() as u32,
            tally: vec![0; self.symbol_count()],
            cells: Cells(cells),
            positions: roomy_vec(3 * self.size()),
            queue: vec![Vec::new(); rank(u32::MAX) + 1],
            top_rank: rank(u32::MAX),
            made: Vec::new(),
            neighbours: Vec::new(),
            distinct: Vec::new(),
            worth,
        };
        pairing.list_first_pairs();
        pairing.replace_all();

        let mut draft = Self::without_rules(self.terminals);
        for body in self.offsets.windows(2) {
            let cells = &pairing.cells.0[body[0] + 1..body[1]];
            draft.symbols.extend(cells.iter().filter(|&&cell| cell & GAP == 0));
            draft.end_body();
        }
        for pair in pairing.made {
            draft.symbols.extend(pair);
            draft.end_body();
        }
        draft
    }
}

/// Marks a cell whose symbol has been merged into the one on its left.
const GAP: u32 = 1 << 31;

/// How far ahead in a list of positions the cells are fetched.
const AHEAD: usize = 16;

/// The bodies, with gaps. The cells at both ends of a gap hold its length.
struct Cells(Vec<u32>);

impl Cells {
    fn at(&self, position: u32) -> u32 {
        self.0[position as usize]
    }

    fn expect(&self, position: Option<&u32>) {
        if let Some(&position) = position {
            prefetch(&self.0, position as usize);
        }
    }

    /// Goes through `positions`, fetching ahead.
    fn visit(&self, positions: &[u32]) -> impl Iterator<Item = u32> {
        positions.iter().enumerate().map(|(index, &position)| {
            self.expect(positions.get(index + AHEAD));
            position
        })
    }

    fn gap_at(&self, position: u32) -> u32 {
        self.at(position).saturating_sub(GAP)
    }

    fn after(&self, position: u32) -> u32 {
        position + 1 + self.gap_at(position + 1)
    }

    fn before(&self, position: u32) -> u32 {
        position - 1 - self.gap_at(position - 1)
    }

    fn holds(&self, position: u32, [left, right]: [u32; 2]) -> bool {
        // From inside a gap `after` leads anywhere, but looking regardless spares a branch.
        (self.at(position) == left) & (self.0.get(self.after(position) as usize) == Some(&right))
    }

    fn merge(&mut self, position: u32, rule: u32) {
        let second = self.after(position);
        let end = self.after(second);
        self.0[position as usize] = rule;
        for cell in [position + 1, second, end - 1] {
            self.0[cell as usize] = GAP | (end - position - 1);
        }
    }
}

#[derive(Clone)]
struct Repeat {
    pair: [u32; 2],
    /// Its part of `Pairing::positions`: ascending, and perhaps out of date.
    listed: Range<u32>,
}

struct Pairing<F> {
    cells: Cells,
    uses: Vec<u32>,
    size: u32,
    positions: Vec<u32>,
    /// The repeats of each [`rank`].
    queue: Vec<Vec<Repeat>>,
    top_rank: usize,
    made: Vec<[u32; 2]>,
    worth: F,
    // Scratch space for `list_pairs`; `tally` is all zeros between calls.
    neighbours: Vec<(u32, u32)>,
    distinct: Vec<u32>,
    tally: Vec<u32>,
}

/// A worth to four significant bits, which is all the order that the queue keeps. Finer ranks
/// only have pairs recounted more often.
fn rank(worth: u32) -> usize {
    let shift = (worth | 8).ilog2() - 3;
    (shift * 8 + (worth >> shift)) as usize
}

impl<F: FnMut(Pair) -> u32> Pairing<F> {
    fn list_first_pairs(&mut self) {
        let mut total = 0;
        let start_of = |&uses: &u32| {
            total += uses;
            total - uses
        };
        let mut next_free: Vec<u32> = self.uses.iter().map(start_of).collect();
        let mut by_symbol = vec![0; total as usize];
        for (position, &symbol) in (0..).zip(&self.cells.0).filter(|(_, cell)| **cell != BREAK) {
            by_symbol[next_free[symbol as usize] as usize] = position;
            next_free[symbol as usize] += 1;
        }
        for (left, end) in (0..).zip(next_free) {
            let places = &by_symbol[(end - self.uses[left as usize]) as usize..end as usize];
            let cells = &self.cells;
            self.neighbours.extend(cells.visit(places).map(|place| (cells.at(place + 1), place)));
            self.list_pairs(|right| [left, right]);
        }
    }

    /// Groups `neighbours`, each a symbol and the position of the pair it is in, and queues the
    /// pairs that repeat.
    fn list_pairs(&mut self, pair_with: impl Fn(u32) -> [u32; 2]) {
        const UNLISTED: u32 = u32::MAX;
        self.neighbours.retain(|&(symbol, _)| symbol != BREAK);
        for &(symbol, _) in &self.neighbours {
            if self.tally[symbol as usize] == 0 {
                self.distinct.push(symbol);
            }
            self.tally[symbol as usize] += 1;
        }
        // Each tally turns into the place for its pair's next position.
        let mut end = self.positions.len() as u32;
        for index in 0..self.distinct.len() {
            let symbol = self.distinct[index];
            let count = std::mem::replace(&mut self.tally[symbol as usize], UNLISTED);
            let pair = pair_with(symbol);
            let rank = self.rank_of(pair, count);
            if rank > 0 {
                self.queue[rank].push(Repeat { pair, listed: end..end + count });
                self.tally[symbol as usize] = end;
                end += count;
            }
        }
        self.positions.resize(end as usize, 0);
        for (symbol, position) in self.neighbours.drain(..) {
            let place = &mut self.tally[symbol as usize];
            if *place != UNLISTED {
                self.positions[*place as usize] = position;
                *place += 1;
            }
        }
        for symbol in self.distinct.drain(..) {
            self.tally[symbol as usize] = 0;
        }
    }

    fn rank_of(&mut self, pair: [u32; 2], count: u32) -> usize {
        if count < 2 {
            return 0;
        }
        let uses = pair.map(|symbol| self.uses[symbol as usize]);
        rank((self.worth)(Pair { count, uses, size: self.size })).min(self.top_rank)
    }

    fn replace_all(&mut self) {
        while self.top_rank > 0 {
            let Some(mut repeat) = self.queue[self.top_rank].pop() else {
                self.top_rank -= 1;
                continue;
            };
            self.prepare_next();
            let count = self.recount(&mut repeat);
            match self.rank_of(repeat.pair, count) {
                0 => {}
                rank if rank < self.top_rank => self.queue[rank].push(repeat),
                _ => self.replace(&repeat),
            }
        }
    }

    /// Most lists are too short to fetch ahead within, so this fetches for the repeats to come.
    fn prepare_next(&self) {
        if let [.., later, next] = &self.queue[self.top_rank][..] {
            prefetch(&self.positions, later.listed.start as usize);
            for index in next.listed.clone().take(AHEAD) {
                self.cells.expect(self.positions.get(index as usize));
            }
        }
    }

    /// Forgets the occurrences that are gone, and counts those that can be replaced together.
    fn recount(&mut self, repeat: &mut Repeat) -> u32 {
        let Repeat { pair, listed } = repeat;
        let positions = &mut self.positions[listed.start as usize..listed.end as usize];
        let mut alive = 0;
        for index in 0..positions.len() {
            self.cells.expect(positions.get(index + AHEAD));
            let position = positions[index];
            positions[alive] = position;
            alive += usize::from(self.cells.holds(position, *pair));
        }
        listed.end = listed.start + alive as u32;
        if pair[0] != pair[1] {
            return alive as u32;
        }
        let (mut count, mut taken) = (0, 0);
        for &position in &positions[..alive] {
            if position != taken {
                count += 1;
                taken = self.cells.after(position);
            }
        }
        count
    }

    fn replace(&mut self, Repeat { pair, listed }: &Repeat) {
        let rule = self.uses.len() as u32;
        let start = listed.start as usize;
        let mut end = start;
        for index in start..listed.end as usize {
            self.cells.expect(self.positions.get(index + AHEAD));
            let position = self.positions[index];
            // In a run, the last merge may have taken this pair's left symbol.
            if self.cells.at(position) == pair[0] {
                self.cells.merge(position, rule);
                self.positions[end] = position;
                end += 1;
            }
        }
        let count = (end - start) as u32;
        self.made.push(*pair);
        self.uses.push(count);
        self.tally.push(0);
        self.size -= count - 2;
        for &symbol in pair {
            self.uses[symbol as usize] -= count - 1;
        }

        let cells = &self.cells;
        let lefts = cells.visit(&self.positions[start..end]).map(|place| cells.before(place));
        let lefts = lefts.map(|place| (cells.at(place), place));
        self.neighbours.extend(lefts.filter(|&(left, _)| left != rule));
        self.list_pairs(|left| [left, rule]);

        let cells = &self.cells;
        let places = cells.visit(&self.positions[start..end]);
        self.neighbours.extend(places.map(|place| (cells.at(cells.after(place)), place)));
        self.list_pairs(|right| [rule, right]);
    }
}
