//! Printing a regex so that a given engine reads it with the same meaning.

pub(crate) mod class;
mod fields;
mod print;
mod search;

use rustc_hash::FxHashSet;

use crate::{Answer, Error, Regex};

/// A regex engine's syntax.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    /// Rust's `regex`. Without anchors, this is also Python's syntax.
    #[default]
    Rust,
    /// Python's `re`.
    Python,
    /// JavaScript, with the `u` flag.
    JavaScript,
    /// POSIX extended syntax, as `grep -E` reads it in any UTF-8 locale. It matches single lines.
    Ere,
    /// PCRE in UTF mode, as `grep -P` reads it.
    Pcre,
}

/// How to print a regex. The default is how it displays.
///
/// ```
/// use regex_model::{Dialect, Style};
///
/// let style = Style { dialect: Dialect::Python, anchored: true, groups: true };
/// assert_eq!(style.pattern(&"v[0-9]+-(rc|dev)".parse()?)?, r"^v([0-9]+)-(rc|dev)\Z");
/// # Ok::<(), regex_model::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    /// The engine that will read it.
    pub dialect: Dialect,
    /// Whether to tie it to both ends, so that a search matches whole strings only.
    pub anchored: bool,
    /// Whether to capture the fields that vary, and nothing else. POSIX has no group that does not
    /// capture, so there every other pair of parentheses is numbered too.
    pub groups: bool,
}

impl Style {
    /// The pattern for `regex`, without delimiters or flags.
    ///
    /// # Errors
    /// [`Error::NotPosix`] for a class that [`Dialect::Ere`] cannot list.
    pub fn pattern(self, regex: &Regex) -> Result<String, Error> {
        self.named(regex, &[""; 0])
    }

    /// As [`pattern`](Self::pattern), with the first [`groups`](Self::groups) under `names`.
    ///
    /// # Errors
    /// Also for a name that is repeated or is no identifier, and for any name in POSIX syntax.
    pub fn named(self, regex: &Regex, names: &[impl AsRef<str>]) -> Result<String, Error> {
        if !names.is_empty() && self.dialect == Dialect::Ere {
            return Err(Error::PosixGroups);
        }
        let mut printer = print::Printer::new(self);
        printer.names = names.iter().rev().map(|name| name.as_ref().to_owned()).collect();
        if self.anchored {
            printer.text.push('^');
        }
        match regex {
            _ if self.groups => printer.fields(&fields::split(regex))?,
            _ if self.anchored => printer.row(regex.parts())?,
            _ => printer.regex(regex)?,
        }
        // In Python and PCRE, `$` also matches before a final line feed.
        printer.text.push_str(match self.dialect {
            _ if !self.anchored => "",
            Dialect::Python => r"\Z",
            Dialect::Pcre => r"\z",
            Dialect::Rust | Dialect::JavaScript | Dialect::Ere => "$",
        });
        Ok(printer.text)
    }

    /// `regex` as a part of a row, in which no group captures.
    pub(crate) fn uncaptured(self, regex: &Regex) -> Result<String, Error> {
        let mut printer = print::Printer::new(Self { groups: true, ..self });
        printer.row(regex.parts()).map(|()| printer.text)
    }

    /// `regex` as one group, which is the only one that captures.
    pub(crate) fn captured(self, regex: &Regex, name: Option<&str>) -> Result<String, Error> {
        if self.dialect == Dialect::Ere {
            return Err(Error::PosixGroups);
        }
        let mut printer = print::Printer::new(Self { groups: true, ..self });
        printer.names.extend(name.map(String::from));
        printer.fields(&[fields::Field::Captured(regex.clone())]).map(|()| printer.text)
    }

    /// The flags that the engine must be given with the pattern, if any.
    #[must_use]
    pub fn flags(self) -> Option<&'static str> {
        (self.dialect == Dialect::JavaScript).then_some("u")
    }

    /// What a person pastes: the pattern, which for JavaScript is a literal with its flag.
    ///
    /// # Errors
    /// As [`pattern`](Self::pattern).
    pub fn literal(self, regex: &Regex) -> Result<String, Error> {
        Ok(self.delimited(self.pattern(regex)?))
    }

    /// A pattern of this style as its [`literal`](Self::literal).
    #[must_use]
    pub fn delimited(self, pattern: String) -> String {
        self.flags().map(|flags| format!("/{pattern}/{flags}")).unwrap_or(pattern)
    }
}

impl Answer {
    /// The answer without the candidates that `style` cannot spell.
    ///
    /// # Errors
    /// As [`Style::pattern`] for the first candidate, whose place no other may take.
    pub fn spellable(mut self, style: Style) -> Result<Self, Error> {
        self.candidates.first().map(|first| style.pattern(&first.regex)).transpose()?;
        // POSIX matches single lines, so two regexes that differ in a line feed are one there.
        let mut spelled = FxHashSet::default();
        self.candidates
            .retain(|it| style.pattern(&it.regex).is_ok_and(|text| spelled.insert(text)));
        Ok(self)
    }
}
