//! A named source of bytes.

use std::fs::{File, Metadata};
use std::io::{self, BufRead, Cursor, Read};
use std::path::Path;

use crate::decode::Decoder;
use crate::{Encoding, Error, Problem, Text};

type Reader = Box<dyn Read + Send>;

/// A file, standard input or any other reader, with a name for messages. Reading it gives its
/// exact bytes, unbuffered.
pub struct Input {
    name: String,
    size: Option<u64>,
    encoding: Option<Encoding>,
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
                Ok(Self { size, ..Self::from_reader(name, file) })
            }
            Err(error) => Err(Error { input: name, line: None, problem: Problem::Io(error) }),
        }
    }

    /// Reads from any reader.
    pub fn from_reader(name: impl Into<String>, reader: impl Read + Send + 'static) -> Self {
        Self { name: name.into(), size: None, encoding: None, reader: Box::new(reader) }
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

    /// Names the encoding, where it is not UTF-8. A byte-order mark overrules either.
    #[must_use]
    pub fn with_encoding(self, encoding: Option<Encoding>) -> Self {
        Self { encoding: encoding.or(self.encoding), ..self }
    }

    /// Unpacks the input if it is gzipped, and decodes it. Nothing is read until it is asked for.
    #[must_use]
    pub fn text(self) -> Text {
        Text::new(self.name, Decoder::buffered(self.reader, self.encoding))
    }

    /// The same as one stream, for a parser that checks its UTF-8: a fault in the text is not valid.
    pub fn utf8(self) -> impl BufRead {
        Decoder::buffered(self.reader, self.encoding)
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reader.read(buffer)
    }
}
