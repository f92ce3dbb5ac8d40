//! A finished picture.

use std::fmt::{self, Display};
use std::path::Path;

use ppl_infer::summary::text::printable;

use crate::Error;

/// A picture. It prints as an SVG document.
#[derive(Clone, Debug)]
pub struct Svg {
    pub(super) width: f64,
    pub(super) height: f64,
    /// The height without the key.
    pub(super) bare_height: f64,
    pub(super) title: String,
    pub(super) marks: String,
    pub(super) key: String,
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

/// `text` as it must be written for HTML or SVG to show it as text, in content or in an attribute.
pub(crate) fn escape(text: &str) -> String {
    let text = if text.is_empty() { String::new() } else { printable(text) };
    html_escape::encode_double_quoted_attribute(&text).into_owned()
}
