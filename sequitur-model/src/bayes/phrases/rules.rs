//! The moves that form a rule and dissolve one. Each is the reverse of the other.
//!
//! Both take a `reach`: the probability that a new rule replaces each other occurrence of its
//! parts, besides the one that it was formed at.

use ppl_infer::prelude::{Change, Random};

use super::Prior;
use super::editor::Editor;
use crate::bayes::forest::{Forest, SlotId, SymbolId};

/// A move of more steps than this goes ahead less often, so that its mean cost is bounded. The
/// chance is the same in both directions, and cancels.
const USUAL_COST: f64 = 256.0;
/// Changing a symbol takes about as long as this many steps of a search.
const EDIT_COST: usize = 8;

pub(super) fn form(
    forest: &mut Forest,
    prior: &Prior,
    reach: f64,
    random: &mut Random,
) -> Option<Change<()>> {
    let anchor = forest.pick_slot(random)?;
    let gap = forest.slot(anchor).gap;
    let mut following = forest.symbols_after(gap);
    let mut parts = vec![following.next()?, following.next()?];
    while random.flip((parts.len() - 1) as f64 / (parts.len() + 1) as f64) {
        parts.push(following.next()?);
    }
    drop(following);
    if is_whole_rule(forest, gap.owner, parts.len()) {
        return None;
    }
    let others =
        occurrences(forest, &parts, reach, random)?.into_iter().filter(|&slot| slot != anchor);
    let (mut places, passed): (Vec<_>, Vec<_>) = others.partition(|_| random.flip(reach));
    places.push(anchor);
    let length = parts.iter().map(|&part| forest.entry(part).length).sum();
    if !is_affordable(EDIT_COST * places.len() * parts.len(), random)
        || overlap(forest, &places, length)
    {
        return None;
    }
    let forward = log_chance_to_form(forest, parts.len(), places.len(), passed.len(), reach);

    let mut editor = Editor::new(forest, prior);
    let phrase = editor.create(gap.offset, length, &parts);
    for place in places {
        editor.replace(editor.forest.slot(place).gap, parts.len(), &[phrase]);
    }
    let log_gain = editor.log_gain();
    Some(Change { log_gain, log_ratio: -(forest.phrase_count() as f64).ln() - forward, undo: () })
}

pub(super) fn dissolve(
    forest: &mut Forest,
    prior: &Prior,
    reach: f64,
    random: &mut Random,
) -> Option<Change<()>> {
    let forward = -(forest.phrase_count() as f64).ln();
    let phrase = forest.pick_phrase(random)?;
    let (uses, size) = (forest.entry(phrase).uses as usize, forest.entry(phrase).parts as usize);
    if (reach == 0.0 && uses > 1) || !is_affordable(EDIT_COST * uses * size, random) {
        return None;
    }
    let parts: Vec<_> = forest.parts(phrase).collect();
    let places: Vec<_> = forest.uses(phrase).collect();

    let mut editor = Editor::new(forest, prior);
    for place in places {
        editor.replace(editor.forest.slot(place).gap, 1, &parts);
    }
    editor.destroy(phrase);
    let log_gain = editor.log_gain();
    let log_ratio = occurrences(forest, &parts, reach, random).map_or(f64::NEG_INFINITY, |all| {
        log_chance_to_form(forest, size, uses, all.len().saturating_sub(uses), reach) - forward
    });
    Some(Change { log_gain, log_ratio, undo: () })
}

/// The chance to form a rule of `size` parts at `uses` given places, and not at `passed` others.
fn log_chance_to_form(forest: &Forest, size: usize, uses: usize, passed: usize, reach: f64) -> f64 {
    let times =
        |count: usize, chance: f64| if count == 0 { 0.0 } else { count as f64 * chance.ln() };
    let size = size as f64;
    let of_size = 4.0 / ((size - 1.0) * size * (size + 1.0));
    (of_size * uses as f64 / forest.slot_count() as f64).ln()
        + times(uses - 1, reach)
        + times(passed, 1.0 - reach)
}

fn is_affordable(cost: usize, random: &mut Random) -> bool {
    random.flip(USUAL_COST / cost as f64)
}

fn is_whole_rule(forest: &Forest, owner: SymbolId, size: usize) -> bool {
    forest.is_phrase(owner) && forest.entry(owner).parts as usize == size
}

/// Where a rule for `parts` could be used, if its reach is not zero. `None` if the search is
/// passed over for its cost.
fn occurrences(
    forest: &Forest,
    parts: &[SymbolId],
    reach: f64,
    random: &mut Random,
) -> Option<Vec<SlotId>> {
    if reach == 0.0 {
        return Some(Vec::new());
    }
    let (index, &rarest) =
        parts.iter().enumerate().min_by_key(|(_, part)| forest.entry(**part).uses)?;
    let starts = forest.uses(rarest).filter_map(|slot| forest.back(slot, index)).filter(|&start| {
        let gap = forest.slot(start).gap;
        forest.symbols_after(gap).take(parts.len()).eq(parts.iter().copied())
            && !is_whole_rule(forest, gap.owner, parts.len())
    });
    is_affordable(forest.entry(rarest).uses as usize * parts.len(), random)
        .then(|| starts.collect())
}

fn overlap(forest: &Forest, places: &[SlotId], length: u32) -> bool {
    let gaps = places.iter().map(|&place| forest.slot(place).gap);
    let mut starts: Vec<_> = gaps.map(|gap| (gap.owner, gap.offset)).collect();
    starts.sort_unstable();
    starts.array_windows().any(|[one, next]| one.0 == next.0 && next.1 - one.1 < length)
}
