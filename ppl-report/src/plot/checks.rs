//! What the checks of a model found.

use super::canvas::{ALARM, Canvas, INK, NOT_FINITE, colour, shortened};
use super::svg::Svg;
use crate::checks::interval;
use crate::histogram::{Histogram, Points};
use crate::scale::{Scale, hull};
use crate::{Check, Error, Loo, Ranks};

const KEY: [(usize, &str); 2] = [(0, "replicates"), (1, "data")];

/// The histogram of the data, over those of 40 replicates.
///
/// # Errors
/// Says that no value is finite.
pub fn replicates(check: &Check) -> Result<Svg, Error> {
    const SHOWN: usize = 40;
    let points = |values: &[f64]| Points::new(values.iter().map(|&value| (value, 1.0)));
    let shown = check.replicates.iter().step_by(check.replicates.len().div_ceil(SHOWN).max(1));
    let shown: Vec<_> = shown.cloned().collect();
    let (data, pooled) = (points(&check.observed), points(&shown.concat()));
    let range = hull([data.range(), pooled.range()].into_iter().flatten()).ok_or(NOT_FINITE)?;
    let bins = (2 * check.observed.len().isqrt()).clamp(8, 40);
    let are_whole = data.are_whole() && pooled.are_whole();
    let histogram = |own: &Points| Histogram::new(own, range, bins, are_whole);
    let (data, all): (_, Vec<_>) =
        (histogram(&data), shown.iter().map(|own| histogram(&points(own))).collect());

    let tallest =
        all.iter().chain([&data]).flat_map(|own| &own.weights).copied().fold(0.0, f64::max);
    let mut canvas = Canvas::new(340.0, 190.0, &format!("{} replicates and the data", check.kind));
    let frame = canvas.histogram_frame(&data, tallest);
    let mut outline = |own: &Histogram, colour, style| {
        let top =
            |(bin, &weight): (usize, &f64)| (own.low + own.width * (bin as f64 + 0.5), weight);
        let tops = own.weights.iter().enumerate().map(top);
        canvas.line(
            &frame,
            [(own.low, 0.0)].into_iter().chain(tops).chain([(own.high(), 0.0)]),
            colour,
            style,
        );
    };
    all.iter().for_each(|own| outline(own, colour(0), r#"fill="none" opacity="0.25""#));
    outline(&data, colour(1), r#"fill="none" stroke-width="2.2""#);
    Ok(canvas.finish(KEY))
}

/// Each observation in order, on the middle 90% of its replicates. Of more than 250, it shows evenly
/// spaced ones.
///
/// # Errors
/// Says that no value is finite.
pub fn predictions(check: &Check) -> Result<Svg, Error> {
    const SHOWN: usize = 250;
    let count = check.observed.len();
    let shown = (0..count).step_by(count.div_ceil(SHOWN).max(1)).map(|place| {
        let [low, _, high] = interval(check.replicates.iter().map(|own| own[place]).collect());
        (place as f64, [low, check.observed[place], high])
    });
    let shown: Vec<_> = shown.collect();
    let values = shown.iter().flat_map(|&(_, own)| own).filter(|own| own.is_finite());
    let (low, high) = hull(values.map(|own| (own, own))).ok_or(NOT_FINITE)?;
    let mut canvas = Canvas::new(340.0, 190.0, "Each observation, and 90% of its replicates");
    let frame = canvas.frame(Scale::linear(-0.5, count as f64 - 0.5), Scale::around(low, high));
    canvas.axes(&frame);
    let width = (frame.width / shown.len() as f64).min(6.0);
    let style = format!(r#"opacity="0.4" stroke-width="{width:.1}""#);
    for &(place, [low, _, high]) in &shown {
        canvas.line(&frame, [(place, low), (place, high)], colour(0), &style);
    }
    let data = shown.iter().map(|&(place, [_, own, _])| (place, own));
    canvas.dots(&frame, data, colour(1), (width / 2.0).max(1.2), 1.0);
    Ok(canvas.finish(KEY))
}

/// The Pareto k of each observation, under the line above which it is flagged. Of more than 1,000,
/// it shows the largest of each run.
pub fn pareto_k(loo: &Loo) -> Svg {
    const SHOWN: usize = 1000;
    const HIGHEST: f64 = 2.0;
    let stride = loo.pareto_k.len().div_ceil(SHOWN).max(1);
    let largest = loo.pareto_k.chunks(stride).map(|run| run.iter().copied().fold(-1.0, f64::max));
    let points: Vec<_> =
        largest.enumerate().map(|(run, k)| ((run * stride) as f64, k.min(HIGHEST))).collect();
    let (low, high) =
        points.iter().fold((0.0, 0.9), |(low, high), &(_, k)| (k.min(low), k.max(high)));
    let mut canvas = Canvas::new(340.0, 208.0, "Pareto k of each observation");
    let across = Scale::linear(-0.5, loo.pareto_k.len() as f64 - 0.5);
    let frame = canvas.frame(across, Scale::linear(low - 0.05, high + 0.05));
    canvas.axes(&frame);
    canvas.level(&frame, loo.largest_good_k, ALARM);
    let (flagged, good): (Vec<_>, Vec<_>) =
        points.into_iter().partition(|&(_, k)| k > loo.largest_good_k);
    canvas.dots(&frame, good, colour(0), 1.8, 0.7);
    canvas.dots(&frame, flagged, ALARM, 2.8, 1.0);
    canvas.finish([])
}

/// The share of a column's ranks below each level, less that level, in the band that passes.
pub fn calibration(ranks: &Ranks) -> Svg {
    let ends = [(0.0, [0.0; 3]), (1.0, [0.0; 3])];
    let all: Vec<_> = ends[..1].iter().copied().chain(ranks.excesses()).chain([ends[1]]).collect();
    let curve = |part: usize| all.iter().map(move |&(level, own)| (level, own[part]));
    let reach = 1.1 * all.iter().flat_map(|&(_, own)| own).map(f64::abs).fold(0.0, f64::max);
    let mut canvas = Canvas::new(340.0, 170.0, &shortened(&ranks.name, 300.0));
    let frame = canvas.frame(Scale::linear(0.0, 1.0), Scale::linear(-reach, reach));
    canvas.axes(&frame);
    let style = format!(r#"fill="{INK}" fill-opacity="0.1""#);
    canvas.line(&frame, curve(1).chain(curve(2).rev()), "none", &style);
    let colour = if ranks.fails { ALARM } else { colour(0) };
    canvas.line(&frame, curve(0), colour, r#"fill="none" stroke-width="1.8""#);
    canvas.finish([])
}
