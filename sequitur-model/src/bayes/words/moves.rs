//! The local moves of the word model.

use std::sync::Arc;

use ppl_infer::prelude::{Change, LocalMove, Random};

use super::LEVELS;
use super::chart::Chart;
use super::layers::Layers;
use super::seating::{Habits, Seating};
use crate::bayes::forest::{SymbolId, WIDEST};

/// Three for each level, and the smoothing of spellings.
const HYPERPARAMETERS: usize = 3 * LEVELS + 1;

/// Parses a stretch again, or now and then changes a hyperparameter.
pub struct Revise {
    /// The share of moves that change a hyperparameter.
    pub retuning: f64,
}

impl Revise {
    /// Gives each hyperparameter about ten turns in a sweep, where that is long enough.
    pub fn in_sweeps_of(moves: usize) -> Self {
        Self { retuning: (10.0 * HYPERPARAMETERS as f64 / moves as f64).min(0.1) }
    }
}

pub enum Undo {
    Parse { old: Vec<SymbolId>, new: Vec<SymbolId> },
    Habits(usize, Habits),
    Smoothing(f64),
}

impl LocalMove<Arc<Layers>> for Revise {
    type Undo = Undo;

    fn apply(&self, layers: &mut Arc<Layers>, random: &mut Random) -> Option<Change<Undo>> {
        let layers = Arc::make_mut(layers);
        if random.flip(self.retuning) {
            return Some(retune(&mut layers.seating, random));
        }
        reparse(layers, random)
    }

    fn undo(&self, layers: &mut Arc<Layers>, undo: Undo) {
        let layers = Arc::make_mut(layers);
        match undo {
            Undo::Parse { old, new } => {
                layers.unseat(&new);
                layers.forest.roll_back();
                layers.seat(&old);
            }
            Undo::Habits(level, habits) => layers.seating.levels[level].habits = habits,
            Undo::Smoothing(smoothing) => layers.seating.spelling.smoothing = smoothing,
        }
    }
}

/// Draws new parts for a stretch of a sequence or of a phrase. In a phrase, that changes the words
/// at all of its uses at once.
fn reparse(layers: &mut Layers, random: &mut Random) -> Option<Change<Undo>> {
    // Narrow windows reach inside a stretch that makes a phrase and then reuses it.
    const NARROW_SHARE: f64 = 0.1;
    layers.forest.settle();
    let slots = layers.forest.slot_count() as f64;
    let gap = layers.forest.slot(layers.forest.pick_slot(random)?).gap;
    let room = WIDEST.min(layers.forest.entry(gap.owner).length as usize);
    let width = if random.flip(NARROW_SHARE) { 1 + random.below(room) } else { room };
    let (old, length) = layers.forest.window(gap, width);
    let level = layers.forest.entry(*old.first()?).level.into();

    let old_score = layers.unseat(&old);
    let mut old_pieces = Vec::with_capacity(WIDEST);
    let described =
        old.iter().try_fold(0, |at, &phrase| layers.describe(phrase, at, &mut old_pieces));
    let tokens = layers.forest.stretch(gap.offset, length);
    let chart = described.and_then(|_| Chart::new(&layers.forest, &layers.seating, tokens, level));
    let Some(pieces) = chart.map(|chart| chart.draw(random)).filter(|pieces| *pieces != old_pieces)
    else {
        layers.seat(&old);
        return None;
    };
    let draw_ratio =
        layers.log_weight(&old_pieces, gap.offset) - layers.log_weight(&pieces, gap.offset);

    for _ in &old {
        layers.cut(gap);
    }
    layers.build(gap, length, &mut pieces.into_iter());
    let (new, _) = layers.forest.window(gap, width);
    Some(Change {
        log_gain: layers.seat(&new) - old_score,
        log_ratio: draw_ratio + (slots / layers.forest.slot_count() as f64).ln(),
        undo: Undo::Parse { old, new },
    })
}

/// A symmetric step in the logarithm or logit of one hyperparameter.
fn retune(seating: &mut Seating, random: &mut Random) -> Change<Undo> {
    let factor = (random.normal() * (-5.0 * random.uniform()).exp()).exp();
    let with_odds_scaled = |share: f64| share * factor / (share * factor + 1.0 - share);
    let index = random.below(HYPERPARAMETERS);
    let level = index / 3;
    if level == LEVELS {
        let (before, undo) =
            (seating.spelling_score(), Undo::Smoothing(seating.spelling.smoothing));
        seating.spelling.smoothing *= factor;
        return Change { log_gain: seating.spelling_score() - before, log_ratio: 0.0, undo };
    }
    let (before, old) = (seating.level_score(level), seating.levels[level].habits);
    seating.levels[level].habits = match index % 3 {
        0 => Habits { concentration: old.concentration * factor, ..old },
        1 => Habits { discount: with_odds_scaled(old.discount), ..old },
        _ => Habits { more: with_odds_scaled(old.more), ..old },
    };
    Change {
        log_gain: seating.level_score(level) - before,
        log_ratio: 0.0,
        undo: Undo::Habits(level, old),
    }
}
