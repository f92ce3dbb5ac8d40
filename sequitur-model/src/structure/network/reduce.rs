//! Folds a network greedily, by the rewrites that save the most bits.

use ppl_infer::prelude::Random;

use super::census::{Appraiser, Census};
use super::rewrites::{Plan, Rewrite};
use super::{Network, Tariff};
use crate::structure::budget::Budget;
use crate::structure::judge::MIN_GAIN;
use crate::structure::program::count;
use crate::structure::transformation::Vetoes;

/// The search ends after this many rounds that bring no shorter description.
const PATIENCE: usize = 24;

/// One way of being greedy. Greed goes wrong in different places under each.
#[derive(Clone, Debug)]
pub(crate) struct Strategy {
    pub node_bits: f64,
    pub edge_bits: f64,
    /// Makes the rewrites that can lose no context before any others.
    pub private_first: bool,
    /// Holds back rewrites that add a node while any other saves bits.
    pub fold_first: bool,
    /// Each saving is scaled by a random factor up to this far from 1.
    pub noise: f64,
    /// A round also makes the independent rewrites that save this share of what its best does.
    pub batch: f64,
    pub random: Random,
}

struct Offer {
    rewrite: Rewrite,
    bits: f64,
    /// Whether it leaves no more nodes than it found.
    folds: bool,
    /// Whether it saves bits on a node that only one place uses, so that no context can be lost.
    is_private: bool,
}

impl Network {
    /// Returns the network with the shortest description, and the one where folding ended.
    ///
    /// Folding goes on past the shortest, since a loop or a branch may only pay once it is whole.
    pub fn reduce(
        mut self,
        mut strategy: Strategy,
        vetoes: &Vetoes,
        budget: &mut Budget,
    ) -> [Self; 2] {
        let prices = Tariff { node: strategy.node_bits, edge: strategy.edge_bits };
        let mut best = (f64::INFINITY, self.clone());
        let mut idle_rounds = 0;
        loop {
            let census = self.census();
            let bits = self.bits(&census, prices);
            idle_rounds += 1;
            if bits < best.0 - MIN_GAIN {
                (best, idle_rounds) = ((bits, self.clone()), 0);
            }
            budget.spend(12 * self.text.len() + 12 * self.nodes.len());
            if idle_rounds > PATIENCE || budget.is_spent() {
                break;
            }
            let mut offers = self.offers(&census, prices, idle_rounds == 0, budget);
            for offer in &mut offers {
                offer.bits *= 1.0 + strategy.noise * (2.0 * strategy.random.uniform() - 1.0);
            }
            if !vetoes.is_empty() {
                offers.retain(|offer| !self.is_vetoed(&census, &offer.rewrite, vetoes));
            }
            let is_private = strategy.private_first && offers.iter().any(|offer| offer.is_private);
            if is_private {
                offers.retain(|offer| offer.is_private);
            } else if strategy.fold_first
                && offers.iter().any(|offer| offer.folds && offer.bits > 0.0)
            {
                offers.retain(|offer| offer.folds);
            }
            offers.sort_by(|left, right| right.bits.total_cmp(&left.bits));
            let to_beat = bits - offers.first().map_or(0.0, |offer| offer.bits.max(0.0));
            if let Some(network) = self.best_procedure(&census, prices, to_beat, budget) {
                self = network;
            } else if offers.is_empty() {
                break;
            } else {
                let batch = if is_private { 0.0 } else { strategy.batch };
                self.accept(&census, &offers, prices, batch);
            }
        }
        [best.1, self]
    }

    /// Tariff every rewrite. One that costs bits is offered only if it makes the network smaller.
    fn offers(
        &self,
        census: &Census,
        prices: Tariff,
        may_clone: bool,
        budget: &mut Budget,
    ) -> Vec<Offer> {
        let mut appraiser = Appraiser::new(&self.text, census, prices);
        let mut plan = Plan::default();
        let mut rewrites = self.rewrites(census);
        rewrites.extend(self.vocabulary());
        let mut offers = Vec::new();
        for rewrite in rewrites {
            self.plan(census, &rewrite, &mut plan);
            let saving = appraiser.saving(&plan.stretches);
            let bits = saving.bits - self.label_price(&plan, prices);
            // Once a costly merge is made, a clone would just undo it.
            let copies_a_node =
                matches!(rewrite, Rewrite::CloneSource(_) | Rewrite::CloneTarget(_));
            let shrinks = saving.nodes >= 0 && saving.nodes + saving.edges > 0;
            if (bits > 0.0 || shrinks) && (may_clone || !copies_a_node) {
                let is_private = bits > 0.0
                    && match rewrite {
                        Rewrite::Pair(_) => saving.nodes == 1,
                        // Its own edge, and one more.
                        Rewrite::Run(node) => {
                            census.sources(node).len().min(census.edges_from(node).len()) == 2
                        }
                        _ => false,
                    };
                offers.push(Offer { rewrite, bits, folds: saving.nodes >= 0, is_private });
            }
            budget.spend(60 + 2 * plan.stretches.len() + 8 * saving.work);
            if budget.is_spent() {
                break;
            }
        }
        offers
    }

    fn is_vetoed(&self, census: &Census, rewrite: &Rewrite, vetoes: &Vetoes) -> bool {
        let mut plan = Plan::default();
        self.plan(census, rewrite, &mut plan);
        count(&plan.label, |item| vetoes.forbid_label(&self.labels, item)) > 0
    }

    fn best_procedure(
        &self,
        census: &Census,
        prices: Tariff,
        to_beat: f64,
        budget: &mut Budget,
    ) -> Option<Self> {
        let priced = self.brackets(census).into_iter().map(|brackets| {
            budget.spend(10 * self.text.len() + 30 * self.nodes.len());
            let network = self.with_procedure(brackets, prices);
            (network.bits(&network.census(), prices), network)
        });
        let (bits, network) = priced.min_by(|left, right| left.0.total_cmp(&right.0))?;
        (bits < to_beat - prices.node).then_some(network)
    }

    /// Makes the first offer, and each nearly as good that shares no node with a better one.
    fn accept(&mut self, census: &Census, offers: &[Offer], prices: Tariff, batch: f64) {
        let nearly =
            offers[1..].iter().take_while(|it| it.bits > (offers[0].bits * batch).max(0.0));
        let mut claimed = vec![false; self.nodes.len()];
        let mut stretches = Vec::new();
        let mut plan = Plan::default();
        for offer in offers[..1].iter().chain(nearly) {
            let mut nodes = offer.rewrite.nodes(census);
            let is_free = |&node: &usize| !claimed[node] || self.is_boundary(node);
            if !nodes.iter().all(is_free) {
                continue;
            }
            // A branch also takes the nodes of its arms, which only its plan shows.
            self.plan(census, &offer.rewrite, &mut plan);
            nodes.extend(plan.stretches.iter().flat_map(|stretch| &self.text[stretch.clone()]));
            if nodes.iter().all(is_free) {
                let node = self.node_for(&plan, prices);
                stretches.extend(plan.stretches.drain(..).map(|stretch| (stretch, node)));
                nodes.into_iter().for_each(|node| claimed[node] = true);
            }
        }
        self.replace(stretches);
    }
}
