//! One column's distribution under each config.

use ppl_infer::summary::Tally;

use super::canvas::{CHARACTER, Canvas, Frame, NOT_FINITE, colour, shortened};
use super::svg::Svg;
use crate::histogram::{Histogram, Points};
use crate::scale::{Scale, hull};
use crate::{Analysis, Error};

/// The histogram of a column of numbers under each of `analyses`, on the same bins.
///
/// # Errors
/// Says that there is no such column, or that it has no finite value.
pub fn marginal(analyses: &[Analysis], column: &str) -> Result<Svg, Error> {
    const BINS: usize = 40;
    let points_of = |(index, own): (usize, &Analysis)| {
        Some((index, Points::of_column(&own.column(column).ok()?)))
    };
    let all: Vec<_> = analyses.iter().enumerate().filter_map(points_of).collect();
    if all.is_empty() {
        return Err(Error::UnknownColumn(column.to_owned()));
    }
    let range = hull(all.iter().filter_map(|(_, points)| points.range()));
    let range = range.ok_or(NOT_FINITE)?;
    let are_whole = all.iter().all(|(_, points)| points.are_whole());
    let histograms: Vec<_> = all
        .iter()
        .map(|(index, points)| (*index, Histogram::new(points, range, BINS, are_whole)))
        .collect();

    // The bins are alike, so weights have the shape of densities and cannot overflow.
    let tallest = histograms.iter().flat_map(|(_, own)| &own.weights).copied().fold(0.0, f64::max);
    let mut canvas = Canvas::new(340.0, 190.0, &shortened(column, 280.0));
    let frame = canvas.histogram_frame(&histograms[0].1, tallest);
    for (index, own) in &histograms {
        let edge = |bin: usize| own.low + own.width * bin as f64;
        let steps = own
            .weights
            .iter()
            .enumerate()
            .flat_map(|(bin, &weight)| [(edge(bin), weight), (edge(bin + 1), weight)]);
        let outline = [(own.low, 0.0)].into_iter().chain(steps).chain([(own.high(), 0.0)]);
        let style = format!(r#"stroke-width="1.4" fill="{}" fill-opacity="0.07""#, colour(*index));
        canvas.line(&frame, outline, colour(*index), &style);
    }
    Ok(canvas.finish(all.iter().map(|&(index, _)| (index, analyses[index].label.as_str()))))
}

/// Bars for the most probable values of a discrete column under each of `analyses`. A result with
/// no floats is also a column as a whole, `value`.
///
/// # Errors
/// Says that no summary has a tally of that name.
pub fn top_values(analyses: &[Analysis], column: &str) -> Result<Svg, Error> {
    const MOST_VALUES: usize = 14;
    const THICKNESS: f64 = 8.0;
    let tally_of = |index: usize| {
        Some((index, analyses[index].summary.tallies.iter().find(|own| own.name == column)?))
    };
    let tallies: Vec<(usize, &Tally)> = (0..analyses.len()).filter_map(tally_of).collect();
    let shares = || tallies.iter().flat_map(|(_, tally)| &tally.top);
    let largest = shares().map(|(_, share)| share.value).reduce(f64::max);
    let largest = largest.ok_or(Error::NothingToPlot("that column is not discrete"))?;
    let mut labels: Vec<&str> = Vec::new();
    for (label, _) in shares() {
        if labels.len() < MOST_VALUES && !labels.contains(&label.as_str()) {
            labels.push(label);
        }
    }

    let row_height = (THICKNESS * tallies.len() as f64).max(12.0) + 7.0;
    let longest = labels.iter().map(|label| label.chars().count()).max().unwrap_or(0);
    let left = (CHARACTER * longest as f64 + 22.0).clamp(40.0, 320.0).ceil();
    let mut canvas = Canvas::new(
        left + 300.0,
        58.0 + row_height * labels.len() as f64,
        &shortened(column, 280.0),
    );
    let frame = Frame {
        left,
        width: 280.0,
        ..canvas.frame(Scale::linear(0.0, 1.05 * largest), Scale::linear(0.0, 1.0))
    };
    canvas.x_axis(&frame, true);
    for (row, &label) in labels.iter().enumerate() {
        let middle = frame.top + row_height * (row as f64 + 0.5);
        canvas.text((left - 8.0, middle + 4.0), "end", &shortened(label, left - 14.0));
        for (place, (index, tally)) in tallies.iter().enumerate() {
            if let Some((_, share)) = tally.top.iter().find(|(own, _)| own == label) {
                let top = middle + THICKNESS * (place as f64 - tallies.len() as f64 / 2.0);
                canvas.block(
                    (left, top),
                    (frame.width * frame.x.share(share.value), THICKNESS - 1.0),
                    colour(*index),
                );
            }
        }
    }
    Ok(canvas.finish(tallies.iter().map(|&(index, _)| (index, analyses[index].label.as_str()))))
}
