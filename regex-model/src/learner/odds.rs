//! The model's parameters: for each kind of user, the odds of each way to make each choice.
//!
//! Every random step of the prior and of the typist is one [`Chance::choice`]. A table lists the
//! ways to make it, such as "repeat the last key" or "any digit". Way `j` is taken in proportion to
//! its odds θⱼ times how open it is, and then gives an outcome from a fixed distribution:
//!
//! P(outcome) = Σ θⱼ hitⱼ / Σ θⱼ openⱼ, where hitⱼ sums to openⱼ over all outcomes.
//!
//! So the model is normalised whatever the odds are.

use std::array;
use std::f32::consts::{FRAC_1_SQRT_2, LN_2};
use std::ops::{Mul, MulAssign};
use std::sync::{Arc, LazyLock};

use ppl_infer::prelude::Random;
use rustc_hash::FxHashMap;

/// The kinds of user. Each has its own taste in regexes and its own way with examples.
pub const USERS: [&str; 8] =
    ["casual", "exercise", "puzzle", "form", "everyday", "cells", "column", "log"];
pub(super) const KINDS: usize = USERS.len();

/// What is being chosen. Each has a table for each of its situations.
#[derive(Clone, Copy)]
pub(super) enum Topic {
    Lesson,
    More,
    Next,
    Form,
    Count,
    Optional,
    Key,
    Skip,
    Reuse,
    Times,
    Branch,
    Fault,
    Miss,
    Rule,
}

const ATOMS: &str = "letter mark digits letters wide set group whole negated digit later-wide";

/// For each [`Topic`]: its name, its situations, and its ways, with `|` if they differ by situation.
const TOPICS: [(&str, &str, &str); 14] = [
    ("lesson", "any", "unchecked no-negative few-negatives many-negatives"),
    ("more", "none one few many group-one group-more branch list all-optional", "stop go"),
    (
        "next",
        "word number mark digits letters wide other start group branch list",
        "word number mark digits letters mixed wide set field group choice",
    ),
    (
        "form",
        "word number mark digits letters mixed wide set field group choice",
        "letter abc lower upper mixed known earlier | digit bit spelled earlier | space mark set earlier \
         | digit range earlier | lower upper both script range earlier \
         | alnum hex with-marks earlier | any not-marks not-key not-class earlier \
         | alike unlike pair named earlier | named integers any-case earlier | new earlier | two more earlier",
    ),
    (
        "count",
        ATOMS,
        "once plus few many two-or-more at-least up-to-few up-to two-to-few three-four between earlier",
    ),
    (
        "optional",
        "letter mark digits letters wide set group whole negated digit later-wide lone-group several",
        "no yes",
    ),
    (
        "key",
        "positive negative positive-text negative-text",
        "digit lower upper space mark foreign block seen-block repeat repeat-on next next-on first last common \
         seen after-one after-three after-seven column",
    ),
    ("skip", "bounded open negative", "skip keep skip-as-before keep-as-before"),
    ("reuse", "positive negative field negative-field", "fresh again again-and-again"),
    (
        "times",
        "bounded open bounded-char open-char group",
        "least most new-least new-most short middling long before near-before",
    ),
    ("branch", "choice field words", "first any unshown before"),
    ("fault", "any", "one-fewer one-more fewer more replace insert"),
    ("miss", "negative positive", "one-fault two-faults before after text word placeholder"),
    ("rule", "scant few many", "plain twist list"),
];

/// One way to make a choice: the mass that it gives to the outcome, and to all that are allowed.
pub(super) type Way = (f32, f32);

/// A way that is open, and gives the outcome if `is_hit`.
pub(super) fn way(is_hit: bool) -> Way {
    (f32::from(is_hit), 1.0)
}

/// The odds of every way, for each kind of user.
#[derive(Clone, Debug)]
pub(super) struct Odds {
    pub ways: Vec<[f32; KINDS]>,
    /// Where each table starts, by topic and situation.
    starts: Vec<Vec<usize>>,
}

impl Odds {
    pub fn fitted() -> Arc<Self> {
        static FITTED: LazyLock<Arc<Odds>> =
            LazyLock::new(|| Arc::new(Odds::read(include_str!("odds.txt"))));
        FITTED.clone()
    }

    /// Reads lines such as `next start word 0.2 log*3`: a way, its odds, and the factors of the
    /// users who depart from them. A way that has no line has odds of one.
    pub fn read(text: &str) -> Self {
        let lines: FxHashMap<Vec<&str>, Vec<&str>> = (text.lines())
            .map(str::split_whitespace)
            .map(|words| (words.clone().take(3).collect(), words.skip(3).collect()))
            .collect();
        let (mut ways, mut starts) = (Vec::new(), vec![Vec::new(); TOPICS.len()]);
        for (topic, names) in Self::tables() {
            starts[topic].push(ways.len());
            ways.extend(names.iter().map(|name| {
                USERS.map(|user| {
                    let words = lines.get(&name[..]).into_iter().flatten();
                    let own = words.map(|it| it.trim_start_matches(user).trim_start_matches('*'));
                    own.filter_map(|factor| factor.parse::<f32>().ok()).product()
                })
            }));
        }
        Self { ways, starts }
    }

    /// The odds with every user of the kind `user`.
    pub fn of(&self, user: &str) -> Self {
        let kind = USERS.iter().position(|&other| other == user).unwrap_or(0);
        Self {
            ways: self.ways.iter().map(|odds| [odds[kind]; KINDS]).collect(),
            starts: self.starts.clone(),
        }
    }

    /// Each table in order, with the number of its topic and the full names of its ways.
    pub fn tables() -> impl Iterator<Item = (usize, Vec<[&'static str; 3]>)> {
        TOPICS.iter().enumerate().flat_map(|(number, &(topic, situations, ways))| {
            situations.split(' ').zip(ways.split('|').cycle()).map(move |(situation, ways)| {
                (number, ways.split_whitespace().map(|way| [topic, situation, way]).collect())
            })
        })
    }

    pub fn table(&self, topic: Topic, situation: usize) -> usize {
        self.starts[topic as usize][situation]
    }

    /// The sums Σ θⱼ hitⱼ and Σ θⱼ openⱼ.
    #[inline]
    pub fn sums(&self, table: usize, ways: &[Way]) -> ([f32; KINDS], [f32; KINDS]) {
        let (mut hits, mut opens) = ([0.0; KINDS], [0.0; KINDS]);
        for (odds, &(hit, open)) in self.ways[table..][..ways.len()].iter().zip(ways) {
            // Tiny numbers are very slow to multiply.
            let hit = if hit < 1e-25 { 0.0 } else { hit };
            hits = array::from_fn(|user| hits[user] + odds[user] * hit);
            opens = array::from_fn(|user| opens[user] + odds[user] * open);
        }
        (hits, opens)
    }

    /// Draws one of a table's ways.
    pub fn pick(&self, table: usize, user: usize, opens: &[f32], random: &mut Random) -> usize {
        let weights = self.ways[table..].iter().zip(opens).map(|(odds, open)| odds[user] * open);
        random.pick(&weights.map(f64::from).collect::<Vec<_>>())
    }
}

/// A probability for each kind of user. Fitting has a type of its own, which records its history.
pub(super) trait Chance: Copy + Mul<Output = Self> + MulAssign {
    fn choice(odds: &Odds, table: usize, ways: &[Way]) -> Self;
    fn from_log(log: f32) -> Self;
    /// The sum.
    fn or(self, other: Self) -> Self;
    fn logs(self) -> Logs;

    fn certain() -> Self {
        Self::from_log(0.0)
    }
}

/// Probabilities as their logarithms.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Logs(pub [f32; KINDS]);

impl Logs {
    pub const NEVER: Self = Self([f32::NEG_INFINITY; KINDS]);

    pub fn best(self) -> f32 {
        self.0.into_iter().fold(f32::NEG_INFINITY, f32::max)
    }

    /// The logarithm of the sum over the kinds of user.
    pub fn total(self) -> f32 {
        self.0.into_iter().fold(f32::NEG_INFINITY, log_add)
    }

    pub fn over(self, other: Self) -> Self {
        Self(array::from_fn(|user| self.0[user] - other.0[user]))
    }
}

fn log_add(a: f32, b: f32) -> f32 {
    let gap = (a - b).abs();
    // A wider gap is lost in rounding, and one between two impossible things is NaN.
    if gap < 14.0 { a.max(b) + (1.0 + (-gap).exp()).ln() } else { a.max(b) }
}

/// The logarithm, in a form that the compiler works out for all the users at once.
fn ln(x: f32) -> f32 {
    let exponent = (x.to_bits() as i32 - FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let near_one = f32::from_bits((x.to_bits() as i32 - (exponent << 23)) as u32);
    let t = (near_one - 1.0) / (near_one + 1.0);
    let series = t * (2.0 + t * t * (2.0 / 3.0 + t * t * (0.4 + t * t * (2.0 / 7.0))));
    if x > 0.0 { exponent as f32 * LN_2 + series } else { f32::NEG_INFINITY }
}

impl Chance for Logs {
    #[inline]
    fn choice(odds: &Odds, table: usize, ways: &[Way]) -> Self {
        let (hits, opens) = odds.sums(table, ways);
        Self(array::from_fn(|user| ln(hits[user] / opens[user].max(f32::MIN_POSITIVE))))
    }

    fn from_log(log: f32) -> Self {
        Self([log; KINDS])
    }

    fn or(self, other: Self) -> Self {
        Self(array::from_fn(|user| log_add(self.0[user], other.0[user])))
    }

    fn logs(self) -> Self {
        self
    }
}

impl Mul for Logs {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self(array::from_fn(|user| self.0[user] + other.0[user]))
    }
}

impl MulAssign for Logs {
    fn mul_assign(&mut self, other: Self) {
        *self = *self * other;
    }
}

/// A fixed distribution of whole numbers.
#[derive(Clone, Copy)]
pub(super) enum Spread {
    /// From the first to the second, all alike.
    Even(usize, usize),
    /// The first plus `n` or more has probability (scale / (scale + n))³, so none is very unlikely.
    Tail(usize, f64),
}

impl Spread {
    pub fn chance(self, n: usize) -> f64 {
        match self {
            Self::Even(low, high) if (low..=high).contains(&n) => 1.0 / (high - low + 1) as f64,
            Self::Tail(low, scale) if n >= low => {
                let reaches = |n: usize| (scale / (scale + (n - low) as f64)).powi(3);
                reaches(n) - reaches(n + 1)
            }
            _ => 0.0,
        }
    }

    pub fn draw(self, random: &mut Random) -> usize {
        match self {
            Self::Even(low, high) => low + random.below(high - low + 1),
            Self::Tail(low, scale) => {
                low + (scale / (1.0 - random.uniform()).cbrt() - scale) as usize
            }
        }
    }
}

/// Draws from `outcomes`, whose probabilities for this user sum to one.
pub(super) fn draw<T: Copy>(
    outcomes: impl IntoIterator<Item = T>,
    user: usize,
    random: &mut Random,
    chance: impl Fn(T) -> Logs,
) -> Option<T> {
    /// What rounding may leave over in an endless list.
    const SLACK: f64 = 1e-5;
    let (mut left, mut last) = (random.uniform() * (1.0 - SLACK), None);
    for outcome in outcomes {
        let mass = f64::from(chance(outcome).0[user]).exp();
        last = if mass > 0.0 { Some(outcome) } else { last };
        left -= mass;
        if left < 0.0 {
            break;
        }
    }
    last
}
