//! The counts of a Pitman-Yor process for each level, and their probability.

use super::LEVELS;
use super::spelling::Spelling;
use crate::TokenId;
use crate::bayes::forest::{Forest, NodeId, SymbolId};
use crate::bayes::maths::{log_openings, log_rising};

/// A level's hyperparameters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Habits {
    pub concentration: f64,
    pub discount: f64,
    /// The probability that one of its phrases is followed by another, within the level above.
    pub more: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Tally {
    uses: u32,
    phrases: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Level {
    pub habits: Habits,
    total: Tally,
    /// How many phrases have each number of uses.
    by_uses: Vec<u32>,
}

impl Level {
    /// The probability of a new phrase, and the factor that turns a weight into a probability.
    pub fn shares(&self) -> (f64, f64) {
        let Habits { concentration, discount, .. } = self.habits;
        let scale = 1.0 / (f64::from(self.total.uses) + concentration);
        ((concentration + discount * f64::from(self.total.phrases)) * scale, scale)
    }

    /// The probability of using a phrase that has `uses` uses so far.
    fn probability(&self, uses: u32) -> f64 {
        let (new, scale) = self.shares();
        if uses == 0 { new } else { (f64::from(uses) - self.habits.discount) * scale }
    }
}

/// It counts a phrase's parts for as long as it counts a use of the phrase. A move can so discount
/// a stretch, and count it again, without editing the forest.
#[derive(Clone, Debug, PartialEq)]
pub struct Seating {
    pub levels: [Level; LEVELS],
    pub spelling: Spelling,
    sequences: u32,
    uses: Vec<u32>,
    by_node: Vec<[Tally; LEVELS]>,
}

impl Seating {
    /// No counts yet, for `sequences` sequences that each get at least one part.
    pub fn new(spelling: Spelling, sequences: usize) -> Self {
        let habits = Habits { concentration: 10.0, discount: 0.5, more: 0.5 };
        let level = |_| Level { habits, total: Tally::default(), by_uses: Vec::new() };
        let (levels, sequences) = (std::array::from_fn(level), sequences as u32);
        Self { levels, spelling, sequences, uses: Vec::new(), by_node: Vec::new() }
    }

    pub fn uses(&self, phrase: SymbolId) -> u32 {
        self.uses[phrase as usize]
    }

    /// The total weight of a level's phrases that expand to one string.
    pub fn weight(&self, node: NodeId, level: usize) -> f64 {
        self.by_node.get(node as usize).map_or(0.0, |tallies| {
            let Tally { uses, phrases } = tallies[level];
            f64::from(uses) - self.levels[level].habits.discount * f64::from(phrases)
        })
    }

    /// Counts a use of a phrase, and gives the log probability that it had.
    pub fn seat(&mut self, forest: &Forest, phrase: SymbolId) -> f64 {
        let uses = *grown(&mut self.uses, phrase);
        let own = self.log_use(forest.entry(phrase).level, uses);
        self.recount(forest, phrase, uses + 1);
        own + if uses > 0 { 0.0 } else { self.inside(forest, phrase, Spelling::add, Self::seat) }
    }

    /// The reverse of [`seat`](Self::seat).
    pub fn unseat(&mut self, forest: &Forest, phrase: SymbolId) -> f64 {
        let uses = self.uses(phrase) - 1;
        self.recount(forest, phrase, uses);
        let own = self.log_use(forest.entry(phrase).level, uses);
        own + if uses > 0 {
            0.0
        } else {
            self.inside(forest, phrase, Spelling::remove, Self::unseat)
        }
    }

    /// The log probability of one more use of a phrase, and of another part following it. For a
    /// new phrase it also trades that last factor, in its own last part, for that of ending.
    pub fn log_use(&self, level: u8, uses: u32) -> f64 {
        let level = usize::from(level);
        let own = self.levels[level].probability(uses) * self.levels[level].habits.more;
        match level.checked_sub(1).map(|below| self.levels[below].habits.more) {
            Some(more) if uses == 0 => (own * (1.0 - more) / more).ln(),
            _ => own.ln(),
        }
    }

    fn inside(
        &mut self,
        forest: &Forest,
        phrase: SymbolId,
        spell: impl Fn(&mut Spelling, &[TokenId]) -> f64,
        visit: impl Fn(&mut Self, &Forest, SymbolId) -> f64,
    ) -> f64 {
        let entry = forest.entry(phrase);
        if entry.level == 0 {
            return spell(&mut self.spelling, forest.stretch(entry.offset, entry.length));
        }
        forest.parts(phrase).map(|part| visit(self, forest, part)).sum()
    }

    fn recount(&mut self, forest: &Forest, phrase: SymbolId, uses: u32) {
        let before = std::mem::replace(&mut self.uses[phrase as usize], uses);
        let update = |tally: &mut Tally| {
            tally.uses = tally.uses + uses - before;
            tally.phrases = tally.phrases + u32::from(before == 0) - u32::from(uses == 0);
        };
        let entry = forest.entry(phrase);
        if let Some(node) = entry.node() {
            update(&mut grown(&mut self.by_node, node)[usize::from(entry.level)]);
        }
        let level = &mut self.levels[usize::from(entry.level)];
        update(&mut level.total);
        *grown(&mut level.by_uses, uses) += u32::from(uses > 0);
        level.by_uses[before as usize] -= u32::from(before > 0);
    }

    /// The log probability of a level's choices, and the log density of its hyperparameters on the
    /// scales that they move on: logit for the probabilities and log for the concentration.
    pub fn level_score(&self, index: usize) -> f64 {
        let Level { habits, total, by_uses } = &self.levels[index];
        let Habits { concentration, discount, more } = *habits;
        let (uses, phrases) = (f64::from(total.uses), f64::from(total.phrases));
        let owners = self.levels.get(index + 1).map_or(self.sequences, |above| above.total.phrases);
        let popular = (1..).zip(by_uses.iter().skip(2)).filter(|(_, count)| **count > 0);
        let reuses = popular
            .map(|(again, &count)| f64::from(count) * log_rising(1.0 - discount, again.into()));
        reuses.sum::<f64>() + log_openings(concentration, discount, phrases)
            - log_rising(concentration, uses)
            + (uses - f64::from(owners)) * more.ln()
            + f64::from(owners) * (1.0 - more).ln()
            + (discount * (1.0 - discount) * more * (1.0 - more)).ln()
            + vague(concentration)
    }

    pub fn spelling_score(&self) -> f64 {
        self.spelling.log_probability() + vague(self.spelling.smoothing)
    }

    /// The log of the joint density of the parse and the hyperparameters, up to a constant.
    pub fn score(&self) -> f64 {
        (0..LEVELS).map(|level| self.level_score(level)).sum::<f64>() + self.spelling_score()
    }
}

/// The mean and standard deviation of ln x, for a positive x that is most likely from 0.5 to 1,000.
pub const VAGUE: (f64, f64) = (3.0, 2.0);

fn vague(positive: f64) -> f64 {
    -((positive.ln() - VAGUE.0) / VAGUE.1).powi(2) / 2.0
}

fn grown<T: Clone + Default>(items: &mut Vec<T>, index: u32) -> &mut T {
    if index as usize >= items.len() {
        items.resize(index as usize + 1, T::default());
    }
    &mut items[index as usize]
}
