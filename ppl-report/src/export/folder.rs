//! A folder of results, in which nothing is lost.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::Error;

/// Hands out names in a folder. The user did not choose those, so a file that has one already is
/// first kept under `earlier/N`, with a new N for each `Folder`.
pub(crate) struct Folder<'a> {
    path: &'a Path,
    earlier: Option<PathBuf>,
}

impl<'a> Folder<'a> {
    pub fn new(path: &'a Path) -> Self {
        Self { path, earlier: None }
    }

    /// The path of the file `name`, which is now safe to replace.
    pub fn claim(&mut self, name: &str) -> Result<PathBuf, Error> {
        let path = self.path.join(name);
        if path.is_file() {
            self.keep(&path, name).map_err(|error| Error::from(error).in_file(&path))?;
        }
        Ok(path)
    }

    /// Where older files were kept, if there were any.
    pub fn earlier(&self) -> Option<&Path> {
        self.earlier.as_deref()
    }

    fn keep(&mut self, file: &Path, name: &str) -> io::Result<()> {
        let kept = match &self.earlier {
            Some(earlier) => earlier.join(name),
            None => self.earlier.insert(new_numbered(&self.path.join("earlier"))?).join(name),
        };
        fs::create_dir_all(kept.parent().unwrap_or(&kept))?;
        // The file stays in its place, so that its successor takes over its mode and its links.
        let file = file.canonicalize()?;
        fs::hard_link(&file, &kept).or_else(|_| fs::copy(&file, &kept).map(drop))
    }
}

/// Makes the first of `parent/1`, `parent/2`, … that no other run has made.
fn new_numbered(parent: &Path) -> io::Result<PathBuf> {
    fs::create_dir_all(parent)?;
    let mut number = 1_u64;
    loop {
        let folder = parent.join(number.to_string());
        match fs::create_dir(&folder) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
            made => return made.map(|()| folder),
        }
    }
}
