//! How the algorithms fared.

use super::canvas::{Canvas, Frame, colour};
use super::svg::Svg;
use crate::scale::Scale;
use crate::{Analysis, Error};

type Curve<'a> = (usize, &'a str, Vec<(f64, f64)>);

/// The curve of each analysis that has one, with the index of its colour and its label.
fn curves(analyses: &[Analysis], curve: impl Fn(&Analysis) -> Vec<(f64, f64)>) -> Vec<Curve<'_>> {
    let all =
        analyses.iter().enumerate().map(|(index, own)| (index, own.label.as_str(), curve(own)));
    all.filter(|(_, _, points)| !points.is_empty()).collect()
}

fn draw(title: &str, x_label: &str, (x, y): (Scale, Scale), curves: &[Curve]) -> Svg {
    const MOST_DOTS: usize = 40;
    let mut canvas = Canvas::new(520.0, 300.0, title);
    let frame = canvas.frame(x, y);
    let frame = Frame { height: frame.height - 16.0, ..frame };
    canvas.axes(&frame);
    canvas.text((frame.left + frame.width / 2.0, frame.bottom() + 32.0), "middle", x_label);
    for (index, _, points) in curves {
        canvas.line(
            &frame,
            points.iter().copied(),
            colour(*index),
            r#"fill="none" stroke-width="1.6""#,
        );
        if points.len() <= MOST_DOTS {
            canvas.dots(&frame, points.iter().copied(), colour(*index), 3.0, 1.0);
        }
    }
    canvas.finish(curves.iter().map(|&(index, label, _)| (index, label)))
}

/// SMC's effective share of particles after each step, before any resampling.
///
/// # Errors
/// Says that none of `analyses` is of SMC.
pub fn ess_by_step(analyses: &[Analysis]) -> Result<Svg, Error> {
    let curves = curves(analyses, |own| {
        own.summary.report.ess_by_step.iter().map(|(step, share)| (step as f64, share)).collect()
    });
    let last = curves.iter().filter_map(|(_, _, points)| Some(points.last()?.0)).reduce(f64::max);
    let last = last.ok_or(Error::NothingToPlot("only `smc` has an ESS by step"))?;
    let scales = (Scale::linear(0.0, last.max(7.0)), Scale::linear(0.0, 1.0));
    Ok(draw("Effective share of particles", "step", scales, &curves))
}

/// Each analysis's [`error_curve`](Analysis::error_curve), on logarithmic axes.
///
/// # Errors
/// Says that none of `analyses` has one.
pub fn error_by_time(analyses: &[Analysis]) -> Result<Svg, Error> {
    let is_positive = |&(seconds, error): &(f64, f64)| seconds.is_normal() && error.is_normal();
    let curves =
        curves(analyses, |own| own.error_curve.iter().copied().filter(is_positive).collect());
    let points = || curves.iter().flat_map(|(_, _, points)| points);
    let scales = Scale::logarithmic(points().map(|point| point.0))
        .zip(Scale::logarithmic(points().map(|point| point.1)));
    let scales = scales.ok_or(Error::NothingToPlot("use `Workbench::with_error_curves`"))?;
    let is_measured = analyses.iter().any(|own| own.distance.is_some());
    let title =
        if is_measured { "Distance from the exact answer" } else { "Estimated Monte Carlo error" };
    Ok(draw(title, "seconds for one run", scales, &curves))
}
