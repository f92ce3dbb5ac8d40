//! The markup of a report.

use std::fmt::{Arguments, Write};

use ppl_infer::summary::text::Grid;

use crate::Error;
use crate::export::{Folder, save_text};
use crate::names::{UniqueNames, file_stem};
use crate::plot::{Svg, colour, escape};

/// Escaped, with what is between backticks as code.
pub(super) fn prose(text: &str) -> String {
    let piece = |(index, piece): (usize, &str)| match index % 2 {
        0 => escape(piece),
        _ => format!("<code>{}</code>", escape(piece)),
    };
    text.split('`').enumerate().map(piece).collect()
}

pub(super) fn swatch(index: usize) -> String {
    format!(r#"<span class="swatch" style="background:{}"></span>"#, colour(index))
}

#[derive(Default)]
pub(crate) struct Page {
    pub html: String,
    /// Each plot of the page, with a name for its file.
    plots: Vec<(String, Svg)>,
    /// The number and name of the model of a study that is being written about.
    pub(super) chapter: Option<(usize, String)>,
}

/// A plot that the results have nothing for is left out of the page.
pub(super) type Attempt = (String, Result<Svg, Error>);

impl Page {
    /// A page that `fill` gives its content.
    pub(super) fn new(title: &str, fill: impl FnOnce(&mut Self)) -> Self {
        let mut page = Self::default();
        let title = escape(title);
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
        fill(&mut page);
        let version = env!("CARGO_PKG_VERSION");
        page.add(format_args!("<footer>Made by ppl {version}.</footer></main></html>"));
        page
    }

    /// Writes `report.html`, and each plot under `plots/`.
    pub fn save(&self, folder: &mut Folder) -> Result<(), Error> {
        let mut names = UniqueNames::default();
        for (name, plot) in &self.plots {
            plot.save(folder.claim(&format!("plots/{}.svg", names.claim(&file_stem(name))))?)?;
        }
        save_text(&folder.claim("report.html")?, &self.html)
    }

    /// A heading with this markup, which is a level lower within a chapter.
    pub(super) fn heading(&self, level: usize, markup: &str) -> String {
        let level = level + usize::from(self.chapter.is_some());
        format!("<h{level}>{markup}</h{level}>")
    }

    pub(super) fn add(&mut self, markup: Arguments) {
        _ = writeln!(self.html, "{markup}");
    }

    pub(super) fn remark(&mut self, text: &str) {
        self.add(format_args!(r#"<p class="soft">{}</p>"#, prose(text)));
    }

    /// `heading` gives the markup of a row's first cell, from its index and its escaped text.
    pub(super) fn table(&mut self, grid: &Grid, heading: impl Fn(usize, String) -> String) {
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

    pub(super) fn figures(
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
        let model = self.chapter.as_ref().map_or("", |(_, name)| name);
        self.plots.extend(plots.into_iter().map(|(name, plot)| (format!("{model} {name}"), plot)));
    }

    /// `text` in a box of the `class` `note`, `warning` or `failure`, after any `subject`.
    pub(super) fn notice(&mut self, class: &str, subject: &str, text: &str) {
        let subject = if subject.is_empty() {
            String::new()
        } else {
            format!("<b>{}</b>: ", escape(subject))
        };
        self.add(format_args!(r#"<p class="{class}">{subject}{}</p>"#, prose(text)));
    }
}
