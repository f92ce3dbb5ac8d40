//! A file that gets its name only once it is whole and on disk.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tempfile::TempPath;

use crate::{access, signals};

/// What to do if the file exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Existing {
    /// Take its place, and keep its owner, group and mode. A symbolic link stays one.
    Replace,
    /// Fail with [`ErrorKind::AlreadyExists`].
    Refuse,
}

/// A buffered file that is being written. Until it is [finished](Self::finish) it has another name,
/// and dropping it leaves nothing behind. A pipe or a device is written to directly.
#[derive(Debug)]
pub struct Output {
    file: BufWriter<File>,
    unfinished: Option<Unfinished>,
}

#[derive(Debug)]
struct Unfinished {
    temporary: TempPath,
    target: PathBuf,
    existing: Existing,
    date: Option<SystemTime>,
    _listed: signals::Listed,
}

/// Writes `contents` to `path`, in place of any file that is there.
///
/// # Errors
/// If the file cannot be written. An older one is then left as it was.
pub fn save(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> io::Result<()> {
    let mut output = Output::open(path.as_ref(), Existing::Replace, None)?;
    output.write_all(contents.as_ref())?;
    output.finish()
}

impl Output {
    /// Starts the file at `path`. If it is made from a `source` file, it takes that one's owner,
    /// group, mode and date, but is open to nobody whom a replaced file kept out.
    ///
    /// # Errors
    /// If `path` is a folder, is refused as `existing` says, or its folder cannot be written to.
    pub fn open(path: &Path, existing: Existing, source: Option<&Metadata>) -> io::Result<Self> {
        Self::open_as(".ppl-", path, existing, source)
    }

    /// Starts a file in place of any at `path`, of which a part is of use. What a killed program has
    /// written stays in view, as `NAME.XXXXXX.part`.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn open_in_view(path: &Path) -> io::Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        // A name may have 255 bytes.
        let prefix = format!("{}.", &name[..name.floor_char_boundary(240)]);
        Self::open_as(&prefix, path, Existing::Replace, None)
    }

    fn open_as(
        prefix: &str,
        path: &Path,
        existing: Existing,
        source: Option<&Metadata>,
    ) -> io::Result<Self> {
        let buffered = |file| BufWriter::with_capacity(1 << 16, file);
        let older = match fs::metadata(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            older => Some(older?),
        };
        if older.as_ref().is_some_and(Metadata::is_dir) {
            return Err(ErrorKind::IsADirectory.into());
        }
        let is_taken = older.as_ref().map_or_else(|| path.is_symlink(), holds_data);
        if is_taken && existing == Existing::Refuse {
            return Err(ErrorKind::AlreadyExists.into());
        }
        let target = behind_links(path)?;
        if is_descriptor(&target) || older.as_ref().is_some_and(|older| !older.is_file()) {
            let file = File::options().write(true).append(is_descriptor(&target)).open(path)?;
            return Ok(Self { file: buffered(file), unfinished: None });
        }
        let peers: Vec<_> = source.into_iter().chain(&older).collect();
        let mut list = signals::unfinished_files();
        let (file, temporary) = tempfile::Builder::new()
            .prefix(prefix)
            .suffix(".part")
            .make_in(folder_of(&target), |path| access::create(path, &peers))?
            .into_parts();
        let date = source.and_then(|source| source.modified().ok());
        let _listed = list.add(&temporary);
        let unfinished = Some(Unfinished { temporary, target, existing, date, _listed });
        Ok(Self { file: buffered(file), unfinished })
    }

    /// Gives the file its name, once it is safe on disk: its source may be deleted next.
    ///
    /// # Errors
    /// If writing fails, or a file that must not be replaced has appeared meanwhile.
    pub fn finish(self) -> io::Result<()> {
        let file = self.file.into_inner()?;
        let Some(unfinished) = self.unfinished else { return Ok(()) };
        // Not every file system keeps dates.
        _ = unfinished.date.map(|date| file.set_modified(date));
        file.sync_all()?;
        // Ctrl-C ends a whole pipeline, so what looked like the end of the input may not have been.
        signals::obey_if_fatal();
        match unfinished.existing {
            Existing::Replace => unfinished.temporary.persist(&unfinished.target)?,
            Existing::Refuse => unfinished.temporary.persist_noclobber(&unfinished.target)?,
        }
        // The name is the folder's to keep. Not every system can open a folder, or sync one.
        _ = File::open(folder_of(&unfinished.target)).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// Where `path` leads, even if nothing is there yet. A circle of links was refused before this.
fn behind_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    while path.is_symlink() && !is_descriptor(&path) {
        path = folder_of(&path).join(fs::read_link(&path)?);
    }
    Ok(path)
}

/// Whether this stands for a file that is already open, as `/dev/stdout` does.
fn is_descriptor(path: &Path) -> bool {
    path.starts_with("/dev/fd") || path.starts_with("/proc/self/fd")
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// A pipe, or a device like `/dev/null`, has nothing that writing would overwrite.
fn holds_data(about: &Metadata) -> bool {
    #[cfg(unix)]
    if std::os::unix::fs::FileTypeExt::is_block_device(&about.file_type()) {
        return true;
    }
    about.is_file()
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};

    use super::*;

    #[test]
    fn a_replaced_file_keeps_its_mode_group_and_links() {
        let folder = tempfile::tempdir().unwrap();
        let [file, link] = ["file", "link"].map(|name| folder.path().join(name));
        symlink("file", &link).unwrap();
        save(&link, "through a link to nothing yet").unwrap();
        // Only some users may do this.
        _ = chown(&file, None, Some(4321));
        let group = file.metadata().unwrap().gid();
        for mode in [0o600, 0o640, 0o666] {
            fs::set_permissions(&file, PermissionsExt::from_mode(mode)).unwrap();
            save(&link, mode.to_string()).unwrap();
            let about = file.metadata().unwrap();
            assert_eq!((about.mode() & 0o777, about.gid()), (mode, group));
            assert_eq!(fs::read_to_string(&file).unwrap(), mode.to_string());
            assert!(link.is_symlink());
        }
    }

    #[test]
    fn an_unfinished_or_refused_file_changes_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        let late = Output::open(&path, Existing::Refuse, None).unwrap();
        save(&path, "first").unwrap();
        assert_eq!(late.finish().unwrap_err().kind(), ErrorKind::AlreadyExists);
        Output::open(&path, Existing::Replace, None).unwrap().write_all(b"half").unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "first");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}
