//! Whether chains agree about their choices, whatever the model returns.

use indexmap::IndexMap;
use ppl_core::Support;
use rustc_hash::FxBuildHasher;

use crate::diagnostics::SplitChains;
use crate::execution::record::{Address, Choice, Execution};

/// A number that is read off an execution.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Probe {
    LogLikelihood,
    Count,
    /// A coordinate of the choice at an address, in a step. The last number is the size of its support,
    /// since a label or a share means something else among more parts.
    Choice(Address, u32, usize, u64),
    /// The number of parameters at a place in the source, which is given by its first visit.
    Visits(Address),
    /// Their sum.
    Sum(Address),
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
        let mut places = IndexMap::<_, (f64, f64), FxBuildHasher>::default();
        for Choice { address, value, .. } in at.parameters() {
            let (visits, sum) = places.entry(Address { visit: 0, ..*address }).or_default();
            (*visits, *sum) = (*visits + 1.0, *sum + value.number().unwrap_or(0.0));
        }
        for (place, (visits, sum)) in places {
            note(Probe::Visits(place), visits);
            note(Probe::Sum(place), sum);
        }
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
            let size = match *support {
                Support::Finite { count, .. } => count,
                other => other.dimension() as u64,
            };
            let probe = |coordinate| Probe::Choice(*address, *step, coordinate, size);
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
        let varies = |probe| {
            let mut all = chains.iter().filter_map(|own| own.series.get(&probe)).flatten();
            all.next().is_some_and(|first| all.any(|own| own != first))
        };
        let is_open = |place| varies(Probe::Visits(Address { visit: 0, ..place }));
        for probe in chains.first().filter(|first| first.readings >= 4)?.series.keys() {
            // The parts of a list that grows and shrinks may be in any order, so it is judged as a whole.
            match *probe {
                Probe::Choice(address, ..) if is_open(address) => continue,
                Probe::Visits(place) | Probe::Sum(place) if !is_open(place) => continue,
                _ => {}
            }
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
