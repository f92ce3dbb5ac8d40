//! What the prior knows by name: classes, words and fields, read from a table that users can extend.

use std::sync::{Arc, LazyLock};

use ppl_input::Text;
use regex::Captures;
use rustc_hash::FxHashMap;

use super::pattern::{Atom, Field, Sort};
use crate::{Error, Language, Regex};

/// The longest regex of an entry, once its references are written out.
const MAX_LENGTH: usize = 10_000;
const MAX_NAMES: usize = 1000;

/// Named classes, words and fields, each of which the prior finds far likelier than its parts.
///
/// ```
/// use regex_model::learner::Fields;
/// use regex_model::{Examples, Options, learn};
///
/// let table = ppl_input::Input::from_bytes("ours", "field  20  shelf  [A-F]<01-40>");
/// let fields = Fields::default().extended(table.text())?;
/// let examples = Examples::new(["B07", "E31", "A19", "C22"], [""; 0])?;
/// let best = &learn(&examples, &Options { fields, ..Options::default() })?.candidates[0].regex;
/// assert!(best.matches("F40") && !best.matches("F41"));
/// # Ok::<(), regex_model::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Fields {
    pub(super) entries: Arc<Vec<Entry>>,
    /// Each name's regex, for later entries to refer to.
    sources: Arc<FxHashMap<String, String>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Entry {
    pub kind: &'static str,
    pub weight: f64,
    pub atom: Atom,
}

const CLASSES: [(&str, Sort); 10] = [
    ("digit", Sort::Digits),
    ("lower", Sort::Letters),
    ("upper", Sort::Letters),
    ("both", Sort::Letters),
    ("script", Sort::Letters),
    ("alnum", Sort::Mixed),
    ("hex", Sort::Mixed),
    ("any", Sort::Wide),
    ("not-class", Sort::Wide),
    ("set", Sort::Set),
];

impl Default for Fields {
    fn default() -> Self {
        static BUILT_IN: LazyLock<Fields> = LazyLock::new(|| {
            let mut fields = Fields { entries: Arc::default(), sources: Arc::default() };
            for line in include_str!("fields.txt").lines() {
                fields.add(line, false).expect("the table is valid");
            }
            fields
        });
        BUILT_IN.clone()
    }
}

impl Fields {
    /// These entries and those of `table`. A line has a kind (`field`,
    /// `word`, `set`, `script` or `dirt`), a weight, a name and a regex, parted by two spaces or a tab.
    ///
    /// # Errors
    /// Names the first line that is not in that form.
    pub fn extended(mut self, mut table: Text) -> Result<Self, Error> {
        let input = table.name().to_owned();
        while let Some(line) = table.next_line()? {
            let in_file = |fault| Error::InFile {
                input: input.clone(),
                line: line.line,
                fault: Box::new(fault),
            };
            self.add(line.text, true).map_err(in_file)?;
        }
        Ok(self)
    }

    pub(crate) fn regexes(&self) -> impl Iterator<Item = &Regex> {
        self.entries.iter().filter_map(|entry| match &entry.atom {
            Atom::Field(field) if entry.kind == "field" => Some(&field.regex),
            _ => None,
        })
    }

    fn add(&mut self, line: &str, checks: bool) -> Result<(), Error> {
        let malformed = |why: &str| Error::Malformed(why.to_owned());
        let cells = line.split('\t').flat_map(|cell| cell.split("  ")).map(str::trim);
        let (kind, weight, name, source, usual) = match cells
            .filter(|cell| !cell.is_empty())
            .collect::<Vec<_>>()[..]
        {
            [] => return Ok(()),
            [first, ..] if first.starts_with('#') => return Ok(()),
            [kind, weight, name, source] => (kind, weight, name, source, None),
            ["field", weight, name, source, usual] => ("field", weight, name, source, Some(usual)),
            _ => {
                return Err(malformed(
                    "expected a kind, a weight, a name and a regex, parted by two spaces or a tab",
                ));
            }
        };
        let weight = (weight.parse().ok().filter(|weight| (1e-6..=1e6).contains(weight)))
            .ok_or_else(|| malformed("the weight must be a number from 0.000001 to 1000000"))?;
        if self.sources.contains_key(name) || !name.starts_with(char::is_alphabetic) {
            return Err(malformed("the name must be new, and start with a letter"));
        }
        if self.sources.len() == MAX_NAMES {
            return Err(Error::Malformed(format!("the entries pass the limit of {MAX_NAMES}")));
        }
        let source = self.written_out(source)?;
        let mut entries = Vec::new();
        if kind == "word" {
            let words: Vec<Arc<[char]>> =
                source.split('|').map(|it| it.chars().collect()).collect();
            if words.iter().any(|it| it.is_empty() || !it.iter().all(|c| c.is_alphabetic())) {
                return Err(malformed("words must be letters alone, with | between them"));
            }
            let weight = weight / words.len() as f64;
            let entry = |word| Entry { kind: "word", weight, atom: Atom::Text(word) };
            entries.extend(words.into_iter().map(entry));
        } else if let Some(kind) = ["field", "dirt"].into_iter().find(|&it| it == kind) {
            let regex: Regex = source.parse()?;
            let usual: Option<Regex> = usual.map(|it| self.written_out(it)?.parse()).transpose()?;
            if checks {
                let (all, usual) = (Language::of(&regex)?, usual.as_ref().unwrap_or(&regex));
                if regex.is_nullable() || !Language::of(usual)?.difference(&all)?.is_empty() {
                    return Err(malformed("a field must match its usual values, and not \"\""));
                }
            }
            let field = Field::new(name.to_owned(), regex, usual.as_ref());
            entries.push(Entry { kind, weight, atom: Atom::Field(Arc::new(field)) });
        } else {
            let &(kind, sort) = (CLASSES.iter().find(|class| class.0 == kind))
                .ok_or_else(|| malformed("the kind must be field, word, set, script or dirt"))?;
            let Regex::Set(set) = source.parse()? else {
                return Err(malformed("the regex must be one class, such as [a-f]"));
            };
            entries.push(Entry { kind, weight, atom: Atom::Class(sort, set) });
        }
        Arc::make_mut(&mut self.entries).extend(entries);
        Arc::make_mut(&mut self.sources).insert(name.to_owned(), source);
        Ok(())
    }

    /// `source` with each `<name>` and `<low-high>` replaced by its regex.
    fn written_out(&self, source: &str) -> Result<String, Error> {
        static REFERENCE: LazyLock<regex::Regex> = LazyLock::new(|| {
            regex::Regex::new("<(([0-9]{1,9})-([0-9]{1,9})|[^<>]+)>").expect("the regex is valid")
        });
        let written = REFERENCE.replace_all(source, |found: &Captures| {
            let end = |group| found.get(group).and_then(|it| it.as_str().parse::<usize>().ok());
            match (end(2).zip(end(3)), self.sources.get(&found[1])) {
                (Some((low, high)), _) if low <= high => {
                    format!("({})", Field::integers(low, high, found[2].len()).regex)
                }
                (_, Some(earlier)) => format!("({earlier})"),
                _ => found[0].to_owned(),
            }
        });
        if written.len() > MAX_LENGTH {
            return Err(Error::Malformed(format!(
                "the regex passes the limit of {MAX_LENGTH} bytes"
            )));
        }
        Ok(written.into_owned())
    }
}

#[cfg(test)]
#[test]
fn the_built_in_table_passes_the_checks_on_a_users() {
    let none = Fields { entries: Arc::default(), sources: Arc::default() };
    let table = ppl_input::Input::from_bytes("", include_str!("fields.txt"));
    assert_eq!(none.extended(table.text()).unwrap(), Fields::default());
}
