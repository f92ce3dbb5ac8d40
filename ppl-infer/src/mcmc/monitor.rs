//! Whether chains agree about their choices, whatever the model returns.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::diagnostics::SplitChains;
use crate::execution::record::{Address, Choice, Execution};

/// A number that is read off an execution.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Probe {
    LogLikelihood,
    Count,
    /// A coordinate of the choice at an address, in a step.
    Choice(Address, u32, usize),
}

/// One chain's readings, at even intervals.
#[derive(Default)]
pub(super) struct Monitor {
    series: IndexMap<Probe, Vec<f64>, FxBuildHasher>,
    readings: usize,
}

/// How many readings were made, and each probe's, in the order of the first reading.
pub(super) type Readings = (usize, Vec<Vec<f64>>);

/// The worst diagnostics among the probes that varied.
#[derive(Clone, Copy)]
pub(super) struct Verdict {
    pub rhat: f64,
    pub ess: f64,
    /// The R-hat of the log-likelihood, which relabelling a mixture's parts does not raise.
    pub rhat_of_fit: f64,
}

impl Monitor {
    pub fn read(&mut self, at: &Execution) {
        const MOST_PARAMETERS: usize = 64;
        const MOST_COORDINATES: usize = 8;
        let mut note = |probe, value| {
            let series = self.series.entry(probe).or_default();
            if series.len() == self.readings {
                series.push(value);
            }
        };
        note(Probe::LogLikelihood, at.log_weight());
        note(Probe::Count, at.count() as f64);
        // Hyperparameters come first, and mix the slowest.
        let (first, rest) =
            at.parameters().split_at(at.parameters().len().min(MOST_PARAMETERS / 4));
        let stride = rest.len().div_ceil(MOST_PARAMETERS - first.len()).max(1);
        let in_folds = at.parameters().len()..at.count();
        let ends =
            [in_folds.start, in_folds.start.midpoint(in_folds.end), in_folds.end.saturating_sub(1)];
        let ends =
            ends.into_iter().filter(|index| in_folds.contains(index)).map(|index| at.nth(index).1);
        for Choice { address, step, value, support, .. } in
            first.iter().chain(rest.iter().step_by(stride)).chain(ends)
        {
            let probe = |coordinate| Probe::Choice(*address, *step, coordinate);
            match (value.number(), support) {
                (Some(number), _) => note(probe(0), number),
                (None, support) if support.dimension() > 0 => {
                    _ = value.with(|all: &Vec<f64>| {
                        (0..MOST_COORDINATES)
                            .zip(all)
                            .for_each(|(index, &own)| note(probe(index), own));
                    });
                }
                _ => {}
            }
        }
        self.readings += 1;
    }

    pub fn readings(&self) -> Readings {
        (self.readings, self.series.values().cloned().collect())
    }

    /// Takes one in `sparser` of the readings of a monitor whose first was the same as this one's.
    pub fn restore(&mut self, (count, all): Readings, sparser: usize) {
        self.readings = count.div_ceil(sparser);
        for (series, saved) in self.series.values_mut().zip(all) {
            *series = saved.into_iter().step_by(sparser).collect();
        }
    }

    /// Judges the probes that every reading of every chain has. `None` if there are too few readings.
    pub fn judge(chains: &[&Self]) -> Option<Verdict> {
        let mut worst = Verdict { rhat: 1.0, ess: f64::INFINITY, rhat_of_fit: 1.0 };
        for probe in chains.first().filter(|first| first.readings >= 4)?.series.keys() {
            let whole = |own: &&Self| {
                own.series.get(probe).filter(|all| all.len() == own.readings).cloned()
            };
            let Some(series) = chains.iter().map(whole).collect::<Option<Vec<_>>>() else {
                continue;
            };
            let (rhat, ess) = SplitChains::new(&series)?.rhat_and_bulk_ess();
            (worst.rhat, worst.ess) = (worst.rhat.max(rhat), worst.ess.min(ess));
            if *probe == Probe::LogLikelihood {
                worst.rhat_of_fit = rhat.max(1.0);
            }
        }
        Some(worst)
    }
}
