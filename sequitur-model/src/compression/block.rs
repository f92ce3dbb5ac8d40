//! One block's bytes to range-coded words and back.

use super::alphabet::Alphabet;
use super::channel::{Receiver, Sender};
use super::coder::Coder;
use super::plain::Plain;
use crate::draft::{Draft, Visit};

/// Codes `bytes`, of which there are some, by way of `grammar`, a tidy grammar of them.
pub(super) fn encode(bytes: &[u8], grammar: &Draft) -> Vec<u8> {
    let extents = grammar.extents();
    let mut first_bytes = [0; 256];
    grammar.walk(|step| {
        if let Visit::Symbol(symbol) = step {
            first_bytes[extents[symbol as usize].first as usize] += 1;
        }
    });
    let mut sender = Sender::default();
    let alphabet = Alphabet::pass(&mut sender, &first_bytes).expect("every code fits");
    let mut coder = Coder::new(sender, alphabet, bytes.len());
    grammar.walk(|step| match step {
        Visit::Symbol(symbol) => {
            coder.pass_definition(0);
            let length = extents[symbol as usize].length as usize;
            coder.pass_symbol(&bytes[coder.text().len()..][..length]);
        }
        Visit::Defined(rule) => {
            coder.pass_definition(grammar.body(rule).len());
        }
    });
    coder.channel.into_bytes()
}

/// Codes `bytes` with no grammar and no contexts, which an empty alphabet announces.
pub(super) fn encode_plainly(bytes: &[u8]) -> Vec<u8> {
    let (mut sender, mut plain) = (Sender::default(), Plain::NEW);
    Alphabet::pass(&mut sender, &[0; 256]);
    for &byte in bytes {
        plain.pass(&mut sender, byte);
    }
    sender.into_bytes()
}

/// The `length` bytes that `coded` holds. `None` if it is plainly damaged.
pub(super) fn decode(coded: &[u8], length: usize) -> Option<Vec<u8>> {
    let mut receiver = Receiver::new(coded)?;
    let alphabet = Alphabet::pass(&mut receiver, &[0; 256])?;
    if alphabet.bytes().next().is_none() {
        let mut plain = Plain::NEW;
        let next = |_| Some(plain.pass(&mut receiver, 0)).filter(|_| !receiver.is_lost());
        return (0..length).map(next).collect();
    }
    let mut coder = Coder::new(receiver, alphabet, length);
    while coder.text().len() < length {
        if !coder.pass_definition(0) {
            coder.pass_symbol(&[]);
        }
        // Each rule is named at least once after it is defined, and names do not overlap, so the
        // rules together are no longer than the block. Holding to that bounds time and memory.
        if coder.channel.is_lost() || coder.defined() > length {
            return None;
        }
    }
    (coder.text().len() == length).then(|| coder.text().to_vec())
}

#[test]
fn rules_longer_in_all_than_the_block_are_refused() {
    // Each byte extends the last rule, which no name ever uses: quadratic work, were it allowed.
    let mut sender = Sender::default();
    let alphabet = Alphabet::pass(&mut sender, &[1; 256]).unwrap();
    let mut coder = Coder::new(sender, alphabet, 100);
    for _ in 0..100 {
        while coder.pass_definition(2) {}
        coder.pass_symbol(b"a");
    }
    assert_eq!(decode(&coder.channel.into_bytes(), 100), None);
}
