//! Showing users' strings so that every character can be seen, and none acts on a terminal.

/// Whether `c` shows as itself: not a control, an unusual space, a lone accent or unassigned.
pub(crate) fn is_visible(c: char) -> bool {
    c.is_ascii_graphic() || c.escape_debug().len() == 1
}

/// `text` between double quotes, with what cannot be seen escaped.
#[must_use]
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", ppl_input::visible(text))
}
