//! Searching inside lines of text.

use std::ops::Range;

use crate::{Error, Regex};

/// Finds what a regex matches inside a line, as Rust's, Python's and JavaScript's engines do:
/// from the left, with greedy repeats, taking the first branch that fits.
///
/// ```
/// let finder = regex_model::Finder::new(&"[0-9]{3}".parse()?)?;
/// assert_eq!(finder.spans("got 404, then 200").collect::<Vec<_>>(), [4..7, 14..17]);
/// # Ok::<(), regex_model::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Finder(regex::Regex);

impl Finder {
    /// Compiles `regex` for searching.
    ///
    /// # Errors
    /// If it passes the size limit of the `regex` crate.
    pub fn new(regex: &Regex) -> Result<Self, Error> {
        Ok(Self(regex::Regex::new(&regex.to_string())?))
    }

    /// The byte range of the first match in `line`, which may be empty.
    pub(crate) fn first(&self, line: &str) -> Option<Range<usize>> {
        self.0.find(line).map(|found| found.range())
    }

    /// The byte ranges of the matches in `line`, other than empty ones.
    pub fn spans(&self, line: &str) -> impl Iterator<Item = Range<usize>> {
        self.0.find_iter(line).map(|found| found.range()).filter(|span| !span.is_empty())
    }
}
