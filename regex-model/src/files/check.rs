//! Testing files against a regex.

use ppl_input::Text;
use regex::RegexBuilder;

use super::{each_value, is_blank};
use crate::{Column, Coverage, Error};

/// Tests values as they stream by, and keeps only those that fail, so files may be of any length.
///
/// ```
/// let mut check = regex_model::Check::new(r"\d{5}", false)?;
/// check.read(ppl_input::Input::from_bytes("zips", "02134\n606145\n").text(), None)?;
/// assert_eq!(check.coverage().outliers[0].line, 2);
/// # Ok::<(), regex_model::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Check {
    regex: regex::Regex,
    values: usize,
    blanks: usize,
    matched: usize,
    failed: Column,
}

impl Check {
    /// Takes a pattern for whole values, in the syntax of Rust's `regex`. It may have the anchors
    /// and delimiters that a [`Style`](crate::Style) gives it for Python, JavaScript or PCRE.
    ///
    /// # Errors
    /// If the pattern is not valid.
    pub fn new(pattern: &str, ignore_case: bool) -> Result<Self, Error> {
        let unwrapped = pattern.strip_prefix("/^").and_then(|rest| rest.strip_suffix("$/u"));
        let build =
            |pattern: &str| RegexBuilder::new(pattern).case_insensitive(ignore_case).build();
        let mut pattern = unwrapped.unwrap_or(pattern);
        // Alone first, so that an error points into what the user wrote.
        if let Err(error) = build(pattern) {
            pattern =
                pattern.strip_suffix(r"\Z").filter(|rest| build(rest).is_ok()).ok_or(error)?;
        }
        let regex = build(&format!("^(?:{pattern})$"))?;
        Ok(Self { regex, values: 0, blanks: 0, matched: 0, failed: Column::default() })
    }

    /// Tests the column whose header is `name`, or without one the lines of `text`.
    ///
    /// # Errors
    /// If there is no such column, or the file is malformed.
    pub fn read(&mut self, text: Text, name: Option<&str>) -> Result<(), Error> {
        let file = text.name().into();
        each_value(text, name, |line, value| {
            if is_blank(value) {
                self.blanks += 1;
                return Ok(());
            }
            self.values += 1;
            if self.regex.is_match(value) {
                self.matched += 1;
            } else {
                // Past the limit, a failure is still counted.
                _ = self.failed.keep(&file, line, value);
            }
            Ok(())
        })
    }

    /// The result so far. Its outliers stop at [`Column::MAX_BYTES`], but its counts are whole.
    #[must_use]
    pub fn coverage(&self) -> Coverage<'_> {
        let Self { values, blanks, matched, .. } = *self;
        Coverage { values, blanks, matched, outliers: self.failed.cells().iter().collect() }
    }
}
