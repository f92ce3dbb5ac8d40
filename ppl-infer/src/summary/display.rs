//! How posteriors, marginals and summaries print.

use std::fmt::{self, Debug, Display};
use std::hash::Hash;

use ppl_core::handler::Trust;
use serde::Serialize;

use super::estimate::{Doubts, Estimate, Tally};
use super::measured::Measured;
use super::overview::Summary;
use super::plain::Plain;
use super::table::{Kind, Table};
use crate::config::Config;
use crate::contract::stats::Dependence;
use crate::posterior::{Marginal, Posterior};
use crate::text::{Grid, bar, count, percent, place_of_digits, printable};

/// The [`Summary`] of up to 30 columns, or with `{:#}` of all. For a result that is not
/// `Serialize`, print [`as_text`](Posterior::as_text).
impl<T: Serialize> Display for Posterior<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let most_columns = if f.alternate() { usize::MAX } else { 30 };
        match Table::of(self) {
            Ok(table) => write!(f, "{}", table.thinned(most_columns).summary()),
            Err(error) => write!(f, "{}\nno summary: {error}", self.report().config),
        }
    }
}

impl<T: Debug> Posterior<T> {
    /// The posterior of each result's `Debug` text, to print one that is not `Serialize`.
    pub fn as_text(&self) -> Posterior<String> {
        self.map(|value| format!("{value:?}"))
    }
}

/// The 12 most probable values with bars, or with `{:#}` all.
impl<K: Serialize + Eq + Hash> Display for Marginal<K> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let label =
            |value| Plain::of(value).map_or_else(|error| error.to_string(), |own| own.to_string());
        let shown = self.iter().take(if f.alternate() { usize::MAX } else { Tally::MOST_SHOWN });
        let top: Vec<_> =
            shown.map(|(value, share)| (label(value), Measured::exact(share))).collect();
        let others = self.iter().len() - top.len();
        write!(
            f,
            "{}",
            Tally {
                name: "value".into(),
                top,
                others,
                ess: None,
                rhat: None,
                doubts: Doubts::default()
            }
        )
    }
}

impl Tally {
    /// The values and their probabilities, as they print.
    pub fn grid(&self) -> Grid {
        const LONGEST_LABEL: usize = 100;
        let row = |(label, probability): &(String, Measured)| {
            let mut label = printable(label);
            if let Some((cut, _)) = label.char_indices().nth(LONGEST_LABEL) {
                label.replace_range(cut.., "…");
            }
            let place = place_of_digits(probability.value, 2).filter(|_| probability.value < 1e-4);
            [label, probability.to_place(place.unwrap_or(-4)) + self.doubts.mark()]
        };
        Grid::new([&printable(&self.name), "probability"], self.top.iter().map(row))
    }
}

impl Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const BAR_WIDTH: usize = 30;
        let grid = self.grid().to_string();
        let mut lines = grid.lines();
        f.write_str(lines.next().unwrap_or_default())?;
        if let Some(ess) = self.ess {
            write!(f, "  ESS {}", count(ess))?;
        }
        if let Some(rhat) = self.rhat {
            write!(f, ", R-hat {rhat:.3}")?;
        }
        let shares = self.top.iter().map(|(_, probability)| probability.value);
        let largest = shares.clone().fold(0.0, f64::max);
        for (line, share) in lines.zip(shares.clone()) {
            write!(f, "\n{}", format!("{line}  {}", bar(share / largest, BAR_WIDTH)).trim_end())?;
        }
        if self.others > 0 {
            let rest = percent((1.0 - shares.sum::<f64>()).max(0.0));
            write!(f, "\nand {} more, with {rest} in all", count(self.others as f64))?;
        }
        Ok(())
    }
}

impl Doubts {
    /// What stands in place of an error that is unknown.
    fn mark(self) -> &'static str {
        if self.never_varied { "±?" } else { "" }
    }
}

impl Estimate {
    fn cells(&self) -> [String; 10] {
        let by_size = || place_of_digits(self.sd.value, 4).or(place_of_digits(self.mean.value, 4));
        let place = self.mean.place().or_else(by_size).unwrap_or(0);
        // A figure that is known better than the mean gets the digits that show its error.
        let text = |own: Measured| own.to_place(own.place().map_or(place, |own| own.min(place)));
        let [low, median, high] = self.quantiles.map(|quantile| match self.kind {
            Kind::Bool => String::new(),
            Kind::Integer => Measured {
                error: quantile.error.filter(|&error| error > 0.0).map(f64::ceil),
                ..quantile
            }
            .to_place(0),
            _ => text(quantile),
        });
        [
            printable(&self.name),
            self.mean.to_place(place) + self.doubts.mark(),
            text(self.sd),
            low,
            median,
            high,
            self.ess_bulk.map(count).unwrap_or_default(),
            self.ess_tail.filter(|_| self.kind != Kind::Bool).map(count).unwrap_or_default(),
            self.rhat.map(|rhat| format!("{rhat:.3}")).unwrap_or_default(),
            if self.presence < 1.0 { percent(self.presence) } else { String::new() },
        ]
    }
}

impl Summary {
    /// The estimates, as they print.
    pub fn grid(&self) -> Grid {
        let header = ["", "mean", "sd", "5%", "50%", "95%", "ESS", "tail ESS", "R-hat", "present"];
        Grid::new(header, self.estimates.iter().map(Estimate::cells))
    }

    /// The config line, with the seeds of merged runs in place of its own.
    pub fn title(&self) -> String {
        let report = &self.report;
        match report.merged.len() {
            0 => report.config.to_string(),
            runs => {
                format!("{} ({runs} seeds merged)", Config { seed: 0, ..report.config.clone() })
            }
        }
    }

    /// What there is to say of the run as a whole, a phrase for each fact.
    pub fn facts(&self) -> Vec<String> {
        let report = &self.report;
        let draws = count(self.draws as f64);
        let executions = count(report.executions as f64);
        let size = match (report.dependence, self.effective_draws, report.unexplored) {
            (Dependence::Exact, _, Some(left)) => {
                format!("{executions} executions, {} of the prior left", percent(left))
            }
            (Dependence::Exact, ..) if report.is_exact() => {
                format!("exact, from {executions} executions")
            }
            (Dependence::Exact, ..) => format!("{executions} executions"),
            (_, Some(effective), _) => {
                format!("{draws} weighted draws, worth {}", count(effective))
            }
            (Dependence::Independent, ..) => format!("{draws} draws accepted of {executions}"),
            _ if self.chains == 0 => format!("{draws} draws"),
            _ if self.chains == 1 => format!("{draws} draws in 1 chain"),
            _ => format!("{draws} draws in {} chains", self.chains),
        };
        let Trust { error, unexplored, .. } = report.inner;
        let inner_draws = (error > 0.0)
            .then(|| format!("uses a posterior worth {} draws", count(error.powi(-2))));
        let inner_left = (unexplored > 0.0)
            .then(|| format!("uses a posterior with {} of its prior left", percent(unexplored)));
        let evidence = self.log_evidence.map(|evidence| format!("log evidence {evidence}"));
        let rates = report
            .moves
            .iter()
            .filter_map(|(kind, own)| Some(format!("{kind} {}", percent(own.rate()?))));
        let rates = rates.collect::<Vec<_>>().join(", ");
        let accepted =
            report.moves.total().rate().map(|rate| format!("{} accepted ({rates})", percent(rate)));
        let renewed = report
            .renewals
            .rate()
            .map(|rate| format!("first choice renewed in {} of sweeps", percent(rate)));
        let counts =
            report.counts.iter().map(|(what, &own)| format!("{} {what}", count(own as f64)));
        let usual = [Some(size), inner_draws, inner_left, evidence, accepted, renewed]
            .into_iter()
            .flatten();
        report
            .notes
            .iter()
            .cloned()
            .chain(usual)
            .chain(counts)
            .map(|fact| printable(&fact))
            .collect()
    }

    fn ess_by_step(&self) -> Option<String> {
        const LEVELS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
        const WIDTH: usize = 50;
        let (step, lowest) = self.report.ess_by_step.lowest()?;
        let shares: Vec<f64> = self.report.ess_by_step.iter().map(|(_, share)| share).collect();
        let level = |run: &[f64]| LEVELS[(run.iter().copied().fold(0.99, f64::min) * 8.0) as usize];
        let line: String = shares.chunks(shares.len().div_ceil(WIDTH)).map(level).collect();
        Some(format!("ESS by step {line} lowest {} at step {step}", percent(lowest)))
    }
}

impl Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.title(), self.facts().join("; "))?;
        if let Some(line) = self.ess_by_step() {
            write!(f, "\n{line}")?;
        }
        if !self.estimates.is_empty() {
            write!(f, "\n{}", self.grid())?;
        }
        if self.left_out > 0 {
            let more = count(self.left_out as f64);
            write!(f, "\nand {more} more columns, not checked; `{{:#}}` or `summary()` takes all")?;
        }
        for (index, tally) in self.tallies.iter().enumerate() {
            let follows_a_table = index > 0 || !self.estimates.is_empty();
            write!(f, "\n{}{tally}", if follows_a_table { "\n" } else { "" })?;
        }
        self.warnings.iter().try_for_each(|warning| {
            let label = if warning.concern.casts_doubt() { "warning" } else { "note" };
            write!(f, "\n{label}: {}", warning.message)
        })
    }
}
