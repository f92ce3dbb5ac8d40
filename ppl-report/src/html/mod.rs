//! The report: one page, with its plots inside it.

use std::fmt::{Arguments, Write};

use ppl_infer::summary::text::{Grid, count};
use ppl_infer::summary::{Tally, Warning};

use crate::findings::Findings;
use crate::plot::{self, Svg, colour, escape};
use crate::{Analysis, Error};

/// Escaped, with what is between backticks as code.
fn prose(text: &str) -> String {
    let piece = |(index, piece): (usize, &str)| match index % 2 {
        0 => escape(piece),
        _ => format!("<code>{}</code>", escape(piece)),
    };
    text.split('`').enumerate().map(piece).collect()
}

fn swatch(index: usize) -> String {
    format!(r#"<span class="swatch" style="background:{}"></span>"#, colour(index))
}

#[derive(Default)]
pub(crate) struct Page {
    pub html: String,
    /// Each plot of the page, with a name for its file.
    pub plots: Vec<(String, Svg)>,
}

/// A plot that the results have nothing for is left out of the page.
type Attempt = (String, Result<Svg, Error>);

impl Page {
    pub fn of(findings: &Findings) -> Self {
        let mut page = Self::default();
        let title = escape(&findings.title);
        page.add(format_args!(
            r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>{}</style>
<main>
<h1>{title}</h1>"#,
            include_str!("style.css")
        ));
        page.overview(findings);
        page.marginals(&findings.analyses);
        page.efficiency(findings);
        for (index, analysis) in findings.analyses.iter().enumerate() {
            page.details(index, analysis);
        }
        let version = env!("CARGO_PKG_VERSION");
        page.add(format_args!("<footer>Made by ppl {version}.</footer></main></html>"));
        page
    }

    fn add(&mut self, markup: Arguments) {
        _ = writeln!(self.html, "{markup}");
    }

    fn remark(&mut self, text: &str) {
        self.add(format_args!(r#"<p class="soft">{}</p>"#, prose(text)));
    }

    /// `heading` gives the markup of a row's first cell, from its index and its escaped text.
    fn table(&mut self, grid: &Grid, heading: impl Fn(usize, String) -> String) {
        let Some((header, rows)) = grid.rows.split_first().filter(|(_, rows)| !rows.is_empty())
        else {
            return;
        };
        let cells = |tag: &str, cells: &[String]| {
            cells
                .iter()
                .map(|cell| format!("<{tag}>{}</{tag}>", escape(cell)))
                .collect::<Vec<_>>()
                .concat()
        };
        self.add(format_args!(
            r#"<div class="card"><table><thead><tr>{}</tr></thead><tbody>"#,
            cells("th", header)
        ));
        for (index, row) in rows.iter().enumerate() {
            let heading = heading(index, escape(&row[0]));
            self.add(format_args!(
                r#"<tr><th scope="row">{heading}</th>{}</tr>"#,
                cells("td", &row[1..])
            ));
        }
        self.add(format_args!("</tbody></table></div>"));
    }

    fn figures(
        &mut self,
        opening: &str,
        attempts: impl IntoIterator<Item = Attempt>,
        has_own_keys: bool,
    ) {
        let plots: Vec<_> =
            attempts.into_iter().filter_map(|(name, plot)| Some((name, plot.ok()?))).collect();
        if plots.is_empty() {
            return;
        }
        self.add(format_args!(r#"{opening}<div class="plots">"#));
        for (_, plot) in &plots {
            self.add(format_args!(
                "<figure>{}</figure>",
                if has_own_keys { plot.clone() } else { plot.without_key() }
            ));
        }
        self.add(format_args!("</div>"));
        self.plots.extend(plots);
    }

    fn warning(&mut self, subject: &str, warning: &Warning) {
        let class = if warning.concern.casts_doubt() { "warning" } else { "note" };
        self.add(format_args!(r#"<p class="{class}">{subject}{}</p>"#, prose(&warning.message)));
    }

    fn overview(&mut self, findings: &Findings) {
        let analyses = &findings.analyses;
        self.table(&findings.grid(), |index, label| match analyses.get(index) {
            Some(_) => format!(r##"{}<a href="#run-{index}">{label}</a>"##, swatch(index)),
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
                self.warning(&format!("<b>{}</b>: ", escape(&analysis.label)), warning);
            }
        }
    }

    fn marginals(&mut self, analyses: &[Analysis]) {
        let Some(first) = analyses.first() else { return };
        let key = analyses
            .iter()
            .enumerate()
            .map(|(index, own)| format!("<span>{}{}</span>", swatch(index), escape(&own.label)));
        let opening = format!(
            r#"<h2>Posterior</h2><p class="soft key">{}</p>"#,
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
        let numbers = first.featured.iter().filter(|name| !with_bars.contains(name));
        let histograms =
            numbers.map(|name| (format!("marginal {name}"), plot::marginal(analyses, name)));
        self.figures(&opening, bars.chain(histograms), false);
    }

    fn efficiency(&mut self, findings: &Findings) {
        let plots = [
            ("error by time".into(), plot::error_by_time(&findings.analyses)),
            ("ess by step".into(), plot::ess_by_step(&findings.analyses)),
        ];
        self.figures("<h2>Efficiency</h2>", plots, true);
    }

    fn details(&mut self, index: usize, analysis: &Analysis) {
        const MOST_TRACES: usize = 6;
        const MOST_PAIRED: usize = 4;
        let summary = &analysis.summary;
        self.add(format_args!(
            r#"<section class="run" id="run-{index}"><h2>{}{}</h2>"#,
            swatch(index),
            escape(&analysis.label)
        ));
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
        self.figures("<h3>Traces, lowest ESS first</h3>", traces, true);
        let pairs = (1..paired.len()).flat_map(|up| (0..up).map(move |across| (across, up)));
        let pairs = pairs.map(|(across, up)| {
            let (across, up) = (paired[across], paired[up]);
            (
                format!("pair {across} {up} {stem}"),
                plot::pairs_in(colour(index), analysis, &[across, up]),
            )
        });
        self.figures("<h3>Pairs</h3>", pairs, true);
        self.add(format_args!("</section>"));
    }
}
