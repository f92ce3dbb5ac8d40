//! How each type of value is read from a line and written to one.

use std::time::Duration;

use super::{Resampling, Runaway, Strategy, Tempering};

/// A key of a line, bound to the field that holds its value.
pub(super) struct Key<'a> {
    pub name: &'static str,
    pub setting: &'a mut dyn Setting,
    pub range: (f64, f64),
}

impl<'a> Key<'a> {
    pub fn new(name: &'static str, setting: &'a mut dyn Setting) -> Self {
        Self { name, setting, range: (f64::MIN, f64::MAX) }
    }

    pub fn within(self, least: f64, most: f64) -> Self {
        Self { range: (least, most), ..self }
    }
}

/// A field of a config, whatever its type.
pub(super) trait Setting {
    /// Sets the field, or says what was expected.
    fn read(&mut self, text: &str) -> Result<(), String>;
    /// `None` for an optional field that is not set.
    fn write(&self) -> Option<String>;
    fn magnitude(&self) -> Option<f64>;
}

/// A value that is one word of a line.
trait Word: Sized {
    fn parse(text: &str) -> Result<Self, String>;
    fn print(&self) -> String;
    fn number(&self) -> Option<f64> {
        None
    }
}

impl<W: Word> Setting for W {
    fn read(&mut self, text: &str) -> Result<(), String> {
        W::parse(text).map(|word| *self = word)
    }

    fn write(&self) -> Option<String> {
        Some(self.print())
    }

    fn magnitude(&self) -> Option<f64> {
        self.number()
    }
}

impl<W: Word> Setting for Option<W> {
    fn read(&mut self, text: &str) -> Result<(), String> {
        W::parse(text).map(|word| *self = Some(word))
    }

    fn write(&self) -> Option<String> {
        self.as_ref().map(W::print)
    }

    fn magnitude(&self) -> Option<f64> {
        self.as_ref()?.number()
    }
}

impl Word for f64 {
    fn parse(text: &str) -> Result<Self, String> {
        text.parse().ok().filter(|number: &f64| number.is_finite()).ok_or("a number".to_owned())
    }

    fn print(&self) -> String {
        self.to_string()
    }

    fn number(&self) -> Option<f64> {
        Some(*self)
    }
}

/// Reads `10000`, `10_000` and `1e4`.
fn whole_number<N: TryFrom<u64>>(text: &str) -> Result<N, String> {
    let digits = text.replace('_', "");
    let is_exact = |number: &f64| number.fract() == 0.0 && (0.0..=9e15).contains(number);
    let scientific = || digits.parse().ok().filter(is_exact).map(|number| number as u64);
    let number = digits.parse().ok().or_else(scientific).and_then(|number| number.try_into().ok());
    number.ok_or("a whole number".to_owned())
}

macro_rules! whole_numbers {
    ($($integer:ty),*) => {$(
        impl Word for $integer {
            fn parse(text: &str) -> Result<Self, String> { whole_number(text) }
            fn print(&self) -> String { self.to_string() }
            fn number(&self) -> Option<f64> { Some(*self as f64) }
        }
    )*};
}

whole_numbers!(u64, usize);

impl Word for Duration {
    fn parse(text: &str) -> Result<Self, String> {
        let seconds = text.parse().ok().and_then(|seconds| Self::try_from_secs_f64(seconds).ok());
        // humantime panics on a sum of exactly 2⁶⁴ seconds, which short numbers cannot reach.
        let mut numbers = text.split(|character: char| !character.is_ascii_digit());
        let is_short = text.len() <= 64 && numbers.all(|digits| digits.len() <= 10);
        let time = seconds.or_else(|| is_short.then(|| humantime::parse_duration(text).ok())?);
        time.ok_or("a time, such as 30s, 500ms or 2m".to_owned())
    }

    fn print(&self) -> String {
        humantime::format_duration(*self).to_string().replace(' ', "")
    }

    fn number(&self) -> Option<f64> {
        Some(self.as_secs_f64())
    }
}

impl Word for Tempering {
    fn parse(text: &str) -> Result<Self, String> {
        match text {
            "false" => Ok(Self::Off),
            "true" => Ok(Self::Adaptive),
            _ => whole_number(text)
                .map(Self::Steps)
                .map_err(|_| "true, false or a number of steps".to_owned()),
        }
    }

    fn print(&self) -> String {
        match self {
            Self::Steps(steps) => steps.to_string(),
            other => (*other == Self::Adaptive).to_string(),
        }
    }

    fn number(&self) -> Option<f64> {
        if let Self::Steps(steps) = self { Some(f64::from(*steps)) } else { None }
    }
}

macro_rules! keywords {
    ($($kind:ty { $($word:literal => $value:expr),* })*) => {$(
        impl Word for $kind {
            fn parse(text: &str) -> Result<Self, String> {
                match text {
                    $($word => Ok($value),)*
                    _ => Err(format!("one of {}", [$($word),*].join(", "))),
                }
            }

            fn print(&self) -> String {
                [$(($word, $value)),*].iter().filter(|(_, value)| value == self).map(|(word, _)| *word).collect()
            }
        }
    )*};
}

keywords! {
    bool { "true" => true, "false" => false }
    Runaway { "error" => Runaway::Error, "reject" => Runaway::Reject }
    Strategy {
        "depth-first" => Strategy::DepthFirst,
        "breadth-first" => Strategy::BreadthFirst,
        "likely-first" => Strategy::LikelyFirst
    }
    Resampling {
        "systematic" => Resampling::Systematic,
        "stratified" => Resampling::Stratified,
        "residual" => Resampling::Residual,
        "multinomial" => Resampling::Multinomial
    }
}
