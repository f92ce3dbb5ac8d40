//! Files that version 0.1.0 wrote. They must never be made again.

use ppl_input::Input;
use regex_model::Lesson;
use sequitur_model::Grammar;
use sequitur_model::predict::Weights;

use crate::compression::Folder;

#[test]
fn a_compressed_file_opens_whole() {
    let folder = Folder::new();
    folder.write("sample.seq", include_bytes!("released/sample.seq"));
    assert!(folder.succeeds("decompress sample.seq") == include_bytes!("released/sample.txt"));
}

#[test]
fn a_grammar_opens_whole() {
    let grammar: Grammar<char> =
        serde_json::from_str(include_str!("released/grammar.json")).unwrap();
    assert_eq!(grammar.expand(0).collect::<String>(), "abcdbc");
    assert_eq!((grammar.expand(1).collect::<String>(), grammar.uses(1)), ("bc".into(), 2));
}

#[test]
fn examples_open_whole() {
    let saved = Input::from_bytes("examples", include_str!("released/examples.json"));
    let examples = Lesson::read(saved.text()).unwrap().examples().unwrap();
    assert_eq!(examples.positive(), ["02134", "60614"]);
    assert_eq!(examples.negative(), ["1234"]);
}

#[test]
fn a_predictors_weights_open_whole() {
    let saved = include_str!("released/predictor.json");
    let weights: Weights = serde_json::from_str(saved).unwrap();
    assert_eq!(serde_json::to_string(&weights).unwrap(), saved.trim_end());
    let folder = Folder::new();
    folder.write("weights", saved.as_bytes());
    folder.write("history", b"abcabcabcab");
    assert_eq!(folder.succeeds("predict history --weights weights --next 3"), b"cab\n");
}
