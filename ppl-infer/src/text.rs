//! Numbers, bars and tables as text.

use std::fmt::{self, Display};

/// Rows of cells under a header. It prints aligned: the first column left, and the others right.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Grid {
    /// The header, and then the rows.
    pub rows: Vec<Vec<String>>,
}

impl Grid {
    /// The grid of `rows` under `header`, without the columns that are empty in every row.
    pub fn new<const N: usize>(
        header: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) -> Self {
        let rows: Vec<_> = std::iter::once(header.map(String::from)).chain(rows).collect();
        let is_used: [bool; N] =
            std::array::from_fn(|column| rows[1..].iter().any(|row| !row[column].is_empty()));
        let used = |row: [String; N]| {
            row.into_iter()
                .zip(is_used)
                .filter_map(|(cell, is_used)| is_used.then_some(cell))
                .collect()
        };
        Self { rows: rows.into_iter().map(used).collect() }
    }
}

impl Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let width = |column: usize| {
            let cells = self.rows.iter().filter_map(|row| row.get(column));
            cells.map(|cell| cell.chars().count()).max().unwrap_or(0)
        };
        let widths: Vec<_> = (0..self.rows.first().map_or(0, Vec::len)).map(width).collect();
        for (index, row) in self.rows.iter().enumerate() {
            let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
                let gap = " ".repeat(width - cell.chars().count());
                if column == 0 { format!("{cell}{gap}") } else { format!("  {gap}{cell}") }
            });
            f.write_str(if index > 0 { "\n" } else { "" })?;
            f.write_str(cells.collect::<String>().trim_end())?;
        }
        Ok(())
    }
}

/// `text` with every character that a terminal would obey or hide escaped.
pub fn printable(text: &str) -> String {
    const HARMLESS: [char; 3] = ['\\', '"', '\''];
    let escape = |piece: &str| {
        let (body, end) = piece.split_at(piece.trim_end_matches(HARMLESS).len());
        format!("{}{end}", body.escape_debug())
    };
    if text.is_empty() {
        "\"\"".into()
    } else {
        text.split_inclusive(HARMLESS).map(escape).collect()
    }
}

/// A bar that fills `share` of `width` characters.
pub fn bar(share: f64, width: usize) -> String {
    const ENDS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let eighths = (share.clamp(0.0, 1.0) * 8.0 * width as f64).round() as usize;
    "█".repeat(eighths / 8) + ENDS[eighths % 8]
}

/// The nearest whole number, with commas between thousands.
pub fn count(number: f64) -> String {
    let mut digits = format!("{:.0}", number.max(0.0));
    for place in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(place, ',');
    }
    digits
}

/// `share` as a percentage, to two digits.
pub fn percent(share: f64) -> String {
    format!("{}%", significant(100.0 * share, 2))
}

/// `number` to `digits` significant digits, or to the nearest whole number if that is more.
pub fn significant(number: f64, digits: i32) -> String {
    to_place(number, place_of_digits(number, digits).unwrap_or(0))
}

/// The power of ten of the first digit.
pub fn magnitude(number: f64) -> Option<i32> {
    number.is_normal().then(|| number.abs().log10().floor() as i32)
}

/// `number` down to the digit for 10 to the power of `place`.
pub fn to_place(number: f64, place: i32) -> String {
    match magnitude(number) {
        Some(first) if first >= 9 || first < -4 && place < -6 => {
            format!("{number:.*e}", (first - place).clamp(0, 15) as usize)
        }
        None if number == 0.0 && place < -6 => "0".into(),
        _ => {
            let text = format!("{number:.*}", (-place).clamp(0, 17) as usize);
            let is_zero = text.trim_matches(['-', '0', '.']).is_empty();
            if is_zero { text.replace('-', "") } else { text }
        }
    }
}

pub fn place_of_digits(number: f64, digits: i32) -> Option<i32> {
    Some(magnitude(number)? + 1 - digits)
}
