//! Rows of intervals.

use super::canvas::{CHARACTER, Canvas, Frame, NOT_FINITE, colour, shortened};
use super::svg::Svg;
use crate::histogram::Points;
use crate::scale::{Scale, hull};
use crate::{Analysis, Error, Ranking};

/// A label, and for each colour the ends of a thin line, those of a thick one, and a dot between.
type Row = (String, Vec<(usize, [f64; 5])>);

fn draw(title: &str, rows: &[Row]) -> Result<Canvas, Error> {
    const GAP: f64 = 7.0;
    let marks = rows.iter().flat_map(|(_, marks)| marks);
    let (low, high) = hull(marks.map(|(_, own)| (own[0], own[4]))).ok_or(NOT_FINITE)?;
    let most_marks = rows.iter().map(|(_, marks)| marks.len()).max().unwrap_or(1);
    let row_height = GAP * most_marks as f64 + 10.0;
    let longest = rows.iter().map(|(label, _)| label.chars().count()).max().unwrap_or(0);
    let left = (CHARACTER * longest as f64 + 18.0).clamp(40.0, 150.0).ceil();
    let height = row_height * rows.len() as f64;
    let mut canvas = Canvas::new(340.0, 58.0 + height, &shortened(title, 320.0));
    let frame = canvas.frame(Scale::around(low, high), Scale::linear(0.0, height));
    let frame = Frame { left, width: canvas.width - 16.0 - left, ..frame };
    canvas.x_axis(&frame, true);
    for (row, (label, marks)) in rows.iter().enumerate() {
        let middle = row_height * (row as f64 + 0.5);
        canvas.text((left - 8.0, frame.top + middle + 4.0), "end", &shortened(label, left - 10.0));
        for (place, &(index, own)) in marks.iter().enumerate() {
            let y = height - middle - GAP * (place as f64 - (marks.len() - 1) as f64 / 2.0);
            canvas.line(&frame, [(own[0], y), (own[4], y)], colour(index), "");
            canvas.line(&frame, [(own[1], y), (own[3], y)], colour(index), r#"stroke-width="3""#);
            canvas.dots(&frame, [(own[2], y)], colour(index), 3.2, 1.0);
        }
    }
    Ok(canvas)
}

/// The median and the middle 50% and 90% of each element of a vector or map, such as `theta`, under
/// each of `analyses`. Of more than 100 elements, it shows evenly spaced ones.
///
/// # Errors
/// Says that there is no such vector or map of numbers.
pub fn forest(analyses: &[Analysis], name: &str) -> Result<Svg, Error> {
    const MOST_ROWS: usize = 100;
    let bare = |family: &str| family.trim_end_matches(['[', ']', '.']).to_owned();
    let mut families = analyses.iter().flat_map(|own| own.table.families());
    let (family, columns) = families
        .find(|(family, _)| bare(family) == bare(name))
        .ok_or_else(|| Error::UnknownColumn(name.to_owned()))?;
    let row = |&column: &&str| {
        let marks = analyses.iter().enumerate().filter_map(|(index, own)| {
            let points = Points::of_column(&own.column(column).ok()?);
            let ends = [0.05, 0.25, 0.5, 0.75, 0.95].map(|level| points.quantile(level));
            ends[0].map(|low| (index, ends.map(|end| end.unwrap_or(low))))
        });
        let key = column.strip_prefix(&family).filter(|key| !key.is_empty());
        (key.unwrap_or(column).to_owned(), marks.collect())
    };
    let rows: Vec<Row> =
        columns.iter().step_by(columns.len().div_ceil(MOST_ROWS)).map(row).collect();
    let title = match rows.len() < columns.len() {
        true => format!("{} ({} of {})", bare(&family), rows.len(), columns.len()),
        false => bare(&family),
    };
    Ok(draw(&title, &rows)?.finish(analyses.iter().map(|own| own.label.as_str()).enumerate()))
}

/// Each model's elpd less the best one's, with one and two standard errors of that difference.
///
/// # Errors
/// Says that under two models were cross-validated.
pub fn ranking(ranking: &Ranking) -> Result<Svg, Error> {
    ranking.behind(1).ok_or(Error::NothingToPlot("under two models were cross-validated"))?;
    let rows = ranking.scores().iter().enumerate().filter_map(|(place, score)| {
        let (gap, se) = ranking.behind(place)?;
        Some((score.name.clone(), vec![(0, [-2.0, -1.0, 0.0, 1.0, 2.0].map(|own| own * se - gap))]))
    });
    Ok(draw("elpd against the best, ± 1 and 2 SE", &rows.collect::<Vec<_>>())?.finish([]))
}
