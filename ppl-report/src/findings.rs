//! A comparison's table.

use ppl_infer::summary::Measured;
use ppl_infer::summary::text::{Grid, count, printable, significant};

use crate::exact::Exact;
use crate::{Analysis, Error};

/// All of a comparison that does not depend on the type of the results.
#[derive(Debug, Default)]
pub(crate) struct Findings {
    pub title: String,
    pub analyses: Vec<Analysis>,
    pub failures: Vec<(String, Error)>,
    pub exact: Exact,
}

impl Findings {
    pub fn grid(&self) -> Grid {
        let header = [
            "config",
            "runs",
            "seconds",
            "least ESS",
            "ESS/s",
            "R-hat",
            "log evidence",
            "distance",
            "warnings",
        ];
        let exact = self.exact.log_evidence.map(|value| {
            let mut row: [String; 9] = Default::default();
            (row[0], row[6]) = ("exact".into(), Measured { value, error: None }.to_string());
            row
        });
        Grid::new(header, self.analyses.iter().map(row).chain(exact))
    }

    /// What the column `distance` means, if there is one.
    pub fn footnote(&self) -> Option<String> {
        self.exact.measure().map(|measure| format!("distance: {measure}"))
    }
}

fn row(analysis: &Analysis) -> [String; 9] {
    let summary = &analysis.summary;
    let seconds = summary.report.elapsed.as_secs_f64();
    let ess = summary.least_ess().map(|(_, ess)| ess);
    [
        printable(&analysis.label),
        summary.report.merged.len().max(1).to_string(),
        significant(seconds, 2),
        ess.map(count).unwrap_or_default(),
        ess.map(|ess| count(ess / seconds)).unwrap_or_default(),
        summary.largest_rhat().map(|(_, rhat)| format!("{rhat:.3}")).unwrap_or_default(),
        summary.log_evidence.map(|evidence| evidence.to_string()).unwrap_or_default(),
        analysis.distance.map(|distance| format!("{distance:.4}")).unwrap_or_default(),
        match analysis.doubts() {
            0 => "none".into(),
            doubts => doubts.to_string(),
        },
    ]
}
