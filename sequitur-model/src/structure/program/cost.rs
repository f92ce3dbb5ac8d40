//! Description length: the bits that state a program, and the bits that steer it through the data.

use std::f64::consts::LOG2_E;
use std::sync::LazyLock;

use statrs::function::factorial::ln_factorial;

use super::machine::Op;
use super::{Count, Item, Machine, Program, Tally, Usage, walk};

/// A block is sent item by item, each opening with its kind: a token, the block's end, a call, a
/// choice or a loop. Their odds start from these counts, and follow the program as it is sent.
const KINDS: [u32; 5] = [4, 3, 1, 1, 1];

/// The codes for tokens and rules leave room for this many that have not been seen.
const UNSEEN_TOKENS: usize = 16;
const UNSEEN_RULES: usize = 4;

fn bits(probability: f64) -> f64 {
    -probability.log2()
}

pub(crate) fn log2_factorial(number: u32) -> f64 {
    static SMALL: LazyLock<Vec<f64>> = LazyLock::new(|| (0..2048).map(compute).collect());
    fn compute(number: u32) -> f64 {
        ln_factorial(number.into()) * LOG2_E
    }
    SMALL.get(number as usize).copied().unwrap_or_else(|| compute(number))
}

/// A code for any whole number, with probability 1 / ((n + 1)(n + 2)).
fn number_bits(number: u32) -> f64 {
    ((f64::from(number) + 1.0) * (f64::from(number) + 2.0)).log2()
}

/// The bits that say which token a program mentions.
fn name_bits(alphabet: usize) -> f64 {
    ((alphabet + UNSEEN_TOKENS) as f64).log2()
}

/// The bits that mention one token at the start of a program.
pub(crate) fn token_bits(alphabet: usize) -> f64 {
    kind_bits([1, 0, 0, 0, 0]) + name_bits(alphabet)
}

/// The bits for the kinds of a program's items, if it has so many of each.
fn kind_bits(kinds: [u32; 5]) -> f64 {
    let rising = |(from, count)| log2_factorial(from + count - 1) - log2_factorial(from - 1);
    rising((KINDS.iter().sum(), kinds.iter().sum()))
        - KINDS.into_iter().zip(kinds).map(rising).sum::<f64>()
}

/// The bits for a run of outcomes with these frequencies, under a uniform prior on their odds.
pub(crate) fn choice_bits(frequencies: impl IntoIterator<Item = u32>) -> f64 {
    let (mut total, mut arms, mut orderings) = (0, 0, 0.0);
    for frequency in frequencies {
        total += frequency;
        arms += 1;
        orderings += log2_factorial(frequency);
    }
    if arms < 2 {
        return 0.0;
    }
    log2_factorial(total + arms - 1) - log2_factorial(arms - 1) - orderings
}

/// The same for the arms of a choice. Each is known to be taken, or it would not be there.
fn arm_bits(tally: &Tally) -> f64 {
    let (total, arms) = (tally.values().sum::<u32>(), tally.len() as u32);
    if arms < 2 {
        return 0.0;
    }
    let splits =
        log2_factorial(total - 1) - log2_factorial(arms - 1) - log2_factorial(total - arms);
    splits + log2_factorial(total) - tally.values().copied().map(log2_factorial).sum::<f64>()
}

fn declaration_bits(count: Count) -> f64 {
    match count {
        Count::Exactly(turns) => bits(0.32) + number_bits(turns.saturating_sub(2)),
        Count::AtLeast(0 | 1) => bits(0.32),
        Count::AtLeast(least) => bits(0.04) + number_bits(least - 2),
    }
}

/// The bits for a loop's counts if, past `least` turns, a coin decides whether it goes on.
fn coin_bits(tally: &Tally, least: u32) -> f64 {
    let extra_turns = tally.iter().map(|(turns, runs)| (turns - least) * runs).sum();
    choice_bits([extra_turns, tally.values().sum()])
}

/// The bits for a loop's counts if each is new or repeats an earlier one (a restaurant process).
fn habit_bits(tally: &Tally, least: u32) -> f64 {
    let each =
        tally.iter().map(|(turns, runs)| number_bits(turns - least) - log2_factorial(runs - 1));
    log2_factorial(tally.values().sum()) + each.sum::<f64>()
}

/// The bits for a loop's counts if all up to some greatest are equally likely.
fn die_bits(tally: &Tally, least: u32) -> f64 {
    let spread = tally.keys().next_back().map_or(0, |most| most - least);
    number_bits(spread) + f64::from(tally.values().sum::<u32>()) * f64::from(spread + 1).log2()
}

/// The same, if each count up to the greatest has odds of its own.
fn table_bits(tally: &Tally, least: u32) -> f64 {
    let spread = tally.keys().next_back().map_or(0, |most| most - least);
    let orderings: f64 = tally.values().copied().map(log2_factorial).sum();
    let tables = log2_factorial(tally.values().sum::<u32>() + spread) - log2_factorial(spread);
    number_bits(spread) + tables - orderings
}

fn turn_bits(tally: &Tally, count: Count) -> f64 {
    match count {
        Count::Exactly(_) => 0.0,
        Count::AtLeast(least) => {
            let laws = [coin_bits, die_bits, table_bits, habit_bits].map(|law| law(tally, least));
            (laws.len() as f64).log2() + laws.into_iter().fold(f64::INFINITY, f64::min)
        }
    }
}

/// The count to declare for a loop that made these turns.
pub(super) fn best_count(tally: &Tally) -> Count {
    let fewest = tally.keys().next().copied().unwrap_or(0);
    let total = |least| declaration_bits(Count::AtLeast(least)) + coin_bits(tally, least);
    if tally.len() <= 1 {
        Count::Exactly(fewest)
    } else if fewest > 1 && total(1) <= total(fewest) {
        Count::AtLeast(1)
    } else {
        Count::AtLeast(fewest)
    }
}

/// The best count for these turns, with the bits that declare it and state them.
pub(crate) fn count_bits(tally: &Tally) -> (Count, f64) {
    let count = best_count(tally);
    (count, declaration_bits(count) + turn_bits(tally, count))
}

impl Program {
    /// The bits that state the program, given the alphabet.
    pub fn bits(&self, alphabet: usize) -> f64 {
        // After each rule and each arm, one bit says whether another follows.
        let mut total = self.rules.len() as f64;
        let (mut tokens, mut choices, mut loops, mut blocks) = (0, 0, 0, self.rules.len());
        let mut calls = vec![0; self.rules.len() - 1 + UNSEEN_RULES];
        for rule in &self.rules {
            walk(&rule.body, &mut |item| {
                blocks += item.blocks().len();
                match item {
                    Item::Token(_) => tokens += 1,
                    Item::Call(rule) => calls[*rule] += 1,
                    Item::Choice(arms) => {
                        choices += 1;
                        // Arms have no order, so stating one would waste bits.
                        total += arms.len() as f64 - log2_factorial(arms.len() as u32);
                    }
                    Item::Loop(_, count) => {
                        loops += 1;
                        total += declaration_bits(*count);
                    }
                }
            });
        }
        let kinds = [tokens, blocks as u32, calls.iter().sum(), choices, loops];
        total + kind_bits(kinds) + choice_bits(calls) + f64::from(tokens) * name_bits(alphabet)
    }
}

impl Machine {
    /// The bits that state every decision in `usage`: as the program is, or once it is `narrowed`.
    pub fn bits(&self, usage: &Usage, narrowed: bool) -> f64 {
        let each = self.ops.iter().map(|op| match *op {
            Op::Fork { site, .. } => arm_bits(&usage[site]),
            Op::Test { site, .. } if narrowed => turn_bits(&usage[site], best_count(&usage[site])),
            Op::Test { site, count, .. } => turn_bits(&usage[site], count),
            _ => 0.0,
        });
        each.sum()
    }
}
