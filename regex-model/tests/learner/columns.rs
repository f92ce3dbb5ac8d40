use regex_model::{Answer, Candidate, Examples, Options, learn};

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

fn zip_codes(count: u32) -> impl Iterator<Item = String> {
    (0..count).map(|at| format!("{:05}", (at + 1) * 7919 % 100_000))
}

fn unchecked(cells: impl Iterator<Item = String>, positive: &[&str]) -> Answer {
    let examples = Examples::with_unchecked(cells, positive.iter().copied(), [""; 0]).unwrap();
    learn(&examples, &Options::default()).unwrap()
}

#[test]
fn dirt_that_one_branch_would_cover_is_still_dirt() {
    let word = |at: u32| (0..2 + at % 7).map(move |n| char::from(b'a' + (at * n % 23) as u8));
    for count in [15, 300, 3000] {
        let dirt = (0..count / 15).map(|at| word(at).collect());
        let answer = unchecked(zip_codes(count).chain(dirt), &[]);
        assert_within(1, "[0-9]{5}", &answer);
        let covers_all = |it: &Candidate| it.contradicts.is_empty() && !it.regex.matches("123456");
        assert!(answer.candidates.iter().any(covers_all), "{answer:#?}");
        assert!(answer.candidates.is_sorted_by(|a, b| a.probability >= b.probability));
    }
}

#[test]
fn a_value_that_is_vouched_for_is_not_dirt() {
    let cells = zip_codes(300).chain(["NULL".into(), "see note".into()]);
    let best = &unchecked(cells, &["NULL"]).candidates[0];
    assert!(best.regex.matches("NULL") && !best.regex.matches("see note"), "{}", best.regex);
}

#[test]
fn a_second_format_is_not_dirt() {
    let canadian = ["K1A0B1", "M5V3L9", "H2X1Y4", "V6B4Y8", "T2P2M5"].map(String::from);
    let answer = unchecked(zip_codes(200).chain(canadian), &[]);
    assert_within(1, "[0-9]{5}|([A-Z][0-9]){3}", &answer);
}

#[test]
fn a_rare_tail_is_spelled_out() {
    let extended = zip_codes(12).map(|code| format!("{code}-{}", &code[1..]));
    assert_within(1, "[0-9]{5}(-[0-9]{4})?", &unchecked(zip_codes(400).chain(extended), &[]));
}

#[test]
fn a_column_of_dates_keeps_plain_years() {
    let date = |at: u32| format!("{}-{:02}-{:02}", 1990 + at * 7 % 36, 1 + at % 12, 1 + at % 29);
    let best = &unchecked((0..2000).map(date), &[]).candidates[0].regex;
    assert!(best.matches("2031-01-01") && !best.matches("2031-1-01"), "{best}");
}

#[test]
fn assorted_typing_errors_are_outliers() {
    let errors = ["2134", "6O614", "90210 ", "1OOO1", "733011", "4810", "98 052"].map(String::from);
    let answer = unchecked(zip_codes(3000).chain(errors), &[]);
    assert_within(1, "[0-9]{5}", &answer);
}

#[test]
fn a_lone_typing_error_is_an_outlier() {
    assert_within(1, "[0-9]{5}", &unchecked(zip_codes(1000).chain(["2134".into()]), &[]));
}

#[test]
fn a_typing_error_does_not_loosen_two_forms() {
    let extended = zip_codes(150).map(|code| format!("{code}-{}", &code[1..]));
    let answer = unchecked(zip_codes(1000).chain(extended).chain(["2134".into()]), &[]);
    assert_within(1, "[0-9]{5}(-[0-9]{4})?", &answer);
}

#[test]
fn a_misspelt_category_is_an_outlier() {
    let states = ["active", "pending", "closed"].into_iter().cycle().take(900);
    let answer = unchecked(states.chain(["actve", "Pending", "lost"]).map(String::from), &[]);
    assert_within(1, "active|pending|closed|lost", &answer);
}

#[test]
fn a_value_that_is_insisted_on_is_matched_among_other_errors() {
    for wanted in ["2134", "n/a"] {
        let errors = ["2134", "6O614", "733011", "98 052", "1234-"].map(String::from);
        let best = &unchecked(zip_codes(1300).chain(errors), &[wanted]).candidates[0];
        assert!(best.regex.matches(wanted) && !best.regex.matches("6O614"), "{}", best.regex);
    }
}

#[test]
fn a_broken_label_is_named_before_the_outliers() {
    let examples = Examples::with_unchecked(["12", "n/a"], [""; 0], ["34"]).unwrap();
    let candidate = Candidate::new("[0-9]+".parse().unwrap(), 1.0, &examples);
    assert_eq!(candidate.contradicts.iter().map(|it| &*it.text).collect::<Vec<_>>(), ["34", "n/a"]);
}

#[test]
fn a_shorter_number_that_recurs_is_no_dirt() {
    let codes = (20..220).map(|at| if at < 70 { at } else { at * 4 }).chain([1, 1, 1, 7, 7]);
    let ports = (0..400).map(|at| if at % 16 == 0 { 1024 + at * 21 } else { 10_000 + at * 131 });
    for numbers in [codes.collect::<Vec<u32>>(), ports.collect()] {
        let answer = unchecked(numbers.iter().map(u32::to_string), &[]);
        assert_eq!(answer.candidates[0].contradicts, [], "{}", answer.candidates[0].regex);
    }
}
