//! Cutting inputs into tokens.

use std::io::{self, Cursor, Read};

use ppl_input::Input;
use proptest::prelude::*;
use sequitur_model::Sequitur;
use sequitur_model::tokens::{Field, LineMap, TokenKind, TokenOptions, TokenReader};
use serde_json::{Value, json};

/// The tokens as `text@line`, with ` | ` between sequences.
fn read(input: &str, options: &TokenOptions) -> Result<String, String> {
    let reader = TokenReader::new(Input::from_bytes("test", input), options);
    let corpus = reader.and_then(TokenReader::into_corpus).map_err(|error| error.to_string())?;
    let mut lines = (0..).map(|offset| corpus.line_of(offset));
    let mut show =
        |&token: &u32| format!("{}@{}", corpus.vocabulary.text(token), lines.next().unwrap());
    let show_all = |sequence: &[u32]| sequence.iter().map(&mut show).collect::<Vec<_>>().join(" ");
    Ok(corpus.sequences().map(show_all).collect::<Vec<_>>().join(" | "))
}

fn kind(kind: TokenKind) -> TokenOptions {
    TokenOptions { kind, ..TokenOptions::default() }
}

fn field(field: Field, group_by: Option<&str>) -> TokenOptions {
    TokenOptions {
        field: Some(field),
        group_by: group_by.map(Into::into),
        ..kind(TokenKind::Lines)
    }
}

#[test]
fn a_limit_stops_the_reading() {
    let limited = |input: &str| {
        let reader = TokenReader::new(Input::from_bytes("test", input), &kind(TokenKind::Lines));
        reader.unwrap().with_limit(3).into_corpus().map_err(|error| error.to_string())
    };
    assert_eq!(limited("a\nb\nc\n").unwrap().tokens().len(), 3);
    assert_eq!(limited("a\nb\nc\nd\n").unwrap_err(), "test: more than the limit of 3 tokens");
}

#[test]
fn a_file_of_too_many_bytes_is_refused_at_its_first_line() {
    let reader = |limit| {
        let input = Input::from_bytes("test", "a\nb\nc\n");
        let options = TokenOptions { each_line: true, ..kind(TokenKind::Bytes) };
        TokenReader::new(input, &options).unwrap().with_limit(limit)
    };
    assert!(reader(4).next_token().is_err());
    assert_eq!(reader(5).into_corpus().unwrap().sequences().len(), 3);
}

#[test]
fn each_kind_cuts_as_documented() {
    let cut = |it| read("é b\r\n\nc", &kind(it)).unwrap();
    assert_eq!(cut(TokenKind::Chars), "é@1  @1 b@1 \n@1 \n@2 c@3");
    assert_eq!(cut(TokenKind::Bytes), "Ã@1 ©@1  @1 b@1 \r@1 \n@1 \n@2 c@3");
    assert_eq!(cut(TokenKind::Words), "é@1 b@1 c@3");
    assert_eq!(cut(TokenKind::Lines), "é b@1 c@3");
}

#[test]
fn blank_lines_are_skipped_unless_they_are_meant() {
    let cut = |it, each_line, keep_blank_lines| {
        read("\n a \n \nb\n", &TokenOptions { each_line, keep_blank_lines, ..kind(it) }).unwrap()
    };
    assert_eq!(cut(TokenKind::Lines, false, false), " a @2 b@4");
    assert_eq!(cut(TokenKind::Lines, false, true), "@1  a @2  @3 b@4");
    assert_eq!(cut(TokenKind::Words, true, false), "a@2 | b@4");
    assert_eq!(cut(TokenKind::Words, true, true), " | a@2 |  | b@4");
    assert_eq!(cut(TokenKind::Chars, true, false), " @2 a@2  @2 | b@4");
    assert_eq!(cut(TokenKind::Bytes, true, false), " |  @2 a@2  @2 |  @3 | b@4");
}

#[test]
fn a_blank_line_is_not_counted_as_lacking_its_field() {
    for it in [Field::Json("a".into()), Field::Capture("1".into())] {
        let input = Input::from_bytes("test", "{\"a\": 1}\n \n{}\n\n");
        let corpus = TokenReader::new(input, &field(it, None)).unwrap().into_corpus().unwrap();
        assert_eq!((corpus.tokens().len(), corpus.skipped), (1, 1));
    }
}

#[test]
fn numbers_and_ids_are_masked() {
    let options = TokenOptions { mask_numbers: true, ..kind(TokenKind::Lines) };
    let line = "12:30 10.0.0.1 0x1F 550e8400-e29b-41d4-a716-446655440000 9fceb02d 3.5ms faced.";
    assert_eq!(read(line, &options).unwrap(), "#:# # # # # #ms faced.@1");
}

#[test]
fn json_fields_are_found_and_grouped() {
    let log = r#"{"user": 1, "do": {"it": ["x", "a\u00e9"]}}

        {"user": 2, "do.it.1": 1.50}
        {"user": 1, "do": null}
        {"User": " 1", "do": {"it": [0, true]}}"#;
    let options = field(Field::Json("do.it.1".into()), Some("user"));
    assert_eq!(read(log, &options).unwrap(), "aé@1 true@5 | 1.50@3");
    let error = read("{}\n{oops\n", &options).unwrap_err();
    assert!(error.starts_with("test, line 2: expected one JSON object a line"), "{error}");
    assert!(error.ends_with("at column 2, near `oops`"), "{error}");
    let error = read("{}\n", &options).unwrap_err();
    assert_eq!(error, "test: no line has a value for `do.it.1` and `user` to group by");
}

#[test]
fn captures_are_grouped_by_name_number_or_another_regex() {
    let log = "ann GET\nbob PUT\n-\nann PUT\n";
    for (pattern, key) in
        [(r"(?<who>\w+) (\w+)", "who"), (r"(\w+) (\w+)", "1"), ("[A-Z]+", r"^\w+")]
    {
        let options = field(Field::Capture(pattern.into()), Some(key));
        assert_eq!(read(log, &options).unwrap(), "GET@1 PUT@4 | PUT@2");
    }
}

/// Gives one byte at each read.
struct Trickle(Cursor<String>);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(&mut buffer[..1])
    }
}

fn split(text: &str, kind: TokenKind) -> Vec<String> {
    match kind {
        TokenKind::Chars => text.chars().map(String::from).collect(),
        TokenKind::Bytes => text.bytes().map(|byte| char::from(byte).into()).collect(),
        TokenKind::Words => text.split_whitespace().map(String::from).collect(),
        TokenKind::Lines => text.lines().map(String::from).collect(),
    }
}

fn any_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<i8>().prop_map(Value::from),
        "[a\"\\\\é\n]{0,3}".prop_map(Value::from),
    ];
    leaf.prop_recursive(3, 20, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::btree_map("[0\"]", inner, 0..3).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn a_json_path_finds_what_a_pointer_does(value in any_json(), path in r#"a(\.[01"]){0,2}"#) {
        let object = json!({ "a": value });
        let expected = match object.pointer(&format!("/{}", path.replace('.', "/"))) {
            None | Some(Value::Null) => None,
            Some(Value::String(text)) => Some(format!("{text}@1")),
            Some(other) => Some(format!("{other}@1")),
        };
        prop_assert_eq!(read(&object.to_string(), &field(Field::Json(path), None)).ok(), expected);
    }

    #[test]
    fn any_line_is_json_or_a_named_error(line in r#"\{?("a":)?[\[\]{}"a:,\\ué1 ]{1,12}"#) {
        if let Err(error) = read(&line, &field(Field::Json("a.0".into()), None)) {
            prop_assert!(error.starts_with("test"));
        }
    }

    #[test]
    fn a_trickle_parses_to_the_same_sequences(
        text in "[abé \t\n]{1,40}",
        kind in prop::sample::select(&[TokenKind::Chars, TokenKind::Bytes, TokenKind::Words][..]),
        each_line: bool,
        keep_blank_lines: bool,
    ) {
        let input = Input::from_reader("test", Trickle(Cursor::new(text.clone())));
        let options = TokenOptions { kind, each_line, keep_blank_lines, ..TokenOptions::default() };
        let parse = TokenReader::new(input, &options)?.parse(Sequitur::new())?;
        let grammar = parse.sequitur.grammar().map(|&it| parse.vocabulary.text(it).to_owned());
        let found: Vec<Vec<_>> =
            grammar.sequences().map(|it| grammar.expand_symbols(it).cloned().collect()).collect();
        let is_kept = |line: &&str| keep_blank_lines || kind == TokenKind::Bytes || line.trim() != "";
        let mut parts = if each_line { text.lines().filter(is_kept).collect() } else { vec![&*text] };
        // A grammar has at least one sequence.
        parts.resize(parts.len().max(1), "");
        prop_assert_eq!(found, parts.iter().map(|part| split(part, kind)).collect::<Vec<_>>());
    }

    #[test]
    fn a_line_map_agrees_with_a_list(runs in prop::collection::vec((0..3_usize, 1..6_u64), 0..20)) {
        let (mut map, mut list) = (LineMap::default(), Vec::new());
        for (count, line) in runs {
            map.push(count, line);
            list.resize(list.len() + count, line);
        }
        prop_assert!((0..).zip(&list).all(|(offset, &line)| map.line_of(offset) == line));
        for wanted in 0..7 {
            let first = list.iter().zip(0..).filter(|it| *it.0 >= wanted).min().map(|it| it.1);
            prop_assert_eq!(map.offset_of(wanted), first);
        }
    }
}

#[test]
fn endless_distinct_lines_are_refused() {
    use sequitur_model::tokens::{TokenError, TokenKind, TokenOptions, TokenReader};
    let long = "x".repeat(1 << 20);
    let inputs =
        (0..).map(move |n: u32| Ok(ppl_input::Input::from_bytes("log", format!("{n}{long}"))));
    let options = TokenOptions { kind: TokenKind::Lines, ..TokenOptions::default() };
    let reader = TokenReader::new(ppl_input::Input::from_bytes("log", ""), &options).unwrap();
    let outcome = reader.followed_by(inputs.take(1100)).into_corpus();
    assert!(matches!(outcome, Err(TokenError::TooVaried { .. })));
}
