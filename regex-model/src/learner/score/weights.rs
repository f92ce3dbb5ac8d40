//! The kinds of user, and the fitted weight of each feature for each of them.

use std::fmt::{self, Display, Formatter};
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::{Feature, Tally};

/// Who wrote the examples. The learner is never told: it sums over all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UserKind {
    /// Teaches a short, loose rule, such as "ends in s".
    Casual,
    /// Wants to validate input, and lists the cases that worry them.
    Programmer,
    /// Teaches a row of counted fields, with as few examples as will do.
    Teacher,
    /// Has many valid and invalid entries of a strict format.
    Form,
    /// Pastes cells from a table.
    Column,
    /// Has strings that a program drew at random.
    Generator,
    /// Sets an exercise over two or three letters.
    Textbook,
    /// Pastes a few strings from their work, and seldom a negative.
    Everyday,
}

impl UserKind {
    /// Every kind, in order.
    pub const ALL: [Self; 8] = [
        Self::Casual,
        Self::Programmer,
        Self::Teacher,
        Self::Form,
        Self::Column,
        Self::Generator,
        Self::Textbook,
        Self::Everyday,
    ];
}

/// A number for each [`UserKind`].
pub(crate) type KindScores = [f32; UserKind::ALL.len()];

/// The model's weights. They print as the file that the crate is built with.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights(pub(crate) Vec<KindScores>);

impl Weights {
    /// The weights that the crate is built with.
    #[must_use]
    pub fn fitted() -> &'static Self {
        static FITTED: LazyLock<Weights> =
            LazyLock::new(|| Weights::read(include_str!("weights.txt")));
        &FITTED
    }

    /// The weights that fitting starts from, alike for every kind of user.
    #[must_use]
    pub fn unfitted() -> Self {
        Self(Feature::entries().map(|(table, index)| [table.start()[index]; _]).collect())
    }

    /// A feature that the text lacks keeps its starting weight, so that one can be added and fitted.
    fn read(text: &str) -> Self {
        let tables: FxHashMap<String, Feature> =
            Feature::ALL.iter().map(|&table| (format!("{table:?}"), table)).collect();
        let entry = |line: &str| {
            let mut words = line.split_whitespace();
            let table = *tables.get(words.next()?)?;
            let index = words.next()?.parse().ok().filter(|&index| index < table.len())?;
            let row: Vec<f32> = words.map(str::parse).collect::<Result<_, _>>().ok()?;
            Some((table.at(index), row.try_into().ok()?))
        };
        let mut weights = Self::unfitted();
        for (place, row) in text.lines().filter_map(entry) {
            weights.0[place] = row;
        }
        weights
    }
}

impl Display for Weights {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(
            out,
            "# Written by the fit_regex_learner example: a table of features.rs, an entry, and"
        )?;
        writeln!(out, "# its weight for each of {:?}.", UserKind::ALL)?;
        for ((table, index), row) in Feature::entries().zip(&self.0) {
            write!(out, "{:<20}", format!("{table:?} {index}"))?;
            row.iter().try_for_each(|weight| write!(out, " {weight:7.3}"))?;
            writeln!(out)?;
        }
        Ok(())
    }
}

/// Sums weighted features for every kind of user at once.
pub(crate) struct Scorer<'w> {
    weights: &'w [KindScores],
    pub scores: KindScores,
}

impl<'w> Scorer<'w> {
    pub fn new(weights: &'w Weights) -> Self {
        Self { weights: &weights.0, scores: KindScores::default() }
    }

    #[inline]
    pub fn add_at(&mut self, place: usize, value: f32) {
        for (score, weight) in self.scores.iter_mut().zip(&self.weights[place]) {
            *score += weight * value;
        }
    }
}

impl Tally for Scorer<'_> {
    #[inline]
    fn add(&mut self, feature: Feature, index: usize, value: f32) {
        self.add_at(feature.at(index), value);
    }
}
