//! What the recognition closure is told of the tokens ahead. It steers the proposals, and leaves the
//! posterior and the evidence as they are.

use ppl_infer::prelude::log_sum_exp;

use super::PhraseModel;
use super::derivation::{Step, steps};
use super::editor::{to_forest, weight};
use crate::bayes::text::Text;
use crate::{Grammar, TokenId};

/// The most credit, in nats, for the tokens that a phrase covers ahead. More would leave the
/// other readings of a long repeat with no chance.
const MOST_CREDIT: f64 = 20.0;

/// The default says nothing, so no weight is above 1, as `rejection` needs.
#[derive(Clone, Debug, Default)]
pub(super) struct Guide {
    /// For each offset, about how many nats the tokens from there on will cost.
    remaining: Option<Vec<f64>>,
    /// For each offset, where the plan's phrases stand.
    plan: Option<Vec<Nesting>>,
    /// The nats that a reading loses, until its end, each time that it departs from the plan.
    fine: f64,
}

/// How the first uses of a grammar's rules lie around one offset.
#[derive(Clone, Copy, Debug, Default)]
struct Nesting {
    /// How many begin before it and end after it.
    across: usize,
    /// How many hold the token there.
    over: usize,
    /// The next offset at which one begins or ends.
    next_edge: usize,
}

impl Guide {
    /// Expects each token to cost what its overall frequency says.
    pub fn by_frequency(text: &Text) -> Self {
        let frequencies = text.frequencies();
        let mut remaining = vec![0.0; text.tokens.len() + 1];
        for (offset, &token) in text.tokens.iter().enumerate().rev() {
            remaining[offset] = remaining[offset + 1] - frequencies[token as usize].ln();
        }
        Self { remaining: Some(remaining), ..Self::default() }
    }

    /// Expects the phrases of a good grammar. A phrase must be opened long before its repeat pays
    /// for it, so without a plan a reading that opens none looks best at every step.
    pub fn by_plan(model: &PhraseModel, plan: &Grammar<TokenId>, fine: f64) -> Self {
        let nestings = nestings(plan);
        let forest = to_forest(&model.text, plan);
        let total = model.prior.total(forest.slot_count() as u32);
        let tokens = &model.text.tokens;
        let mut remaining = vec![0.0; tokens.len() + 1];
        for (start, nesting) in nestings[..tokens.len()].iter().enumerate().rev() {
            let nodes = forest.lexicon.prefixes(&tokens[start..nesting.next_edge]);
            let phrases = nodes.flat_map(|node| forest.lexicon.phrases(node)).copied();
            let ways = phrases.chain([tokens[start]]).map(|symbol| {
                let end = start + forest.entry(symbol).length as usize;
                (weight(&forest, &model.prior, symbol, 0) / total).ln() - remaining[end]
            });
            remaining[start] = -log_sum_exp(ways);
        }
        Self { remaining: Some(remaining), plan: Some(nestings), fine }
    }

    /// About what the tokens `start..end` are worth, in nats.
    pub fn credit(&self, start: usize, end: usize) -> f64 {
        self.remaining
            .as_ref()
            .map_or(0.0, |nats| (nats[start] - nats[end]).clamp(-MOST_CREDIT, MOST_CREDIT))
    }

    /// The fine for opening a phrase at `offset`, inside `depth` others.
    pub fn fine_to_open(&self, offset: usize, depth: usize) -> f64 {
        self.fine_if(offset, |here| depth >= here.over)
    }

    /// The fine for a symbol from `offset` to `end`.
    pub fn fine_to_cover(&self, offset: usize, end: usize, depth: usize) -> f64 {
        self.fine_if(offset, |here| depth < here.over || end > here.next_edge)
    }

    /// The fine for closing the innermost of `depth` phrases at `offset`, or for not closing it.
    pub fn fine_to_close(&self, offset: usize, depth: usize, closes: bool) -> f64 {
        self.fine_if(offset, |here| closes != (depth > here.across))
    }

    fn fine_if(&self, offset: usize, departs: impl Fn(&Nesting) -> bool) -> f64 {
        if self.plan.as_ref().is_some_and(|plan| departs(&plan[offset])) { self.fine } else { 0.0 }
    }
}

fn nestings(plan: &Grammar<TokenId>) -> Vec<Nesting> {
    let mut nestings = Vec::with_capacity(plan.length(0) as usize + 1);
    let (mut starts, mut lengths, mut across) = (Vec::new(), vec![0], 0);
    for step in steps(plan) {
        let (over, mut length) = (starts.len(), 0);
        match step {
            Step::Open => starts.push(nestings.len()),
            Step::Token(_) => length = 1,
            Step::Reuse(phrase) => length = lengths[phrase as usize],
            Step::Ends(ends) => {
                lengths.extend(starts.pop_if(|_| ends).map(|it| nestings.len() - it))
            }
        }
        for _ in 0..length {
            nestings.push(Nesting {
                across: std::mem::replace(&mut across, over),
                over,
                next_edge: 0,
            });
        }
        across = across.min(starts.len());
    }
    nestings.push(Nesting::default());
    let mut next_edge = nestings.len() - 1;
    for offset in (0..next_edge).rev() {
        let (here, after) = (nestings[offset], nestings[offset + 1]);
        if after.across < here.over.max(after.over) {
            next_edge = offset + 1;
        }
        nestings[offset].next_edge = next_edge;
    }
    nestings
}
