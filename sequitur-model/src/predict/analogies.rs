//! What followed earlier places that kept the same company as the present, in whatever order.

use std::sync::LazyLock;

/// How many of the latest places are compared with the present.
pub(super) const REACH: usize = 1024;

/// Every place has one vote, and those that end in the same token as the present have another.
pub(super) const BALLOTS: usize = 2;

/// How much of a place's likeness comes from the tokens before its last.
const FADING: f32 = 0.75;

/// The weight of each place for its age, oldest first.
static NEARNESS: LazyLock<Vec<f32>> =
    LazyLock::new(|| (0..REACH).rev().map(|back| (back as f32 + 8.0).powf(-0.7)).collect());

/// The votes for one candidate.
#[derive(Clone, Copy, Default)]
pub(super) struct Votes {
    /// From 0 to 1: how much it is in use at present.
    pub presence: f32,
    pub ballots: [f32; BALLOTS],
}

/// Lets each place in `latest` vote for the token that followed it. `index_of` finds a token's votes.
pub(super) fn vote(latest: &[u32], index_of: impl Fn(u32) -> usize, votes: &mut [Votes]) {
    let (mut likeness, mut before) = (0.0_f32, None);
    for (next, nearness) in latest.iter().zip(&NEARNESS[REACH - latest.len()..]) {
        let Votes { presence, ballots } = &mut votes[index_of(*next)];
        let weight = nearness * likeness.powi(3);
        ballots[0] += weight * likeness;
        ballots[1] += weight * f32::from(before == latest.last());
        // The small constant keeps the powers from becoming subnormal, and slow.
        likeness = FADING * likeness + ((1.0 - FADING) * *presence + 0.002);
        before = Some(next);
    }
}
