//! Chooses a block's grammar: makes every rule that might pay, then keeps those that save bits.
//!
//! Nothing here is part of the format. Prices are estimates, in sixteenths of a bit.

use crate::draft::{Draft, Extent, Pair, Prices};

const BIT: i32 = 16;

/// What a rule must save in all: its definition, and the learning of its odds.
const RULE_PRICE: i32 = 14 * BIT;

/// What a rule must save at each use, since the contexts predict better than these prices say.
const MARGIN: i32 = 3 * BIT;

/// Longer rules are seldom parsed wrongly, and would slow the parser.
const LONGEST_REPARSED: u16 = 32;

/// The grammar of `bytes` that has no rule but the start rule.
pub(super) fn none(bytes: &[u8]) -> Draft {
    Draft::flat(256, bytes.iter().map(|&byte| u32::from(byte)))
}

/// A tidy grammar of `bytes` that should take few bits.
pub(super) fn choose(bytes: &[u8]) -> Draft {
    let mut draft = none(bytes).add_rules(worth);
    draft = paying(&draft.tidied());
    draft = draft.reparse(LONGEST_REPARSED, &Estimate::of(&draft));
    paying(&draft.tidied())
}

/// A pair's count times its mutual information, which finds words where counts alone find
/// fragments. The floor lets every repeat become a rule in the end, since a long rule that pays
/// may be built of short ones that do not.
fn worth(Pair { count, uses: [left, right], size }: Pair) -> u32 {
    let by_chance = left as f32 * right as f32 / size as f32;
    count * log_ratio(count as f32, by_chance).max(BIT / 2) as u32
}

/// log₂(`above` / `below`) in sixteenths, to within a tenth of a bit, as read off the two floats'
/// own exponents and fractions. Unlike `log2`, this is the same on every platform.
fn log_ratio(above: f32, below: f32) -> i32 {
    (above.to_bits() as i32 - below.to_bits() as i32 + (1 << 18)) >> 19
}

fn paying(draft: &Draft) -> Draft {
    let estimate = Estimate::of(draft);
    draft.drop_rules(|rule, uses| {
        let saving = estimate.body(draft.body(rule)) - i64::from(estimate.name(rule, uses));
        i64::from(uses - 1) * (saving - i64::from(MARGIN)) > i64::from(RULE_PRICE)
    })
}

/// A simple likeness of the coder: a symbol's first byte given the byte before it, then the symbol
/// by its frequency among those with that first byte.
struct Estimate {
    extents: Vec<Extent>,
    /// How many symbols begin with each byte.
    first_bytes: [f32; 256],
    symbols: Vec<u16>,
    joints: Vec<[u16; 256]>,
}

impl Estimate {
    fn of(draft: &Draft) -> Self {
        /// How many joints' worth of trust goes to a first byte's frequency after any byte.
        const SMOOTHING: f32 = 16.0;
        let extents = draft.extents();
        let mut first_bytes = [0.5; 256];
        let mut counts = vec![[0.0_f32; 256]; 256];
        for pair in draft.rules().flat_map(|rule| draft.body(rule).windows(2)) {
            let first = extents[pair[1] as usize].first as usize;
            counts[extents[pair[0] as usize].last as usize][first] += 1.0;
            first_bytes[first] += 1.0;
        }
        let share = SMOOTHING / first_bytes.iter().sum::<f32>();
        let joints = counts.iter().map(|after| {
            let total = after.iter().sum::<f32>() + SMOOTHING;
            std::array::from_fn(|byte| price(total, after[byte] + share * first_bytes[byte]))
        });

        let mut estimate =
            Self { extents, first_bytes, symbols: Vec::new(), joints: joints.collect() };
        estimate.symbols =
            (0..).zip(draft.uses()).map(|(symbol, uses)| estimate.name(symbol, uses)).collect();
        estimate
    }

    /// The price of naming a symbol once its first byte is known.
    fn name(&self, symbol: u32, uses: u32) -> u16 {
        let Extent { first, length, .. } = self.extents[symbol as usize];
        // A rule's first use is spelt out.
        let namings = uses.saturating_sub(u32::from(length > 1));
        price(self.first_bytes[first as usize], (namings as f32).max(0.5))
    }

    /// The price of a body once its first byte is known.
    fn body(&self, body: &[u32]) -> i64 {
        let extent = |symbol: u32| self.extents[symbol as usize];
        let joints =
            body.windows(2).map(|pair| self.joint(extent(pair[0]).last, extent(pair[1]).first));
        body.iter().map(|&symbol| self.symbol(symbol)).chain(joints).map(i64::from).sum()
    }
}

fn price(total: f32, count: f32) -> u16 {
    log_ratio(total, count).max(0) as u16
}

impl Prices for Estimate {
    fn symbol(&self, symbol: u32) -> u16 {
        self.symbols[symbol as usize]
    }

    fn joint(&self, before: u32, after: u32) -> u16 {
        self.joints[before as usize][after as usize]
    }
}
