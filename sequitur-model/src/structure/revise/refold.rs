//! Learns one stretch of a program afresh, from the parts of the sequences that it produced.
//!
//! Folding a whole network goes wrong somewhere more often than not, but seldom in the same place.
//! This keeps what is right. Alone, a stretch also has fewer uses of a shared token to tell apart.

use super::{blocks, splice};
use crate::structure::budget::Budget;
use crate::structure::judge::Judge;
use crate::structure::network::{Network, Strategy};
use crate::structure::program::{Block, Item, Machine, Program, count};

/// Programs in which a random stretch of `program` is folded again.
pub(crate) fn refold(
    program: &Program,
    judge: &Judge,
    mut strategy: Strategy,
    budget: &mut Budget,
) -> Option<[Program; 2]> {
    let random = &mut strategy.random;
    let blocks = blocks(program);
    let decisions = |block: &&Block| count(block, |item| !item.blocks().is_empty()) as f64;
    let weights: Vec<_> = blocks.iter().map(decisions).collect();
    let number = Some(random.pick(&weights)).filter(|&number| weights[number] > 0.0)?;
    let length = blocks[number].len();
    let start = random.below(length) * usize::from(random.flip(0.6));
    let end = if random.flip(0.4) { length } else { start + 1 + random.below(length - start) };

    // The stretch becomes a rule. Of those that it calls, the innermost most often stay whole.
    let mut is_part = program.states();
    for (rule, is_part) in program.rules.iter().zip(&mut is_part) {
        let makes_calls = count(&rule.body, |item| matches!(item, Item::Call(_))) > 0;
        *is_part |= random.flip(if makes_calls { 0.6 } else { 0.15 });
    }
    is_part.push(false);
    let (mut host, rule) = (program.clone(), program.rules.len());
    let stretch = splice(&mut host, number, start..end, vec![Item::Call(rule)]);
    host.rules.push(stretch.into());

    let runs = Machine::new(&host).runs(judge.sequences, &is_part, budget)?;
    let network = Network::new(host.rules.len(), runs.into_iter().filter(|run| run.0 == rule));
    Some(network.reduce(strategy, judge.vetoes, budget).map(|network| {
        let mut refolded = network.program(judge.vetoes);
        refolded.rules[..rule].clone_from_slice(&host.rules[..rule]);
        refolded
    }))
}
