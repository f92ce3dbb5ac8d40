//! The guide and the proposal that a search gives the engine.

use std::sync::{Arc, Mutex, PoisonError};

use ppl_infer::prelude::*;
use rustc_hash::FxHashMap;

use super::model::{Guide, Model};
use super::odds::{KINDS, Logs};
use super::pattern::{Item, Pattern};
use super::search::Search;

/// How often a guide that is not [`listed`](Found::listed) draws from the prior.
const FROM_PRIOR: f64 = 0.02;
/// How often the proposal draws from the guide, and does not edit.
const AFRESH: f64 = 0.9;
/// A user who is this much less likely than another to have meant a pattern is not listed for it.
const NEGLIGIBLE: f64 = 1e-3;

/// The patterns that a search found, as a [`Guide`] that draws each in proportion to its score. Now
/// and then it draws from the prior, so that no pattern is out of a sampler's reach.
pub struct Found<'a> {
    model: &'a Model,
    /// The patterns with their scores, best first.
    pub(super) ranked: Vec<(Pattern, Logs)>,
    users: Vec<f64>,
    /// For each user, the places in `ranked` and the share of each.
    lists: Vec<(Vec<usize>, Vec<f64>)>,
    places: FxHashMap<Pattern, usize>,
    from_prior: f64,
    rivals: Mutex<Rivals>,
}

/// The items that could stand at each place of a pattern.
type Rivals = FxHashMap<(Pattern, usize), Arc<[Item]>>;

impl Model {
    /// Looks for the likeliest patterns, for `effort` times the usual number of steps.
    #[must_use]
    pub fn search(&self, effort: f64) -> Found<'_> {
        Found::new(self, Search::new(self).run(Vec::new(), effort, 0))
    }
}

impl<'a> Found<'a> {
    pub(super) fn new(model: &'a Model, ranked: Vec<(Pattern, Logs)>) -> Self {
        let top = ranked.first().map_or(0.0, |(_, logs)| logs.best());
        let (mut users, mut lists) = (Vec::new(), Vec::new());
        for user in 0..KINDS {
            let share = |logs: &Logs, top: f32| f64::from(logs.0[user] - top).exp();
            let is_listed = |(place, it): &(usize, &(_, Logs))| {
                *place == 0 || share(&it.1, it.1.best()) > NEGLIGIBLE
            };
            let listed = ranked.iter().enumerate().filter(is_listed);
            let (places, mut shares): (Vec<_>, Vec<_>) =
                listed.map(|(place, it)| (place, share(&it.1, top).max(1e-100))).unzip();
            let total: f64 = shares.iter().sum();
            shares.iter_mut().for_each(|share| *share /= total);
            users.push(total);
            lists.push((places, shares));
        }
        let total = users.iter().sum::<f64>().max(1.0);
        users.iter_mut().for_each(|share| *share += FROM_PRIOR * total / KINDS as f64);
        let places = ranked.iter().map(|(pattern, _)| pattern.clone()).zip(0..).collect();
        Self {
            model,
            ranked,
            users,
            lists,
            places,
            from_prior: FROM_PRIOR,
            rivals: Mutex::default(),
        }
    }

    /// Where `pattern` is in a user's list.
    fn place(&self, user: usize, pattern: &Pattern) -> Option<usize> {
        self.lists[user].0.binary_search(self.places.get(pattern)?).ok()
    }

    /// The guide that draws these patterns and no other. `enumerate` then gives the exact posterior
    /// among them.
    #[must_use]
    pub fn listed(self) -> Self {
        Self { from_prior: 0.0, ..self }
    }
}

impl Guide for Found<'_> {
    fn users(&self) -> &[f64] {
        &self.users
    }

    fn patterns(&self, user: usize) -> impl Distribution<Value = Pattern> {
        let draws = Draws { found: self, user };
        draws.with_proposal(draws.or(Edits(self), 1.0 - AFRESH))
    }

    fn covers(&self, user: usize, pattern: &Pattern) -> bool {
        self.from_prior > 0.0 || self.place(user, pattern).is_some()
    }
}

#[derive(Clone, Copy)]
struct Draws<'a> {
    found: &'a Found<'a>,
    user: usize,
}

impl Distribution for Draws<'_> {
    type Value = Pattern;

    fn sample(&self, random: &mut Random) -> Pattern {
        let (places, shares) = &self.found.lists[self.user];
        if random.flip(self.found.from_prior) {
            return self.found.model.patterns(self.user).sample(random);
        }
        self.found.ranked[places[random.pick(shares)]].0.clone()
    }

    fn log_prob(&self, pattern: &Pattern) -> f64 {
        let (shares, listed) =
            (&self.found.lists[self.user].1, self.found.place(self.user, pattern));
        let listed = (listed.map_or(0.0, |at| shares[at]) * (1.0 - self.found.from_prior)).ln();
        if self.found.from_prior == 0.0 {
            return listed;
        }
        log_sum_exp([
            listed,
            self.found.from_prior.ln() + self.found.model.patterns(self.user).log_prob(pattern),
        ])
    }

    fn support(&self) -> Support {
        if self.found.from_prior > 0.0 {
            Support::Other
        } else {
            Support::first(self.found.ranked.len())
        }
    }

    fn outcome(&self, index: u64) -> Option<Pattern> {
        let place = usize::try_from(index).ok()?;
        self.found.lists[self.user].0.binary_search(&place).ok()?;
        Some(self.found.ranked[place].0.clone())
    }
}

impl Proposal<Pattern> for Draws<'_> {
    fn propose(&self, current: &Pattern, random: &mut Random) -> Option<Move<Pattern>> {
        let value = self.sample(random);
        Some(Move { log_ratio: self.log_prob(current) - self.log_prob(&value), value })
    }
}

/// Swaps one item for another that could have given the same text.
pub(super) struct Edits<'a>(pub &'a Found<'a>);

impl Edits<'_> {
    fn rivals(&self, pattern: &Pattern, at: usize) -> Arc<[Item]> {
        const MAX_KEPT: usize = 5000;
        let mut known = self.0.rivals.lock().unwrap_or_else(PoisonError::into_inner);
        if known.len() == MAX_KEPT {
            known.clear();
        }
        let find = || Search::new(self.0.model).rivals(pattern, at).unwrap_or_default().into();
        known.entry((pattern.clone(), at)).or_insert_with(find).clone()
    }
}

impl Proposal<Pattern> for Edits<'_> {
    fn propose(&self, current: &Pattern, random: &mut Random) -> Option<Move<Pattern>> {
        let at = random.below(current.0.len());
        let forward = self.rivals(current, at);
        let mut row = current.0.to_vec();
        row[at] = forward.get(random.below(forward.len()))?.clone();
        let value = Pattern(row.into());
        let back = self.rivals(&value, at);
        let log_ratio = (forward.len() as f64 / back.len() as f64).ln();
        back.contains(&current.0[at]).then_some(Move { value, log_ratio })
    }
}
