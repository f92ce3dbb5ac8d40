//! Names for files.

use std::collections::HashSet;

/// `text` in characters that are safe in a file's name and in a shell.
pub(crate) fn file_stem(text: &str) -> String {
    const LONGEST: usize = 200;
    let is_safe = |character: char| character.is_ascii_alphanumeric() || "=-.".contains(character);
    let words: Vec<_> =
        text.split(|character| !is_safe(character)).filter(|word| !word.is_empty()).collect();
    words.join("_").chars().take(LONGEST).collect()
}

/// Keeps two files from getting one name, even where case does not tell names apart.
#[derive(Default)]
pub(crate) struct UniqueNames(HashSet<String>);

impl UniqueNames {
    pub fn claim(&mut self, wanted: &str) -> String {
        let (mut name, mut copy) = (wanted.to_owned(), 1);
        while !self.0.insert(name.to_lowercase()) {
            copy += 1;
            name = format!("{wanted}_{copy}");
        }
        name
    }
}
