//! Draws a string of turtle commands as SVG.

use std::fmt::Write;

use super::LSystemError;

/// The longer side of the picture, and its margin, in pixels.
const SIDE: f64 = 800.0;
const MARGIN: f64 = 10.0;

/// Reads symbols as commands: `+` turns left, `-` right and `|` about; `[` saves the turtle's
/// state and `]` restores it. It starts heading up, and ignores symbols that it does not know.
///
/// ```
/// use sequitur_model::lsystem::Turtle;
///
/// let square = "F+F+F+F";
/// assert!(Turtle::suited_to(square).svg(square)?.starts_with("<svg"));
/// # Ok::<(), sequitur_model::lsystem::LSystemError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Turtle {
    /// The turn of `+` and `-`, in degrees.
    pub angle: f64,
    /// The symbols that step forward and draw. Unless it is one of them, `f` steps without drawing.
    pub draws: Vec<char>,
}

/// A place on the page, where y grows downwards.
type Point = [f64; 2];

impl Turtle {
    /// The usual conventions: `F` and `G` draw, or every letter if there is no `F`. Turns are 25°
    /// for a string with branches, and otherwise 90°.
    #[must_use]
    pub fn suited_to(commands: &str) -> Self {
        let draws = if commands.contains('F') {
            vec!['F', 'G']
        } else {
            ('A'..='Z').chain('a'..='z').collect()
        };
        Self { angle: if commands.contains('[') { 25.0 } else { 90.0 }, draws }
    }

    fn walk(&self, commands: &str, mut draw_line: impl FnMut(Point, Point)) {
        let (mut place, mut heading) = ([0.0; 2], 90.0_f64);
        let mut saved = Vec::new();
        for command in commands.chars() {
            let draws = self.draws.contains(&command);
            match command {
                _ if draws || command == 'f' => {
                    let (up, right) = heading.to_radians().sin_cos();
                    let start = place;
                    place = [start[0] + right, start[1] - up];
                    if draws {
                        draw_line(start, place);
                    }
                }
                '+' => heading += self.angle,
                '-' | '−' => heading -= self.angle,
                '|' => heading += 180.0,
                '[' => saved.push((place, heading)),
                ']' => (place, heading) = saved.pop().unwrap_or((place, heading)),
                _ => {}
            }
        }
    }

    /// The drawing, scaled to 800 pixels. Steps too short to see are joined, so that the file's size
    /// follows the picture's detail.
    ///
    /// # Errors
    /// If no symbol draws.
    pub fn svg(&self, commands: &str) -> Result<String, LSystemError> {
        let (mut low, mut high) = ([f64::INFINITY; 2], [f64::NEG_INFINITY; 2]);
        self.walk(commands, |from, to| {
            for axis in 0..2 {
                low[axis] = low[axis].min(from[axis]).min(to[axis]);
                high[axis] = high[axis].max(from[axis]).max(to[axis]);
            }
        });
        if low[0] > high[0] {
            return Err(LSystemError::NothingToDraw);
        }
        let scale = SIDE / (high[0] - low[0]).max(high[1] - low[1]);
        let on_page = |point: Point| [0, 1].map(|axis| (point[axis] - low[axis]) * scale + MARGIN);
        let is_near =
            |left: Point, right: Point| (left[0] - right[0]).hypot(left[1] - right[1]) < 0.5;
        let (mut path, mut pen) = (String::new(), [f64::INFINITY; 2]);
        self.walk(commands, |from, to| {
            for (command, point) in [('M', on_page(from)), ('L', on_page(to))] {
                if !is_near(pen, point) {
                    pen = point;
                    // Writing to a string cannot fail.
                    let _ = write!(path, "{command}{:.1} {:.1}", pen[0], pen[1]);
                }
            }
        });
        let [width, height] = on_page(high).map(|side| (side + MARGIN).round());
        let stroke = (scale / 4.0).clamp(0.6, 2.0);
        Ok(format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\">\n\
             <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n\
             <path fill=\"none\" stroke=\"#166534\" stroke-width=\"{stroke:.1}\" \
             stroke-linecap=\"round\" stroke-linejoin=\"round\" d=\"{path}\"/>\n</svg>\n"
        ))
    }
}
