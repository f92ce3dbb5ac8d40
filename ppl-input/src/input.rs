//! A named source of bytes.

use std::fs::{File, Metadata};
use std::io::{self, Cursor, Read};
use std::path::Path;

use crate::{Error, Problem, Text};

pub(crate) type Reader = Box<dyn Read + Send>;

/// A file, standard input or any other reader, with a name for messages. Reading it gives its
/// exact bytes, unbuffered.
pub struct Input {
    name: String,
    size: Option<u64>,
    reader: Reader,
}

impl Input {
    /// Opens a file. No path, or `-`, is standard input.
    ///
    /// # Errors
    /// If the file cannot be opened.
    pub fn open(path: Option<&Path>) -> Result<Self, Error> {
        let Some(path) = path.filter(|&path| path != "-") else {
            return Ok(Self::from_reader("standard input", io::stdin()));
        };
        let name = path.display().to_string();
        match File::open(path) {
            Ok(file) => {
                let size = file.metadata().ok().filter(Metadata::is_file).map(|it| it.len());
                Ok(Self { name, size, reader: Box::new(file) })
            }
            Err(error) => Err(Error { input: name, line: None, problem: Problem::Io(error) }),
        }
    }

    /// Reads from any reader.
    pub fn from_reader(name: impl Into<String>, reader: impl Read + Send + 'static) -> Self {
        Self { name: name.into(), size: None, reader: Box::new(reader) }
    }

    /// Reads from memory.
    pub fn from_bytes(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        let bytes = bytes.into();
        Self { size: Some(bytes.len() as u64), ..Self::from_reader(name, Cursor::new(bytes)) }
    }

    /// The file's path, or "standard input".
    #[must_use]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The length in bytes, where it is known beforehand.
    #[must_use]
    pub fn size(&self) -> Option<u64> {
        self.size
    }

    /// Passes the bytes through another reader, such as one that reports progress.
    #[must_use]
    pub fn wrap<R: Read + Send + 'static>(self, wrapper: impl FnOnce(Reader) -> R) -> Self {
        Self { reader: Box::new(wrapper(self.reader)), ..self }
    }

    /// Decodes the input as text. Nothing is read until it is asked for.
    #[must_use]
    pub fn text(self) -> Text {
        Text::new(self.name, self.reader)
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reader.read(buffer)
    }
}
