//! Who may use a new file, given its peers: the file it is made from, and the one it replaces.

use std::fs::{File, Metadata};
use std::io;
use std::path::Path;

/// Creates a file that is open to nobody whom one of its `peers` keeps out. It takes the first one's
/// owner and group where the system allows. With no peers, it is like any new file.
#[cfg(unix)]
pub fn create(path: &Path, peers: &[&Metadata]) -> io::Result<File> {
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};

    let Some(first) = peers.first() else { return File::create_new(path) };
    let file = File::options().write(true).create_new(true).mode(0o600).open(path)?;
    // Each of these may be refused, and the file then stays the more private.
    _ = fchown(&file, None, Some(first.gid()));
    let group = file.metadata()?.gid();
    let allowed = peers.iter().map(|peer| allowed(peer.mode(), peer.gid() == group));
    let mode = allowed.fold(first.mode() & 0o777, |mode, allowed| mode & allowed);
    _ = file.set_permissions(PermissionsExt::from_mode(mode));
    _ = fchown(&file, Some(first.uid()), None);
    Ok(file)
}

#[cfg(not(unix))]
pub fn create(path: &Path, _peers: &[&Metadata]) -> io::Result<File> {
    File::create_new(path)
}

/// The most that a peer of this mode allows. Under another group, anyone may have been in its group
/// or among its others, and so gets only what both had.
#[cfg(unix)]
fn allowed(mode: u32, has_same_group: bool) -> u32 {
    let everyone = mode >> 3 & mode & 0o7;
    0o700 | if has_same_group { mode } else { everyone << 3 | everyone }
}

#[cfg(all(test, unix))]
mod tests {
    #[test]
    fn another_group_gets_only_what_everyone_had() {
        for (mode, left) in [(0o640, 0o700), (0o664, 0o744), (0o604, 0o700), (0o755, 0o755)] {
            assert_eq!(super::allowed(mode, false), left);
            assert_eq!(super::allowed(mode, true), mode | 0o700);
        }
    }
}
