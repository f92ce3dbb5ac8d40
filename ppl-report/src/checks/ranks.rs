//! Whether ranks are uniform, by their number below each of a row of levels.

use ppl_infer::prelude::{Binomial, Distribution};

use super::data::mean;

/// The most that a sound model and algorithm fail, over all columns together.
const FALSE_ALARMS: f64 = 0.01;
/// The ranks are counted below each multiple of one over this.
const LEVELS: usize = 20;

/// Where the true values of one column fell in their posteriors.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ranks {
    /// The column.
    pub name: String,
    /// The posterior probability below each true value, with ties split at random. These should be
    /// uniform.
    pub ranks: Vec<f64>,
    /// Whether they are too far from it for chance.
    pub fails: bool,
    /// The chance that each count of ranks is held to, in each direction.
    threshold: f64,
}

impl Ranks {
    /// Judges the ranks of each column, and puts the worst first.
    pub(super) fn judge(all: Vec<(String, Vec<f64>)>) -> Vec<Self> {
        let threshold = FALSE_ALARMS / (2 * (LEVELS - 1) * all.len()) as f64;
        let judge = |(name, ranks)| {
            let own = Self { name, ranks, fails: false, threshold };
            let chance = own.chance();
            (chance, Self { fails: chance < threshold, ..own })
        };
        let mut judged: Vec<_> = all.into_iter().map(judge).collect();
        judged.sort_by(|left, right| left.0.total_cmp(&right.0));
        judged.into_iter().map(|(_, own)| own).collect()
    }

    /// Each level, with the number of ranks below it and the chance of every such number.
    fn counts(&self) -> impl Iterator<Item = (f64, usize, Vec<f64>)> {
        (1..LEVELS).map(|step| {
            let level = step as f64 / LEVELS as f64;
            let binomial = Binomial::new(self.ranks.len(), level);
            let chances = (0..=self.ranks.len()).map(|count| binomial.log_prob(&count).exp());
            (level, self.ranks.iter().filter(|&&rank| rank < level).count(), chances.collect())
        })
    }

    /// The least chance, among the levels, of a count so far to its side.
    fn chance(&self) -> f64 {
        let tail = |(_, count, chances): (_, usize, Vec<f64>)| {
            chances[..=count].iter().sum::<f64>().min(chances[count..].iter().sum())
        };
        self.counts().map(tail).fold(1.0, f64::min)
    }

    /// Each level, with the excess share of ranks below it, and the least and most that pass.
    pub(crate) fn excesses(&self) -> impl Iterator<Item = (f64, [f64; 3])> {
        self.counts().map(|(level, count, chances)| {
            let failing = |chances: &mut dyn Iterator<Item = &f64>| {
                let mut tail = 0.0;
                chances
                    .take_while(|&own| {
                        tail += own;
                        tail < self.threshold
                    })
                    .count()
            };
            let runs = self.ranks.len();
            let band = (failing(&mut chances.iter()), runs - failing(&mut chances.iter().rev()));
            (level, [count, band.0, band.1].map(|own| own as f64 / runs as f64 - level))
        })
    }

    /// The likeliest way in which its posteriors are wrong.
    pub(super) fn fault(&self) -> &'static str {
        // Each has a variance of one for a uniform rank.
        let score = |of: fn(f64) -> f64| {
            mean(&self.ranks.iter().map(|rank| of(rank - 0.5)).collect::<Vec<_>>())
        };
        let shift = score(|own| 12_f64.sqrt() * own);
        let scatter = score(|own| 180_f64.sqrt() * (own * own - 1.0 / 12.0));
        // Ranks that are all on one side are far out too.
        match (1.5 * shift.abs() > scatter.abs(), shift > 0.0, scatter > 0.0) {
            (true, true, _) => "too low",
            (true, false, _) => "too high",
            (false, _, true) => "too narrow",
            (false, _, false) => "too wide",
        }
    }
}
