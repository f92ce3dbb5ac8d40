//! A number with its error.

use std::fmt::{self, Display};

use serde::Serialize;

use crate::text::{magnitude, to_place};

/// A number with its Monte Carlo standard error. It prints as far as that error justifies.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Measured {
    /// The number.
    pub value: f64,
    /// `None` where the number is exact, or its error is not known.
    pub error: Option<f64>,
}

impl Measured {
    pub(super) fn exact(value: f64) -> Self {
        Self { value, error: None }
    }

    /// The place of the last digit worth showing, if the error settles that.
    pub(super) fn place(self) -> Option<i32> {
        // An error that is only rounding noise says nothing.
        magnitude(self.error.filter(|error| *error > 1e-12 * self.value.abs())? / 0.95)
    }

    pub(super) fn to_place(self, place: i32) -> String {
        let place = self.place().map_or(place, |own| place.max(own - 3));
        let value = to_place(self.value, place);
        match self.error {
            Some(error) => format!("{value}±{}", to_place(error, place)),
            None => self.without_idle_zeros(value, place),
        }
    }

    /// Beside a tiny sd, a round figure would end in a long row of zeros. No other digit is dropped.
    fn without_idle_zeros(self, text: String, place: i32) -> String {
        const MOST_DIGITS: i32 = 12;
        let is_long = |first: &i32| place < 0 && first - place >= MOST_DIGITS;
        let Some(first) = magnitude(self.value).filter(is_long) else { return text };
        let mut shorter = (place..=first - 3).rev().map(|place| to_place(self.value, place));
        shorter.find(|own| own.parse::<f64>() == text.parse()).unwrap_or(text)
    }
}

impl Display for Measured {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.place() {
            Some(place) => f.pad(&self.to_place(place)),
            None => f.pad(
                &Self::exact(self.value)
                    .to_place(magnitude(self.value).map_or(0, |first| (first - 3).min(-3))),
            ),
        }
    }
}
