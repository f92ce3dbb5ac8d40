//! Compressed files and the smallest grammar.

mod damage;
mod inputs;
mod round_trip;
mod smallest;

use sequitur_model::compression::{self, Error};

fn compress(bytes: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    compression::compress(bytes, &mut file).unwrap();
    file
}

fn decompress(file: &[u8]) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    compression::decompress(file, &mut bytes).map(|()| bytes)
}
