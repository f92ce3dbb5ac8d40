use std::io::{self, Read};

use ppl_input::{Input, MAX_LINE_BYTES, Problem, Text};
use proptest::prelude::*;

use crate::{live, seeded, trickled};

fn encode(text: &str, encoding: u8) -> Vec<u8> {
    let marked = format!("\u{feff}{text}");
    match encoding {
        0 => text.into(),
        1 => marked.into(),
        2 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    }
}

/// Each line's text, or the line that an error names.
fn outcomes(text: Text) -> Vec<Result<String, Option<u64>>> {
    text.map(|line| line.map(|line| line.text).map_err(|error| error.line)).collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_way_of_saving_gives_the_same_text(
        clean in "[ab é語😀\n]{0,30}",
        line_end in prop::sample::select(&["\n", "\r\n", "\r"][..]),
        encoding in 0..4_u8,
        step in 1..9_usize,
    ) {
        let saved = encode(&clean.replace('\n', line_end), encoding);
        let lines: Vec<_> = clean.lines().map(|line| Ok(line.to_owned())).collect();
        prop_assert_eq!(outcomes(trickled(saved.clone(), step)), lines);

        let (mut text, mut read) = (trickled(saved, step), String::new());
        while let Some(piece) = text.next_piece()? {
            prop_assert_eq!(piece.line, 1 + read.matches('\n').count() as u64);
            read.extend([piece.text, if piece.ends_line { "\n" } else { "" }]);
        }
        prop_assert_eq!(read, clean);
    }

    #[test]
    fn each_invalid_line_is_named_and_the_rest_are_read(
        bytes in prop::collection::vec(prop::sample::select(&b"a\n\xC3\xA9\xF0\x80"[..]), 0..30),
        step in 1..9_usize,
    ) {
        let expected = bytes.split_inclusive(|&byte| byte == b'\n').zip(1..).map(|(line, number)| {
            str::from_utf8(line).map(|line| line.trim_end().to_owned()).map_err(|_| Some(number))
        });
        prop_assert_eq!(outcomes(trickled(bytes.clone(), step)), expected.collect::<Vec<_>>());
    }
}

#[test]
fn damaged_utf16_is_refused() {
    let lone_surrogate = *b"\xFF\xFEa\0\n\0\0\xD8b\0";
    assert_eq!(outcomes(trickled(lone_surrogate, 64)), [Ok("a".into()), Err(Some(2))]);
}

#[test]
fn a_null_is_a_character_and_line_ends_may_be_mixed() {
    let lines = ["a\0b", "c", "d", "", "e"].map(|line| Ok(line.into()));
    assert_eq!(outcomes(trickled("a\0b\nc\rd\r\n\re", 64)), lines);
    assert_eq!(
        outcomes(trickled(*b"a\r\xFF\nb", 64)),
        [Ok("a".into()), Err(Some(2)), Ok("b".into())]
    );
}

#[test]
fn a_live_line_is_given_at_once() {
    assert_eq!(live("a\n").next_line().unwrap().unwrap().text, "a");
    assert_eq!(live("a\r").next_line().unwrap().unwrap().text, "a");
    assert_eq!(live("a").next_piece().unwrap().unwrap().text, "a");
}

#[test]
fn an_overlong_line_is_refused_whole() {
    let long = io::repeat(b'a').take(MAX_LINE_BYTES as u64 + 200_000);
    let mut text = Input::from_reader("test", long.chain(&b"\nnext"[..])).text();
    assert!(matches!(text.next().unwrap().unwrap_err().problem, Problem::TooLong));
    assert_eq!(outcomes(text), [Ok("next".into())]);
}
