//! An output that appears whole or not at all, and that never takes the place of the input.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use same_file::Handle;
use tempfile::NamedTempFile;

use crate::terminal;

pub enum Destination {
    /// Standard output, a pipe or a device.
    Stream(Box<dyn Write>),
    /// A file beside `path`, which takes that name at the end and is removed on any failure.
    File { unfinished: NamedTempFile, path: PathBuf, replace: bool },
}

impl Destination {
    /// Opens `path` for what is made from `source`. `None` is a standard stream.
    pub fn open(path: Option<&Path>, source: Option<&Path>, replace: bool) -> anyhow::Result<Self> {
        let source = regular_file(source, Handle::stdin);
        if source.is_some() && source == regular_file(path, Handle::stdout) {
            bail!("the output is the same file as the input");
        }
        let Some(path) = path else { return Ok(Self::Stream(Box::new(io::stdout().lock()))) };
        Self::open_path(path, source.as_ref().map(Handle::as_file), replace)
            .with_context(|| failure(path))
    }

    fn open_path(path: &Path, source: Option<&File>, replace: bool) -> anyhow::Result<Self> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(Metadata::is_dir) {
            bail!("it is a directory");
        }
        if !replace
            && path.symlink_metadata().is_ok()
            && !existing.as_ref().is_some_and(holds_nothing)
        {
            bail!("it exists; add --force to replace it");
        }
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return Ok(Self::Stream(Box::new(File::options().write(true).open(path)?)));
        }

        // A link stays a link: it is the file behind it that is replaced.
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let peers = [source.map(File::metadata).transpose()?, existing];
        let unfinished = unfinished_file(folder_of(&path), peers.iter().flatten())?;
        let leftover = unfinished.path().to_owned();
        // This fails if any of the three signals is being ignored, as under `nohup`, and leaves them
        // all as they were.
        let _ = ctrlc::try_set_handler(move || {
            let _ = fs::remove_file(&leftover);
            std::process::exit(130);
        });
        Ok(Self::File { unfinished, path, replace })
    }

    pub fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Stream(stream) => stream,
            Self::File { unfinished, .. } => unfinished.as_file_mut(),
        }
    }

    /// Gives a file its name, once it is safe on disk: the user may delete the input next.
    pub fn finish(self) -> anyhow::Result<()> {
        let Self::File { unfinished, path, replace } = self else { return Ok(()) };
        unfinished.as_file().sync_all().with_context(|| failure(&path))?;
        let named =
            if replace { unfinished.persist(&path) } else { unfinished.persist_noclobber(&path) };
        named.map_err(io::Error::from).with_context(|| failure(&path))?;
        // The name is the folder's to keep. Not every system can open a folder, or sync one.
        let _ = File::open(folder_of(&path)).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn failure(path: &Path) -> String {
    format!("cannot write {}", terminal::visible(&path.to_string_lossy()))
}

/// The regular file at `path` or behind the standard stream. Opening anything else might block.
fn regular_file(path: Option<&Path>, standard: fn() -> io::Result<Handle>) -> Option<Handle> {
    let handle = match path {
        Some(path) => path.is_file().then(|| Handle::from_path(path))?,
        None => standard(),
    };
    handle.ok().filter(|handle| handle.as_file().metadata().is_ok_and(|about| about.is_file()))
}

/// Whether this is a pipe or a device like `/dev/null`, where writing overwrites nothing.
fn holds_nothing(about: &Metadata) -> bool {
    #[cfg(unix)]
    if std::os::unix::fs::FileTypeExt::is_block_device(&about.file_type()) {
        return false;
    }
    !about.is_file()
}

/// A new file in `folder`, open to no more people than any of its `peers`: the input, and the file
/// that it replaces.
#[cfg_attr(not(unix), allow(unused_variables))]
fn unfinished_file<'a>(
    folder: &Path,
    peers: impl Iterator<Item = &'a Metadata>,
) -> io::Result<NamedTempFile> {
    let mut options = File::options();
    options.write(true).create_new(true);
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
        let shared = peers.map(MetadataExt::mode).reduce(|one, other| one & other);
        options.mode(shared.map_or(0o666, |mode| mode & 0o777 | 0o600));
    }
    tempfile::Builder::new()
        .prefix(".ppl-")
        .suffix(".part")
        .make_in(folder, |path| options.open(path))
}
