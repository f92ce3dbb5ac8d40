//! Marks on an SVG picture.

use std::fmt::{Arguments, Write};

use super::svg::{Svg, escape};
use crate::Error;
use crate::histogram::Histogram;
use crate::scale::Scale;

pub(super) const NOT_FINITE: Error = Error::NothingToPlot("no value is finite");

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const PALETTE: [&str; 8] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6b6b6b", "#000000"];
pub(super) const INK: &str = "#1c2430";
pub(super) const ALARM: &str = "#e02424";
/// About the width of a character, in pixels.
pub(super) const CHARACTER: f64 = 6.6;

pub(crate) fn colour(index: usize) -> &'static str {
    PALETTE[index % PALETTE.len()]
}

pub(super) struct Canvas {
    pub width: f64,
    pub height: f64,
    title: String,
    body: String,
}

/// A rectangle of a canvas, with its axes.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
    pub x: Scale,
    pub y: Scale,
}

impl Frame {
    pub fn place(&self, (x, y): (f64, f64)) -> (f64, f64) {
        let along = |scale: Scale, value| scale.share(value).clamp(0.0, 1.0);
        (self.left + self.width * along(self.x, x), self.bottom() - self.height * along(self.y, y))
    }

    pub fn bottom(&self) -> f64 {
        self.top + self.height
    }

    pub fn holds(&self, (x, y): (f64, f64)) -> bool {
        [self.x.share(x), self.y.share(y)].iter().all(|share| (0.0..=1.0).contains(share))
    }
}

impl Canvas {
    pub fn new(width: f64, height: f64, title: &str) -> Self {
        let title = escape(title);
        let body = format!(
            r#"<text x="10" y="19" font-size="13" font-weight="600" fill="{INK}">{title}</text>"#
        );
        Self { width, height, title, body }
    }

    /// A frame that fills the canvas, but for its title and the labels of the axes.
    pub fn frame(&self, x: Scale, y: Scale) -> Frame {
        Frame { left: 52.0, top: 32.0, width: self.width - 72.0, height: self.height - 58.0, x, y }
    }

    /// A frame for histograms on the bins of `first`, with its one axis drawn.
    pub fn histogram_frame(&mut self, first: &Histogram, tallest: f64) -> Frame {
        let (x, y) = (Scale::linear(first.low, first.high()), Scale::linear(0.0, 1.05 * tallest));
        let frame = Frame { left: 20.0, width: self.width - 40.0, ..self.frame(x, y) };
        self.x_axis(&frame, true);
        frame
    }

    fn add(&mut self, element: Arguments) {
        _ = self.body.write_fmt(element);
    }

    /// `anchor` is `start`, `middle` or `end`.
    pub fn text(&mut self, (x, y): (f64, f64), anchor: &str, text: &str) {
        let text = escape(text);
        self.add(format_args!(
            r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{text}</text>"#
        ));
    }

    pub fn upright_text(&mut self, (x, y): (f64, f64), text: &str) {
        self.add(format_args!(r#"<g transform="translate({x:.1} {y:.1}) rotate(-90)">"#));
        self.text((0.0, 0.0), "middle", text);
        self.add(format_args!("</g>"));
    }

    pub fn axes(&mut self, frame: &Frame) {
        self.y_axis(frame, true);
        self.x_axis(frame, true);
    }

    pub fn x_axis(&mut self, frame: &Frame, is_labelled: bool) {
        for (value, label) in frame.x.ticks((frame.width / 62.0).max(3.0) as usize) {
            let (x, _) = frame.place((value, frame.y.low));
            self.rule("#eceff3", (x, frame.top), (x, frame.bottom()));
            if is_labelled {
                self.text((x, frame.bottom() + 15.0), "middle", &label);
            }
        }
        self.rule(
            "#aab2bd",
            (frame.left, frame.bottom()),
            (frame.left + frame.width, frame.bottom()),
        );
    }

    pub fn y_axis(&mut self, frame: &Frame, is_labelled: bool) {
        for (value, label) in frame.y.ticks((frame.height / 40.0).max(3.0) as usize) {
            let (_, y) = frame.place((frame.x.low, value));
            self.rule("#eceff3", (frame.left, y), (frame.left + frame.width, y));
            if is_labelled {
                self.text((frame.left - 6.0, y + 4.0), "end", &label);
            }
        }
    }

    fn rule(&mut self, colour: &str, (x1, y1): (f64, f64), (x2, y2): (f64, f64)) {
        self.add(format_args!(r#"<path d="M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}" stroke="{colour}"/>"#));
    }

    /// A line through `points`, with more SVG attributes in `style`.
    pub fn line(
        &mut self,
        frame: &Frame,
        points: impl IntoIterator<Item = (f64, f64)>,
        colour: &str,
        style: &str,
    ) {
        self.add(format_args!(
            r#"<polyline stroke="{colour}" stroke-linejoin="round" {style} points=""#
        ));
        for (x, y) in points.into_iter().map(|point| frame.place(point)) {
            self.add(format_args!("{x:.1},{y:.1} "));
        }
        self.add(format_args!(r#""/>"#));
    }

    /// A dashed line across the frame.
    pub fn level(&mut self, frame: &Frame, y: f64, colour: &str) {
        self.line(
            frame,
            [(frame.x.low, y), (frame.x.high, y)],
            colour,
            r#"stroke-dasharray="3 3""#,
        );
    }

    pub fn dots(
        &mut self,
        frame: &Frame,
        points: impl IntoIterator<Item = (f64, f64)>,
        colour: &str,
        radius: f64,
        opacity: f64,
    ) {
        self.add(format_args!(r#"<g fill="{colour}" fill-opacity="{opacity}">"#));
        for (x, y) in
            points.into_iter().filter(|&point| frame.holds(point)).map(|point| frame.place(point))
        {
            self.add(format_args!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius}"/>"#));
        }
        self.add(format_args!("</g>"));
    }

    pub fn block(&mut self, (x, y): (f64, f64), (width, height): (f64, f64), colour: &str) {
        self.add(format_args!(r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" rx="1" fill="{colour}"/>"#));
    }

    /// The picture, over a key that gives each label with the index of its colour.
    pub fn finish<'a>(mut self, key: impl IntoIterator<Item = (usize, &'a str)>) -> Svg {
        let (marks_end, bare_height) = (self.body.len(), self.height);
        let mut x = f64::INFINITY;
        for (index, label) in key {
            let width = 26.0 + CHARACTER * label.chars().count() as f64;
            if x + width > self.width {
                (x, self.height) = (12.0, self.height + 18.0);
            }
            self.block((x, self.height - 16.0), (10.0, 10.0), colour(index));
            self.text((x + 15.0, self.height - 7.0), "start", label);
            x += width;
        }
        let Self { width, height, title, mut body } = self;
        let key = body.split_off(marks_end);
        Svg { width, height, bare_height, title, marks: body, key }
    }
}

/// `text`, cut to fit in `width` pixels.
pub(super) fn shortened(text: &str, width: f64) -> String {
    let most = (width / CHARACTER) as usize;
    if text.chars().count() <= most {
        text.into()
    } else {
        text.chars().take(most - 1).chain(['…']).collect()
    }
}
