//! A file of batches of draws that only ever grows.
//!
//! Each batch is its length, chain and attempt as little-endian `u64`s, and then MessagePack.

use std::fs::{File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use ppl_infer::Draws;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::json::texts;
use super::load::value_of;
use crate::Error;

pub(super) const DAMAGED: Error =
    Error::BadCheckpoint("the checkpoint is damaged; remove it to start the run again");

/// How far a journal had come, and the CRC-32 of its bytes up to there.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Extent(u64, u32);

impl Write for Extent {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut sum = crc32fast::Hasher::new_with_initial(self.1);
        sum.update(bytes);
        *self = Self(self.0 + bytes.len() as u64, sum.finalize());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(super) struct Journal {
    file: File,
    extent: Extent,
}

impl Journal {
    /// Opens the journal at `path`, which no other program may then do.
    pub fn lock(path: &Path) -> Result<Self, Error> {
        let file =
            File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        // Not every shared file system has locks.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(Error::BadCheckpoint("another program is making this very run"));
        }
        Ok(Self { file, extent: Extent::default() })
    }

    /// Goes back to `extent`, of its own or of the journal at `source`.
    pub fn begin_at(&mut self, extent: Extent, source: Option<&Path>) -> Result<(), Error> {
        if let Some(source) = source {
            io::copy(&mut File::open(source)?.take(extent.0), &mut self.file)?;
            self.file.rewind()?;
        }
        io::copy(&mut (&self.file).take(extent.0), &mut self.extent)?;
        if self.extent != extent {
            return Err(DAMAGED);
        }
        Ok(self.file.set_len(extent.0)?)
    }

    pub fn add<T: Serialize>(&mut self, draws: Draws<T>) -> Result<(), Error> {
        let draws = draws.try_map(|value| texts(&value))?;
        let body = rmp_serde::to_vec(&draws)
            .map_err(|why| ppl_infer::Error::CannotSave(why.to_string()))?;
        let head =
            [body.len(), draws.chain(), draws.attempt()].map(|own| (own as u64).to_le_bytes());
        for bytes in [head.as_flattened(), &body] {
            self.file.write_all(bytes)?;
            self.extent.write_all(bytes)?;
        }
        Ok(())
    }

    /// Puts all that it has on disk.
    pub fn secure(&self) -> io::Result<Extent> {
        self.file.sync_data().map(|()| self.extent)
    }

    /// Delivers the draws of `attempt`, a chain at a time.
    pub fn replay<T: DeserializeOwned>(
        mut self,
        attempt: usize,
        mut receive: impl FnMut(Draws<T>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (mut batches, mut start) = (Vec::new(), 0);
        while start < self.extent.0 {
            let mut head = [[0; 8]; 3];
            self.file.seek(SeekFrom::Start(start))?;
            self.file.read_exact(head.as_flattened_mut())?;
            let [length, chain, own] = head.map(u64::from_le_bytes);
            start += size_of_val(&head) as u64;
            batches.extend((own == attempt as u64).then_some((chain, start, length)));
            start = start.saturating_add(length);
        }
        batches.sort_unstable();
        for (_, start, length) in batches {
            let mut body = Vec::new();
            self.file.seek(SeekFrom::Start(start))?;
            (&self.file).take(length).read_to_end(&mut body)?;
            let draws: Draws<(&str, Option<&str>)> =
                rmp_serde::from_slice(&body).or(Err(DAMAGED))?;
            let draws = draws.try_map(|(readable, whole)| {
                value_of(readable, whole.map(serde_json::from_str).transpose()?)
            });
            receive(draws.map_err(Error::NotAResult)?)?;
        }
        Ok(())
    }
}
