use std::io::{self, Read, Write};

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
fn outcomes(mut text: Text) -> Vec<Result<String, Option<u64>>> {
    std::iter::from_fn(|| {
        Some(
            text.next_line()
                .transpose()?
                .map(|line| line.text.to_owned())
                .map_err(|error| error.line),
        )
    })
    .collect()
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
        // Each line is saved as a file of its own, and those are joined.
        let files = clean.split_inclusive('\n').map(|line| line.replace('\n', line_end));
        let saved: Vec<_> = files.flat_map(|file| encode(&file, encoding)).collect();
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
    assert!(matches!(text.next_line().unwrap_err().problem, Problem::TooLong));
    assert_eq!(outcomes(text), [Ok("next".into())]);
}

#[test]
fn an_encoding_without_a_mark_must_be_named() {
    let named = |bytes: &[u8], name: &str| {
        outcomes(Input::from_bytes("test", bytes).with_encoding(name.parse().ok()).text())
    };
    for (bytes, name, text) in [
        (&b"o\0k\0"[..], "utf-16le", "ok"),
        (b"\0o\0k", "UTF-16BE", "ok"),
        (b"\x80 caf\xE9", "cp1252", "€ café"),
        (b"a\0b\0", "utf-8", "a\0b\0"),
        (b"\x34\x04\x30\x04 \0", "utf-16le", "да "),
    ] {
        assert_eq!(named(bytes, name), [Ok(text.into())]);
        assert_eq!(named(bytes, ""), [Err(Some(1))]);
    }
    let utf32 = trickled(*b"\xFF\xFE\0\0o\0\0\0", 64).next_line().unwrap_err();
    assert!(utf32.to_string().contains("UTF-32"));
}

#[test]
fn gzip_is_unpacked_whole_or_refused() {
    let packed = |text| {
        let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        packer.write_all(&encode(text, 2)).unwrap();
        packer.finish().unwrap()
    };
    let joined = [packed("one\n"), packed("two\n")].concat();
    assert_eq!(outcomes(trickled(joined.clone(), 7)), [Ok("one".into()), Ok("two".into())]);
    assert_eq!(outcomes(trickled(&joined[..joined.len() - 3], 7)).last(), Some(&Err(None)));
}

#[test]
fn a_mark_within_a_line_is_refused_only_among_records() {
    for encoding in 1..4 {
        let joined = [encode("a\nb", encoding), encode("c\nd", encoding)].concat();
        let records = outcomes(trickled(joined.clone(), 3).of_records());
        assert_eq!(records, [Ok("a".into()), Err(Some(2)), Ok("d".into())]);
        assert_eq!(outcomes(trickled(joined, 3))[1], Ok("b\u{feff}c".into()));
    }
}
