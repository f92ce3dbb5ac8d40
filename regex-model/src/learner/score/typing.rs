//! The likelihood of the positives: how people type, and how teachers show their bounds.

use super::evidence::{Positive, Stroke};
use super::prior::Role;
use super::{Feature, Landmark, Tally, bucket, ln};
use crate::learner::language::{Block, ClassKind, Classes, Count, Item, Matcher, Next, Symbols};

const USES: [usize; 3] = [2, 3, 5];
/// How many items one use each is evidence enough for.
const SUPPORTED: usize = 12;
/// More positives than this make a column.
const FEW: usize = 8;
/// A longer landmark is no more striking than one of this many characters.
const STRIKING: f32 = 6.0;

/// What one item matched, over all the positives.
#[derive(Clone, Default)]
struct Usage {
    /// The log of the number of its characters in each block, and of the number of its blocks.
    choices: [f32; Block::ALL.len()],
    block_choice: f32,
    is_literal: bool,
    uses: usize,
    /// The uses that matched something.
    filled: usize,
    counts: Option<Count>,
    /// One bit for each count.
    distinct_counts: u64,
    log_excess: f32,
    seen: Symbols,
    /// What every use holds.
    shared: Symbols,
    edges: [Symbols; 2],
}

/// Follows the parses of the positives by one pattern.
pub(super) struct Typist<'a> {
    classes: &'a Classes,
    usages: Vec<Usage>,
    strokes: [f32; Stroke::COUNT],
    choices: [f32; Stroke::COUNT],
    /// At a start, a switch and a stay.
    block_choices: [f32; 3],
    switches: usize,
    seams: [usize; Feature::Seam.len()],
    overlooked: [usize; Landmark::COUNT],
    positives: usize,
}

impl<'a> Typist<'a> {
    pub fn new(matcher: &Matcher, classes: &'a Classes) -> Self {
        let alphabet = &classes.alphabet;
        let usage = |class: Option<Symbols>| match class {
            Some(class) if !alphabet.is_literal(class) => Usage {
                choices: Block::ALL.map(|block| ln(alphabet.size(class & alphabet.block(block)))),
                block_choice: ln(alphabet.block_count(class)),
                ..Usage::default()
            },
            _ => Usage { is_literal: class.is_some(), ..Usage::default() },
        };
        Self {
            classes,
            usages: matcher.nodes().iter().map(|node| usage(node.item.class())).collect(),
            strokes: [0.0; Stroke::COUNT],
            choices: [0.0; Stroke::COUNT],
            block_choices: [0.0; 3],
            switches: 0,
            seams: [0; _],
            overlooked: [0; _],
            positives: 0,
        }
    }

    /// Takes in a positive that `matcher` has just accepted.
    pub fn types(&mut self, positive: &Positive, matcher: &Matcher) {
        self.positives += 1;
        self.note_seams(&positive.symbols, matcher);
        for visit in matcher.visits() {
            let item = matcher.nodes()[visit.node].item;
            let usage = &mut self.usages[visit.node];
            let Count { min, max } = usage.counts.unwrap_or(Count::exactly(visit.count));
            usage.counts = Some(Count { min: min.min(visit.count), max: max.max(visit.count) });
            usage.uses += 1;
            usage.distinct_counts |= 1 << (visit.count % 64);
            if item.count.is_unbounded() {
                usage.log_excess += ln(1 + visit.count - item.count.min);
            }
            if visit.count == 0 {
                continue;
            }
            usage.filled += 1;
            for class in item.separator() {
                self.choices[Stroke::Fresh as usize] += (visit.count - 1) as f32 * ln(class.len());
            }
            if usage.is_literal || item.class().is_none() {
                continue;
            }
            let symbols = &positive.symbols[visit.start..visit.end];
            // Two characters may be the two cases of a letter, which spell it as well as one.
            if item.class().is_some_and(|class| class.len() > 2) {
                for &landmark in positive.landmarks[visit.start..visit.end].iter().flatten() {
                    self.overlooked[landmark as usize] += 1;
                }
            }
            usage.edges[0] |= Symbols::one(symbols[0]);
            usage.edges[1] |= Symbols::one(symbols[symbols.len() - 1]);
            let mut current = self.classes.alphabet.block_of(symbols[0]);
            let (mut switches, mut seen) = (0, Symbols::NONE);
            for (&symbol, &stroke) in symbols.iter().zip(&positive.strokes[visit.start..]) {
                let block = self.classes.alphabet.block_of(symbol);
                switches += usize::from(block != current);
                current = block;
                seen |= Symbols::one(symbol);
                self.strokes[stroke as usize] += 1.0;
                self.choices[stroke as usize] += usage.choices[block as usize];
            }
            usage.seen |= seen;
            usage.shared = if usage.filled == 1 { seen } else { usage.shared & seen };
            self.switches += switches;
            let times = [1, switches, symbols.len() - 1 - switches];
            for (total, times) in self.block_choices.iter_mut().zip(times) {
                *total += times as f32 * usage.block_choice;
            }
        }
    }

    fn note_seams(&mut self, symbols: &[u8], matcher: &Matcher) {
        let (alphabet, nodes) = (&self.classes.alphabet, matcher.nodes());
        let runs = matcher
            .visits()
            .iter()
            .filter(|visit| visit.count > 0 && nodes[visit.node].item.class().is_some());
        for (second, first) in runs.clone().zip(runs.skip(1)) {
            let [before, after] =
                [first.end - 1, second.start].map(|at| alphabet.block_of(symbols[at]));
            let [left, right] =
                [first, second].map(|visit| usize::from(self.usages[visit.node].is_literal));
            let is_spelled_on =
                left + right == 2 && nodes[first.node].next == Next::Item(second.node);
            if before == after
                && before < Block::Space
                && first.end == second.start
                && !is_spelled_on
            {
                self.seams[4 * usize::from(before != Block::Digit) + 2 * left + right] += 1;
            }
        }
    }

    pub fn report(&self, matcher: &Matcher, tally: &mut impl Tally) {
        for stroke in 0..Stroke::COUNT {
            tally.add(Feature::Stroke, stroke, self.strokes[stroke]);
            tally.add(Feature::Choice, stroke, self.choices[stroke]);
        }
        for (event, &total) in self.block_choices.iter().enumerate() {
            tally.add(Feature::BlockChoice, event, total);
        }
        tally.add(Feature::Switch, 0, self.switches as f32);
        let share = |count: usize| count as f32 / self.positives as f32;
        for (index, &seams) in self.seams.iter().enumerate().filter(|it| *it.1 > 0) {
            tally.add(Feature::Seam, index, share(seams));
            if index < Feature::NumberSeam.len() {
                let surplus = self.positives.saturating_sub(FEW) as f32 / FEW as f32;
                tally.add(Feature::NumberSeam, index, share(seams) * surplus);
            }
        }
        for (kind, &count) in self.overlooked.iter().enumerate().filter(|it| *it.1 > 0) {
            tally.add(Feature::Overlooked, kind, share(count).min(STRIKING) * ln(self.positives));
        }
        let lone = self.usages.iter().filter(|usage| usage.filled < 2).count();
        tally.add(Feature::Unsupported, 0, lone.saturating_sub(SUPPORTED) as f32);
        for (number, (node, usage)) in matcher.nodes().iter().zip(&self.usages).enumerate() {
            if usage.filled == 0 {
                tally.count(Feature::Unshown, 1);
            } else if let Some(class) = node.item.class() {
                self.report_class(class, usage, tally);
                if usage.filled == 1 && self.positives > 1 {
                    tally.count(Feature::OneOff, usize::from(!usage.is_literal));
                }
            } else if let branches @ 2.. = node.item.branches().len() {
                let nodes = matcher.nodes();
                for first in std::iter::successors(Some(number + 1), |&at| nodes[at].next_branch) {
                    let uses = self.usages[first].uses;
                    tally.add(Feature::BranchChoice, 0, uses as f32 * ln(branches));
                    tally.add(Feature::Unshown, 2, f32::from(uses == 1));
                    tally.add(Feature::Unshown, 3, f32::from(uses == 0));
                }
            }
            if let Some(seen) = usage.counts {
                report_count(node.item, seen, usage, tally);
            }
        }
    }

    fn report_class(&self, class: Symbols, usage: &Usage, tally: &mut impl Tally) {
        let alphabet = &self.classes.alphabet;
        let description = self.classes.describe(class);
        let role = Role::of_class(description);
        let uses = bucket(usage.filled, &USES);
        if role.is_literal() {
            return tally.count(Feature::LiteralUses, role as usize * 4 + uses);
        }
        let variety = bucket(usage.seen.len(), &[2, 3, 5]);
        tally.count(
            Feature::Variety,
            ((role as usize - Role::Small as usize) * 4 + variety) * 4 + uses,
        );
        if description.kind != ClassKind::Except {
            tally.add(Feature::UnseenMember, 0, (description.listed - usage.seen).len() as f32);
        }
        let seen_blocks = alphabet.block_count(usage.seen);
        let unseen = (alphabet.block_count(class) - seen_blocks) as f32;
        let is_wide = usize::from(role == Role::Wide);
        tally.add(Feature::UnseenBlock, is_wide, unseen);
        tally.add(Feature::UnseenBlock, 2 + is_wide, unseen * ln(usage.filled));
        if role == Role::Wide {
            let has_marks = usize::from(usage.seen.meets(alphabet.marks()));
            tally.count(Feature::SeenBlocks, 2 * bucket(seen_blocks, &[2, 3, 4]) + has_marks);
        }
        let shared_marks = (usage.shared & alphabet.marks()).len();
        tally.add(Feature::SharedMark, 0, shared_marks as f32 * ln(1 + usage.filled));
        for (side, edge) in usage.edges.iter().enumerate() {
            if edge.len() == 1 {
                tally.add(Feature::ConstantEdge, side, ln(usage.filled));
            }
        }
    }
}

/// A positive that the pattern rejects still had to be typed.
pub(super) fn report_stray(positive: &Positive, tally: &mut impl Tally) {
    for &stroke in &positive.strokes {
        tally.count(Feature::StrayStroke, stroke as usize);
    }
}

fn report_count(item: &Item, seen: Count, usage: &Usage, tally: &mut impl Tally) {
    let count = item.count;
    let literal = usize::from(usage.is_literal);
    let (uses, distinct) = (usage.uses as f32, usage.distinct_counts.count_ones() as f32);
    if count.is_exact() {
        if count.min > 1 {
            let is_word =
                |class: Symbols| class.contains(b'z') && !class.contains(b'0') && literal == 0;
            let sort = item.class().map_or(3, |class| if is_word(class) { 2 } else { literal });
            tally.count(Feature::ExactUses, 4 * sort + bucket(usage.uses, &USES));
        }
        return;
    }
    if count == Count::OPTIONAL {
        tally.add(Feature::OptionalUse, 0, uses);
        return tally.add(Feature::Unshown, 0, f32::from(seen.min > 0));
    }
    if seen.max < 2 {
        tally.count(Feature::NeverRepeats, usize::from(item.class().is_none()));
    }
    if seen.min > count.min {
        tally.count(Feature::LowerUnattained, count.min.min(2));
        tally.add(Feature::LowerUnattained, 3, ln(seen.min - count.min));
    }
    if seen.is_exact() {
        tally.add(Feature::NeverVaries, 0, uses - 1.0);
        tally.add(Feature::NeverVaries, 1, ln(usage.uses));
    }
    let spread = bucket(seen.max - seen.min, &[1, 2, 3, 4, 6]);
    tally.count(Feature::Spread, 6 * usize::from(count.is_unbounded()) + spread);
    if count.is_unbounded() {
        for (index, value) in [uses, distinct, usage.log_excess].into_iter().enumerate() {
            tally.add(Feature::OpenCount, index, value);
        }
        return tally.count(Feature::Longest, 6 * literal + bucket(seen.max, &[3, 4, 5, 7, 10]));
    }
    let choice = ln(1 + count.max - count.min);
    tally.add(Feature::CountChoice, 0, uses * choice);
    tally.add(Feature::CountChoice, 1, distinct * choice);
    if seen.max < count.max {
        tally.count(Feature::UpperUnattained, 0);
        tally.add(Feature::UpperUnattained, 1, ln(count.max - seen.max));
    }
}
