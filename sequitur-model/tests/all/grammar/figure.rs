//! Drawings and printed rules.

use std::ops::Range;

use ppl_input::Input;
use sequitur_model::tokens::{Parse, TokenKind, TokenOptions, TokenReader};
use sequitur_model::{Figure, FigureError, Sequitur};

fn parse(input: &str, kind: TokenKind) -> Parse {
    let options = TokenOptions { kind, ..TokenOptions::default() };
    let reader = TokenReader::new(Input::from_bytes("test", input), &options).unwrap();
    reader.parse(Sequitur::new()).unwrap()
}

fn figure(input: &str, kind: TokenKind, stretch: Range<u64>) -> Result<Figure, FigureError> {
    let parse = parse(input, kind);
    Figure::new(&parse.sequitur.grammar(), &parse.vocabulary, &parse.lines, stretch)
}

#[test]
fn bars_stay_open_where_the_stretch_or_the_row_cuts_them() {
    let figure = figure("abcdbceabcdbc", TokenKind::Chars, 1..12).unwrap();
    let rows = ["   ─R1─┐ ┌─", "   ┌┐ ┌┐  ┌", "1  bcdbceab", "", "   ───", "   ┐ ┌", "1  cdb"];
    assert_eq!(figure.text(11).lines().collect::<Vec<_>>(), rows);
}

#[test]
fn wide_characters_take_two_columns() {
    let figure = figure("日本 語\n日本 語", TokenKind::Words, 0..9).unwrap();
    assert_eq!(figure.text(80), "   ┌─R1──┐ ┌─R1──┐\n1  日本 語 日本 語\n");
}

#[test]
fn text_stays_text_in_svg() {
    let svg = figure("<b> &\u{1b} <b> &\u{1b}", TokenKind::Words, 0..4).unwrap().svg(80);
    assert!(svg.contains(r#"R1 = "&lt;b&gt; &amp;\x1b", 2 times"#), "{svg}");
    assert!(!svg.contains("<b>") && !svg.contains('\u{1b}'));
}

#[test]
fn a_stretch_past_the_end_is_refused() {
    let error = figure("abc", TokenKind::Chars, 3..4).unwrap_err();
    assert_eq!(error, FigureError::PastTheEnd { offset: 3, length: 3 });
    assert_eq!(figure("", TokenKind::Chars, 0..4).unwrap().text(80), "");
}

#[test]
fn printed_rules_show_every_character() {
    let Parse { sequitur, vocabulary, .. } = parse("S é\u{7}\n", TokenKind::Bytes);
    let printed = sequitur.grammar().display(&vocabulary).to_string();
    assert_eq!(printed, "S → \"S\" ␣ \\xc3 \\xa9 \\x07 \\n\n");
}
