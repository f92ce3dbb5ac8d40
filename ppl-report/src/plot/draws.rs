//! The draws of one result.

use std::cmp::Ordering;

use ppl_infer::Posterior;

use super::canvas::{ALARM, Canvas, Frame, INK, NOT_FINITE, colour, shortened};
use super::svg::Svg;
use crate::scale::{Scale, hull};
use crate::{Analysis, Error};

const MOST_CHAINS: usize = 64;
const NO_CHAINS: Error = Error::NothingToPlot("the draws are not from Markov chains");

/// A column against the draw's number, with a line for each of up to 64 chains, thinned evenly.
///
/// # Errors
/// Says that there is no such column, or that there are no chains.
pub fn trace(analysis: &Analysis, column: &str) -> Result<Svg, Error> {
    const POINTS: usize = 1600;
    let values = analysis.column(column)?;
    let longest = values.chains().map(Iterator::count).max();
    let longest = longest.ok_or(NO_CHAINS)?;
    let stride = longest.div_ceil((POINTS / values.chains().len()).clamp(50, 300));
    let thinned = values.chains().take(MOST_CHAINS).map(|chain| {
        let points = chain.enumerate().step_by(stride);
        points
            .filter_map(|(draw, value)| Some((draw as f64, value.filter(|own| own.is_finite())?)))
            .collect()
    });
    let chains: Vec<Vec<(f64, f64)>> = thinned.collect();
    let range = hull(chains.iter().flatten().map(|&(_, value)| (value, value)));
    let (low, high) = range.ok_or(NOT_FINITE)?;

    let mut canvas = Canvas::new(340.0, 170.0, &shortened(column, 200.0));
    let frame = canvas.frame(Scale::linear(0.0, longest as f64), Scale::linear(low, high));
    canvas.axes(&frame);
    if let Some(rhat) = analysis.summary.estimate(column).and_then(|own| own.rhat) {
        canvas.text((frame.left + frame.width, 19.0), "end", &format!("R-hat {rhat:.3}"));
    }
    for (index, chain) in chains.into_iter().enumerate() {
        canvas.line(
            &frame,
            chain,
            colour(index),
            r#"fill="none" stroke-width="0.8" opacity="0.6""#,
        );
    }
    Ok(canvas.finish([]))
}

/// For each of up to 64 chains, the histogram of its draws' ranks among those of all. Chains that
/// agree are flat, at 1.
///
/// # Errors
/// Says that there is no such column, or that there are not two chains.
pub fn ranks(analysis: &Analysis, column: &str) -> Result<Svg, Error> {
    const BINS: usize = 20;
    let values = analysis.column(column)?;
    if values.chains().len() < 2 {
        return Err(NO_CHAINS);
    }
    let mut sorted: Vec<f64> = values.chains().flatten().flatten().copied().collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let histograms = values.chains().take(MOST_CHAINS).map(|chain| {
        let (count, mut heights) = (chain.clone().flatten().count() as f64, [0.0; BINS]);
        for value in chain.flatten() {
            // Equal values share all of their ranks.
            let [start, end] = [Ordering::Less, Ordering::Equal].map(|last| {
                let rank = sorted.partition_point(|own| own.total_cmp(value) <= last);
                (BINS * rank) as f64 / sorted.len() as f64
            });
            for (bin, height) in
                heights.iter_mut().enumerate().take(end.ceil() as usize).skip(start as usize)
            {
                let overlap = end.min(bin as f64 + 1.0) - start.max(bin as f64);
                *height += BINS as f64 * overlap / (end - start) / count;
            }
        }
        heights
    });
    let histograms: Vec<_> = histograms.collect();
    let tallest = histograms.as_flattened().iter().copied().fold(2.0, f64::max);
    let mut canvas = Canvas::new(340.0, 170.0, &shortened(column, 300.0));
    let frame = canvas.frame(Scale::linear(0.0, 1.0), Scale::linear(0.0, tallest));
    canvas.axes(&frame);
    for (index, heights) in histograms.iter().enumerate() {
        let step =
            |bin: usize| [bin, bin + 1].map(|edge| (edge as f64 / BINS as f64, heights[bin]));
        canvas.line(
            &frame,
            (0..BINS).flat_map(step),
            colour(index),
            r#"fill="none" opacity="0.8""#,
        );
    }
    canvas.level(&frame, 1.0, INK);
    Ok(canvas.finish([]))
}

/// A scatter plot for each pair of `columns`, of 500 draws picked in proportion to their weights. Up to
/// 200 draws whose trajectories diverged are marked in red.
///
/// # Errors
/// Says that a column does not exist, or that there are not 2 to 12 of them.
pub fn pairs(analysis: &Analysis, columns: &[&str]) -> Result<Svg, Error> {
    pairs_in(colour(0), analysis, columns)
}

pub(crate) fn pairs_in(colour: &str, analysis: &Analysis, columns: &[&str]) -> Result<Svg, Error> {
    const GAP: f64 = 16.0;
    if !(2..=12).contains(&columns.len()) {
        return Err(Error::NothingToPlot("pairs need 2 to 12 columns"));
    }
    let picked =
        columns.iter().map(|name| Picked::of(analysis, name)).collect::<Result<Vec<_>, _>>()?;
    let panels = columns.len() - 1;
    let (width, height) = if panels == 1 { (252.0, 170.0) } else { (150.0, 150.0) };
    let title = match columns {
        [across, up] => shortened(&format!("{up} against {across}"), 280.0),
        _ => "Pairs".into(),
    };
    let extent = |side: f64| (side + GAP) * panels as f64;
    let mut canvas = Canvas::new(extent(width) + 72.0, extent(height) + 62.0, &title);
    for (row, column) in (0..panels).flat_map(|row| (0..=row).map(move |column| (row, column))) {
        let (across, up) = (&picked[column], &picked[row + 1]);
        let (left, top) =
            (66.0 + (width + GAP) * column as f64, 32.0 + (height + GAP) * row as f64);
        let frame = Frame { left, top, width, height, x: across.scale, y: up.scale };
        canvas.y_axis(&frame, column == 0);
        canvas.x_axis(&frame, row + 1 == panels);
        let points = |xs: &[Option<f64>], ys: &[Option<f64>]| -> Vec<_> {
            xs.iter().zip(ys).filter_map(|(&x, &y)| x.zip(y)).collect()
        };
        canvas.dots(&frame, points(&across.values, &up.values), colour, 1.8, 0.3);
        canvas.dots(&frame, points(&across.divergent, &up.divergent), ALARM, 2.4, 0.9);
        if column == 0 {
            canvas.upright_text((18.0, top + height / 2.0), &shortened(columns[row + 1], height));
        }
        if row + 1 == panels {
            canvas.text(
                (left + width / 2.0, top + height + 34.0),
                "middle",
                &shortened(columns[column], width),
            );
        }
    }
    Ok(canvas.finish([]))
}

/// The draws that were kept at or just before a divergence.
fn divergent(column: &Posterior<Option<f64>>) -> Vec<Option<f64>> {
    const MOST: usize = 200;
    let flags = column.report().series.get("diverging");
    let flags = flags.filter(|all| all.len() == column.chains().len()).into_iter().flatten();
    let all = column.chains().zip(flags).flat_map(|(chain, flags)| {
        let thin = flags.len().div_ceil(chain.clone().count()).max(1);
        chain.zip(flags.chunks(thin)).filter(|(_, steps)| steps.contains(&1.0)).map(|(&own, _)| own)
    });
    let all: Vec<_> = all.collect();
    all.iter().copied().step_by(all.len().div_ceil(MOST).max(1)).collect()
}

/// A column's values in draws at evenly spaced points of the cumulative weight, which are the same
/// draws for every column.
struct Picked {
    values: Vec<Option<f64>>,
    divergent: Vec<Option<f64>>,
    scale: Scale,
}

impl Picked {
    fn of(analysis: &Analysis, name: &str) -> Result<Self, Error> {
        const DRAWS: f64 = 500.0;
        let (mut values, mut total) = (Vec::new(), 0.0);
        let column = analysis.column(name)?;
        for (&value, weight) in column.iter() {
            total += weight;
            values.resize((total * DRAWS).round() as usize, value);
        }
        let divergent = divergent(&column);
        let finite = values.iter().chain(&divergent).flatten().filter(|value| value.is_finite());
        let (low, high) = hull(finite.map(|&value| (value, value))).unwrap_or((0.0, 1.0));
        Ok(Self { values, divergent, scale: Scale::around(low, high) })
    }
}
