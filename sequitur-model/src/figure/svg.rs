//! A figure as SVG. Its labels have been through `visible`, so they hold no character that XML forbids.

use std::fmt::{self, Formatter};

use html_escape::encode_text;

use super::Figure;
use super::layout::{Row, Span};
use crate::RuleName;

// In pixels.
const COLUMN: usize = 10;
const LEVEL: usize = 14;
const TEXT_LINE: usize = 36;
const BORDER: usize = 16;

/// One for each level, over and over.
const COLOURS: [&str; 6] = ["#a6cee3", "#b2df8a", "#fdbf6f", "#cab2d6", "#fb9a99", "#8dd3c7"];

impl Figure {
    /// A self-contained SVG image, in rows of up to `width` characters. Pointing at a bar shows its
    /// rule.
    #[must_use]
    pub fn svg(&self, width: usize) -> String {
        fmt::from_fn(|out| write_image(out, &self.rows(width), self.margin())).to_string()
    }
}

fn write_image(out: &mut Formatter, rows: &[Row], margin: usize) -> fmt::Result {
    let row_height = |row: &Row| row.levels.len() * LEVEL + TEXT_LINE;
    let columns = rows.iter().filter_map(|row| Some(row.labels.last()?.0.end)).max().unwrap_or(0);
    let width = (margin + columns) * COLUMN + 2 * BORDER;
    let height = rows.iter().map(row_height).sum::<usize>() + BORDER;
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="'DejaVu Sans Mono', Menlo, Consolas, monospace" font-size="16" text-anchor="middle" xml:space="preserve">"#
    )?;
    writeln!(out, r#"<rect width="100%" height="100%" fill="white"/>"#)?;
    let mut top = BORDER;
    for row in rows {
        let (left, text_top) = (BORDER + margin * COLUMN, top + row.levels.len() * LEVEL);
        writeln!(out, r#"<g transform="translate({left} {text_top})">"#)?;
        write_row(out, row)?;
        writeln!(out, "</g>")?;
        top += row_height(row);
    }
    writeln!(out, "</svg>")
}

/// The origin is the top left corner of the row's text.
fn write_row(out: &mut Formatter, row: &Row) -> fmt::Result {
    let line = row.line;
    writeln!(
        out,
        r#"<text x="-14" y="15" text-anchor="end" font-size="12" fill="gray">{line}</text>"#
    )?;
    for (level, spans) in row.levels.iter().enumerate() {
        spans.iter().try_for_each(|span| write_bar(out, span, level))?;
    }
    for (columns, label) in &row.labels {
        let middle = (columns.start + columns.end) * COLUMN / 2;
        let is_blank = matches!(label.as_str(), "␣" | r"\n" | r"\t");
        let fill = if is_blank { "silver" } else { "black" };
        writeln!(out, r#"<text x="{middle}" y="15" fill="{fill}">{}</text>"#, encode_text(label))?;
    }
    Ok(())
}

fn write_bar(out: &mut Formatter, span: &Span, level: usize) -> fmt::Result {
    // A bar that goes on juts out, and one that ends stops short of its neighbour.
    let [left_inset, right_inset] = span.open.map(|open| if open { -5 } else { 1 });
    let left = (span.columns.start * COLUMN) as isize + left_inset;
    let width = (span.columns.len() * COLUMN) as isize - left_inset - right_inset;
    let (rise, height) = ((level + 1) * LEVEL, LEVEL - 2);
    let (name, colour) = (RuleName(span.bar.rule).to_string(), COLOURS[level % COLOURS.len()]);
    let (excerpt, occurrences) = (encode_text(&span.bar.excerpt), span.bar.occurrences);
    write!(out, "<g><title>{name} = {excerpt}, {occurrences} times</title>")?;
    write!(
        out,
        r#"<rect x="{left}" y="-{rise}" width="{width}" height="{height}" rx="2" fill="{colour}"/>"#
    )?;
    if name.len() as isize * 6 + 2 <= width {
        let (middle, baseline) = (left + width / 2, rise - 9);
        write!(out, r#"<text x="{middle}" y="-{baseline}" font-size="9">{name}</text>"#)?;
    }
    writeln!(out, "</g>")
}
