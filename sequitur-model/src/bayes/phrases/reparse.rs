//! The move that parses a stretch again, with the phrases that exist.

use ppl_infer::prelude::{Change, Random};

use super::Prior;
use super::editor::{Editor, weight};
use crate::bayes::forest::{Forest, Gap, SymbolId, WIDEST};

/// Draws new parts for a stretch of a sequence or of a rule, in proportion to the product of their
/// weights. Those leave the stretch itself out, so they are the same for the reverse move.
pub(super) fn reparse(
    forest: &mut Forest,
    prior: &Prior,
    random: &mut Random,
) -> Option<Change<()>> {
    let slots = forest.slot_count() as f64;
    let gap = forest.slot(forest.pick_slot(random)?).gap;
    let width = 1 + random.below(WIDEST.min(forest.entry(gap.owner).length as usize));
    let (old, length) = forest.window(gap, width);
    let own_uses = |symbol| old.iter().filter(|&&part| part == symbol).count() as u32;
    let scale = 1.0 / prior.total((forest.slot_count() - old.len()) as u32);
    let share = |symbol| scale * weight(forest, prior, symbol, own_uses(symbol));

    let new = draw(forest, gap, length, share, random);
    let is_lost = |&symbol: &SymbolId| {
        forest.is_phrase(symbol)
            && forest.entry(symbol).uses == own_uses(symbol)
            && !new.contains(&symbol)
    };
    if new == old || old.iter().any(is_lost) {
        return None;
    }
    let log_share = |symbols: &[SymbolId]| symbols.iter().map(|&it| share(it).ln()).sum::<f64>();
    let draw_ratio = log_share(&old) - log_share(&new);

    let mut editor = Editor::new(forest, prior);
    editor.replace(gap, old.len(), &new);
    let log_gain = editor.log_gain();
    Some(Change {
        log_gain,
        log_ratio: draw_ratio + (slots / forest.slot_count() as f64).ln(),
        undo: (),
    })
}

fn draw(
    forest: &Forest,
    gap: Gap,
    length: u32,
    share: impl Fn(SymbolId) -> f64,
    random: &mut Random,
) -> Vec<SymbolId> {
    let tokens = forest.stretch(gap.offset, length);
    // A rule keeps at least two parts, which also keeps it from using itself.
    let longest = if forest.is_phrase(gap.owner) {
        forest.entry(gap.owner).length as usize - 1
    } else {
        WIDEST
    };

    // From the end: each symbol that can start at a position, weighted by all that can follow it.
    let (mut symbols, mut weights) =
        (Vec::with_capacity(4 * WIDEST), Vec::with_capacity(4 * WIDEST));
    let (mut rest, mut bounds) = ([1.0; WIDEST + 1], [0; WIDEST + 1]);
    for start in (0..tokens.len()).rev() {
        let nodes = forest.lexicon.prefixes(&tokens[start..]).take(longest);
        let phrases = nodes.flat_map(|node| forest.lexicon.phrases(node)).copied();
        for symbol in phrases.chain([tokens[start]]) {
            symbols.push(symbol);
            weights.push(share(symbol) * rest[start + forest.entry(symbol).length as usize]);
        }
        bounds[start] = weights.len();
        rest[start] = weights[bounds[start + 1]..].iter().sum();
    }

    let (mut parts, mut start) = (Vec::new(), 0);
    while start < tokens.len() {
        let options = bounds[start + 1]..bounds[start];
        let symbol = symbols[options.start + random.pick(&weights[options])];
        parts.push(symbol);
        start += forest.entry(symbol).length as usize;
    }
    parts
}
