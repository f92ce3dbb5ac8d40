//! Text and tables, saved in many ways.

mod structs;
mod table;
mod text;

use std::io::{self, Cursor, Read};

use ppl_input::{Input, Text};
use proptest::test_runner::{Config, RngSeed};

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Text that arrives `step` bytes at a time.
fn trickled(bytes: impl Into<Vec<u8>>, step: usize) -> Text {
    struct Trickle(Cursor<Vec<u8>>, usize);
    impl Read for Trickle {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            let length = buffer.len().min(self.1);
            self.0.read(&mut buffer[..length])
        }
    }
    Input::from_reader("test", Trickle(Cursor::new(bytes.into()), step)).text()
}

/// A stream that has sent this much, and must not be waited on for more.
fn live(sent: &'static str) -> Text {
    struct Silent;
    impl Read for Silent {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            panic!("waited for input that was not needed")
        }
    }
    Input::from_reader("test", sent.as_bytes().chain(Silent)).text()
}
