//! Any bytes decompress to an error or to something, with no panic, hang or runaway memory.
#![no_main]

use std::io;

use sequitur_model::compression::{compress, decompress};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = decompress(bytes, io::sink());

    // Whatever follows two bytes of length is a coded block, so that every input reaches the model.
    if let Some((&[low, high], rest)) = bytes.split_first_chunk() {
        let coded = &rest[..rest.len() / 4 * 4];
        let stored_length = coded.len() as u32;
        let length = stored_length + 1 + u32::from(u16::from_le_bytes([low, high]));
        let header = [length, stored_length, 0].map(u32::to_le_bytes).concat();
        let _ = decompress(&[b"\x89SEQ\x01", &header[..], coded].concat()[..], io::sink());
    }

    // The encoder is far slower, so it gets only a share of the inputs.
    if let [0, original @ ..] = bytes {
        let (mut file, mut restored) = (Vec::new(), Vec::new());
        compress(original, &mut file).unwrap();
        decompress(&file[..], &mut restored).unwrap();
        assert_eq!(restored, original);
    }
});
