//! The file around the blocks: magic number, version, sizes and checksums.

use std::io::{Read, Write};

use crc32fast::Hasher;

use super::error::VERSION;
use super::{Error, block};

const MAGIC: [u8; 4] = *b"\x89SEQ";

/// The most bytes of input in a block. It bounds memory, and how far back a rule can reach.
pub const BLOCK_BYTES: usize = 8 << 20;

/// Comes before each block. With both lengths 0, it ends the file.
struct Header {
    length: usize,
    /// Equal to `length` if the block is stored as it is, and otherwise less.
    stored_length: usize,
    /// The CRC-32 of the file's content up to the end of this block, so that blocks cannot be lost
    /// or swapped unnoticed.
    checksum: u32,
}

impl Header {
    const BYTES: usize = 12;

    fn to_bytes(&self) -> Vec<u8> {
        [self.length as u32, self.stored_length as u32, self.checksum]
            .map(u32::to_le_bytes)
            .concat()
    }

    fn from_bytes(bytes: &[u8]) -> Self {
        let field = |index: usize| u32::from_le_bytes(bytes.as_chunks().0[index]);
        Self { length: field(0) as usize, stored_length: field(1) as usize, checksum: field(2) }
    }
}

/// Writes a whole file, in which `encode` makes each block smaller if it can.
pub(super) fn write(
    input: impl Read,
    mut output: impl Write,
    mut encode: impl FnMut(&[u8]) -> Option<Vec<u8>>,
) -> Result<(), Error> {
    let mut input = Source { reader: input, offset: 0 };
    // Reading first means that an unreadable input leaves the output empty.
    let mut bytes = input.up_to(BLOCK_BYTES)?;
    let mut write = |parts: [&[u8]; 2]| {
        let written = parts.iter().try_for_each(|part| output.write_all(part));
        written.and_then(|()| output.flush()).map_err(Error::Write)
    };
    write([&MAGIC, &[VERSION]])?;
    let mut content = Hasher::new();
    while !bytes.is_empty() {
        content.update(&bytes);
        let coded = encode(&bytes).filter(|coded| coded.len() < bytes.len());
        let stored = coded.as_ref().unwrap_or(&bytes);
        let checksum = content.clone().finalize();
        let header = Header { length: bytes.len(), stored_length: stored.len(), checksum };
        write([&header.to_bytes(), stored])?;
        // A terminal would wait for a second end of input if asked again.
        bytes = if bytes.len() < BLOCK_BYTES { Vec::new() } else { input.up_to(BLOCK_BYTES)? };
    }
    write([&Header { length: 0, stored_length: 0, checksum: content.finalize() }.to_bytes(), &[]])
}

/// Whether `input` starts as a compressed file does.
pub fn is_compressed(mut input: impl Read) -> bool {
    let mut start = [0; MAGIC.len()];
    input.read_exact(&mut start).is_ok() && start == MAGIC
}

/// Reads one or more files, end to end.
pub(super) fn read(input: impl Read, mut output: impl Write) -> Result<(), Error> {
    let mut input = Source { reader: input, offset: 0 };
    loop {
        let offset = input.offset;
        match &input.up_to(MAGIC.len() + 1)?[..] {
            [] if offset > 0 => return output.flush().map_err(Error::Write),
            [magic @ .., VERSION] if magic == MAGIC => read_blocks(&mut input, &mut output)?,
            [magic @ .., version] if magic == MAGIC => return Err(Error::Version(*version)),
            start if MAGIC.starts_with(start) => return Err(Error::CutOff),
            _ if offset > 0 => return Err(Error::TrailingData { offset }),
            _ => return Err(Error::NotCompressed),
        }
    }
}

fn read_blocks(input: &mut Source<impl Read>, output: &mut impl Write) -> Result<(), Error> {
    let mut content = Hasher::new();
    loop {
        let damaged = Error::Damaged { offset: input.offset };
        let Header { length, stored_length, checksum } =
            Header::from_bytes(&input.exactly(Header::BYTES)?);
        if length > BLOCK_BYTES || stored_length > length {
            return Err(damaged);
        }
        let stored = input.exactly(stored_length)?;
        let bytes =
            if stored_length == length { Some(stored) } else { block::decode(&stored, length) };
        let Some(bytes) = bytes else { return Err(damaged) };
        content.update(&bytes);
        if content.clone().finalize() != checksum {
            return Err(damaged);
        }
        if length == 0 {
            return Ok(());
        }
        output.write_all(&bytes).map_err(Error::Write)?;
    }
}

/// A reader that knows how far it has read.
struct Source<R> {
    reader: R,
    offset: u64,
}

impl<R: Read> Source<R> {
    /// Memory grows with what is there, whatever `count` claims.
    fn up_to(&mut self, count: usize) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        self.reader.by_ref().take(count as u64).read_to_end(&mut bytes).map_err(Error::Read)?;
        self.offset += bytes.len() as u64;
        Ok(bytes)
    }

    fn exactly(&mut self, count: usize) -> Result<Vec<u8>, Error> {
        Some(self.up_to(count)?).filter(|bytes| bytes.len() == count).ok_or(Error::CutOff)
    }
}
