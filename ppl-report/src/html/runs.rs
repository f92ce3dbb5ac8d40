//! The runs of one model, in a report.

use ppl_infer::summary::text::count;
use ppl_infer::summary::{Tally, Warning};

use super::page::{Page, prose, swatch};
use crate::Analysis;
use crate::findings::Findings;
use crate::plot::{self, colour, escape};

impl Page {
    pub fn of(findings: &Findings) -> Self {
        Self::new(&findings.title, |page| {
            page.overview(findings);
            page.marginals(&findings.analyses);
            page.each_run(findings);
        })
    }

    pub(super) fn each_run(&mut self, findings: &Findings) {
        self.efficiency(findings);
        for (index, analysis) in findings.analyses.iter().enumerate() {
            self.details(index, analysis);
        }
    }

    fn anchor(&self) -> String {
        self.chapter.as_ref().map_or("run".into(), |(number, _)| format!("model-{number}-run"))
    }

    fn warning(&mut self, subject: &str, warning: &Warning) {
        let class = if warning.concern.casts_doubt() { "warning" } else { "note" };
        self.notice(class, subject, &warning.message);
    }

    pub(super) fn overview(&mut self, findings: &Findings) {
        let (analyses, anchor) = (&findings.analyses, self.anchor());
        self.table(&findings.grid(), |index, label| match analyses.get(index) {
            Some(_) => format!(r##"{}<a href="#{anchor}-{index}">{label}</a>"##, swatch(index)),
            None => label,
        });
        let distance =
            findings.exact.measure().map(|measure| format!(" Distance is the {measure}."));
        self.remark(&format!(
            "A row pools its runs. ESS is the effective sample size of the worst column, and ± is a \
             Monte Carlo standard error.{}",
            distance.unwrap_or_default()
        ));
        for (line, error) in &findings.failures {
            self.add(format_args!(
                r#"<p class="failure"><b>{}</b> failed: {}</p>"#,
                escape(line),
                prose(&error.to_string())
            ));
        }
        for analysis in analyses {
            for warning in &analysis.summary.warnings {
                self.warning(&analysis.label, warning);
            }
        }
    }

    pub(super) fn marginals(&mut self, analyses: &[Analysis]) {
        const MOST_FORESTS: usize = 6;
        let Some(first) = analyses.first() else { return };
        let key = analyses
            .iter()
            .enumerate()
            .map(|(index, own)| format!("<span>{}{}</span>", swatch(index), escape(&own.label)));
        let opening = format!(
            r#"{}<p class="soft key">{}</p>"#,
            self.heading(2, "Posterior"),
            key.collect::<Vec<_>>().join(" ")
        );
        let tallies = &first.summary.tallies;
        // An integer with many values reads better as a histogram.
        let has_bars = |tally: &&Tally| tally.others == 0 || !first.featured.contains(&tally.name);
        let with_bars: Vec<_> =
            tallies.iter().filter(has_bars).map(|tally| &tally.name).take(12).collect();
        let bars = with_bars
            .iter()
            .map(|name| (format!("values {name}"), plot::top_values(analyses, name)));
        let mut vectors = first.vectors();
        vectors.truncate(MOST_FORESTS);
        // Histograms of a vector's elements are for comparing algorithms.
        let is_in_forest =
            |name: &str| analyses.len() == 1 && vectors.iter().any(|(_, all)| all.contains(&name));
        let numbers =
            first.featured.iter().filter(|name| !with_bars.contains(name) && !is_in_forest(name));
        let histograms =
            numbers.map(|name| (format!("marginal {name}"), plot::marginal(analyses, name)));
        self.figures(&opening, bars.chain(histograms), false);
        let forests = vectors.iter().map(|(name, _)| {
            (format!("forest {}", name.trim_end_matches('.')), plot::forest(analyses, name))
        });
        let legend = r#"<p class="soft">Medians, with the middle 50% and 90%.</p>"#;
        self.figures(legend, forests, false);
    }

    fn efficiency(&mut self, findings: &Findings) {
        let plots = [
            ("error by time".into(), plot::error_by_time(&findings.analyses)),
            ("ess by step".into(), plot::ess_by_step(&findings.analyses)),
        ];
        self.figures(&self.heading(2, "Efficiency"), plots, true);
    }

    fn details(&mut self, index: usize, analysis: &Analysis) {
        const MOST_TRACES: usize = 6;
        const MOST_PAIRED: usize = 4;
        let summary = &analysis.summary;
        let anchor = self.anchor();
        let heading = self.heading(2, &(swatch(index) + &escape(&analysis.label)));
        self.add(format_args!(r#"<section class="run" id="{anchor}-{index}">{heading}"#));
        self.remark(&summary.facts().join(" · "));
        let seeds: Vec<_> = summary.report.merged.iter().map(|run| run.seed.to_string()).collect();
        let merged = if seeds.is_empty() {
            String::new()
        } else {
            format!(", merged over seeds {}", seeds.join(", "))
        };
        self.remark(&format!("`{:#}`{merged}", summary.report.config));
        summary.warnings.iter().for_each(|warning| self.warning("", warning));
        self.table(&summary.grid(), |_, name| name);
        if summary.left_out > 0 {
            self.remark(&format!(
                "{} more columns were not checked.",
                count(summary.left_out as f64)
            ));
        }
        for tally in &summary.tallies {
            self.table(&tally.grid(), |_, label| label);
            if tally.others > 0 {
                self.remark(&format!("{} other values came up.", count(tally.others as f64)));
            }
        }

        // The columns that mix worst are the ones to look at.
        let mut columns: Vec<&str> = analysis.featured.iter().map(String::as_str).collect();
        let paired = columns[..columns.len().min(MOST_PAIRED)].to_vec();
        let ess = |name: &str| {
            summary.estimate(name).and_then(|own| own.ess_bulk).unwrap_or(f64::INFINITY)
        };
        columns.sort_by(|left, right| ess(left).total_cmp(&ess(right)));
        let stem = analysis.file_stem();
        let traces = columns
            .iter()
            .take(MOST_TRACES)
            .map(|name| (format!("trace {name} {stem}"), plot::trace(analysis, name)));
        self.figures(&self.heading(3, "Traces, lowest ESS first"), traces, true);
        let ranks = columns.iter().take(MOST_TRACES);
        let ranks = ranks.map(|name| (format!("ranks {name} {stem}"), plot::ranks(analysis, name)));
        self.figures(&self.heading(3, "Ranks by chain, which should be flat"), ranks, true);
        let pairs = (1..paired.len()).flat_map(|up| (0..up).map(move |across| (across, up)));
        let pairs = pairs.map(|(across, up)| {
            let (across, up) = (paired[across], paired[up]);
            (
                format!("pair {across} {up} {stem}"),
                plot::pairs_in(colour(index), analysis, &[across, up]),
            )
        });
        let has_diverged = summary.report.counts.get("divergences").is_some_and(|&own| own > 0);
        let title = if has_diverged { "Pairs, with divergences in red" } else { "Pairs" };
        self.figures(&self.heading(3, title), pairs, true);
        self.add(format_args!("</section>"));
    }
}
