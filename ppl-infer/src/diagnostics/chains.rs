//! Rank-normalised split R-hat and effective sample sizes (Vehtari, Gelman, Simpson, Carpenter and
//! Bürkner, 2021).

use std::cell::RefCell;
use std::f64::consts::SQRT_2;
use std::ops::Range;

use statrs::function::erf::erfc_inv;

use super::autocovariance::{first_autocovariances, mean_autocovariance};

/// The first and last halves of each chain, so that a drift shows as a disagreement.
pub(crate) struct SplitChains {
    values: Vec<f64>,
    /// Of each half.
    length: usize,
}

impl SplitChains {
    /// Cuts `chains` to the length of the shortest. `None` if that has under four draws.
    pub fn new(chains: &[Vec<f64>]) -> Option<Self> {
        let shortest = chains.iter().map(Vec::len).min().filter(|&shortest| shortest >= 4)?;
        let length = shortest / 2;
        let halves =
            chains.iter().flat_map(|own| [&own[..length], &own[shortest - length..shortest]]);
        Some(Self { values: halves.collect::<Vec<_>>().concat(), length })
    }

    pub fn map(&self, change: impl Fn(f64) -> f64) -> Self {
        Self { values: self.values.iter().copied().map(change).collect(), length: self.length }
    }

    /// R-hat, as the larger of those for location and for scale, and the bulk ESS.
    pub fn rhat_and_bulk_ess(&self) -> (f64, f64) {
        // A chain that stays put repeats its value, and each stay need be sorted only once.
        let mut end = 0;
        let stays = self.values.chunk_by(|left, right| left.total_cmp(right).is_eq()).map(|stay| {
            end += stay.len();
            (stay[0], end - stay.len()..end)
        });
        let mut stays: Vec<_> = stays.collect();
        stays.sort_unstable_by(|left, right| left.0.total_cmp(&right.0));
        let (scores, median) = self.normal_scores(&stays);
        // The distances fall and then rise, and the stable sort only has to merge the two runs.
        stays.iter_mut().for_each(|stay| stay.0 = (stay.0 - median).abs());
        let nearest = (0..stays.len()).min_by(|&a, &b| stays[a].0.total_cmp(&stays[b].0));
        stays[..nearest.unwrap_or(0)].reverse();
        stays.sort_by(|left, right| left.0.total_cmp(&right.0));
        let (folded, _) = self.normal_scores(&stays);
        (scores.rhat().max(folded.rhat()), scores.ess())
    }

    /// Each value replaced by the normal quantile of its rank among the sorted `stays`; and their median.
    fn normal_scores(&self, stays: &[(f64, Range<usize>)]) -> (Self, f64) {
        let count = self.values.len();
        let (mut scores, mut below, mut median) = (vec![0.0; count], 0, 0.0);
        for ties in stays.chunk_by(|left, right| left.0 >= right.0) {
            let tied: usize = ties.iter().map(|(_, places)| places.len()).sum();
            let score = normal_score(2 * below + tied + 1, count);
            for (_, places) in ties {
                scores[places.clone()].fill(score);
            }
            for middle in [count / 2 - 1, count / 2] {
                if (below..below + tied).contains(&middle) {
                    median += ties[0].0 / 2.0;
                }
            }
            below += tied;
        }
        (Self { values: scores, length: self.length }, median)
    }

    /// The mean variance within a half, and the estimate of the posterior's variance that adds the
    /// variance between halves.
    fn variances(&self) -> (f64, f64) {
        let halves = || self.values.chunks(self.length);
        let within = mean(&halves().map(variance).collect::<Vec<_>>());
        let between = variance(&halves().map(mean).collect::<Vec<_>>());
        (within, within * (self.length - 1) as f64 / self.length as f64 + between)
    }

    /// NaN for a constant.
    pub fn rhat(&self) -> f64 {
        let (within, overall) = self.variances();
        if self.is_constant() { f64::NAN } else { (overall / within).sqrt() }
    }

    fn is_constant(&self) -> bool {
        self.values.iter().all(|value| value.total_cmp(&self.values[0]).is_eq())
    }

    /// How many independent draws would give the mean as precisely.
    pub fn ess(&self) -> f64 {
        let count = self.values.len() as f64;
        if self.is_constant() {
            return count;
        }
        let centre = |half: &[f64]| {
            let mean = mean(half);
            half.iter().map(|value| value - mean).collect()
        };
        let centred: Vec<Vec<f64>> = self.values.chunks(self.length).map(centre).collect();
        // The lags that fit in the transform's padding are nearly always enough, at half the cost.
        let spare = ((self.length + 4).next_power_of_two() - self.length).min(self.length);
        let by_transform = |lags| self.correlation_time(&mean_autocovariance(&centred, lags));
        let time = self
            .correlation_time(&first_autocovariances(&centred))
            .or_else(|| [spare, self.length].into_iter().find_map(by_transform));
        count / time.unwrap_or(f64::NAN).max(count.log10().recip())
    }

    /// Geyer's initial monotone sequence estimate, or `None` if it needs more lags.
    fn correlation_time(&self, autocovariance: &[f64]) -> Option<f64> {
        let (within, overall) = self.variances();
        let correlation = |lag: usize| match lag {
            0 => Some(1.0),
            _ => Some(1.0 - (within - autocovariance.get(lag)?) / overall),
        };
        let (mut time, mut least, mut lag) = (-1.0, f64::INFINITY, 0);
        loop {
            let even = correlation(lag)?;
            let pair = even + correlation(lag + 1)?;
            if pair <= 0.0 || lag + 4 >= self.length {
                return Some(time + if pair >= 0.0 { even } else { even.max(0.0) });
            }
            least = least.min(pair);
            time += 2.0 * least;
            lag += 2;
        }
    }
}

/// The normal quantile of half of `twice_rank` among `count`. Every column of a run needs the same
/// ones, so those of a short run are kept.
fn normal_score(twice_rank: usize, count: usize) -> f64 {
    const MOST_KEPT: usize = 1 << 15;
    thread_local!(static KNOWN: RefCell<Vec<f64>> = const { RefCell::new(Vec::new()) });
    let score = || -SQRT_2 * erfc_inv((twice_rank as f64 - 0.75) / (count as f64 + 0.25));
    if count > MOST_KEPT {
        return score();
    }
    KNOWN.with_borrow_mut(|known| {
        if known.len() != 2 * count + 1 {
            *known = vec![f64::NAN; 2 * count + 1];
        }
        if known[twice_rank].is_nan() {
            known[twice_rank] = score();
        }
        known[twice_rank]
    })
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn variance(values: &[f64]) -> f64 {
    let mean = mean(values);
    values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (values.len() - 1) as f64
}
