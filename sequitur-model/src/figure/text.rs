//! A figure for the terminal.

use super::Figure;
use super::layout::Span;
use crate::RuleName;

impl Figure {
    /// Draws with box characters, in rows of up to `width` columns that start with a line number.
    #[must_use]
    pub fn text(&self, width: usize) -> String {
        let margin = self.margin();
        let rows = self.rows(width).into_iter().map(|row| {
            let mut lines = String::new();
            for level in row.levels.iter().rev() {
                lines.push_str(&" ".repeat(margin));
                write_line(&mut lines, level.iter().map(|span| (&span.columns, bar(span))));
            }
            let number = format!("{:>1$}  ", row.line, margin - 2);
            lines.push_str(&number);
            write_line(&mut lines, row.labels.iter().map(|(columns, label)| (columns, label)));
            lines
        });
        rows.collect::<Vec<_>>().join("\n")
    }
}

fn write_line<'a>(
    out: &mut String,
    parts: impl Iterator<Item = (&'a std::ops::Range<usize>, impl AsRef<str>)>,
) {
    let mut column = 0;
    for (columns, text) in parts {
        out.extend([" ".repeat(columns.start - column).as_str(), text.as_ref()]);
        column = columns.end;
    }
    out.push('\n');
}

fn bar(span: &Span) -> String {
    let left = if span.open[0] { '─' } else { '┌' };
    let right = if span.open[1] { '─' } else { '┐' };
    let Some(inside) = span.columns.len().checked_sub(2) else {
        return if span.open[0] { right } else { left }.to_string();
    };
    let name = Some(RuleName(span.bar.rule).to_string()).filter(|name| name.len() <= inside);
    format!("{left}{:─^inside$}{right}", name.unwrap_or_default())
}
