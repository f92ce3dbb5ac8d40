use regex_model::learner::{Options, learn};
use regex_model::{Answer, Examples};

use crate::assert_within;

fn column(extra: &[&str]) -> Answer {
    let letter = |at: u32| char::from(b'A' + (at % 26) as u8);
    let cell = |at: u32| format!("{}{}-{:05}", letter(at * 7), letter(at / 5), at * 7919 % 100_000);
    let cells = (0..3000).map(cell).chain(extra.iter().map(|&cell| cell.to_owned()));
    learn(&Examples::new(cells, [""; 0]).unwrap(), &Options::default()).unwrap()
}

#[test]
fn a_clean_column_gets_its_format() {
    assert_within(1, "[A-Z]{2}-[0-9]{5}", &column(&[]));
}

#[test]
fn a_rare_form_is_covered() {
    let answer = column(&["MK_20417", "QB_99310"]);
    assert_within(1, "[A-Z]{2}[_-][0-9]{5}", &answer);
    assert_eq!(answer.candidates[0].contradicts, []);
}

#[test]
fn dirt_is_named_and_does_not_loosen_the_format() {
    let dirt = ["n/a", "see note 4", "???", "pending review", "#REF!", "tbd (ask)"];
    let answer = column(&dirt);
    assert_within(1, "[A-Z]{2}-[0-9]{5}", &answer);
    assert_eq!(answer.candidates[0].contradicts.len(), dirt.len());
}
