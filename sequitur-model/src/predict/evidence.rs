//! Gathers the candidates for the next token, and what speaks for each.

use super::analogies::{self, BALLOTS, Votes};
use super::contexts::{CONTEXTS, Contexts};
use super::matches::Matches;

/// Inside the predictor, this is the end of a sequence, and token `n` is `n + 1`.
pub(super) const END: u32 = 0;

/// This many of the tokens seen most recently are always candidates.
const RECENT: usize = 16;

/// Later ranks among those count as the last of these.
const RANKS: usize = 6;

/// How much a token's three overall counts keep at each step.
const FADING: [f32; 3] = [0.85, 0.98, 0.999];

// The features, numbered. Those up to `OTHER` describe the situation; the rest, one candidate.
const BIAS: usize = 0;
const AGE_OF_HISTORY: usize = 1;
const NOVELTY: usize = 2;
const MATCH_STRENGTH: usize = 3;
const ECHO: usize = 4;
const CONTEXT_VISITS: usize = ECHO + 4;
const TURNOUT: usize = CONTEXT_VISITS + CONTEXTS;
const LAST_GAP: usize = TURNOUT + BALLOTS;
const OTHER: usize = LAST_GAP + 1;
const JUST_SEEN: usize = OTHER + 1;
const RECENCY: usize = JUST_SEEN + 4;
const LOG_AGE: usize = RECENCY + 1;
const LOG_COUNT: usize = LOG_AGE + 1;
const RETURN: usize = LOG_COUNT + 1;
const RETURN_CHANCES: usize = RETURN + 1;
const FREQUENCY: usize = RETURN_CHANCES + 1;
const LONGEST_MATCH: usize = FREQUENCY + FADING.len();
const MATCH_LENGTH: usize = LONGEST_MATCH + 1;
const FULL_TURN: usize = MATCH_LENGTH + 1;
const SAME_PAIR: usize = FULL_TURN + 1;
const ANALOGY: usize = SAME_PAIR + 1;
const GAP: usize = ANALOGY + BALLOTS;
const USUAL_GAP: usize = GAP + 1;
const DUE: usize = USUAL_GAP + 1;
const IN_LAST_GAP: usize = DUE + 1;
const SUCCESSOR: usize = IN_LAST_GAP + 1;
pub(super) const FEATURES: usize = SUCCESSOR + 2 * CONTEXTS;

/// A feature that is not zero.
#[derive(Clone, Copy, Debug)]
pub(super) struct Clue {
    pub candidate: u16,
    pub feature: u16,
    pub value: f32,
}

/// Candidate 0 stands for every token that is not listed.
#[derive(Clone, Debug, Default)]
pub(super) struct Evidence {
    tokens: Vec<u32>,
    /// The index of each token that is a candidate, and otherwise 0.
    indices: Vec<u16>,
    /// The features that all candidates share.
    pub situation: [f32; OTHER],
    pub clues: Vec<Clue>,
}

impl Evidence {
    pub fn candidates(&self) -> impl Iterator<Item = u32> {
        self.tokens.iter().copied()
    }

    pub fn candidate_count(&self) -> usize {
        self.tokens.len() + 1
    }

    pub fn index_of(&self, token: u32) -> usize {
        self.indices.get(token as usize).map_or(0, |&index| index.into())
    }

    /// A copy for fitting, which cannot look tokens up and so is small however many there are.
    pub fn without_indices(&self) -> Self {
        Self {
            tokens: self.tokens.clone(),
            indices: Vec::new(),
            clues: self.clues.clone(),
            ..*self
        }
    }

    fn clear(&mut self) {
        self.tokens.drain(..).for_each(|token| self.indices[token as usize] = 0);
        self.clues.clear();
        self.situation = [0.0; OTHER];
    }

    /// Makes `token` a candidate, if it is none yet.
    fn nominate(&mut self, token: u32) -> usize {
        match self.index_of(token) {
            0 => {
                self.tokens.push(token);
                self.indices.resize(self.indices.len().max(token as usize + 1), 0);
                self.indices[token as usize] = self.tokens.len() as u16;
                self.tokens.len()
            }
            index => index,
        }
    }

    fn note(&mut self, candidate: usize, feature: usize, value: f32) {
        self.clues.push(Clue { candidate: candidate as u16, feature: feature as u16, value });
    }
}

/// A token's counts as they stood when it was last seen.
#[derive(Clone, Copy, Default)]
struct Sighting {
    time: u64,
    total: f32,
    faded: [f32; FADING.len()],
    /// The time since it was seen before that, and a fading mean of such gaps' [`log_time`].
    gap: u64,
    usual_gap: f32,
    /// For each rank among the recent tokens: how often it came next from there, and how often not.
    returns: [[f32; 2]; RANKS],
}

impl Sighting {
    fn faded_at(&self, time: u64) -> [f32; FADING.len()] {
        // Past this the factor is nothing, and would only risk subnormal numbers.
        let kept = |rate: f32| (rate.ln() * (time - self.time) as f32).max(-30.0).exp();
        std::array::from_fn(|index| self.faded[index] * kept(FADING[index]))
    }
}

/// Everything that watches the history and has a view on the next token.
#[derive(Clone, Default)]
pub(super) struct Witnesses {
    contexts: Contexts,
    matches: Matches,
    sightings: Vec<Sighting>,
    /// Distinct tokens, newest first.
    recent: Vec<u32>,
    /// The share of recent tokens that were new.
    novelty: f32,
    time: u64,
}

impl Witnesses {
    /// Up to `count` of the latest tokens.
    pub fn recent(&self, count: usize) -> &[u32] {
        &self.matches.history[self.matches.history.len().saturating_sub(count)..]
    }

    pub fn push(&mut self, token: u32) {
        self.contexts.push(token);
        self.matches.push(token);
        self.time += 1;
        self.sightings.resize(self.sightings.len().max(token as usize + 1), Sighting::default());
        for (rank, &other) in self.recent.iter().enumerate() {
            let returns = &mut self.sightings[other as usize].returns[rank.min(RANKS - 1)];
            *returns = returns.map(|count| (0.97 * count).max(1e-6));
            returns[usize::from(other != token)] += 1.0;
        }
        let seen = &mut self.sightings[token as usize];
        self.novelty = (0.95 * self.novelty).max(1e-6) + if seen.total == 0.0 { 0.05 } else { 0.0 };
        let faded = seen.faded_at(self.time).map(|count| count + 1.0);
        let gap = self.time - seen.time;
        let kept = if seen.total < 2.0 { 0.0 } else { 0.8 };
        let usual_gap = kept * seen.usual_gap + (1.0 - kept) * log_time(gap);
        *seen =
            Sighting { time: self.time, total: seen.total + 1.0, faded, gap, usual_gap, ..*seen };
        self.recent.retain(|&other| other != token);
        self.recent.insert(0, token);
        self.recent.truncate(RECENT);
    }

    pub fn testify(&self, evidence: &mut Evidence) {
        evidence.clear();
        for &token in &self.recent {
            evidence.nominate(token);
        }
        evidence.situation[BIAS] = 1.0;
        evidence.situation[AGE_OF_HISTORY] = squash(self.time as f32, 500.0);
        evidence.situation[NOVELTY] = self.novelty.sqrt();
        if let [earlier @ .., last] = self.recent(1 + CONTEXT_VISITS - ECHO) {
            for (back, token) in earlier.iter().rev().enumerate() {
                evidence.situation[ECHO + back] = f32::from(token == last);
            }
        }
        evidence.note(0, OTHER, 1.0);
        for (context, row) in self.contexts.rows() {
            evidence.situation[CONTEXT_VISITS + context] = squash(row.totals[1], 4.0);
            for &(token, [quick, slow]) in row.successors() {
                let candidate = evidence.nominate(token);
                let feature = SUCCESSOR + 2 * context;
                evidence.note(candidate, feature, quick / (row.totals[0] + 0.5));
                evidence.note(candidate, feature + 1, (slow / (row.totals[1] + 1.0)).sqrt());
            }
        }
        self.testify_of_matches(evidence);
        self.testify_of_analogies(evidence);
        self.testify_of_habits(evidence);
    }

    /// How lately, how often and how regularly each candidate came.
    fn testify_of_habits(&self, evidence: &mut Evidence) {
        let last_gap = self.recent.first().map_or(1, |&last| self.sightings[last as usize].gap);
        evidence.situation[LAST_GAP] = log_time(last_gap);
        for candidate in 1..evidence.candidate_count() {
            let seen = &self.sightings[evidence.tokens[candidate - 1] as usize];
            let age = self.time - seen.time;
            if age < (RECENCY - JUST_SEEN) as u64 {
                evidence.note(candidate, JUST_SEEN + age as usize, 1.0);
            }
            if candidate <= self.recent.len() {
                evidence.note(candidate, RECENCY, 1.0 / (candidate as f32).sqrt());
                let [hits, misses] = seen.returns[candidate.min(RANKS) - 1];
                evidence.note(candidate, RETURN, (hits / (hits + misses + 1.0)).sqrt());
                evidence.note(candidate, RETURN_CHANCES, squash(hits + misses, 6.0));
            }
            evidence.note(candidate, LOG_AGE, log_time(age + 1));
            if (1..last_gap).contains(&age) {
                evidence.note(candidate, IN_LAST_GAP, 1.0);
            }
            if seen.total > 1.0 {
                evidence.note(candidate, GAP, log_time(seen.gap));
                evidence.note(candidate, USUAL_GAP, seen.usual_gap);
                if age + 1 == seen.gap {
                    evidence.note(candidate, DUE, 1.0);
                }
            }
            evidence.note(candidate, LOG_COUNT, seen.total.ln().min(6.0) / 3.0);
            for (index, count) in seen.faded_at(self.time).into_iter().enumerate() {
                let steps = (self.time as f32).min(1.0 / (1.0 - FADING[index]));
                evidence.note(candidate, FREQUENCY + index, (count / steps).sqrt());
            }
        }
    }

    fn testify_of_analogies(&self, evidence: &mut Evidence) {
        let mut votes = vec![Votes::default(); evidence.candidate_count()];
        for (votes, &token) in votes[1..].iter_mut().zip(&self.recent) {
            let age = self.time - self.sightings[token as usize].time;
            votes.presence = FADING[0].powi(age.min(40) as i32);
        }
        analogies::vote(self.recent(analogies::REACH), |it| evidence.index_of(it), &mut votes);
        for ballot in 0..BALLOTS {
            let total = votes.iter().map(|it| it.ballots[ballot]).sum::<f32>() + 1e-9;
            evidence.situation[TURNOUT + ballot] = squash(total.sqrt(), 0.4);
            for (candidate, own) in votes.iter().map(|it| it.ballots[ballot]).enumerate() {
                evidence.note(candidate, ANALOGY + ballot, 2.0 * (own / total).sqrt());
            }
        }
    }

    fn testify_of_matches(&self, evidence: &mut Evidence) {
        let Matches { history, longest, places, .. } = &self.matches;
        let Some(longest) = longest else { return };
        let strength = 2.0 * squash(longest.length as f32, 12.0);
        let candidate = evidence.nominate(history[longest.next]);
        evidence.situation[MATCH_STRENGTH] = strength;
        evidence.note(candidate, LONGEST_MATCH, 1.0);
        evidence.note(candidate, MATCH_LENGTH, strength);
        if longest.length >= history.len() - longest.next {
            evidence.note(candidate, FULL_TURN, strength);
        }
        let uses = places.iter().filter(|place| place.length >= 2);
        let vote = 1.0 / (uses.clone().count() as f32 + 0.5);
        for place in uses {
            let candidate = evidence.nominate(history[place.next]);
            evidence.note(candidate, SAME_PAIR, vote);
        }
    }
}

/// Maps a time of one token or more into 0..=2.
fn log_time(time: u64) -> f32 {
    (time as f32).ln().min(8.0) / 4.0
}

/// Maps a count into 0..1, and `half` to the middle.
fn squash(count: f32, half: f32) -> f32 {
    count / (count + half)
}
