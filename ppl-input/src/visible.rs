//! Makes any text safe to print.

use std::borrow::Cow;

/// Escapes every character that a terminal would obey or hide: control characters, marks that
/// reorder text, and spaces other than the plain one. Backslashes are left alone.
///
/// ```
/// assert_eq!(ppl_input::visible("é \t\u{1b}[2J\u{a0}"), r"é \t\x1b[2J\u{a0}");
/// ```
#[must_use]
pub fn visible(text: &str) -> Cow<'_, str> {
    if !text.contains(is_hidden) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for character in text.chars() {
        match character {
            _ if !is_hidden(character) => shown.push(character),
            ..='\x7F' => shown.extend((character as u8).escape_ascii().map(char::from)),
            _ => shown.extend(character.escape_unicode()),
        }
    }
    Cow::Owned(shown)
}

/// Whether [`visible`] escapes it.
#[must_use]
pub fn is_hidden(character: char) -> bool {
    character.is_control()
        || (character.is_whitespace() && character != ' ')
        || matches!(
            character,
            '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
                | '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{fff9}'..='\u{fffb}' | '\u{fffe}'
                | '\u{ffff}' | '\u{e0000}'..='\u{e007f}'
        )
}
