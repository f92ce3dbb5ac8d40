//! Wraps a figure into rows, on a grid of character columns.

use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use super::{Bar, Cell, Figure};

pub struct Row<'a> {
    /// The input line of its first token.
    pub line: u64,
    pub labels: Vec<(Range<usize>, String)>,
    /// The bars from the text upwards, each level from left to right.
    pub levels: Vec<Vec<Span<'a>>>,
}

/// The part of a bar that lies in one row.
pub struct Span<'a> {
    pub bar: &'a Bar,
    pub columns: Range<usize>,
    /// Whether it goes on, to the left and to the right.
    pub open: [bool; 2],
}

impl Figure {
    /// The columns that line numbers take, with the space after them.
    pub(super) fn margin(&self) -> usize {
        self.cells.iter().map(|cell| cell.line).max().unwrap_or(0).to_string().len() + 2
    }

    pub(super) fn rows(&self, width: usize) -> Vec<Row<'_>> {
        let width = width.saturating_sub(self.margin());
        let (mut rows, mut first) = (Vec::new(), 0);
        while let Some(Cell { line, .. }) = self.cells.get(first) {
            let labels = self.fill_row(first, width);
            let levels = self.stack_bars(first, &labels);
            first += labels.len();
            rows.push(Row { line: *line, labels, levels });
        }
        rows
    }

    fn fill_row(&self, first: usize, width: usize) -> Vec<(Range<usize>, String)> {
        let (mut labels, mut column) = (Vec::new(), 0);
        for cell in &self.cells[first..] {
            // A combining mark needs something to sit on.
            let base = if cell.label.width() == 0 { "◌" } else { "" };
            let label = format!("{base}{}", cell.label);
            let end = column + label.width();
            if column > 0 && (end > width || cell.starts_sequence) {
                break;
            }
            labels.push((column..end, label));
            column = end + self.gap;
        }
        labels
    }

    fn stack_bars(&self, first: usize, labels: &[(Range<usize>, String)]) -> Vec<Vec<Span<'_>>> {
        let after = first + labels.len();
        let mut levels: Vec<Vec<Span>> = Vec::new();
        let mut heights = vec![0; labels.len()];
        let mut previous = 0..0;
        for bar in self.bars.iter().filter(|bar| bar.cells.start < after && bar.cells.end > first) {
            let cells = bar.cells.start.max(first) - first..bar.cells.end.min(after) - first;
            if std::mem::replace(&mut previous, cells.clone()) == cells {
                continue;
            }
            let level = heights[cells.clone()].iter().copied().max().unwrap_or(0);
            heights[cells.clone()].fill(level + 1);
            if level == levels.len() {
                levels.push(Vec::new());
            }
            levels[level].push(Span {
                bar,
                columns: labels[cells.start].0.start..labels[cells.end - 1].0.end,
                open: [
                    bar.open[0] || bar.cells.start < first,
                    bar.open[1] || bar.cells.end > after,
                ],
            });
        }
        levels
    }
}
