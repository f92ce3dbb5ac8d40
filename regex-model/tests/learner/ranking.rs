use std::collections::HashSet;

use ppl_infer::prelude::Random;
use regex_model::{Candidate, Example, Examples, Label, Language, Options, learn};

use crate::{answer, assert_within, place};

#[test]
fn finds_each_construct() {
    let tasks: [(&str, &[&str], &[&str]); 12] = [
        ("-?[0-9]+", &["-31", "8", "4096", "-5"], &["--3", "3-"]),
        ("k{2,4}[0-9]", &["kk1", "kkkk7", "kkk4"], &["k1", "kkkkk7"]),
        ("(ab)+", &["ab", "ababab", "abab"], &["aba", "ba"]),
        ("(cat|dog)[0-9]+", &["cat1", "dog27", "cat305", "dog4", "dog88"], &["cow1", "cog2"]),
        ("[0-5][0-9]", &["00", "59", "17", "23", "48", "35"], &["60", "99", "71"]),
        ("[xy][0-9]{2}", &["x12", "y90", "y47", "x58"], &["z12", "a90"]),
        ("'[^']*'", &["''", "'Hi there!'", "'a+b=7'"], &["'a'b'", "'a", "'''"]),
        ("[0-9A-F]{8}", &["09AF3C7E", "DE41B802", "7F6C5A93"], &["09AF3C7G", "DE41B80"]),
        ("[A-Za-z0-9_]+", &["snake_case", "Camel9", "_x1", "A_B"], &["a-b", "a b", "a!"]),
        ("a*", &["", "a", "aaaa"], &["b", "ab"]),
        ("[a-z]+(;[a-z]+)*", &["red", "up;down", "one;two;three"], &["up;", ";up"]),
        (
            "[a-z]+[ \t\r\n]+[0-9]+",
            &["ab 1", "xyz\t42", "q \t 907", "word\r\n55"],
            &["ab1", "word55", "xyz-42"],
        ),
    ];
    for (regex, positive, negative) in tasks {
        assert_within(3, regex, &answer(positive, negative));
    }
}

#[test]
fn generalises_within_a_script() {
    let tasks: [(&[&str], &str, &str); 4] = [
        (&["кошка", "дом", "яблоко", "лес"], "щётка", "house"),
        (&["第3章", "第12章", "第7章"], "第45章", "第4节"),
        (&["山田", "林", "長谷川", "鈴木"], "高橋", "Sato"),
        (&["café", "naïve", "über", "garçon"], "señor", "дом"),
    ];
    for (positive, alike, unlike) in tasks {
        let best = &answer(positive, &[]).candidates[0].regex;
        assert!(best.matches(alike) && !best.matches(unlike), "{best}");
    }
}

#[test]
fn keeps_a_word_that_every_example_holds_in_some_case() {
    let answer = answer(&["vat:GB/12.x", "VAT 99-k (old)", "Vat=7_b/Q"], &[]);
    let is_right = |it: &Candidate| it.regex.matches("VAT:7/a") && !it.regex.matches("VET:7/a");
    assert!(answer.candidates.iter().take(3).any(is_right), "{answer:#?}");
}

#[test]
fn one_long_messy_example_gets_a_coarse_answer_and_a_short_question() {
    let mut random = Random::new(3);
    for length in [50, 300, 3000] {
        let text: String = (0..length).map(|_| char::from(b' ' + random.below(95) as u8)).collect();
        let answer = answer(&[&text], &[]);
        let best = &answer.candidates[0];
        assert!(best.regex.to_string().len() < 20 && best.probability < 0.8, "{best:?}");
        assert!(answer.question.unwrap().len() < 20);
    }
}

#[test]
fn a_space_does_not_bring_in_other_white_space() {
    for candidate in answer(&["to be or not to be", "so it is or so it was"], &[]).candidates {
        assert!(!candidate.regex.to_string().contains(r"[\t"), "{}", candidate.regex);
    }
}

#[test]
fn reads_negatives_as_lessons() {
    let answer = answer(&["{word}"], &["word}", "{word", "{}word", "word{}"]);
    assert_within(3, r"\{.*\}", &answer);
}

#[test]
fn names_the_example_that_stands_against_a_simple_rule() {
    let answer = answer(&["40213", "98765", "11208", "5531x"], &["123", "883921"]);
    assert!(answer.candidates[0].contradicts.is_empty());
    let simple = &answer.candidates[place("[0-9]{5}", &answer).unwrap()];
    assert_eq!(simple.contradicts, [Example { text: "5531x".into(), label: Label::Positive }]);
}

#[test]
fn guesses_from_negatives_alone_and_asks_for_a_positive() {
    let answer = answer(&[], &["1234", "123456", "12a45"]);
    assert_within(3, "[0-9]{5}", &answer);
    assert!(answer.candidates[0].probability < 0.5);
    assert!(answer.candidates[0].regex.matches(&answer.question.unwrap()));
}

#[test]
fn offers_a_few_words_as_they_are() {
    assert_within(3, "north|south|up", &answer(&["north", "south", "up"], &[]));
    assert_within(1, "on|off", &answer(&["on", "off", "on", "on", "off", "off", "on"], &[]));
}

#[test]
fn a_listing_adds_no_word_of_its_own() {
    let answer = answer(&["ko", "ku", "ma", "me", "mu", "ta"], &["ka", "mo", "tu"]);
    let is_padded = |it: &Candidate| it.regex.branches().iter().any(|word| word.size() == 1);
    assert_within(3, "ko|ku|ma|me|mu|ta", &answer);
    assert!(!answer.candidates.iter().take(3).any(is_padded), "{answer:#?}");
}

#[test]
fn lists_each_language_once_with_falling_probabilities() {
    let candidates = answer(&["aab1", "abb22", "ab333"], &["a1"]).candidates;
    let languages: HashSet<Language> =
        candidates.iter().map(|it| Language::of(&it.regex).unwrap()).collect();
    assert_eq!(languages.len(), 10);
    assert!(candidates.is_sorted_by(|a, b| a.probability >= b.probability));
    assert!(candidates.iter().map(|candidate| candidate.probability).sum::<f64>() <= 1.0);
}

#[test]
fn order_does_not_matter() {
    assert_eq!(
        answer(&["x-1", "yy-20", "z-3"], &["x1", "-"]),
        answer(&["z-3", "x-1", "yy-20"], &["-", "x1"])
    );
}

#[test]
fn stays_within_a_stated_alphabet() {
    let examples =
        Examples::new(["01", "001", "1101", "10101"], ["0", "10", "011", "100"]).unwrap();
    let examples = examples.with_alphabet("01".chars().collect()).unwrap();
    let answer = learn(&examples, &Options { top: 3, ..Options::default() }).unwrap();
    assert_eq!(answer.candidates.len(), 3);
    assert_within(3, "[01]*01", &answer);
    assert!(answer.question.unwrap().chars().all(|c| "01".contains(c)));
}

#[test]
fn the_first_candidate_fits_awkward_examples() {
    let long: String = (0..4096_u32).map(|at| char::from(b' ' + (at * at % 89) as u8)).collect();
    let han: String = ('一'..).step_by(7).take(60).collect();
    let tasks: [(&[&str], &[&str]); 6] = [
        (&[""], &[]),
        (&[""], &["a"]),
        (&["\0", "\u{7f}\n"], &["\u{1}"]),
        (&[&long, &long[1..]], &[]),
        (&[&han], &[&han.replace('一', "丁")]),
        (&["🙂🙃", "e\u{301}"], &["🙂"]),
    ];
    for (positive, negative) in tasks {
        assert_eq!(answer(positive, negative).candidates[0].contradicts, [], "{positive:.20?}");
    }
}
