//! The keys of a config line, and how each type of value is read from one and written to one.

use std::time::Duration;

use crate::error::ConfigError;

/// The value of a size that the line leaves open; see [`Key::open`].
pub const OPEN: u64 = u64::MAX;

/// A key of a line, bound to the field that holds its value. An `Option` is a key with no default.
pub struct Key<'a> {
    pub(crate) name: &'static str,
    setting: &'a mut dyn Setting,
    range: (f64, f64),
    pub(crate) scales: bool,
    usual: Option<u64>,
}

impl<'a> Key<'a> {
    /// The key `name`, for a field that is a [`Word`] or an `Option` of one.
    pub fn new(name: &'static str, field: &'a mut impl Setting) -> Self {
        Self { name, setting: field, range: (f64::MIN, f64::MAX), scales: false, usual: None }
    }

    /// Refuses a number outside these bounds.
    #[must_use]
    pub fn within(self, least: f64, most: f64) -> Self {
        Self { range: (least, most), ..self }
    }

    /// Marks a count that the work is in proportion to, which the workbench lowers to plot error
    /// against time.
    #[must_use]
    pub fn scales(self) -> Self {
        Self { scales: true, ..self }
    }

    /// Marks such a count whose field is [`OPEN`] unless the line names it. The algorithm then starts
    /// at the `usual` size, and goes on until its result can be believed.
    #[must_use]
    pub fn open(self, usual: u64) -> Self {
        Self { usual: Some(usual), ..self.scales() }
    }

    fn is_open(&self) -> bool {
        self.usual.is_some() && self.setting.magnitude() == Some(OPEN as f64)
    }

    /// `None` if it is not set.
    pub(crate) fn text(&self) -> Option<String> {
        self.setting.write().filter(|_| !self.is_open())
    }

    /// How it follows an algorithm's name, if it is set.
    pub(crate) fn pair(&self) -> Option<String> {
        Some(format!(" {}={}", self.name, self.text()?))
    }

    pub(crate) fn number(&self) -> Option<f64> {
        if self.is_open() { self.usual.map(|usual| usual as f64) } else { self.setting.magnitude() }
    }

    pub(crate) fn read(&mut self, text: &str) -> Result<(), ConfigError> {
        self.setting.read(text).map_err(|expected| self.invalid(expected, text.to_owned()))?;
        self.require_within(self.setting.magnitude())
    }

    /// Checks a value that was set in code.
    pub(crate) fn check(&self) -> Result<(), ConfigError> {
        self.require_within(self.number())
    }

    pub(crate) fn shrink(&mut self, divisor: f64) {
        if let Some(count) = self.number().filter(|_| self.scales) {
            _ = self.setting.read(&(count / divisor).ceil().max(self.range.0).to_string());
        }
    }

    fn require_within(&self, number: Option<f64>) -> Result<(), ConfigError> {
        let expected = match self.range {
            (least, most) if number.is_none_or(|own| (least..=most).contains(&own)) => {
                return Ok(());
            }
            (_, f64::MAX) => "finite".to_owned(),
            (least, most) => format!("between {least} and {most}"),
        };
        Err(self.invalid(expected, self.setting.write().unwrap_or_default()))
    }

    fn invalid(&self, expected: String, found: String) -> ConfigError {
        ConfigError::InvalidValue { key: self.name, expected, found }
    }
}

/// A field of a config: a [`Word`], or an `Option` of one.
pub trait Setting {
    /// Sets the field.
    ///
    /// # Errors
    /// Says what was expected.
    fn read(&mut self, text: &str) -> Result<(), String>;
    /// `None` for an optional field that is not set.
    fn write(&self) -> Option<String>;
    /// Its value, if that is a number.
    fn magnitude(&self) -> Option<f64>;
}

/// A value that is one word of a line: `f64`, `u64`, `u32`, `usize`, `bool`, `Duration`, or your own.
pub trait Word: Sized {
    /// Reads it.
    ///
    /// # Errors
    /// Says what was expected, as in "a whole number".
    fn parse(text: &str) -> Result<Self, String>;
    /// Writes it, with no white space.
    fn print(&self) -> String;
    /// The number that [`Key::within`] bounds.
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

whole_numbers!(u32, u64, usize);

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

/// Makes a [`Word`] of a type whose values each have a name.
macro_rules! keywords {
    ($kind:ty { $($word:literal => $value:expr),* $(,)? }) => {
        impl $crate::contract::key::Word for $kind {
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
    };
}
pub(crate) use keywords;

keywords!(bool { "true" => true, "false" => false });
