//! Learns one stretch of a program afresh, from the parts of the sequences that it produced.
//!
//! Folding a whole network goes wrong somewhere more often than not, but seldom in the same place.
//! This keeps what is right. Alone, a stretch also has fewer uses of a shared token to tell apart.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::{blocks, splice};
use crate::structure::budget::Budget;
use crate::structure::judge::Judge;
use crate::structure::network::{Network, Strategy};
use crate::structure::program::{Item, Machine, Program, walk};

/// Programs in which a random stretch of `program` is folded again.
pub(in crate::structure) fn refold(
    program: &Program,
    judge: &Judge,
    mut strategy: Strategy,
    budget: &mut Budget,
) -> Option<[Program; 2]> {
    let random = &mut strategy.random;
    let blocks = blocks(program);
    let numbers: Vec<_> = (0..blocks.len()).collect();
    let number = *numbers.choose_weighted(random, |&number| decisions(blocks[number])).ok()?;
    let length = blocks[number].len();
    let start = random.random_range(0..length) * usize::from(random.random_bool(0.6));
    let end =
        if random.random_bool(0.4) { length } else { random.random_range(start + 1..=length) };

    // The stretch becomes a rule. Of those that it calls, the innermost most often stay whole.
    let mut is_part = program.states();
    for (rule, is_part) in program.rules.iter().zip(&mut is_part) {
        let mut makes_calls = false;
        walk(&rule.body, &mut |item| makes_calls |= matches!(item, Item::Call(_)));
        *is_part |= random.random_bool(if makes_calls { 0.6 } else { 0.15 });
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

/// How many choices and loops a block holds, at any depth.
fn decisions(block: &[Item]) -> usize {
    let mut count = 0;
    walk(block, &mut |item| count += usize::from(!item.blocks().is_empty()));
    count
}
