//! Plots of [`Analysis`](crate::Analysis)es, as SVG.
//!
//! ```
//! use ppl_infer::prelude::*;
//! use ppl_report::{Analysis, plot};
//!
//! let model = |cx: &mut Context| cx.sample(Gamma::new(3.0, 1.0));
//! let both = [Analysis::of(&infer(&model, "mh")?)?, Analysis::of(&infer(&model, "smc")?)?];
//! let svg = plot::marginal(&both, "value")?;
//! assert!(svg.to_string().starts_with("<svg"));
//! # Ok::<(), ppl_report::Error>(())
//! ```

mod canvas;
mod draws;
mod marginals;
mod progress;
mod scale;

use std::fmt::{self, Display};
use std::path::Path;

pub(crate) use canvas::colour;
pub(crate) use draws::pairs_in;
pub use draws::{pairs, trace};
pub use marginals::{marginal, top_values};
pub use progress::{error_by_time, ess_by_step};
pub(crate) use scale::Scale;

use crate::Error;

/// A picture. It prints as an SVG document.
#[derive(Clone, Debug)]
pub struct Svg {
    width: f64,
    height: f64,
    /// The height without the key.
    bare_height: f64,
    title: String,
    marks: String,
    key: String,
}

impl Svg {
    /// Writes it to `path`.
    ///
    /// # Errors
    /// Says why the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        crate::export::save_text(path.as_ref(), &self.to_string())
    }

    /// The same picture, for a page that has one key for many.
    pub(crate) fn without_key(&self) -> Self {
        Self { height: self.bare_height, key: String::new(), ..self.clone() }
    }
}

impl Display for Svg {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { width, height, title, marks, key, .. } = self;
        write!(f, r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" "#)?;
        write!(f, r#"viewBox="0 0 {width} {height}" role="img" aria-label="{title}" "#)?;
        write!(f, r##"font-family="system-ui, sans-serif" font-size="11" fill="#566070">"##)?;
        writeln!(f, r#"<rect width="100%" height="100%" fill="white"/>{marks}{key}</svg>"#)
    }
}
