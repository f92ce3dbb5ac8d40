//! Compresses bytes by way of a grammar of them.
//!
//! ```
//! use sequitur_model::compression::{compress, decompress};
//!
//! let text = "pease porridge hot, pease porridge cold, ".repeat(100);
//! let (mut packed, mut unpacked) = (Vec::new(), Vec::new());
//! compress(text.as_bytes(), &mut packed)?;
//! decompress(&packed[..], &mut unpacked)?;
//! assert!(packed.len() < 100);
//! assert_eq!(unpacked, text.as_bytes());
//! # Ok::<(), sequitur_model::compression::Error>(())
//! ```

// The encoder's choices, which may change freely.
mod noise;
mod rules;

// The format, from the outside in. Any change to what these compute needs a new version.
mod container;

mod block;

mod coder;
mod plain;
mod symbol_tree;

mod alphabet;
mod context;
mod counter;
mod history;
mod logistic;
mod mixer;

mod channel;
mod error;

use std::io::{Read, Write};

pub use container::{BLOCK_BYTES, is_compressed};
pub use error::Error;
use noise::Texture;

/// Compresses all of `input` into `output`, a block at a time. Neither needs a buffer.
///
/// # Errors
/// If reading or writing fails.
pub fn compress(input: impl Read, output: impl Write) -> Result<(), Error> {
    container::write(input, output, |bytes| match noise::texture(bytes) {
        Texture::Noise => None,
        Texture::UnevenNoise if plain_wins(bytes) => Some(block::encode_plainly(bytes)),
        _ => Some(block::encode(bytes, &rules::choose(bytes))),
    })
}

/// Tries both ways on a sample, for a list of serial numbers also looks like noise from afar.
fn plain_wins(bytes: &[u8]) -> bool {
    let sample = &bytes[(bytes.len() - noise::SHORTEST) / 2..][..noise::SHORTEST];
    block::encode_plainly(sample).len() <= block::encode(sample, &rules::choose(sample)).len()
}

/// Like [`compress`], but makes no rule, so the contexts do all the work.
pub(crate) fn compress_without_rules(input: impl Read, output: impl Write) -> Result<(), Error> {
    container::write(input, output, |bytes| Some(block::encode(bytes, &rules::none(bytes))))
}

/// Restores what [`compress`] wrote, or several such files end to end. A block is written only
/// once its checksum is right, so after an error `output` holds a true beginning of the original.
///
/// # Errors
/// If the input is damaged, cut off or no compressed file, or if reading or writing fails.
pub fn decompress(input: impl Read, output: impl Write) -> Result<(), Error> {
    container::read(input, output)
}
