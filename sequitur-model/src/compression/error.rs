//! What can go wrong with a compressed file.

use std::io;

/// The version of the format.
pub(super) const VERSION: u8 = 1;

/// Why compressing or decompressing failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input could not be read.
    #[error("reading failed")]
    Read(#[source] io::Error),
    /// The output could not be written.
    #[error("writing failed")]
    Write(#[source] io::Error),
    /// The input does not begin with the magic number.
    #[error("it was not made by `ppl sequitur compress`")]
    NotCompressed,
    /// The input is in a format of this unknown version.
    #[error("it is in format version {0}, and this release reads only version {VERSION}")]
    Version(u8),
    /// The input ends before its end marker.
    #[error("it is cut off")]
    CutOff,
    /// A block has impossible sizes, cannot be decoded, or fails its checksum.
    #[error("it is damaged in the block at byte {offset}")]
    Damaged {
        /// Where the block starts in the input.
        offset: u64,
    },
    /// What follows the end marker is not another compressed file.
    #[error("it has other data after its end, from byte {offset}")]
    TrailingData {
        /// Where that starts in the input.
        offset: u64,
    },
}
